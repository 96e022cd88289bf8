//! Carries a command's batch to the workers. The engine keeps the results, so it needs no server and no database.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use async_nats::Subscriber;
use futures_util::{FutureExt, StreamExt};
use tokio::runtime::Runtime;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::broker::{self, Broker, NatsConfig, RETRY_DELAY};
use super::messages::{Address, BATCH_PREFIX, JOBS, Outcome, Work};
use super::queues::Queues;
use super::sender::{Load, Sender, Subscriptions};
use crate::model::Stop;
use crate::service::database::Ticket;
use crate::transfer::{Batch, Ending, JobId, Offer, Workers};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// Workers have this long to answer the first roll, so that the first jobs are sized for all of them.
const FIRST_ANSWERS: Duration = Duration::from_millis(10);
/// NATS is asked about a job of which nothing has been heard for this long.
const MAX_SILENCE: Duration = Duration::from_secs(1);
/// The user is told of a wait that lasts this long.
const QUIET_WAIT: Duration = Duration::from_secs(2);
const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct NatsWorkers {
    /// The sender has one batch at a time.
    sender: Mutex<Sender>,
    tickets: AtomicU64,
    say: fn(&str),
    runtime: Runtime,
}

/// A flight is one batch, with the jobs that it has out.
struct Flight<'a> {
    workers: &'a NatsWorkers,
    sender: &'a Sender,
    batch: RefCell<&'a mut dyn Batch>,
    out: RefCell<HashMap<Ticket, Sent>>,
    /// This wakes the sending when a job has started or ended.
    has_moved: Notify,
    wait: RefCell<Option<Wait>>,
}

struct Sent {
    job: JobId,
    is_running: bool,
    heard: Instant,
}

struct Wait {
    what: String,
    since: Instant,
    is_said: bool,
}

impl NatsWorkers {
    /// Fails at once if NATS cannot be used. Later faults are waited out, and `say` tells the user of them.
    pub fn connect(nats: &NatsConfig, say: fn(&str)) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.context("cannot start threads")?;
        let broker = runtime.block_on(Broker::connect(nats, false))?;
        runtime.block_on(super::queues::jobs_for_workers(&broker).boxed_local())?;
        let sender = Sender::new(broker, format!("{BATCH_PREFIX}{:032x}", fastrand::u128(..)));
        Ok(Self { sender: sender.into(), tickets: 0.into(), say, runtime })
    }
}

impl Workers for NatsWorkers {
    fn run(&self, batch: &mut dyn Batch, files: &Arc<Offer>, stop: Stop<'_>) {
        let sender = &*self.sender.lock().unwrap_or_else(PoisonError::into_inner);
        sender.offer([files.clone()].into());
        let (out, has_moved, wait) = Default::default();
        let flight = Flight { workers: self, sender, batch: RefCell::new(batch), out, has_moved, wait };
        self.runtime.block_on(flight.run(stop).boxed_local());
    }
}

