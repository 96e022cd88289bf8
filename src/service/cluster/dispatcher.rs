//! The server's side of the cluster, which feeds the job queue from the database and receives results.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use async_nats::Subscriber;
use futures_util::StreamExt;
use tokio::time::timeout;
use tracing::{info, warn};

use super::Cluster;
use super::broker::{self, Broker, OutageLog, RETRY_DELAY};
use super::messages::{Address, CaseVerdict, EditionRef, JOBS, Judged, Outcome, Progress, Work};
use super::queues::{Backlog, Queues};
use super::sender::{Load, Sender, Subscriptions};
use crate::judge::remote::Manifest;
use crate::service::blocking::block_in_place;
use crate::service::database::{AssignmentId, Job, Ticket};
use crate::service::edition::Upload;
use crate::service::live::LiveCase;
use crate::service::{Edition, Service};
use crate::transfer::{Blob, Declines, Offer};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const CHECK_INTERVAL: Duration = Duration::from_secs(3);
/// A submission in a language that no worker has waits this long for one that does. The student is then told.
const PATIENCE: Duration = Duration::from_mins(10);

pub struct Dispatcher {
    service: Arc<Service>,
    sender: Sender,
    worker_timeout: Duration,
    declines: Mutex<HashMap<Ticket, Declined>>,
    outage: OutageLog,
}

#[derive(Default)]
struct Declined {
    by: Declines,
    /// The job has not been sent again since it was declined.
    is_resting: bool,
}

struct Offered {
    edition: Arc<Edition>,
    manifest: Blob,
    files: Arc<Offer>,
}

type Offers = HashMap<AssignmentId, Offered>;

impl Dispatcher {
    pub async fn connect(service: Arc<Service>, cluster: Cluster) -> anyhow::Result<Self> {
        let Cluster { nats, worker_timeout } = cluster;
        let sender = Sender::new(Broker::connect(&nats, true).await?, service.database.server_id()?);
        Ok(Self { service, sender, worker_timeout, declines: Mutex::default(), outage: OutageLog::default() })
    }

    /// Dispatches until shutdown. After any failure it starts again from what the database and NATS hold.
    pub async fn run(self) {
        let mut offers = Offers::new();
        while let Some(Err(error)) = self.service.shutdown.unless_asked(self.session(&mut offers)).await {
            self.service.metrics.nats_connected.set(0);
            self.outage.begin(&error);
            self.service.live.set_cluster_error(format!("The workers cannot be given work: {error:#}"));
            self.service.shutdown.pause(RETRY_DELAY).await;
        }
    }

    async fn session(&self, offers: &mut Offers) -> anyhow::Result<Infallible> {
        let Sender { broker, id, .. } = &self.sender;
        broker.ensure_connected()?;
        let queues = Queues::open(broker, id, Some(self.worker_timeout)).await?;
        let Subscriptions { progress, requests } = self.sender.subscribe().await?;
        tokio::select! {
            failure = self.send_jobs(&queues, offers) => failure,
            failure = self.receive_results(&queues) => failure,
            failure = self.receive_progress(progress) => failure,
            failure = self.sender.serve(requests) => failure,
        }
    }

    async fn send_jobs(&self, queues: &Queues, offers: &mut Offers) -> anyhow::Result<Infallible> {
        let Service { database, course, metrics, has_work, .. } = &*self.service;
        self.outage.end();
        metrics.nats_connected.set(1);
        let mut last_check: Option<Instant> = None;
        loop {
            self.sender.broker.ensure_connected()?;
            if last_check.is_none_or(|then| then.elapsed() >= CHECK_INTERVAL) {
                self.offer_all(offers)?;
                self.requeue_lost(queues).await?;
                last_check = Some(Instant::now());
            }
            // The rest wait in the database, whose order is fair to students.
            for job in database.take(self.room(queues).await? as u32, &course.ready())? {
                // This follows `take`, so that a rejudge never goes out with older cases.
                let Some(edition) = self.service.edition_for(&job)? else { continue };
                let Some(assignment) = self.offer(offers, job.assignment, &edition)? else {
                    database.requeue(&job.ticket)?;
                    continue;
                };
                if let Some(Upload { name, file_name, bytes }) = self.service.upload_for(&job)? {
                    self.declines()
                        .entry(job.ticket.clone())
                        .and_modify(|declined| declined.is_resting = false);
                    let bytes = Work::Submission { assignment, name, file_name }.encode(&bytes)?;
                    self.sender.broker.send(self.sender.address(job.ticket).subject(JOBS), bytes).await?;
                }
            }
            let _ = timeout(POLL_INTERVAL, has_work.notified()).await;
        }
    }

    async fn room(&self, queues: &Queues) -> anyhow::Result<usize> {
        let Service { database, live, metrics, .. } = &*self.service;
        let Backlog { idle, pending } = queues.backlog().await?;
        metrics.idle_jobs.set(idle as i64);
        let mut out = database.running_jobs()?;
        if !out.is_empty() {
            self.sender.call_roll().await?;
        }
        out.retain(|job| self.declines().get(&job.ticket).is_none_or(|declined| !declined.is_resting));
        let running = (live.count() as usize).min(out.len());
        let load = Load { waiting: pending.min(out.len() - running), running };
        Ok(self.sender.room(load, idle, &self.sender.roster()))
    }

