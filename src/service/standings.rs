//! Scores the class by value. A stored result has only its own values for the best, so it is scored again whenever it is
//! read, against the file of best values and every submission that came in time.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, MutexGuard, PoisonError};

use super::database::{Damaged, Filter, Submission};
use super::{Edition, Service, block_in_place};
use crate::judge::score;
use crate::model::{Best, CaseResult, Run};

#[derive(Default)]
pub struct Standings {
    /// These are the stored results, with only what a score needs.
    results: HashMap<i64, Run>,
    /// There is no table from when a result is stored until the next is read.
    table: Option<Arc<Table>>,
}

struct Table {
    assignment: Arc<Edition>,
    best: Best,
    /// A stale result may be of other inputs, so it counts only against those that are stale too.
    best_with_stale: Best,
    stale: HashSet<i64>,
    scores: HashMap<i64, f64>,
}

impl Table {
    fn rescore(&self, submission: i64, run: &mut Run) {
        let best = if self.stale.contains(&submission) { &self.best_with_stale } else { &self.best };
        best.relate(&mut run.cases);
        if self.assignment.has_current_cases(run) {
            run.score = score(&mut run.cases, &self.assignment.suite.groups, None);
        } else {
            let mean = score(&mut run.cases, &[], None);
            run.score.score = run.score.max_score * mean.score / mean.max_score;
        }
    }
}

impl Standings {
    pub fn forget(&mut self, submission: i64) {
        self.results.remove(&submission);
        self.table = None;
    }
}

impl Service {
    pub(super) fn standings(&self) -> MutexGuard<'_, Standings> {
        self.standings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives each submission its score of today.
    pub(super) fn rescored(&self, mut submissions: Vec<Submission>) -> anyhow::Result<Vec<Submission>> {
        let Some(table) = self.table()? else { return Ok(submissions) };
        for Submission { id, mark, .. } in &mut submissions {
            mark.iter_mut().zip(table.scores.get(id)).for_each(|(mark, &score)| mark.score = score);
        }
        Ok(submissions)
    }

    pub(super) fn rescore_run(&self, submission: i64, run: &mut Run) -> anyhow::Result<()> {
        if let Some(table) = self.table()?.filter(|table| table.scores.contains_key(&submission)) {
            table.rescore(submission, run);
        }
        Ok(())
    }

    /// Returns `None` unless scores are relative.
    fn table(&self) -> anyhow::Result<Option<Arc<Table>>> {
        let assignment = self.assignment();
        let Some(known) = &assignment.known_best else { return Ok(None) };
        block_in_place(|| {
            let mut standings = self.standings();
            let is_current =
                standings.table.as_ref().is_some_and(|table| Arc::ptr_eq(&table.assignment, &assignment));
            if !is_current {
                standings.table =
                    Some(self.new_table(&assignment, known.clone(), &mut standings.results)?.into());
            }
            Ok(standings.table.clone())
        })
    }

    fn new_table(
        &self,
        assignment: &Arc<Edition>,
        best: Best,
        results: &mut HashMap<i64, Run>,
    ) -> anyhow::Result<Table> {
        let (mut earlier, (stale, scores)) = (std::mem::take(results), Default::default());
        let mut table =
            Table { assignment: assignment.clone(), best_with_stale: best.clone(), best, stale, scores };
        for submission in self.database.submissions(&Filter::default())? {
            let Some(mark) = &submission.mark else { continue };
            let stored = || self.stored_results(submission.id).transpose();
            let Some(run) = earlier.remove(&submission.id).map(Ok).or_else(stored).transpose()? else {
                continue;
            };
            let in_time = run.cases.iter().filter(|_| !self.marking.is_late(&submission));
            table.best_with_stale.add_results(in_time.clone());
            if mark.edition == assignment.edition {
                table.best.add_results(in_time);
            } else {
                table.stale.insert(submission.id);
            }
            results.insert(submission.id, run);
        }
        for (&id, run) in results {
            table.rescore(id, run);
            table.scores.insert(id, run.score.score);
        }
        Ok(table)
    }

    fn stored_results(&self, id: i64) -> anyhow::Result<Option<Run>> {
        let report = match self.database.report(id) {
            Err(error) if error.is::<Damaged>() => None,
            report => report?,
        };
        let bare = |result: &CaseResult| CaseResult {
            score: result.score,
            value: result.value,
            ..CaseResult::unmeasured(&result.name, result.verdict, String::new())
        };
        let run = report.and_then(|mut report| report.runs.pop());
        Ok(run.map(|run| Run { cases: run.cases.iter().map(bare).collect(), ..run }))
    }
}