impl Flight<'_> {
    async fn run(&self, stop: Stop<'_>) {
        let mut queues = None;
        let stopped = async {
            while !stop() {
                self.say_any_wait();
                sleep(POLL_INTERVAL / 4).await;
            }
        };
        let sessions = async {
            while let Err(error) = self.session(&mut queues).await {
                self.wait_for(format!("NATS: {error:#}"));
                sleep(RETRY_DELAY).await;
            }
        };
        tokio::select! {
            () = stopped => {}
            () = sessions => {}
        }
        // The subscriptions have ended, so any worker that still has one of the jobs drops it.
        if let Some(queues) = queues {
            let _ = timeout(LEAVE_TIMEOUT, queues.leave(&self.sender.id)).await;
        }
    }

    /// Returns `Ok` when the batch is done.
    async fn session(&self, queues: &mut Option<Queues>) -> anyhow::Result<()> {
        self.sender.broker.ensure_connected()?;
        let Subscriptions { progress, requests } = self.sender.subscribe().await?;
        self.sender.call_roll().await?;
        let queues = &*queues.insert(Queues::open(&self.sender.broker, &self.sender.id, None).await?);
        let failure = tokio::select! {
            done = self.send_jobs(queues) => return done,
            failure = self.receive_results(queues) => failure,
            failure = self.receive_progress(progress) => failure,
            failure = self.find_lost(queues) => failure,
            failure = self.sender.serve(requests) => failure,
        };
        failure.map(drop)
    }

    async fn send_jobs(&self, queues: &Queues) -> anyhow::Result<()> {
        sleep(FIRST_ANSWERS).await;
        let (mut polled, mut roster) = (None::<Instant>, self.sender.roster());
        while !self.batch.borrow_mut().is_done(&roster) {
            self.sender.broker.ensure_connected()?;
            let mut idle = 0;
            if polled.is_none_or(|then| then.elapsed() >= POLL_INTERVAL) {
                self.sender.call_roll().await?;
                (idle, roster, polled) =
                    (queues.backlog().await?.idle, self.sender.roster(), Some(Instant::now()));
            }
            let running = self.out.borrow().values().filter(|sent| sent.is_running).count();
            let load = Load { waiting: self.out.borrow().len() - running, running };
            match (running, roster.0.len()) {
                (0, 0) => self.wait_for(
                    "a worker: none has answered; start `docket worker` with the same --nats".to_owned(),
                ),
                (0, _) => self.wait_for("a worker: all that answer are busy, or have declined".to_owned()),
                _ => *self.wait.borrow_mut() = None,
            }
            for _ in 0..self.sender.room(load, idle, &roster) {
                let Some(job) = self.batch.borrow_mut().next_job(&roster) else { break };
                let address =
                    self.sender.address(Ticket(self.workers.tickets.fetch_add(1, Relaxed).to_string()));
                let sent = Sent { job: job.id, is_running: false, heard: Instant::now() };
                self.out.borrow_mut().insert(address.ticket.clone(), sent);
                self.sender.broker.send(address.subject(JOBS), Work::Batch.encode(&job.bytes)?).await?;
            }
            if !self.batch.borrow_mut().is_done(&roster) {
                let _ = timeout(POLL_INTERVAL, self.has_moved.notified()).await;
            }
        }
        Ok(())
    }

    async fn receive_results(&self, queues: &Queues) -> anyhow::Result<Infallible> {
        let broker = &self.sender.broker;
        loop {
            let Some(message) = broker::next(&queues.own_results).await? else { continue };
            if let Some(Address { ticket, .. }) = Address::of(&message.subject) {
                let bytes = broker.open(&message).await?;
                let ending =
                    bytes.as_deref().map(Outcome::decode).map_or(Ending::Lost, |outcome| match outcome {
                        Ok((Outcome::Replied, reply)) => Ending::Done(reply),
                        Ok((Outcome::Declined { worker, cause, .. }, _)) => {
                            Ending::Declined { worker, cause }
                        }
                        Ok((Outcome::Abandoned(cause), _)) => Ending::Abandoned(cause),
                        Ok((Outcome::Judged(_), _)) => {
                            Ending::Abandoned("a worker's result is for another job".to_owned())
                        }
                        Err(error) => Ending::Abandoned(format!("{error:#}")),
                    });
                if matches!(ending, Ending::Done(_)) {
                    *self.wait.borrow_mut() = None;
                }
                self.end(&ticket, ending);
            }
            broker.finish(&message).await?;
        }
    }

    async fn receive_progress(&self, mut progress: Subscriber) -> anyhow::Result<Infallible> {
        loop {
            let message = progress.next().await.context("NATS has closed the connection")?;
            let hear = |Address { ticket, .. }| {
                let mut out = self.out.borrow_mut();
                let sent = out.get_mut(&ticket)?;
                if !std::mem::replace(&mut sent.is_running, true) {
                    self.wait.take();
                    self.has_moved.notify_one();
                }
                sent.heard = Instant::now();
                Some(sent.job)
            };
            let job = Address::of(&message.subject).and_then(hear);
            let is_wanted = job.is_some_and(|job| self.batch.borrow().is_wanted(job));
            if let Some(reply) = message.reply.filter(|_| !is_wanted) {
                self.sender.broker.client.publish(reply, Default::default()).await?;
            }
        }
    }

    /// Finds the jobs that a worker has dropped, or that NATS has lost. JetStream itself hands on those of a dead worker.
    async fn find_lost(&self, queues: &Queues) -> anyhow::Result<Infallible> {
        loop {
            sleep(MAX_SILENCE / 2).await;
            let is_silent = |(ticket, sent): (&Ticket, &mut Sent)| {
                (sent.heard.elapsed() >= MAX_SILENCE).then(|| {
                    (sent.is_running, sent.heard) = (false, Instant::now());
                    self.sender.address(ticket.clone())
                })
            };
            let silent = Vec::from_iter(self.out.borrow_mut().iter_mut().filter_map(is_silent));
            for address in silent {
                if !queues.holds(&address).await? {
                    queues.withdraw(&address).await?;
                    self.end(&address.ticket, Ending::Lost);
                }
            }
        }
    }

    /// Only the first ending of a job counts.
    fn end(&self, ticket: &Ticket, ending: Ending<'_>) {
        if let Some(Sent { job, .. }) = self.out.borrow_mut().remove(ticket) {
            self.batch.borrow_mut().end(job, ending);
            self.has_moved.notify_one();
        }
    }

    fn wait_for(&self, what: String) {
        let mut wait = self.wait.borrow_mut();
        if wait.as_ref().is_none_or(|wait| wait.what != what) {
            *wait = Some(Wait { what, since: Instant::now(), is_said: false });
        }
    }

    fn say_any_wait(&self) {
        if let Some(wait) =
            self.wait.borrow_mut().as_mut().filter(|wait| !wait.is_said && wait.since.elapsed() >= QUIET_WAIT)
        {
            wait.is_said = true;
            (self.workers.say)(&format!("waiting for {}", wait.what));
        }
    }
}
