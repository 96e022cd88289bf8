//! `docket worker`: pulls jobs, judges them and sends the results. It keeps nothing that matters.

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, ensure};
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::FutureExt;
use tokio::sync::Mutex;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::broker::{self, Access, Broker, JOB_STREAM, Outage, PAUSE, WORKERS};
use super::kit::{Kit, Manifest};
use super::messages::{Address, Order, Outcome, PROGRESS, Progress, RESULTS, kit_name};
use crate::judge::Event;
use crate::model::{Digest, Verdict, printable};
use crate::options::RunOptions;
use crate::process::Retries;
use crate::service::assignment::ensure_sandbox;
use crate::service::judges::ensure_room;
use crate::service::{Assignment, Shutdown};
use crate::store;

/// A job that so many workers have taken and not finished is `JE`.
const MAX_DELIVERIES: i64 = 5;
const HEARTBEAT: Duration = Duration::from_millis(250);
/// After declining a job, so that other workers get the next ones.
const REST: Duration = Duration::from_secs(3);
const MAX_VERDICTS_A_MESSAGE: usize = 500;
const MAX_OPEN_KITS: usize = 16;

type Verdicts = mpsc::Sender<(Arc<str>, Verdict)>;

struct Worker {
    name: String,
    broker: Broker,
    jobs: usize,
    /// Holds each kit, unpacked, under its digest.
    kits: PathBuf,
    secrets: Vec<PathBuf>,
    assignments: Mutex<HashMap<Digest, Arc<Assignment>>>,
    retries: Arc<Retries>,
    outage: Outage,
    shutdown: Shutdown,
}

/// Until the shutdown. Without `data`, kits go to the cache.
pub fn work(access: &Access, data: Option<PathBuf>, jobs: usize, shutdown: Shutdown) -> anyhow::Result<()> {
    ensure_sandbox()?;
    let kits = data.map_or_else(|| store::folder("kits"), |data| store::private(&data.join("kits")).ok());
    let kits = kits.context("cannot make a folder for the cases; give --data one that can be written")?;
    shutdown.run(Box::pin(async {
        let Some(broker) = shutdown.unless_asked(Broker::connect(access)).await.transpose()? else {
            return Ok(());
        };
        let worker = Arc::new(Worker {
            name: format!("{}/{}", rustix::system::uname().nodename().to_string_lossy(), std::process::id()),
            broker,
            jobs,
            secrets: access.files().chain([&kits]).cloned().collect(),
            kits,
            assignments: Mutex::default(),
            retries: Retries::shared_by(jobs).into(),
            outage: Outage::default(),
            shutdown: shutdown.clone(),
        });
        info!(name = worker.name, jobs, "started");
        JoinSet::from_iter((0..jobs).map(|_| worker.clone().run().boxed())).join_all().await;
        let _ = timeout(PAUSE, worker.broker.client.flush()).await;
        info!("stopped");
        Ok(())
    }))
}

impl Worker {
    async fn run(self: Arc<Self>) {
        while let Err(error) = self.pull().await {
            self.outage.begin(&error);
            self.shutdown.pause(PAUSE).await;
        }
    }

    /// Ends well only at the shutdown.
    async fn pull(self: &Arc<Self>) -> anyhow::Result<()> {
        let find = async {
            self.broker.ensure_connected()?;
            ensure_room()?;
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
            let (verdicts, news) = mpsc::channel();
            let handle = async {
                tokio::select! {
                    biased;
                    outcome = self.handle(&message, &address, verdicts) => outcome,
                    never = self.beat(&message, &address, news) => match never {},
                }
            };
            match self.shutdown.unless_asked(handle).await {
                Some(Ok(Duration::ZERO)) => {}
                Some(rest) => self.shutdown.pause(rest?).await,
                // Dropped, it is sent anew by the server, and this stop is not counted against it.
                None => drop(timeout(PAUSE, message.ack()).await),
            }
        }
        Ok(())
    }

    /// Tells JetStream that the job is still in hand, and the server how it is going.
    async fn beat(
        &self,
        message: &Message,
        address: &Address,
        news: mpsc::Receiver<(Arc<str>, Verdict)>,
    ) -> Infallible {
        loop {
            let progress = Progress {
                worker: self.name.clone(),
                verdicts: news.try_iter().take(MAX_VERDICTS_A_MESSAGE).collect(),
            };
            let _ = self
                .broker
                .client
                .publish(address.under(PROGRESS), serde_json::to_vec(&progress).unwrap_or_default().into())
                .await;
            sleep(HEARTBEAT).await;
            let _ = message.ack_with(AckKind::Progress).await;
        }
    }

