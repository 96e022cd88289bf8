//! The grading service.
//!
//! ```text
//! http ──► database ──► judges ────────────────────► edition ──► the engine
//!  ▲        (queue)  └► cluster ──► NATS ──► worker ──► edition
//!  └────── live ◄────── verdicts, case by case
//! ```
//!
//! The database alone says what has been accepted and what is still to be judged. Each judging that it
//! asks for has a random ticket, and a result is kept only in exchange for its ticket. So work may be
//! repeated after any crash, here or in the cluster, and still no submission gets two results.
//!
//! The `course` keeps each `assignment` in step with its files. A mark is never stored: `marks` works it out from the
//! results, the rules and the adjustments whenever it is asked for.

mod assignment;
mod blocking;
mod class;
pub mod client;
mod cluster;
mod course;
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
mod statement;
mod token;
mod views;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use futures_util::FutureExt;
use tokio::sync::Notify;
use tracing::{info, warn};

use crate::model::{Digest, Report};
use assignment::Assignment;
use blocking::block_in_place;
use cluster::Dispatcher;
pub use cluster::{Cluster, DEFAULT_WORKER_TIMEOUT, NatsConfig, NatsWorkers, work};
pub use course::{Course, Loader};
pub use database::{ADMINISTRATOR, Database, Enrolment, IssuedToken, Name, back_up};
use database::{Job, Recorded};
pub use edition::Edition;
use edition::Upload;
pub use http::Quotas;
use live::Live;
use metrics::Metrics;
pub use shutdown::Shutdown;
pub use token::Token;
pub use views::SubmissionView;

pub struct ServerOptions {
    pub data: PathBuf,
    pub listen: String,
    /// This token replaces the one that was generated at the first start.
    pub admin_token: Option<Token>,
    pub course: Course,
    pub show_token: fn(&Token) -> anyhow::Result<()>,
    pub quotas: Quotas,
    /// At most this many submissions are judged here at a time.
    pub jobs: usize,
    /// Without a cluster, this process does the judging.
    pub cluster: Option<Cluster>,
}

struct Service {
    database: Database,
    course: Course,
    has_cluster: bool,
    live: Live,
    metrics: Metrics,
    /// This wakes the local judges or the dispatcher when the queue may have work.
    has_work: Notify,
    shutdown: Shutdown,
}

/// Serves until the shutdown. `show_token` is called with the administrator's token if one has to be made.
pub fn serve(options: ServerOptions, shutdown: Shutdown) -> anyhow::Result<()> {
    let ServerOptions { data, listen, admin_token, course, show_token, quotas, jobs, cluster } = options;
    let database = Database::claim(&data)?;
    let listener = TcpListener::bind(&listen).with_context(|| {
        format!("cannot listen on {listen}; give --listen an address and a free port, such as 127.0.0.1:8080")
    })?;
    let service = Arc::new(Service {
        database,
        course,
        has_cluster: cluster.is_some(),
        live: Live::default(),
        metrics: Metrics::new(),
        has_work: Notify::new(),
        shutdown: shutdown.clone(),
    });
    let opened = service.open_course();
    if shutdown.is_asked() {
        return Ok(());
    }
    opened.and_then(|()| service.log_warnings())?;
    shutdown.run(Box::pin(async {
        let judges = match cluster {
            Some(cluster) => tokio::spawn(Dispatcher::connect(service.clone(), cluster).await?.run().boxed()),
            None => tokio::spawn(judges::run(service.clone(), jobs).boxed()),
        };
        let watcher = tokio::spawn(service.clone().watch_course().boxed());
        let admin = match admin_token {
            Some(token) => token.hash(),
            None => service.database.admin_token(show_token)?,
        };
        http::serve(listener, service.clone(), admin, quotas).await?;
        judges.await?;
        watcher.await?;
        info!("stopped");
        Ok(())
    }))
}

impl Service {
    fn log_warnings(&self) -> anyhow::Result<()> {
        self.course_notes()?.iter().for_each(|note| warn!("{}", crate::model::printable(&note.text)));
        for assignment in self.course.assignments() {
            let Some(edition) = &assignment.edition else { continue };
            let stale = self.database.count_results(assignment.id, edition.digest)?.stale;
            if stale > 0 {
                warn!(assignment = ?assignment.name, "{stale} results are from other cases or settings; rejudge them from the page");
            }
        }
        Ok(())
    }

    /// Returns the edition that a job is to be judged by, as the files are now. If there is none, the job goes back to wait.
    fn edition_for(&self, job: &Job) -> anyhow::Result<Option<Arc<Edition>>> {
        let slot = self.course.slot_with(job.assignment);
        let assignment = slot.map(|slot| self.refreshed(&slot, false)).transpose()?;
        let edition = assignment.and_then(|assignment| assignment.ready().cloned());
        if edition.is_none() {
            self.database.requeue(&job.ticket)?;
        }
        Ok(edition)
    }

    fn record(&self, job: &Job, report: &Report, edition: Digest) -> anyhow::Result<()> {
        let [run] = &report.runs[..] else { anyhow::bail!("a submission's report must have one run") };
        // Under this lock, no reader sees the new result before the standings know of it.
        let slot = self.course.slot_with(job.assignment);
        let mut standings = slot.as_ref().map(|slot| slot.standings());
        if let Some(Recorded { id, wait }) = self.database.record(&job.ticket, report, run, edition)? {
            standings.iter_mut().for_each(|standings| standings.forget(id));
            self.metrics.count_result(run.verdict, wait);
            match run.cases.iter().find(|case| !case.verdict.is_conclusive()) {
                Some(case) => warn!(id, name = ?run.name, cause = ?case.message, "could not judge"),
                None => {
                    info!(id, name = ?run.name, verdict = %run.verdict, score = run.score.score, "judged")
                }
            }
        }
        self.live.forget(&job.ticket);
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

    fn record_judge_error(&self, job: &Job, cause: &str) -> anyhow::Result<()> {
        let Some(edition) = self.edition_for(job)? else { return Ok(()) };
        self.record(job, &edition.judge_error(&job.name, cause), edition.digest)
    }
}
