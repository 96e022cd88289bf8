//! `docket worker`: pulls jobs, judges them and sends the results. It keeps nothing that matters.

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, ensure};
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::FutureExt;
use tokio::sync::Mutex;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::archive::{Archive, Manifest};
use super::broker::{self, Broker, JOB_STREAM, NatsConfig, OutageLog, RETRY_DELAY, WORKERS};
use super::messages::{
    Address, CaseVerdict, EditionRef, JobMessage, Outcome, PROGRESS, Progress, RESULTS, archive_name,
};
use crate::judge::Event;
use crate::model::{Digest, printable};
use crate::options::RunOptions;
use crate::process::Retries;
use crate::service::edition::ensure_sandbox;
use crate::service::judges::ensure_disk_space;
use crate::service::{Edition, Shutdown};
use crate::store;

/// A job that so many workers have taken and not finished is `JE`.
const MAX_DELIVERIES: i64 = 5;
const HEARTBEAT: Duration = Duration::from_millis(250);
/// A worker waits this long after declining a job, so that other workers get the next ones.
const DECLINE_DELAY: Duration = Duration::from_secs(3);
const MAX_VERDICTS_PER_MESSAGE: usize = 500;
const MAX_CACHED_ASSIGNMENTS: usize = 64;

type Verdicts = mpsc::Sender<CaseVerdict>;

struct Delivery {
    message: Message,
    address: Address,
}

struct Worker {
    name: String,
    broker: Broker,
    jobs: usize,
    /// This folder holds each archive, unpacked, under its digest.
    archives: PathBuf,
    secrets: Vec<PathBuf>,
    assignments: Mutex<HashMap<Digest, Arc<Edition>>>,
    retries: Arc<Retries>,
    outage: OutageLog,
    shutdown: Shutdown,
}

/// Runs a worker until shutdown. Without `data`, archives are unpacked in the cache.
pub fn work(nats: &NatsConfig, data: Option<PathBuf>, jobs: usize, shutdown: Shutdown) -> anyhow::Result<()> {
    ensure_sandbox()?;
    let archives = data.map_or_else(|| store::folder("kits"), |data| store::private(&data.join("kits")).ok());
    let archives =
        archives.context("cannot make a folder for the cases; give --data one that can be written")?;
    shutdown.run(Box::pin(async {
        let Some(broker) = shutdown.unless_asked(Broker::connect(nats)).await.transpose()? else {
            return Ok(());
        };
        let worker = Arc::new(Worker {
            name: format!("{}/{}", rustix::system::uname().nodename().to_string_lossy(), std::process::id()),
            broker,
            jobs,
            secrets: nats.files().chain([&archives]).cloned().collect(),
            archives,
            assignments: Mutex::default(),
            retries: Retries::shared_by(jobs).into(),
            outage: OutageLog::default(),
            shutdown: shutdown.clone(),
        });
        info!(name = worker.name, jobs, "started");
        JoinSet::from_iter((0..jobs).map(|_| worker.clone().run().boxed())).join_all().await;
        let _ = timeout(RETRY_DELAY, worker.broker.client.flush()).await;
        info!("stopped");
        Ok(())
    }))
}

impl Worker {
    async fn run(self: Arc<Self>) {
        while let Err(error) = self.pull().await {
            self.outage.begin(&error);
            self.shutdown.pause(RETRY_DELAY).await;
        }
    }

    /// Pulls and judges jobs. Returns `Ok` only at shutdown.
    async fn pull(self: &Arc<Self>) -> anyhow::Result<()> {
        let find = async {
            self.broker.ensure_connected()?;
            ensure_disk_space()?;
            let found = self.broker.jetstream.get_consumer_from_stream(WORKERS, JOB_STREAM).await;
            found.context("NATS has no queue of jobs, which `docket serve --nats` makes")
        };
        let Some(jobs): Option<PullConsumer> = self.shutdown.unless_asked(find).await.transpose()? else {
            return Ok(());
        };
        self.outage.end();
        while let Some(message) = self.shutdown.unless_asked(broker::next(&jobs)).await.transpose()? {
            self.broker.ensure_connected()?;
            let Some(message) = message else { continue };
            let address = Address::of(&message.subject).context("a job has a strange subject")?;
            let job = Delivery { message, address };
            let (verdicts, receiver) = mpsc::channel();
            let handle = async {
                tokio::select! {
                    biased;
                    outcome = self.handle(&job, verdicts) => outcome,
                    never = self.heartbeat(&job, receiver) => match never {},
                }
            };
            match self.shutdown.unless_asked(handle).await {
                Some(Ok(Duration::ZERO)) => {}
                Some(delay) => self.shutdown.pause(delay?).await,
                // Once the job is acknowledged, the server sends it again, and this stop does not count as a delivery.
                None => drop(timeout(RETRY_DELAY, job.message.ack()).await),
            }
        }
        Ok(())
    }

    /// Tells JetStream that the job is still running, and sends its progress to the server.
    async fn heartbeat(&self, job: &Delivery, verdicts: Receiver<CaseVerdict>) -> Infallible {
        loop {
            let verdicts = verdicts.try_iter().take(MAX_VERDICTS_PER_MESSAGE).collect();
            let progress = Progress { worker: self.name.clone(), verdicts };
            let bytes = serde_json::to_vec(&progress).unwrap_or_default();
            let _ = self.broker.client.publish(job.address.subject(PROGRESS), bytes.into()).await;
            sleep(HEARTBEAT).await;
            let _ = job.message.ack_with(AckKind::Progress).await;
        }
    }

