//! The server's side: feeds the job queue from the database, and takes in results.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::object_store::{self, InfoErrorKind};
use async_nats::jetstream::stream::{self, LastRawMessageErrorKind, RetentionPolicy, Stream};
use futures_util::StreamExt;
use tokio::io::AsyncSeekExt;
use tokio::time::timeout;
use tracing::{info, warn};

use super::broker::{self, Broker, FILE_BUCKET, JOB_STREAM, Outage, PAUSE, RESULT_STREAM, WORKERS};
use super::kit::Kit;
use super::messages::{Address, JOBS, Order, Outcome, PROGRESS, Progress, RESULTS, kit_name};
use crate::service::blocking::block_in_place;
use crate::service::database::{Job, Ticket};
use crate::service::{Assignment, Service};

/// Jobs that wait in NATS beyond those that workers are asking for. The rest wait in the database, whose order is fair.
const AHEAD: u64 = 4;
const LOOK_AGAIN: Duration = Duration::from_millis(250);
const AUDIT_EVERY: Duration = Duration::from_secs(3);
/// After so long, a result that a dead server had in hand is delivered again.
const RESULT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_IDLE_JOBS: i64 = 16_384;

pub struct Dispatcher {
    service: Arc<Service>,
    broker: Broker,
    server: String,
    worker_timeout: Duration,
    outage: Outage,
}

struct Queues {
    jobs: Stream,
    results: Stream,
    inbox: PullConsumer,
}

/// The kit of an assignment.
type Packed = (Arc<Assignment>, Kit);

impl Dispatcher {
    pub fn new(service: Arc<Service>, broker: Broker, worker_timeout: Duration) -> anyhow::Result<Self> {
        Ok(Self {
            server: service.database.server_id()?,
            service,
            broker,
            worker_timeout,
            outage: Outage::default(),
        })
    }

    /// Until the shutdown. After any failure it starts again from what the database and NATS hold.
    pub async fn run(self) {
        let mut packed = None;
        while let Some(Err(error)) = self.service.shutdown.unless_asked(self.session(&mut packed)).await {
            self.service.metrics.nats_connected.set(0);
            self.outage.begin(&error);
            self.service.live.set_cluster_error(format!("The workers cannot be given work: {error:#}"));
            self.service.shutdown.pause(PAUSE).await;
        }
    }

    async fn session(&self, packed: &mut Option<Packed>) -> anyhow::Result<Infallible> {
        self.broker.ensure_connected()?;
        let queues =
            self.provide().await.context("cannot set up JetStream; is nats-server running with -js?")?;
        tokio::select! {
            failure = self.hand_out(&queues, packed) => failure,
            failure = self.take_in(&queues) => failure,
            failure = self.follow() => failure,
        }
    }

    /// Streams that exist are left as they are, with any replicas that an operator gave them.
    async fn provide(&self) -> anyhow::Result<Queues> {
        let jetstream = &self.broker.jetstream;
        let queue = |name: &str, topic: &str| {
            let (name, subjects) = (name.to_owned(), vec![format!("{topic}.>")]);
            jetstream.get_or_create_stream(stream::Config {
                name,
                subjects,
                retention: RetentionPolicy::WorkQueue,
                ..Default::default()
            })
        };
        let (jobs, results) = (queue(JOB_STREAM, JOBS).await?, queue(RESULT_STREAM, RESULTS).await?);
        if self.broker.files().await.is_err() {
            jetstream
                .create_object_store(object_store::Config {
                    bucket: FILE_BUCKET.into(),
                    ..Default::default()
                })
                .await?;
        }
        let consumer = |name: &str, ack_wait| pull::Config {
            durable_name: Some(name.into()),
            ack_wait,
            max_ack_pending: -1,
            ..Default::default()
        };
        jobs.create_consumer(pull::Config {
            max_waiting: MAX_IDLE_JOBS,
            ..consumer(WORKERS, self.worker_timeout)
        })
        .await?;
        let filter_subject = format!("{RESULTS}.{}.*", self.server);
        let inbox = results
            .create_consumer(pull::Config { filter_subject, ..consumer(&self.server, RESULT_TIMEOUT) })
            .await?;
        Ok(Queues { jobs, results, inbox })
    }

    async fn hand_out(&self, queues: &Queues, packed: &mut Option<Packed>) -> anyhow::Result<Infallible> {
        let Service { database, metrics, has_work, .. } = &*self.service;
        self.broker.remove_broken_uploads().await?;
        self.stock(packed, true).await?;
        self.sweep(packed).await?;
        self.outage.end();
        metrics.nats_connected.set(1);
        let mut audited: Option<Instant> = None;
        loop {
            self.broker.ensure_connected()?;
            if audited.is_none_or(|then| then.elapsed() >= AUDIT_EVERY) {
                self.stock(packed, true).await?;
                self.audit(queues).await?;
                audited = Some(Instant::now());
            }
            let workers = queues.jobs.consumer_info(WORKERS).await?;
            metrics.idle_jobs.set(workers.num_waiting as i64);
            let room = (workers.num_waiting as u64 + AHEAD).saturating_sub(workers.num_pending);
            let jobs = database.take(room as u32)?;
            // After the taking, so that a rejudge never goes out with the kit from before it.
            let order = self.stock(packed, false).await?;
            for job in jobs {
                if let Some(upload) = self.service.upload_for(&job)? {
                    self.broker.send(self.address(job.ticket).under(JOBS), order.wrap(upload)?).await?;
                }
            }
            let _ = timeout(LOOK_AGAIN, has_work.notified()).await;
        }
    }

