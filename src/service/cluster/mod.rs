//! Judging on other machines, through NATS JetStream.
//!
//! ```text
//! dispatcher ── docket.jobs.SERVER.TICKET ─────► worker      a work queue, shared by all servers
//!            ◄─ docket.results.SERVER.TICKET ───             a work queue, with a consumer for each server
//!            ◄─ docket.progress.SERVER.TICKET ──             not stored
//!            ── the kit, and messages that are too large ──  the object store
//! ```
//!
//! JetStream hands each job to one worker, and to another if that one falls silent. The database stays
//! the record: whatever NATS loses is sent again.

mod broker;
mod dispatcher;
mod kit;
mod messages;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use super::Service;
pub use broker::Access;
use broker::Broker;
use dispatcher::Dispatcher;
pub use worker::work;

pub struct Cluster {
    pub access: Access,
    /// How long a worker may be silent before its job goes to another.
    pub worker_timeout: Duration,
}

impl Cluster {
    pub(super) async fn dispatcher(self, service: Arc<Service>) -> anyhow::Result<Dispatcher> {
        Dispatcher::new(service, Broker::connect(&self.access).await?, self.worker_timeout)
    }
}