    /// Judges a job and sends its outcome. Returns how long to wait before the next job.
    async fn handle(self: &Arc<Self>, job: &Delivery, verdicts: Verdicts) -> anyhow::Result<Duration> {
        let deliveries = job.message.info().map_err(anyhow::Error::from_boxed)?.delivered;
        let outcome = if deliveries > MAX_DELIVERIES {
            let cause =
                format!("{MAX_DELIVERIES} workers in turn died or fell silent while they judged this");
            Some(Outcome::JudgeError(cause))
        } else {
            self.judge(job, verdicts).await.unwrap_or_else(|error| {
                warn!("declined a job: {}", printable(&format!("{error:#}")));
                Some(Outcome::Declined(format!("{}: {error:#}", self.name)))
            })
        };
        if let Some(outcome) = &outcome {
            let bytes = serde_json::to_vec(outcome)?;
            // The work is done, and is worth waiting for NATS to come back.
            while let Err(error) = self.broker.send(job.address.subject(RESULTS), bytes.clone()).await {
                self.outage.begin(&error.context("cannot send a result"));
                sleep(RETRY_DELAY).await;
            }
        }
        self.broker.finish(&job.message).await?;
        Ok(if matches!(outcome, Some(Outcome::Declined(_))) { DECLINE_DELAY } else { Duration::ZERO })
    }

    /// Judges a job. Returns `None` if NATS has lost a part of it, and the server then sends it all again.
    async fn judge(self: &Arc<Self>, job: &Delivery, verdicts: Verdicts) -> anyhow::Result<Option<Outcome>> {
        let Some(bytes) = self.broker.open(&job.message).await? else { return Ok(None) };
        let JobMessage { assignment: wanted, upload } = JobMessage::decode(&bytes)?;
        drop(bytes);
        let Some(assignment) = self.assignment(&wanted, &job.address).await? else { return Ok(None) };
        let worker = self.clone();
        let judge = move || {
            let observe = |event: Event<'_>| {
                if let Event::Judged { result, .. } = event {
                    let _ = verdicts.send(CaseVerdict(result.name.clone(), result.verdict));
                }
            };
            assignment.judge(upload, &worker.retries, &observe, &|| worker.shutdown.is_asked())
        };
        let judged = spawn_blocking(judge).await?;
        if judged.is_err() {
            self.assignments.lock().await.remove(&wanted.archive);
        }
        let Some(report) = judged? else { return Ok(None) };
        if !report.verdict().is_conclusive() {
            ensure_disk_space()?;
        }
        report.runs.iter().for_each(|run| info!(name = ?run.name, verdict = %run.verdict, "judged"));
        Ok(Some(Outcome::Judged { report: report.into(), edition: wanted.edition }))
    }

    async fn assignment(
        self: &Arc<Self>,
        wanted: &EditionRef,
        address: &Address,
    ) -> anyhow::Result<Option<Arc<Edition>>> {
        let mut open = self.assignments.lock().await;
        let folder = self.archives.join(wanted.archive.to_string());
        store::mark_as_used(&folder);
        if let Some(cached) = open.get(&wanted.archive).filter(|cached| cached.digest == wanted.edition) {
            return Ok(Some(cached.clone()));
        }
        let mut fetched = None;
        if !folder.is_dir() {
            let mut file = tokio::fs::File::from_std(tempfile::tempfile_in(store::private(&self.archives)?)?);
            let name = archive_name(&address.server, wanted.archive);
            if !self.broker.get(&name, &mut file).await.context("cannot fetch the cases")? {
                return Ok(None);
            }
            info!(digest = %wanted.archive, "fetched the cases");
            fetched = Some(Archive { digest: wanted.archive, file: file.into_std().await });
        }
        let (worker, wanted) = (self.clone(), *wanted);
        let load = move || {
            store::prune(&worker.archives);
            fetched.map(|archive| archive.unpack(&folder)).transpose().context("cannot unpack the cases")?;
            worker.load(&folder, &wanted)
        };
        let assignment = Arc::new(spawn_blocking(load).await??);
        if open.len() == MAX_CACHED_ASSIGNMENTS {
            open.clear();
        }
        open.insert(wanted.archive, assignment.clone());
        Ok(Some(assignment))
    }

    fn load(&self, folder: &std::path::Path, wanted: &EditionRef) -> anyhow::Result<Edition> {
        let load = || {
            let manifest = Manifest::read(folder)?;
            let options =
                RunOptions { secrets: self.secrets.clone(), jobs: self.jobs, ..manifest.run_options() };
            let assignment =
                Edition::new(&manifest.problem, options, wanted.submitted, &|| self.shutdown.is_asked())?;
            ensure!(
                assignment.digest == wanted.edition,
                "the cases or the checker are not those that the server read; rejudge, so that it reads them again"
            );
            Ok(assignment)
        };
        // This copy may be what is wrong, so the next try fetches another.
        load().inspect_err(|_| drop((!self.shutdown.is_asked()).then(|| std::fs::remove_dir_all(folder))))
    }
}
