//! Remembers which cases each strategy failed on its last run of a suite.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::{Run, Verdict};
use crate::store::Record;

const MAX_STRATEGIES: usize = 32;

pub struct History {
    cache: Record,
    /// The latest run comes last.
    records: Vec<Failures>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Failures {
    strategy: String,
    failed: BTreeSet<Arc<str>>,
}

impl History {
    pub fn of(suite: &Path) -> Self {
        let cache = Record::of_suite("failures", suite);
        Self { records: cache.read(), cache }
    }

    /// Returns the cases that failed. A strategy that has not been run takes those of the latest that has.
    pub fn failed<'a>(&self, strategies: impl Iterator<Item = &'a str>) -> HashSet<Arc<str>> {
        let record =
            |name| self.records.iter().find(|record| record.strategy == key(name)).or(self.records.last());
        strategies.filter_map(record).flat_map(|record| record.failed.iter().cloned()).collect()
    }

    /// Records the runs' failures. A case that was not run stays as it was.
    pub fn update<'a>(mut self, runs: impl Iterator<Item = &'a Run>) {
        let before = self.records.clone();
        for run in runs {
            let old = self.records.extract_if(.., |record| record.strategy == key(&run.name)).next();
            let mut failed = old.map(|record| record.failed).unwrap_or_default();
            for case in &run.cases {
                match case.verdict {
                    Verdict::Skipped => {}
                    Verdict::Accepted => drop(failed.remove(&case.name)),
                    _ => drop(failed.insert(case.name.clone())),
                }
            }
            self.records.push(Failures { strategy: key(&run.name), failed });
        }
        self.records.drain(..self.records.len().saturating_sub(MAX_STRATEGIES));
        if self.records != before {
            self.cache.write(&self.records);
        }
    }
}

/// Returns a key that is the same for every path to one file.
fn key(strategy: &str) -> String {
    Path::new(strategy).canonicalize().map_or(strategy.to_owned(), |path| path.display().to_string())
}
