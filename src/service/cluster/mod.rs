//! Judging on other machines, through NATS JetStream. A sender is the service's `dispatcher`, or a command's `batch`.
//!
//! ```text
//! sender ── docket.jobs.SENDER.TICKET ─────► worker      a work queue, shared by all senders
//!        ◄─ docket.results.SENDER.TICKET ───             a work queue, with a consumer for each sender
//!        ◄─ docket.progress.SENDER.TICKET ──             not stored; a reply to it withdraws the job
//!        ◄─ docket.files.SENDER ────────────             a request for parts of files
//!        ── docket.roll ───────────────────►             each worker answers, and other senders overhear
//! ```
//!
//! JetStream hands each job to one worker, and to another if that one falls silent. The sender stays the record, and
//! sends again whatever NATS loses. So all that NATS stores can expire, and a sender that dies leaves nothing for long.

mod batch;
mod broker;
mod delivery;
mod dispatcher;
mod hosting;
mod messages;
mod queues;
mod sender;
mod worker;

use std::time::Duration;

pub use batch::NatsWorkers;
pub use broker::NatsConfig;
pub(super) use dispatcher::Dispatcher;
pub use queues::DEFAULT_WORKER_TIMEOUT;
pub use worker::work;

pub struct Cluster {
    pub nats: NatsConfig,
    /// A job goes to another worker after its own has been silent for this long.
    pub worker_timeout: Duration,
}
