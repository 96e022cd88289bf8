//! What the service and a batch both do for the workers: they serve their files, and take their fair share.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use async_nats::{Client, Message, Subscriber};
use futures_util::StreamExt;

use super::broker::Broker;
use super::messages::{Address, FILES, PRESENT, PROGRESS, Present, ROLL};
use crate::service::database::Ticket;
use crate::transfer::{Offer, Range, Roster};

/// A sender that is alone keeps this many jobs in NATS beyond those that workers are asking for.
const PREFETCH_JOBS: usize = 4;
const ROLL_INTERVAL: Duration = Duration::from_secs(1);
/// A worker or a sender counts as gone after this long without a word.
const MAX_SILENCE: Duration = Duration::from_secs(4);

pub struct Sender {
    pub broker: Broker,
    pub id: String,
    offers: Mutex<Arc<[Arc<Offer>]>>,
    roll: Mutex<Roll>,
}

#[derive(Default)]
struct Roll {
    called: Option<Instant>,
    workers: HashMap<String, Heard>,
    /// These other senders have work, and were last heard at these times.
    rivals: HashMap<String, Instant>,
}

struct Heard {
    jobs: usize,
    at: Instant,
}

/// The load counts a sender's own jobs that are out.
#[derive(Clone, Copy)]
pub struct Load {
    pub waiting: usize,
    pub running: usize,
}

/// A sender must have these before it sends a job, or a worker would take it for dead.
pub struct Subscriptions {
    pub progress: Subscriber,
    pub requests: Requests,
}

pub struct Requests {
    files: Subscriber,
    calls: Subscriber,
    answers: Subscriber,
}

impl Sender {
    pub fn new(broker: Broker, id: String) -> Self {
        Self { broker, id, offers: Mutex::default(), roll: Mutex::default() }
    }

    pub fn address(&self, ticket: Ticket) -> Address {
        Address { sender: self.id.clone(), ticket }
    }

    /// Replaces the files that workers may fetch.
    pub fn offer(&self, offers: Arc<[Arc<Offer>]>) {
        *self.offers.lock().unwrap_or_else(PoisonError::into_inner) = offers;
    }

    pub async fn subscribe(&self) -> anyhow::Result<Subscriptions> {
        let (client, id) = (&self.broker.client, &self.id);
        let requests = Requests {
            files: client.subscribe(format!("{FILES}.{id}")).await?,
            calls: client.subscribe(ROLL).await?,
            answers: client.subscribe(format!("{PRESENT}.{id}")).await?,
        };
        Ok(Subscriptions { progress: client.subscribe(format!("{PROGRESS}.{id}.*")).await?, requests })
    }

    /// Serves files and keeps the roll, for as long as the connection lasts.
    pub async fn serve(
        &self,
        Requests { mut files, mut calls, mut answers }: Requests,
    ) -> anyhow::Result<Infallible> {
        let closed = "NATS has closed the connection";
        loop {
            tokio::select! {
                request = files.next() => {
                    let offers = self.offers.lock().unwrap_or_else(PoisonError::into_inner).clone();
                    let most = self.broker.max_message_bytes() as u64;
                    tokio::spawn(send_files(self.broker.client.clone(), offers, request.context(closed)?, most));
                }
                call = calls.next() => {
                    let caller = String::from_utf8_lossy(&call.context(closed)?.payload).into_owned();
                    self.roll().rivals.extend((caller != self.id).then(|| (caller, Instant::now())));
                }
                answer = answers.next() => {
                    if let Ok(Present { worker, jobs }) = serde_json::from_slice(&answer.context(closed)?.payload) {
                        self.roll().workers.insert(worker, Heard { jobs, at: Instant::now() });
                    }
                }
            }
        }
    }

    /// Asks who is there, unless it has just done so. A sender does this only while it has work.
    pub async fn call_roll(&self) -> anyhow::Result<()> {
        if self.roll().called.is_none_or(|then| then.elapsed() >= ROLL_INTERVAL) {
            self.roll().called = Some(Instant::now());
            let reply = format!("{PRESENT}.{}", self.id);
            self.broker.client.publish_with_reply(ROLL, reply, self.id.clone().into()).await?;
        }
        Ok(())
    }

    pub fn roster(&self) -> Roster {
        let mut roll = self.roll();
        roll.workers.retain(|_, heard| heard.at.elapsed() < MAX_SILENCE);
        Roster(roll.workers.iter().map(|(name, heard)| (name.clone(), heard.jobs)).collect())
    }

    /// Returns how many more jobs may be sent now.
    pub fn room(&self, load: Load, idle: usize, roster: &Roster) -> usize {
        let mut roll = self.roll();
        roll.rivals.retain(|_, heard| heard.elapsed() < MAX_SILENCE);
        room(load, idle, roster.slots(), roll.rivals.len())
    }

    fn roll(&self) -> MutexGuard<'_, Roll> {
        self.roll.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Senders that compete each hold an equal share of the workers, however long their jobs are, and any that stand idle.
fn room(Load { waiting, running }: Load, idle: usize, slots: usize, rivals: usize) -> usize {
    match rivals {
        0 => (idle + PREFETCH_JOBS).saturating_sub(waiting),
        _ => slots
            .div_ceil(rivals + 1)
            .max(1)
            .saturating_sub(waiting + running)
            .max(idle.saturating_sub(waiting)),
    }
}

/// Replies with the ranges' bytes, or with nothing if any of them is not on offer.
async fn send_files(client: Client, offers: Arc<[Arc<Offer>]>, request: Message, most: u64) {
    let read = move || {
        let ranges: Vec<Range> = serde_json::from_slice(&request.payload).ok()?;
        ranges.iter().try_fold(most, |room, range| room.checked_sub(range.length))?;
        let pieces = ranges.into_iter().map(|range| offers.iter().find_map(|offer| offer.read(range)));
        pieces.collect::<Option<Vec<_>>>().map(|pieces| pieces.concat())
    };
    let bytes = tokio::task::spawn_blocking(read).await.ok().flatten().unwrap_or_default();
    if let Some(reply) = request.reply {
        let _ = client.publish(reply, bytes.into()).await;
    }
}

#[test]
fn senders_that_compete_get_equal_shares_and_leave_no_worker_idle() {
    let load = |waiting, running| Load { waiting, running };
    assert_eq!([room(load(0, 0), 10, 10, 0), room(load(3, 10), 0, 10, 0)], [14, 1]);
    assert_eq!(
        [room(load(0, 0), 0, 10, 1), room(load(1, 3), 0, 10, 1), room(load(0, 10), 0, 10, 1)],
        [5, 1, 0]
    );
    assert_eq!([room(load(0, 5), 4, 10, 1), room(load(0, 0), 0, 0, 3)], [4, 1]);
}
