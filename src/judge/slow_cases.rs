//! Remembers which cases were slow, to start them first: a slow case that starts last leaves the other cores idle.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use crate::model::Run;
use crate::store::Record;
use crate::suite::Suite;

/// A quicker case holds nothing up that anyone would notice.
const SLOW: Duration = Duration::from_millis(20);
const MAX_KEPT: usize = 1000;

#[derive(Default)]
pub struct SlowCases {
    cache: Record,
    times: HashMap<Arc<str>, Duration>,
}

impl SlowCases {
    pub fn of(suite: &Suite) -> Self {
        let cache = Record::of_suite("slow-cases", &suite.root);
        Self { times: cache.read(), cache }
    }

    /// Returns zero for a case that is not known to be slow.
    pub fn time(&self, case: &str) -> Duration {
        self.times.get(case).copied().unwrap_or_default()
    }

    /// A case that was not run stays as it was.
    pub fn update(mut self, runs: &[Run]) {
        let was_empty = self.times.is_empty();
        for (index, case) in runs.iter().take(1).flat_map(|run| run.cases.iter().enumerate()) {
            match runs.iter().filter_map(|run| run.cases[index].wall).max() {
                Some(time) if time >= SLOW => drop(self.times.insert(case.name.clone(), time)),
                Some(_) => drop(self.times.remove(&case.name)),
                None => {}
            }
        }
        let mut slowest = Vec::from_iter(self.times);
        slowest.sort_unstable_by_key(|(_, time)| Reverse(*time));
        if !(was_empty && slowest.is_empty()) {
            self.cache.write(&slowest.into_iter().take(MAX_KEPT).collect::<HashMap<_, _>>());
        }
    }
}
