//! The grading service.
//!
//! ```text
//! http ──► database ──► judges ────────────────────► assignment ──► the engine
//!  ▲        (queue)  └► cluster ──► NATS ──► worker ──► assignment
//!  └────── live ◄────── verdicts, case by case
//! ```
//!
//! The database alone says what has been accepted and what is still to be judged. Each judging that it
//! asks for has a random ticket, and a result is kept only in exchange for its ticket. So work may be
//! repeated after any crash, here or in the cluster, and still no submission gets two results.

mod blocking;
pub mod client;
mod cluster;
mod database;
mod edition;
mod http;
mod judges;
mod live;
mod marks;
mod metrics;
mod page;
mod shutdown;
mod standings;
mod token;
mod views;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use anyhow::Context;
use futures_util::FutureExt;
use tokio::sync::Notify;
use tracing::{info, warn};

use crate::model::{Digest, Report, Stop};
use blocking::block_in_place;
use cluster::Dispatcher;
pub use cluster::{Cluster, NatsConfig, work};
pub use database::{Database, IssuedToken, Name};
use database::{Job, Recorded, Ticket};
pub use edition::Edition;
use edition::Upload;
pub use http::Quotas;
use live::Live;
pub use marks::{Deadline, Marking, Policy};
use metrics::Metrics;
pub use shutdown::Shutdown;
use standings::Standings;
pub use token::Token;
pub use views::SubmissionView;

/// A loader reads the settings and the cases as they are now.
pub type Loader = Box<dyn Fn(Stop<'_>) -> anyhow::Result<Edition> + Send + Sync>;

pub struct ServerOptions {
    pub data: PathBuf,
    pub listen: String,
    /// This token replaces the one that was generated at the first start.
    pub admin_token: Option<Token>,
    pub load: Loader,
    pub show_token: fn(&Token) -> anyhow::Result<()>,
    pub marking: Marking,
    pub quotas: Quotas,
    /// Without a cluster, this process does the judging.
    pub cluster: Option<Cluster>,
}

struct Service {
    database: Database,
    assignment: RwLock<Arc<Edition>>,
    /// The lock keeps an older load from replacing a newer one.
    load: Mutex<Loader>,
    marking: Marking,
    standings: Mutex<Standings>,
    has_cluster: bool,
    live: Live,
    metrics: Metrics,
    /// This wakes the local judges or the dispatcher when the queue may have work.
    has_work: Notify,
    shutdown: Shutdown,
}

/// Serves until the shutdown. `show_token` is called with the administrator's token if one has to be made.
pub fn serve(options: ServerOptions, shutdown: Shutdown) -> anyhow::Result<()> {
    let ServerOptions { data, listen, admin_token, load, show_token, marking, quotas, cluster } = options;
    let database = Database::claim(&data)?;
    let listener = TcpListener::bind(&listen).with_context(|| {
        format!("cannot listen on {listen}; give --listen an address and a free port, such as 127.0.0.1:8080")
    })?;
    let assignment = match load(&|| shutdown.is_asked()) {
        Err(_) if shutdown.is_asked() => return Ok(()),
        loaded => loaded?,
    };
    let service = Arc::new(Service {
        database,
        assignment: RwLock::new(assignment.into()),
        load: load.into(),
        marking,
        standings: Mutex::default(),
        has_cluster: cluster.is_some(),
        live: Live::default(),
        metrics: Metrics::new(),
        has_work: Notify::new(),
        shutdown: shutdown.clone(),
    });
    service.log_assignment()?;
    shutdown.run(Box::pin(async {
        let judges = match cluster {
            Some(cluster) => tokio::spawn(Dispatcher::connect(service.clone(), cluster).await?.run().boxed()),
            None => tokio::spawn(judges::run(service.clone()).boxed()),
        };
        let admin = match admin_token {
            Some(token) => token.hash(),
            None => service.database.admin_token(show_token)?,
        };
        http::serve(listener, service.clone(), admin, quotas).await?;
        judges.await?;
        info!("stopped");
        Ok(())
    }))
}

impl Service {
    fn assignment(&self) -> Arc<Edition> {
        self.assignment.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Loads the assignment again. On an error, the old one stays.
    fn reload(&self) -> anyhow::Result<()> {
        self.reload_if(|_| true).map(drop)
    }

    /// Loads the assignment, and returns whether it replaced the old one. `is_wanted` is told whether the edition changed.
    fn reload_if(&self, is_wanted: fn(bool) -> bool) -> anyhow::Result<bool> {
        block_in_place(|| {
            let load = self.load.lock().unwrap_or_else(PoisonError::into_inner);
            let assignment = load(&|| self.shutdown.is_asked())?;
            let has_changed = assignment.edition != self.assignment().edition;
            if has_changed {
                info!(cases = assignment.suite.cases.len(), "the cases or the settings have changed");
            }
            if is_wanted(has_changed) {
                *self.assignment.write().unwrap_or_else(PoisonError::into_inner) = assignment.into();
            }
            Ok(is_wanted(has_changed))
        })
    }

    fn log_assignment(&self) -> anyhow::Result<()> {
        let assignment = self.assignment();
        info!(cases = assignment.suite.cases.len(), hidden = assignment.hidden.len(), "read the cases");
        assignment.warnings().for_each(|warning| warn!("{}", crate::model::printable(&warning)));
        let stale = self.database.count_results(assignment.edition)?.stale;
        if stale > 0 {
            warn!("{stale} results are from other cases or settings; rejudge them from the page");
        }
        Ok(())
    }

    fn record(&self, ticket: &Ticket, report: &Report, edition: Digest) -> anyhow::Result<()> {
        let [run] = &report.runs[..] else { anyhow::bail!("a submission's report must have one run") };
        // Under this lock, no reader sees the new result before the standings know of it.
        let mut standings = self.standings();
        if let Some(Recorded { id, wait }) = self.database.record(ticket, report, run, edition)? {
            standings.forget(id);
            self.metrics.count_result(run.verdict, wait);
            match run.cases.iter().find(|case| !case.verdict.is_conclusive()) {
                Some(case) => warn!(id, name = ?run.name, cause = ?case.message, "could not judge"),
                None => {
                    info!(id, name = ?run.name, verdict = %run.verdict, score = run.score.score, "judged")
                }
            }
        }
        self.live.forget(ticket);
        Ok(())
    }

    /// Returns the job's file. If that is damaged, records `JE` and returns `None`, so that the queue is not blocked.
    fn upload_for(&self, job: &Job) -> anyhow::Result<Option<Upload>> {
        match self.database.upload(job.id) {
            Err(error) if database::is_damage(&error) => {
                self.record_judge_error(job, &format!("{error:#}")).map(|()| None)
            }
            upload => upload.map(Some),
        }
    }

    fn record_judge_error(&self, Job { ticket, name, .. }: &Job, cause: &str) -> anyhow::Result<()> {
        let assignment = self.assignment();
        self.record(ticket, &assignment.judge_error(name, cause), assignment.edition)
    }
}