    /// Gives how long to rest.
    async fn handle(
        self: &Arc<Self>,
        message: &Message,
        address: &Address,
        verdicts: Verdicts,
    ) -> anyhow::Result<Duration> {
        let deliveries = message.info().map_err(anyhow::Error::from_boxed)?.delivered;
        let outcome = if deliveries > MAX_DELIVERIES {
            Some(Outcome::JudgeError(format!(
                "{MAX_DELIVERIES} workers in turn died or fell silent while they judged this"
            )))
        } else {
            self.judge(message, address, verdicts).await.unwrap_or_else(|error| {
                warn!("declined a job: {}", printable(&format!("{error:#}")));
                Some(Outcome::Declined(format!("{}: {error:#}", self.name)))
            })
        };
        if let Some(outcome) = &outcome {
            let bytes = serde_json::to_vec(outcome)?;
            // The work is done, and is worth waiting for NATS to come back.
            while let Err(error) = self.broker.send(address.under(RESULTS), bytes.clone()).await {
                self.outage.begin(&error.context("cannot send a result"));
                sleep(PAUSE).await;
            }
        }
        self.broker.finish(message).await?;
        Ok(if matches!(outcome, Some(Outcome::Declined(_))) { REST } else { Duration::ZERO })
    }

    /// Gives `None` if NATS has lost a part of the job. The server then sends all of it again.
    async fn judge(
        self: &Arc<Self>,
        message: &Message,
        address: &Address,
        verdicts: Verdicts,
    ) -> anyhow::Result<Option<Outcome>> {
        let Some(job) = self.broker.open(message).await? else { return Ok(None) };
        let (order, upload) = Order::unwrap(&job)?;
        drop(job);
        let Some(assignment) = self.assignment(&order, address).await? else { return Ok(None) };
        let worker = self.clone();
        let judge = move || {
            let observe = |event: Event<'_>| {
                if let Event::Judged { result, .. } = event {
                    let _ = verdicts.send((result.name.clone(), result.verdict));
                }
            };
            assignment.judge(upload, &worker.retries, &observe, &|| worker.shutdown.is_asked())
        };
        let judged = spawn_blocking(judge).await?;
        if judged.is_err() {
            self.assignments.lock().await.remove(&order.kit);
        }
        let Some(report) = judged? else { return Ok(None) };
        if !report.verdict().is_conclusive() {
            ensure_room()?;
        }
        report.runs.iter().for_each(|run| info!(name = ?run.name, verdict = %run.verdict, "judged"));
        Ok(Some(Outcome::Judged { report: report.into(), edition: order.edition }))
    }

    async fn assignment(
        self: &Arc<Self>,
        order: &Order,
        address: &Address,
    ) -> anyhow::Result<Option<Arc<Assignment>>> {
        let (mut open, folder) = (self.assignments.lock().await, self.kits.join(order.kit.to_string()));
        store::mark_as_used(&folder);
        if let Some(assignment) =
            open.get(&order.kit).filter(|assignment| assignment.edition == order.edition)
        {
            return Ok(Some(assignment.clone()));
        }
        let mut fetched = None;
        if !folder.is_dir() {
            let mut file = tokio::fs::File::from_std(tempfile::tempfile_in(store::private(&self.kits)?)?);
            if !self
                .broker
                .get(&kit_name(&address.server, order.kit), &mut file)
                .await
                .context("cannot fetch the cases")?
            {
                return Ok(None);
            }
            info!(digest = %order.kit, "fetched the cases");
            fetched = Some(Kit { digest: order.kit, file: file.into_std().await });
        }
        let (worker, order) = (self.clone(), *order);
        let load = move || {
            store::prune(&worker.kits);
            fetched.map(|kit| kit.unpack(&folder)).transpose().context("cannot unpack the cases")?;
            worker.load(&folder, &order)
        };
        let assignment = Arc::new(spawn_blocking(load).await??);
        if open.len() == MAX_OPEN_KITS {
            open.clear();
        }
        open.insert(order.kit, assignment.clone());
        Ok(Some(assignment))
    }

    fn load(&self, folder: &std::path::Path, order: &Order) -> anyhow::Result<Assignment> {
        let load = || {
            let manifest = Manifest::read(folder)?;
            let options =
                RunOptions { secrets: self.secrets.clone(), jobs: self.jobs, ..manifest.run_options() };
            let assignment =
                Assignment::new(&manifest.problem, options, order.submitted, &|| self.shutdown.is_asked())?;
            ensure!(
                assignment.edition == order.edition,
                "the cases or the checker are not those that the server read; rejudge, so that it reads them again"
            );
            Ok(assignment)
        };
        // This copy may be what is wrong, so the next try fetches another.
        load().inspect_err(|_| drop((!self.shutdown.is_asked()).then(|| std::fs::remove_dir_all(folder))))
    }
}