    /// Sees that today's kit is in the object store: if it is new, and also if it `doubts` that NATS still has it.
    async fn stock(&self, packed: &mut Option<Packed>, doubts: bool) -> anyhow::Result<Order> {
        let assignment = self.service.assignment();
        packed.take_if(|(old, _)| !Arc::ptr_eq(old, &assignment));
        let is_new = packed.is_none();
        let pack = || {
            let kit =
                Kit::pack(&assignment, self.service.database.folder(), &|| self.service.shutdown.is_asked());
            // The files may have been edited since they were read, and workers would decline such a kit.
            ensure!(
                !self.service.reload_if(|has_changed| has_changed)?,
                "the cases changed as they were packed"
            );
            kit
        };
        let (_, kit) = match packed {
            Some(packed) => packed,
            None => packed.insert((assignment.clone(), block_in_place(pack)?)),
        };
        let (name, digest) = (kit_name(&self.server, kit.digest), kit.digest);
        if (is_new || doubts) && !self.has_file(&name).await? {
            let mut file = tokio::fs::File::from_std(kit.file.try_clone()?);
            file.rewind().await?;
            self.broker.put(&name, &mut file).await.context("cannot put the cases in NATS")?;
            info!(%digest, "sent the cases to NATS");
            self.sweep(packed).await?;
        }
        Ok(Order { kit: digest, edition: assignment.edition, submitted: assignment.submitted })
    }

    async fn has_file(&self, name: &str) -> anyhow::Result<bool> {
        match self.broker.files().await?.info(name).await {
            Err(error) if error.kind() == InfoErrorKind::NotFound => Ok(false),
            info => Ok(!info?.deleted),
        }
    }

    /// Removes this server's old kits, and the files that crashes have left.
    async fn sweep(&self, packed: &Option<Packed>) -> anyhow::Result<()> {
        let kit = packed.as_ref().map(|(_, kit)| kit_name(&self.server, kit.digest));
        for object in self.broker.objects().await? {
            if let Some(Address { ticket, .. }) =
                Address::of(&object.name).filter(|address| address.server == self.server)
                && Some(&object.name) != kit.as_ref()
                && self.service.database.job(&ticket)?.is_none()
            {
                self.broker.remove(&object.name).await;
            }
        }
        Ok(())
    }

    /// Takes back the jobs of which NATS holds neither the job nor a result. A worker sends its result before it
    /// acknowledges its job, so they are looked for in that order.
    async fn audit(&self, queues: &Queues) -> anyhow::Result<()> {
        let handed_out = self.service.database.handed_out()?;
        let is_in = async |stream: &Stream, consumer: &str, subject: &str| {
            match stream.get_last_raw_message_by_subject(subject).await {
                Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(false),
                found => {
                    // After a crash, NATS may keep a message that it will never deliver.
                    let (found, consumer) = (found?, stream.consumer_info(consumer).await?);
                    anyhow::Ok(
                        found.sequence > consumer.ack_floor.stream_sequence
                            && consumer.num_pending + consumer.num_ack_pending as u64 > 0,
                    )
                }
            }
        };
        for Job { id, ticket, .. } in handed_out.into_iter().filter(|job| !self.service.live.has(&job.ticket))
        {
            let address = self.address(ticket);
            if !is_in(&queues.jobs, WORKERS, &address.under(JOBS)).await?
                && !is_in(&queues.results, &self.server, &address.under(RESULTS)).await?
                && self.service.database.job(&address.ticket)?.is_some()
            {
                info!(id, "NATS does not have this job, so it is queued again");
                queues.jobs.purge().filter(address.under(JOBS)).await?;
                self.service.database.give_back(&address.ticket)?;
            }
        }
        Ok(())
    }

    async fn take_in(&self, queues: &Queues) -> anyhow::Result<Infallible> {
        let service = &self.service;
        loop {
            let Some(message) = broker::next(&queues.inbox).await? else { continue };
            let job = Address::of(&message.subject).map(|address| service.database.job(&address.ticket));
            if let Some(job) = job.transpose()?.flatten() {
                match self.broker.open(&message).await?.map(|bytes| serde_json::from_slice(&bytes)) {
                    Some(Ok(Outcome::Judged { report, edition }))
                        if edition == service.assignment().edition && report.runs.len() == 1 =>
                    {
                        service.record(&job.ticket, &report, edition)?;
                    }
                    Some(Ok(Outcome::JudgeError(cause))) => service.record_judge_error(&job, &cause)?,
                    // The next audit queues it again, by when another worker may be free.
                    Some(Ok(Outcome::Declined(cause))) => {
                        warn!(id = job.id, ?cause, "a worker declined");
                        service.live.set_cluster_error(format!("A worker declines: {cause}"));
                    }
                    Some(Err(error)) => service
                        .record_judge_error(&job, &format!("a worker's result cannot be read: {error}"))?,
                    // It is lost, or of yesterday's cases.
                    _ => service.database.give_back(&job.ticket)?,
                }
            }
            self.broker.finish(&message).await?;
            service.has_work.notify_one();
        }
    }

    async fn follow(&self) -> anyhow::Result<Infallible> {
        let mut messages = self.broker.client.subscribe(format!("{PROGRESS}.{}.*", self.server)).await?;
        loop {
            let message = messages.next().await.context("NATS has closed the connection")?;
            match (Address::of(&message.subject), serde_json::from_slice(&message.payload)) {
                (Some(address), Ok(Progress { worker, verdicts })) => {
                    self.service.live.add(&address.ticket, Some(worker), verdicts)
                }
                _ => warn!("a worker's progress cannot be read"),
            }
        }
    }

    fn address(&self, ticket: Ticket) -> Address {
        Address { server: self.server.clone(), ticket }
    }
}
