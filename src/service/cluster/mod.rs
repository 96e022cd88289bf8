//! Judging on other machines, through NATS JetStream.
//!
//! ```text
//! dispatcher ── docket.jobs.SERVER.TICKET ─────► worker      a work queue, shared by all servers
//!            ◄─ docket.results.SERVER.TICKET ───             a work queue, with a consumer for each server
//!            ◄─ docket.progress.SERVER.TICKET ──             not stored
//!            ── the assignment, and oversized messages ────  the object store
//! ```
//!
//! JetStream hands each job to one worker, and to another if that one falls silent. The database stays
//! the record: whatever NATS loses is sent again.

mod archive;
mod broker;
mod dispatcher;
mod messages;
mod worker;

use std::time::Duration;

pub use broker::NatsConfig;
pub(super) use dispatcher::Dispatcher;
pub use worker::work;

pub struct Cluster {
    pub nats: NatsConfig,
    /// A job goes to another worker after its own has been silent for this long.
    pub worker_timeout: Duration,
}
