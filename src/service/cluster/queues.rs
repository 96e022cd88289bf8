//! docket's streams in JetStream. Whoever comes first makes them.

use std::time::Duration;

use anyhow::Context;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::object_store;
use async_nats::jetstream::stream::{self, LastRawMessageErrorKind, RetentionPolicy, Stream};

use super::broker::{Broker, FILE_BUCKET};
use super::messages::{Address, JOBS, RESULTS};

pub const DEFAULT_WORKER_TIMEOUT: Duration = Duration::from_secs(10);
const JOB_STREAM: &str = "DOCKET_JOBS";
const RESULT_STREAM: &str = "DOCKET_RESULTS";
/// All workers share this one consumer of jobs.
const WORKERS: &str = "workers";
/// Whatever NATS stores is dropped after this long.
const EXPIRY: Duration = Duration::from_mins(10);
/// A result that a crashed sender never acknowledged is delivered again after this long.
const RESULT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_IDLE_JOBS: i64 = 16_384;
const NO_JETSTREAM: &str = "cannot set up JetStream; is nats-server running with -js?";

/// These are the queues as one sender uses them.
pub struct Queues {
    jobs: Stream,
    results: Stream,
    pub own_results: PullConsumer,
}

/// The backlog counts the workers' requests that wait for a job, and all senders' jobs that wait for a worker.
pub struct Backlog {
    pub idle: usize,
    pub pending: usize,
}

/// Returns the consumer that hands out jobs.
pub async fn jobs_for_workers(broker: &Broker) -> anyhow::Result<PullConsumer> {
    let find = async {
        let jobs = work_queue(broker, JOB_STREAM, JOBS).await?;
        anyhow::Ok(jobs.get_or_create_consumer(WORKERS, of_workers(DEFAULT_WORKER_TIMEOUT)).await?)
    };
    find.await.context(NO_JETSTREAM)
}

impl Queues {
    /// Makes what is missing. A `worker_timeout` replaces the one that the workers have.
    pub async fn open(
        broker: &Broker,
        sender: &str,
        worker_timeout: Option<Duration>,
    ) -> anyhow::Result<Self> {
        let open = async {
            let jobs = work_queue(broker, JOB_STREAM, JOBS).await?;
            let results = work_queue(broker, RESULT_STREAM, RESULTS).await?;
            if broker.files().await.is_err() {
                let config = object_store::Config {
                    bucket: FILE_BUCKET.into(),
                    max_age: EXPIRY,
                    ..Default::default()
                };
                broker.jetstream.create_object_store(config).await?;
            }
            expiring(broker, broker.jetstream.get_stream(format!("OBJ_{FILE_BUCKET}")).await?).await?;
            match worker_timeout {
                Some(timeout) => jobs.create_consumer(of_workers(timeout)).await?,
                None => jobs.get_or_create_consumer(WORKERS, of_workers(DEFAULT_WORKER_TIMEOUT)).await?,
            };
            let config = pull::Config {
                filter_subject: format!("{RESULTS}.{sender}.*"),
                inactive_threshold: EXPIRY,
                ..consumer(sender, RESULT_TIMEOUT)
            };
            anyhow::Ok(Self { own_results: results.create_consumer(config).await?, jobs, results })
        };
        open.await.context(NO_JETSTREAM)
    }

    pub async fn backlog(&self) -> anyhow::Result<Backlog> {
        let workers = self.jobs.consumer_info(WORKERS).await?;
        Ok(Backlog { idle: workers.num_waiting, pending: workers.num_pending as usize })
    }

    /// Returns whether NATS holds a job or its result. A worker sends its result before it acknowledges its job, so
    /// they are looked for in that order.
    pub async fn holds(&self, address: &Address) -> anyhow::Result<bool> {
        Ok(will_deliver(&self.jobs, WORKERS, &address.subject(JOBS)).await?
            || will_deliver(&self.results, &address.sender, &address.subject(RESULTS)).await?)
    }

    pub async fn withdraw(&self, address: &Address) -> anyhow::Result<()> {
        Ok(self.jobs.purge().filter(address.subject(JOBS)).await.map(drop)?)
    }

    /// Removes all of a sender's jobs and results, and its consumer.
    pub async fn leave(&self, sender: &str) -> anyhow::Result<()> {
        self.jobs.purge().filter(format!("{JOBS}.{sender}.*")).await?;
        self.results.delete_consumer(sender).await?;
        Ok(self.results.purge().filter(format!("{RESULTS}.{sender}.*")).await.map(drop)?)
    }
}

async fn work_queue(broker: &Broker, name: &str, topic: &str) -> anyhow::Result<Stream> {
    let (subjects, retention) = (vec![format!("{topic}.>")], RetentionPolicy::WorkQueue);
    let config =
        stream::Config { name: name.into(), subjects, retention, max_age: EXPIRY, ..Default::default() };
    expiring(broker, broker.jetstream.get_or_create_stream(config).await?).await
}

/// Gives an expiry to a stream that has none. It keeps its other settings, such as an operator's replicas.
async fn expiring(broker: &Broker, stream: Stream) -> anyhow::Result<Stream> {
    let config = &stream.cached_info().config;
    if config.max_age.is_zero() {
        broker.jetstream.update_stream(stream::Config { max_age: EXPIRY, ..config.clone() }).await?;
    }
    Ok(stream)
}

fn consumer(name: &str, ack_wait: Duration) -> pull::Config {
    pull::Config { durable_name: Some(name.into()), ack_wait, max_ack_pending: -1, ..Default::default() }
}

fn of_workers(timeout: Duration) -> pull::Config {
    pull::Config { max_waiting: MAX_IDLE_JOBS, ..consumer(WORKERS, timeout) }
}

async fn will_deliver(stream: &Stream, consumer: &str, subject: &str) -> anyhow::Result<bool> {
    match stream.get_last_raw_message_by_subject(subject).await {
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(false),
        found => {
            // After a crash, NATS may keep a message that it will never deliver.
            let (found, consumer) = (found?, stream.consumer_info(consumer).await?);
            let pending = consumer.num_pending + consumer.num_ack_pending as u64;
            Ok(found.sequence > consumer.ack_floor.stream_sequence && pending > 0)
        }
    }
}
