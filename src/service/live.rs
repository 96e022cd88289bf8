//! What is being judged at this moment. It is only for show, and is never stored.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::database::Ticket;
use crate::model::Verdict;

/// A worker that has been silent for so long is not shown as judging.
const SILENCE: Duration = Duration::from_secs(2);
/// An error that lasts is met again within this time.
const ERROR_SHOWN: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Live {
    underway: Mutex<HashMap<Ticket, Underway>>,
    error: Mutex<Option<(String, Instant)>>,
}

#[derive(Clone, Default)]
pub struct Underway {
    /// Unless it is judged here: the worker's name, and when it last spoke.
    pub worker: Option<(String, Instant)>,
    pub verdicts: Vec<(Arc<str>, Verdict)>,
}

impl Live {
    pub fn add(
        &self,
        ticket: &Ticket,
        worker: Option<String>,
        verdicts: impl IntoIterator<Item = (Arc<str>, Verdict)>,
    ) {
        let mut all = self.all();
        let underway = all.entry(ticket.clone()).or_default();
        if underway.worker.as_ref().map(|(name, _)| name) != worker.as_ref() {
            underway.verdicts.clear();
        }
        underway.worker = worker.map(|name| (name, Instant::now()));
        underway.verdicts.extend(verdicts);
    }

    pub fn forget(&self, ticket: &Ticket) {
        self.all().remove(ticket);
    }

    pub fn get(&self, ticket: &Ticket) -> Option<Underway> {
        self.all().get(ticket).cloned()
    }

    pub fn has(&self, ticket: &Ticket) -> bool {
        self.all().contains_key(ticket)
    }

    pub fn count(&self) -> u32 {
        self.all().len() as u32
    }

    pub fn set_cluster_error(&self, cause: String) {
        *self.error.lock().unwrap_or_else(PoisonError::into_inner) = Some((cause, Instant::now()));
    }

    /// What has lately kept the cluster from judging.
    pub fn cluster_error(&self) -> Option<String> {
        let error = self.error.lock().unwrap_or_else(PoisonError::into_inner).clone();
        error.filter(|(_, met)| met.elapsed() < ERROR_SHOWN).map(|(cause, _)| cause)
    }

    fn all(&self) -> MutexGuard<'_, HashMap<Ticket, Underway>> {
        let mut all = self.underway.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, underway| {
            underway.worker.as_ref().is_none_or(|(_, jury_run)| jury_run.elapsed() < SILENCE)
        });
        all
    }
}
