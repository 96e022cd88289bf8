//! `docket worker`: pulls jobs, judges them and sends the results. It keeps nothing that matters.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use async_nats::jetstream::consumer::PullConsumer;
use futures_util::{FutureExt, StreamExt};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{sleep, timeout};
use tracing::info;

use super::broker::{self, Broker, NatsConfig, OutageLog, RETRY_DELAY};
use super::delivery::Delivery;
use super::hosting::{Assignment, Hosted};
use super::messages::{Present, ROLL};
use super::queues::jobs_for_workers;
use crate::judge::remote::{Host, Site};
use crate::service::Shutdown;
use crate::service::edition::ensure_sandbox;
use crate::service::judges::ensure_disk_space;
use crate::store;

/// An assignment is dear to read again. A batch's problem is cheap, and holds launchers.
const KEEP_ASSIGNMENTS: Duration = Duration::from_hours(1);
const KEEP_BATCHES: Duration = Duration::from_secs(30);

pub(super) struct Worker {
    pub site: Arc<Site>,
    pub broker: Broker,
    pub jobs: usize,
    pub assignments: Hosted<Assignment>,
    pub batches: Hosted<Host>,
    pub outage: OutageLog,
    pub shutdown: Shutdown,
}

/// Runs a worker until shutdown. Without `data`, the files that it fetches are kept in the cache.
pub fn work(nats: &NatsConfig, data: Option<PathBuf>, jobs: usize, shutdown: Shutdown) -> anyhow::Result<()> {
    ensure_sandbox()?;
    let folder = data.map_or_else(
        || store::folder(store::FETCHED),
        |data| store::private(&data.join(store::FETCHED)).ok(),
    );
    let folder = folder.context("cannot make a folder for the cases; give --data one that can be written")?;
    let name = format!("{}/{}", rustix::system::uname().nodename().to_string_lossy(), std::process::id());
    let site = Site::new(name, folder, nats.files().cloned().collect(), jobs).into();
    shutdown.run(Box::pin(async {
        let Some(broker) = shutdown.unless_asked(Broker::connect(nats, true)).await.transpose()? else {
            return Ok(());
        };
        let worker = Arc::new(Worker {
            site,
            broker,
            jobs,
            assignments: Hosted::for_up_to(KEEP_ASSIGNMENTS),
            batches: Hosted::for_up_to(KEEP_BATCHES),
            outage: OutageLog::default(),
            shutdown: shutdown.clone(),
        });
        let calls = worker.broker.client.subscribe(ROLL).await?;
        info!(name = &*worker.site.name, jobs, "started");
        let mut tasks = JoinSet::from_iter((0..jobs).map(|_| worker.clone().run().boxed()));
        tasks.spawn(worker.clone().answer_roll(calls).boxed());
        tasks.spawn(worker.clone().tidy().boxed());
        tasks.join_all().await;
        let _ = timeout(RETRY_DELAY, worker.broker.client.flush()).await;
        info!("stopped");
        Ok(())
    }))
}

impl Worker {
    async fn answer_roll(self: Arc<Self>, mut calls: async_nats::Subscriber) {
        let present = Present { worker: self.site.name.to_string(), jobs: self.jobs };
        let present = serde_json::to_vec(&present).unwrap_or_default();
        while let Some(call) = self.shutdown.unless_asked(calls.next()).await.flatten() {
            if let Some(reply) = call.reply {
                let _ = self.broker.client.publish(reply, present.clone().into()).await;
            }
        }
    }

    async fn tidy(self: Arc<Self>) {
        for round in 0_u64.. {
            let worker = self.clone();
            spawn_blocking(move || {
                worker.assignments.forget_unused();
                worker.batches.forget_unused();
                // Listing a large store takes a while, so that is done about once an hour.
                round.is_multiple_of(120).then(|| store::prune(&worker.site.folder))
            });
            if self.shutdown.unless_asked(sleep(KEEP_BATCHES)).await.is_none() {
                break;
            }
        }
    }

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
            jobs_for_workers(&self.broker).await
        };
        let Some(jobs): Option<PullConsumer> = self.shutdown.unless_asked(find).await.transpose()? else {
            return Ok(());
        };
        self.outage.end();
        while let Some(message) = self.shutdown.unless_asked(broker::next(&jobs)).await.transpose()? {
            self.broker.ensure_connected()?;
            let Some(message) = message else { continue };
            if let Some(delay) = Delivery::see_through(self.clone(), message).await? {
                self.shutdown.pause(delay).await;
            }
        }
        Ok(())
    }
}
