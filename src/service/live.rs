//! The progress of the jobs that are being judged. It is only displayed, and never stored.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::database::Ticket;
use crate::model::Verdict;

/// A worker that has been silent for so long is not shown as judging.
const MAX_WORKER_SILENCE: Duration = Duration::from_secs(2);
/// A cluster error is shown for this long. One that persists recurs within that time.
const ERROR_LIFETIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Live {
    jobs: Mutex<HashMap<Ticket, RunningJob>>,
    error: Mutex<Option<Timestamped>>,
}

#[derive(Clone)]
pub struct Timestamped {
    pub text: String,
    at: Instant,
}

#[derive(Clone, Default)]
pub struct RunningJob {
    /// A remote job has its worker's name, with the time of that worker's last message.
    pub worker: Option<Timestamped>,
    pub verdicts: Vec<LiveCase>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LiveCase {
    pub name: Arc<str>,
    pub verdict: Verdict,
}

impl Live {
    pub fn add(&self, ticket: &Ticket, worker: Option<String>, verdicts: impl IntoIterator<Item = LiveCase>) {
        let mut all = self.all();
        let running = all.entry(ticket.clone()).or_default();
        if running.worker.as_ref().map(|name| &name.text) != worker.as_ref() {
            running.verdicts.clear();
        }
        running.worker = worker.map(|text| Timestamped { text, at: Instant::now() });
        running.verdicts.extend(verdicts);
    }

    pub fn forget(&self, ticket: &Ticket) {
        self.all().remove(ticket);
    }

    pub fn get(&self, ticket: &Ticket) -> Option<RunningJob> {
        self.all().get(ticket).cloned()
    }

    pub fn has(&self, ticket: &Ticket) -> bool {
        self.all().contains_key(ticket)
    }

    pub fn count(&self) -> u32 {
        self.all().len() as u32
    }

    pub fn set_cluster_error(&self, text: String) {
        let error = Timestamped { text, at: Instant::now() };
        *self.error.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
    }

    /// Returns the error that recently kept the cluster from judging.
    pub fn cluster_error(&self) -> Option<String> {
        let error = self.error.lock().unwrap_or_else(PoisonError::into_inner).clone();
        error.filter(|error| error.at.elapsed() < ERROR_LIFETIME).map(|error| error.text)
    }

    fn all(&self) -> MutexGuard<'_, HashMap<Ticket, RunningJob>> {
        let mut all = self.jobs.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, job| {
            job.worker.as_ref().is_none_or(|worker| worker.at.elapsed() < MAX_WORKER_SILENCE)
        });
        all
    }
}
