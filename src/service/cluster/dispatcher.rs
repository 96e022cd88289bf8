//! The server's side of the cluster, which feeds the job queue from the database and receives results.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::object_store::{self, InfoErrorKind};
use async_nats::jetstream::stream::{self, LastRawMessageErrorKind, RetentionPolicy, Stream};
use futures_util::StreamExt;
use tokio::io::AsyncSeekExt;
use tokio::time::timeout;
use tracing::{info, warn};

use super::Cluster;
use super::archive::Archive;
use super::broker::{self, Broker, FILE_BUCKET, JOB_STREAM, OutageLog, RESULT_STREAM, RETRY_DELAY, WORKERS};
use super::messages::{
    Address, CaseVerdict, EditionRef, JOBS, JobMessage, Outcome, PROGRESS, Progress, RESULTS, archive_name,
};
use crate::service::blocking::block_in_place;
use crate::service::database::{AssignmentId, Job, Ticket};
use crate::service::live::LiveCase;
use crate::service::{Edition, Service};

/// NATS holds this many jobs more than workers are asking for. The rest wait in the database, whose order is fair.
const PREFETCH_JOBS: u64 = 4;
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const CHECK_INTERVAL: Duration = Duration::from_secs(3);
/// A result that a crashed server never acknowledged is delivered again after this long.
const RESULT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_IDLE_JOBS: i64 = 16_384;

pub struct Dispatcher {
    service: Arc<Service>,
    broker: Broker,
    server: String,
    worker_timeout: Duration,
    outage: OutageLog,
}

struct Queues {
    jobs: Stream,
    results: Stream,
    result_consumer: PullConsumer,
}

struct Packed {
    edition: Arc<Edition>,
    archive: Archive,
}

type Archives = HashMap<AssignmentId, Packed>;

impl Dispatcher {
    pub async fn connect(service: Arc<Service>, cluster: Cluster) -> anyhow::Result<Self> {
        let Cluster { nats, worker_timeout } = cluster;
        let broker = Broker::connect(&nats).await?;
        let server = service.database.server_id()?;
        Ok(Self { service, broker, server, worker_timeout, outage: OutageLog::default() })
    }

    /// Dispatches until shutdown. After any failure it starts again from what the database and NATS hold.
    pub async fn run(self) {
        let mut packed = Archives::new();
        while let Some(Err(error)) = self.service.shutdown.unless_asked(self.session(&mut packed)).await {
            self.service.metrics.nats_connected.set(0);
            self.outage.begin(&error);
            self.service.live.set_cluster_error(format!("The workers cannot be given work: {error:#}"));
            self.service.shutdown.pause(RETRY_DELAY).await;
        }
    }

    async fn session(&self, packed: &mut Archives) -> anyhow::Result<Infallible> {
        self.broker.ensure_connected()?;
        let queues = self.create_queues().await;
        let queues = queues.context("cannot set up JetStream; is nats-server running with -js?")?;
        tokio::select! {
            failure = self.send_jobs(&queues, packed) => failure,
            failure = self.receive_results(&queues) => failure,
            failure = self.receive_progress() => failure,
        }
    }

    /// Creates the streams and consumers. Existing streams keep their settings, such as an operator's replicas.
    async fn create_queues(&self) -> anyhow::Result<Queues> {
        let jetstream = &self.broker.jetstream;
        let queue = |name: &str, topic: &str| {
            let subjects = vec![format!("{topic}.>")];
            let retention = RetentionPolicy::WorkQueue;
            let config = stream::Config { name: name.into(), subjects, retention, ..Default::default() };
            jetstream.get_or_create_stream(config)
        };
        let (jobs, results) = (queue(JOB_STREAM, JOBS).await?, queue(RESULT_STREAM, RESULTS).await?);
        if self.broker.files().await.is_err() {
            let config = object_store::Config { bucket: FILE_BUCKET.into(), ..Default::default() };
            jetstream.create_object_store(config).await?;
        }
        let consumer = |name: &str, ack_wait| pull::Config {
            durable_name: Some(name.into()),
            ack_wait,
            max_ack_pending: -1,
            ..Default::default()
        };
        let workers = pull::Config { max_waiting: MAX_IDLE_JOBS, ..consumer(WORKERS, self.worker_timeout) };
        jobs.create_consumer(workers).await?;
        let filter_subject = format!("{RESULTS}.{}.*", self.server);
        let config = pull::Config { filter_subject, ..consumer(&self.server, RESULT_TIMEOUT) };
        Ok(Queues { result_consumer: results.create_consumer(config).await?, jobs, results })
    }

