//! One job on a worker: its heartbeat, its files, its judging and its result.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, anyhow};
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tracing::{debug, info, warn};

use super::broker::RETRY_DELAY;
use super::hosting::Assignment;
use super::messages::{
    Address, CaseVerdict, EditionRef, FILES, Judged, Outcome, PROGRESS, Progress, RESULTS, Work,
};
use crate::judge::Event;
use crate::judge::remote::{Host, Job};
use crate::model::printable;
use crate::service::edition::{JudgedUpload, Upload};
use crate::service::judges::ensure_disk_space;
use crate::transfer::{FileSource, Range};

use super::worker::Worker;

/// A job that so many workers have taken and not finished is `JE`.
const MAX_DELIVERIES: i64 = 5;
const HEARTBEAT: Duration = Duration::from_millis(250);
/// A worker waits this long after declining a job, so that another worker gets it next.
const DECLINE_DELAY: Duration = Duration::from_millis(50);
const MAX_VERDICTS_PER_MESSAGE: usize = 500;

/// A delivery is one job that this worker has taken. It fetches files from the job's sender.
pub(super) struct Delivery {
    worker: Arc<Worker>,
    message: Message,
    address: Address,
    runtime: Handle,
    verdicts: mpsc::Sender<CaseVerdict>,
    /// The sender does not want the job any more, or cannot be reached. If it does want it, it sends it again.
    is_dropped: AtomicBool,
    fetched_bytes: AtomicU64,
}

/// This is an outcome, with the bytes that follow it.
struct Answer(Outcome, Vec<u8>);

impl Delivery {
    /// Judges a job, or gives it back at shutdown. Returns how long to wait before the next one.
    pub(super) async fn see_through(
        worker: Arc<Worker>,
        message: Message,
    ) -> anyhow::Result<Option<Duration>> {
        let address = Address::of(&message.subject).context("a job has a strange subject")?;
        let (verdicts, receiver) = mpsc::channel();
        let (is_dropped, fetched_bytes) = Default::default();
        let runtime = Handle::current();
        let job = Arc::new(Self { worker, message, address, runtime, verdicts, is_dropped, fetched_bytes });
        let handle = async {
            tokio::select! {
                biased;
                failure = job.heartbeat(receiver) => failure.map(|never| match never {}),
                outcome = job.handle() => outcome,
            }
        };
        let handled = job.worker.shutdown.unless_asked(handle).await;
        job.is_dropped.store(true, Relaxed);
        if handled.is_none() {
            // Once the job is acknowledged, its sender sends it again, and this stop does not count as a delivery.
            let _ = timeout(RETRY_DELAY, job.message.ack()).await;
        }
        Ok(handled.transpose()?.filter(|delay| !delay.is_zero()))
    }

    /// Tells JetStream and the sender that the job is still running. The sender replies to withdraw it, and NATS
    /// replies if the sender is gone.
    async fn heartbeat(&self, verdicts: Receiver<CaseVerdict>) -> anyhow::Result<std::convert::Infallible> {
        let client = &self.worker.broker.client;
        let inbox = client.new_inbox();
        let mut replies = client.subscribe(inbox.clone()).await?;
        // The service stores a result that comes while it is down, so its jobs go on without it.
        let is_of_a_batch = self.address.is_of_a_batch();
        loop {
            let verdicts = verdicts.try_iter().take(MAX_VERDICTS_PER_MESSAGE).collect();
            let progress =
                serde_json::to_vec(&Progress { worker: self.worker.site.name.to_string(), verdicts })?;
            let _ = client
                .publish_with_reply(self.address.subject(PROGRESS), inbox.clone(), progress.into())
                .await;
            let listen = async {
                while replies.next().await.is_some() {
                    self.is_dropped.fetch_or(is_of_a_batch, Relaxed);
                }
            };
            let _ = tokio::join!(timeout(HEARTBEAT, listen), sleep(HEARTBEAT));
            let _ = self.message.ack_with(AckKind::Progress).await;
        }
    }

