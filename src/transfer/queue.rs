//! What the engine and a queue of jobs need of each other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Offer;
use crate::model::Stop;

pub trait Workers: Send + Sync {
    /// Has workers do a batch's jobs, until it is done or `stop` says so. It then withdraws those that are still out.
    fn run(&self, batch: &mut dyn Batch, files: &Arc<Offer>, stop: Stop<'_>);
}

/// A batch makes each job only when the queue has room for it, so that it can size it by what is known by then.
pub trait Batch {
    fn next_job(&mut self, roster: &Roster) -> Option<Job>;

    /// A job that is no longer wanted is stopped.
    fn is_wanted(&self, job: JobId) -> bool;

    /// This is called once for each job.
    fn end(&mut self, job: JobId, ending: Ending<'_>);

    fn is_done(&mut self, roster: &Roster) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JobId(pub u64);

pub struct Job {
    pub id: JobId,
    pub bytes: Vec<u8>,
}

pub enum Ending<'a> {
    Done(&'a [u8]),
    /// This worker cannot do the job, and another may.
    Declined {
        worker: String,
        cause: String,
    },
    /// Nobody has the job any more.
    Lost,
    /// Too many workers have died on the job.
    Abandoned(String),
}

/// The roster has each worker that answers, with the number of jobs that it does at a time.
#[derive(Clone, Default)]
pub struct Roster(pub BTreeMap<String, usize>);

impl Roster {
    pub fn slots(&self) -> usize {
        self.0.values().sum()
    }
}

/// These workers have declined one piece of work.
#[derive(Default)]
pub struct Declines {
    workers: BTreeSet<String>,
    unanimous_since: Option<Instant>,
}

impl Declines {
    /// Returns whether this worker had not declined before.
    pub fn add(&mut self, worker: String) -> bool {
        self.workers.insert(worker)
    }

    /// Returns for how long no worker has been left to try. Where there are no workers at all, the work waits for one.
    pub fn unanimous_for(&mut self, roster: &Roster) -> Option<Duration> {
        let is_unanimous = !roster.0.is_empty() && roster.0.keys().all(|name| self.workers.contains(name));
        self.unanimous_since = is_unanimous.then(|| self.unanimous_since.unwrap_or_else(Instant::now));
        self.unanimous_since.map(|since| since.elapsed())
    }
}