    async fn send_jobs(&self, queues: &Queues, packed: &mut Archives) -> anyhow::Result<Infallible> {
        let Service { database, course, metrics, has_work, .. } = &*self.service;
        self.broker.remove_broken_uploads().await?;
        self.sync_archives(packed).await?;
        self.remove_unused_files(packed).await?;
        self.outage.end();
        metrics.nats_connected.set(1);
        let mut last_check: Option<Instant> = None;
        loop {
            self.broker.ensure_connected()?;
            if last_check.is_none_or(|then| then.elapsed() >= CHECK_INTERVAL) {
                self.sync_archives(packed).await?;
                self.requeue_lost(queues).await?;
                last_check = Some(Instant::now());
            }
            let workers = queues.jobs.consumer_info(WORKERS).await?;
            metrics.idle_jobs.set(workers.num_waiting as i64);
            let capacity = (workers.num_waiting as u64 + PREFETCH_JOBS).saturating_sub(workers.num_pending);
            for job in database.take(capacity as u32, &course.ready())? {
                // This follows `take`, so that a rejudge never goes out with an older archive.
                let Some(edition) = self.service.edition_for(&job)? else { continue };
                let Some(assignment) = self.sync_archive(packed, job.assignment, &edition, false).await?
                else {
                    database.requeue(&job.ticket)?;
                    continue;
                };
                if let Some(upload) = self.service.upload_for(&job)? {
                    let bytes = JobMessage { assignment, upload }.encode()?;
                    self.broker.send(self.address(job.ticket).subject(JOBS), bytes).await?;
                }
            }
            let _ = timeout(POLL_INTERVAL, has_work.notified()).await;
        }
    }

    /// Makes sure that NATS has the archive of every assignment that can be judged.
    async fn sync_archives(&self, packed: &mut Archives) -> anyhow::Result<()> {
        let assignments = self.service.course.assignments();
        packed.retain(|&id, _| assignments.iter().any(|assignment| assignment.id == id));
        for assignment in assignments {
            if let Some(edition) = assignment.ready() {
                self.sync_archive(packed, assignment.id, edition, true).await?;
            }
        }
        Ok(())
    }

    /// Packs and uploads an edition if it is new. With `verify`, also uploads it if NATS has lost it.
    /// Returns `None` if the edition has been replaced meanwhile, or cannot be packed.
    async fn sync_archive(
        &self,
        packed: &mut Archives,
        id: AssignmentId,
        edition: &Arc<Edition>,
        verify: bool,
    ) -> anyhow::Result<Option<EditionRef>> {
        let is_new = packed.get(&id).is_none_or(|old| !Arc::ptr_eq(&old.edition, edition));
        if is_new {
            let Some(archive) = block_in_place(|| self.pack(id, edition))? else { return Ok(None) };
            packed.insert(id, Packed { edition: edition.clone(), archive });
        }
        let Archive { digest, ref file } = packed[&id].archive;
        let name = archive_name(&self.server, digest);
        if (is_new || verify) && !self.has_file(&name).await? {
            let mut file = tokio::fs::File::from_std(file.try_clone()?);
            file.rewind().await?;
            self.broker.put(&name, &mut file).await.context("cannot put the cases in NATS")?;
            info!(%digest, "sent the cases to NATS");
            // At the start, the other assignments' archives are still to be listed.
            if self.service.course.ready().iter().all(|id| packed.contains_key(id)) {
                self.remove_unused_files(packed).await?;
            }
        }
        Ok(Some(EditionRef { archive: digest, edition: edition.digest, submitted: edition.submitted }))
    }

    fn pack(&self, id: AssignmentId, edition: &Arc<Edition>) -> anyhow::Result<Option<Archive>> {
        let Some(slot) = self.service.course.slot_with(id) else { return Ok(None) };
        let archive =
            Archive::pack(edition, self.service.database.folder(), &|| self.service.shutdown.is_asked());
        // The files may have been edited since they were read, and workers would decline such an archive.
        let is_current =
            self.service.refreshed(&slot, false)?.ready().is_some_and(|now| Arc::ptr_eq(now, edition));
        Ok(is_current
            .then_some(archive)
            .and_then(|archive| archive.inspect_err(|error| slot.pause(error)).ok()))
    }