    /// Offers the files of every assignment that can be judged, and of no other.
    fn offer_all(&self, offers: &mut Offers) -> anyhow::Result<()> {
        let assignments = self.service.course.assignments();
        offers.retain(|&id, _| assignments.iter().any(|assignment| assignment.id == id));
        for assignment in assignments {
            if let Some(edition) = assignment.ready() {
                self.offer(offers, assignment.id, edition)?;
            }
        }
        Ok(())
    }

    /// Offers an edition's files if it is new. Returns `None` if it has been replaced meanwhile, or cannot be read.
    fn offer(
        &self,
        offers: &mut Offers,
        id: AssignmentId,
        edition: &Arc<Edition>,
    ) -> anyhow::Result<Option<EditionRef>> {
        if offers.get(&id).is_none_or(|old| !Arc::ptr_eq(&old.edition, edition)) {
            let Some(offered) = block_in_place(|| self.read_files(id, edition))? else { return Ok(None) };
            offers.insert(id, offered);
            self.sender.offer(offers.values().map(|offered| offered.files.clone()).collect());
        }
        let manifest = offers[&id].manifest.clone();
        Ok(Some(EditionRef { manifest, edition: edition.digest, submitted: edition.submitted }))
    }

    fn read_files(&self, id: AssignmentId, edition: &Arc<Edition>) -> anyhow::Result<Option<Offered>> {
        let Some(slot) = self.service.course.slot_with(id) else { return Ok(None) };
        let (files, data) = (Offer::new()?, self.service.database.folder().canonicalize()?);
        let manifest =
            Manifest::with_cases(edition.setup(), &data, &files, &|| self.service.shutdown.is_asked());
        let manifest = manifest.and_then(|manifest| files.add_value(&manifest));
        // The files may have been edited since they were read, and workers would decline them.
        let is_current =
            self.service.refreshed(&slot, false)?.ready().is_some_and(|now| Arc::ptr_eq(now, edition));
        let manifest = is_current
            .then_some(manifest)
            .and_then(|manifest| manifest.inspect_err(|error| slot.pause(error)).ok());
        Ok(manifest.map(|manifest| Offered { edition: edition.clone(), manifest, files: files.into() }))
    }

    /// Requeues the jobs for which NATS holds neither the job nor a result, as after a worker has declined.
    async fn requeue_lost(&self, queues: &Queues) -> anyhow::Result<()> {
        let Service { database, live, .. } = &*self.service;
        for Job { id, ticket, .. } in
            database.running_jobs()?.into_iter().filter(|job| !live.has(&job.ticket))
        {
            let address = self.sender.address(ticket);
            if !queues.holds(&address).await? && database.job(&address.ticket)?.is_some() {
                info!(id, "NATS does not have this job, so it is queued again");
                queues.withdraw(&address).await?;
                database.requeue(&address.ticket)?;
            }
        }
        self.declines().retain(|ticket, _| database.job(ticket).is_ok_and(|job| job.is_some()));
        Ok(())
    }

    async fn receive_results(&self, queues: &Queues) -> anyhow::Result<Infallible> {
        let (service, broker) = (&self.service, &self.sender.broker);
        loop {
            let Some(message) = broker::next(&queues.own_results).await? else { continue };
            let job = Address::of(&message.subject).map(|address| service.database.job(&address.ticket));
            if let Some(job) = job.transpose()?.flatten() {
                match broker.open(&message).await?.as_deref().map(Outcome::decode).transpose() {
                    Ok(Some((Outcome::Judged(judged), _))) => self.record(&job, &judged)?,
                    Ok(Some((Outcome::Abandoned(cause), _))) => service.record_judge_error(&job, &cause)?,
                    Ok(Some((Outcome::Declined { worker, cause, fallback }, _))) => {
                        self.declined(&job, worker, &cause, fallback)?
                    }
                    Ok(Some((Outcome::Replied, _)) | None) => service.database.requeue(&job.ticket)?,
                    Err(error) => service.record_judge_error(&job, &format!("{error:#}"))?,
                }
            }
            broker.finish(&message).await?;
            service.has_work.notify_one();
        }
    }

    /// Stores a result, or requeues its job if it is for an older edition.
    fn record(&self, job: &Job, Judged { report, edition }: &Judged) -> anyhow::Result<()> {
        let slot = self.service.course.slot_with(job.assignment);
        let current = slot.and_then(|slot| Some(slot.current().edition.as_ref()?.digest));
        match Some(*edition) == current && report.runs.len() == 1 {
            true => self.service.record(job, report, *edition),
            false => self.service.database.requeue(&job.ticket),
        }
    }

    /// A job goes on to the next worker at once. Once a worker has had it twice, it rests until `requeue_lost` finds it.
    fn declined(
        &self,
        job: &Job,
        worker: String,
        cause: &str,
        fallback: Option<Judged>,
    ) -> anyhow::Result<()> {
        warn!(id = job.id, worker, ?cause, "a worker declined");
        self.service.live.forget(&job.ticket);
        self.service.live.set_cluster_error(format!("A worker declines: {worker}: {cause}"));
        let mut declines = self.declines();
        let declined = declines.entry(job.ticket.clone()).or_default();
        declined.is_resting = !declined.by.add(worker);
        match fallback.filter(|_| declined.by.unanimous_for(&self.sender.roster()) >= Some(PATIENCE)) {
            Some(judged) => self.record(job, &judged),
            None if declined.is_resting => Ok(()),
            None => self.service.database.requeue(&job.ticket),
        }
    }

    async fn receive_progress(&self, mut messages: Subscriber) -> anyhow::Result<Infallible> {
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

    fn declines(&self) -> MutexGuard<'_, HashMap<Ticket, Declined>> {
        self.declines.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