    /// Judges the job and sends its outcome. Returns how long to wait before the next job.
    async fn handle(self: &Arc<Self>) -> anyhow::Result<Duration> {
        let Worker { broker, outage, site, .. } = &*self.worker;
        let answer = if self.message.info().map_err(anyhow::Error::from_boxed)?.delivered > MAX_DELIVERIES {
            let cause =
                format!("{MAX_DELIVERIES} workers in turn died or fell silent while they judged this");
            Some(Answer(Outcome::Abandoned(cause), Vec::new()))
        } else if let Some(bytes) = broker.open(&self.message).await? {
            let job = self.clone();
            let judged = spawn_blocking(move || job.judge(&bytes)).await;
            let judged = judged.unwrap_or_else(|_| Err(anyhow!("docket itself failed; please report this")));
            judged.unwrap_or_else(|error| {
                let (worker, cause) = (site.name.to_string(), format!("{error:#}"));
                Some(Answer(Outcome::Declined { worker, cause, fallback: None }, Vec::new()))
            })
        } else {
            None
        };
        let mut delay = Duration::ZERO;
        if let Some(Answer(outcome, rest)) = answer.filter(|_| !self.is_stopped()) {
            if let Outcome::Declined { cause, .. } = &outcome {
                warn!("declined a job: {}", printable(cause));
                delay = DECLINE_DELAY;
            }
            let bytes = outcome.encode(&rest)?;
            drop(rest);
            // The work is done, and is worth waiting for NATS to come back.
            while let Err(error) = broker.send(self.address.subject(RESULTS), bytes.clone()).await
                && !self.is_stopped()
            {
                outage.begin(&error.context("cannot send a result"));
                sleep(RETRY_DELAY).await;
            }
        }
        broker.finish(&self.message).await.map(|()| delay)
    }

    fn is_stopped(&self) -> bool {
        self.is_dropped.load(Relaxed) || self.worker.shutdown.is_asked()
    }

    /// Returns `None` if the job was stopped.
    fn judge(&self, job: &[u8]) -> anyhow::Result<Option<Answer>> {
        let answer = match Work::decode(job)? {
            (Work::Batch, job) => self.judge_cases(&Job::decode(job)?),
            (Work::Submission { assignment, name, file_name }, bytes) => {
                self.judge_submission(&assignment, Upload { name, file_name, bytes: bytes.into() })
            }
        };
        match self.fetched_bytes.load(Relaxed) {
            0 => {}
            bytes => info!(bytes, "fetched files"),
        }
        answer
    }

    fn judge_cases(&self, job: &Job) -> anyhow::Result<Option<Answer>> {
        let Worker { site, batches, .. } = &*self.worker;
        let fetch = || Host::fetch(site.clone(), &job.manifest, self);
        let reply = batches.with(&job.manifest, fetch, |host| host.work(job, self, &|| self.is_stopped()))?;
        ensure_disk_space()?;
        debug!(sender = self.address.sender, "judged a batch's job");
        Ok(reply.map(|reply| Answer(Outcome::Replied, reply)))
    }

    fn judge_submission(&self, wanted: &EditionRef, upload: Upload) -> anyhow::Result<Option<Answer>> {
        let (Worker { site, jobs, assignments, .. }, stop) = (&*self.worker, &|| self.is_stopped());
        let observe = |event: Event<'_>| {
            if let Event::Judged { result, .. } = event {
                let _ = self.verdicts.send(CaseVerdict(result.name.clone(), result.verdict));
            }
        };
        let fetch = || Assignment::fetch(site, *jobs, wanted, self, stop);
        let judge = |assignment: &Assignment| assignment.edition.judge(upload, &site.retries, &observe, stop);
        let Some(JudgedUpload { report, missing_language }) =
            assignments.with(&wanted.manifest, fetch, judge)?
        else {
            return Ok(None);
        };
        if !report.verdict().is_conclusive() {
            ensure_disk_space()?;
        }
        let judged = Judged { report: report.into(), edition: wanted.edition };
        let outcome = match missing_language {
            Some(language) => {
                let (worker, cause) = (site.name.to_string(), format!("{language} is not installed"));
                Outcome::Declined { worker, cause, fallback: Some(judged) }
            }
            None => {
                judged
                    .report
                    .runs
                    .iter()
                    .for_each(|run| info!(name = ?run.name, verdict = %run.verdict, "judged"));
                Outcome::Judged(judged)
            }
        };
        Ok(Some(Answer(outcome, Vec::new())))
    }
}

impl FileSource for Delivery {
    fn max_bytes(&self) -> u64 {
        self.worker.broker.max_message_bytes() as u64
    }

    fn read(&self, ranges: &[Range]) -> anyhow::Result<Vec<u8>> {
        let Worker { broker, shutdown, .. } = &*self.worker;
        let request = broker
            .client
            .request(format!("{FILES}.{}", self.address.sender), serde_json::to_vec(ranges)?.into());
        let reply = self.runtime.block_on(shutdown.unless_asked(request)).and_then(Result::ok);
        let Some(reply) = reply.filter(|reply| !reply.payload.is_empty()) else {
            self.is_dropped.store(true, Relaxed);
            anyhow::bail!("the job's sender does not give its files");
        };
        self.fetched_bytes.fetch_add(reply.payload.len() as u64, Relaxed);
        Ok(reply.payload.into())
    }
}