    async fn has_file(&self, name: &str) -> anyhow::Result<bool> {
        match self.broker.files().await?.info(name).await {
            Err(error) if error.kind() == InfoErrorKind::NotFound => Ok(false),
            info => Ok(!info?.deleted),
        }
    }

    /// Removes this server's old archives, and the files that crashes have left.
    async fn remove_unused_files(&self, packed: &Archives) -> anyhow::Result<()> {
        let archives =
            Vec::from_iter(packed.values().map(|packed| archive_name(&self.server, packed.archive.digest)));
        for object in self.broker.objects().await? {
            if let Some(Address { server, ticket }) = Address::of(&object.name)
                && server == self.server
                && !archives.contains(&object.name)
                && self.service.database.job(&ticket)?.is_none()
            {
                self.broker.remove(&object.name).await;
            }
        }
        Ok(())
    }

    /// Requeues the jobs for which NATS holds neither the job nor a result. A worker sends its result before it
    /// acknowledges its job, so they are looked for in that order.
    async fn requeue_lost(&self, queues: &Queues) -> anyhow::Result<()> {
        let running = self.service.database.running_jobs()?;
        let is_in = async |stream: &Stream, consumer: &str, subject: &str| {
            match stream.get_last_raw_message_by_subject(subject).await {
                Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(false),
                found => {
                    // After a crash, NATS may keep a message that it will never deliver.
                    let (found, consumer) = (found?, stream.consumer_info(consumer).await?);
                    let pending = consumer.num_pending + consumer.num_ack_pending as u64;
                    anyhow::Ok(found.sequence > consumer.ack_floor.stream_sequence && pending > 0)
                }
            }
        };
        for Job { id, ticket, .. } in running.into_iter().filter(|job| !self.service.live.has(&job.ticket)) {
            let address = self.address(ticket);
            if !is_in(&queues.jobs, WORKERS, &address.subject(JOBS)).await?
                && !is_in(&queues.results, &self.server, &address.subject(RESULTS)).await?
                && self.service.database.job(&address.ticket)?.is_some()
            {
                info!(id, "NATS does not have this job, so it is queued again");
                queues.jobs.purge().filter(address.subject(JOBS)).await?;
                self.service.database.requeue(&address.ticket)?;
            }
        }
        Ok(())
    }

    async fn receive_results(&self, queues: &Queues) -> anyhow::Result<Infallible> {
        let service = &self.service;
        loop {
            let Some(message) = broker::next(&queues.result_consumer).await? else { continue };
            let job = Address::of(&message.subject).map(|address| service.database.job(&address.ticket));
            if let Some(job) = job.transpose()?.flatten() {
                let slot = service.course.slot_with(job.assignment);
                let current = slot.and_then(|slot| Some(slot.current().edition.as_ref()?.digest));
                match self.broker.open(&message).await?.map(|bytes| serde_json::from_slice(&bytes)) {
                    Some(Ok(Outcome::Judged { report, edition }))
                        if Some(edition) == current && report.runs.len() == 1 =>
                    {
                        service.record(&job, &report, edition)?;
                    }
                    Some(Ok(Outcome::JudgeError(cause))) => service.record_judge_error(&job, &cause)?,
                    // `requeue_lost` queues the job again, by when another worker may be free.
                    Some(Ok(Outcome::Declined(cause))) => {
                        warn!(id = job.id, ?cause, "a worker declined");
                        service.live.set_cluster_error(format!("A worker declines: {cause}"));
                    }
                    Some(Err(error)) => service
                        .record_judge_error(&job, &format!("a worker's result cannot be read: {error}"))?,
                    // The result is lost, or is for an older edition.
                    _ => service.database.requeue(&job.ticket)?,
                }
            }
            self.broker.finish(&message).await?;
            service.has_work.notify_one();
        }
    }

    async fn receive_progress(&self) -> anyhow::Result<Infallible> {
        let mut messages = self.broker.client.subscribe(format!("{PROGRESS}.{}.*", self.server)).await?;
        loop {
            let message = messages.next().await.context("NATS has closed the connection")?;
            match (Address::of(&message.subject), serde_json::from_slice(&message.payload)) {
                (Some(address), Ok(Progress { worker, verdicts })) => {
                    let cases =
                        verdicts.into_iter().map(|CaseVerdict(name, verdict)| LiveCase { name, verdict });
                    self.service.live.add(&address.ticket, Some(worker), cases)
                }
                _ => warn!("a worker's progress cannot be read"),
            }
        }
    }

    fn address(&self, ticket: Ticket) -> Address {
        Address { server: self.server.clone(), ticket }
    }
}
