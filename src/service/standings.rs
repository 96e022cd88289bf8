//! Scores the class by value. A stored result has only its own values for the best, so it is scored again whenever it is
//! read, against the file of best values and every submission that came in time.

use std::collections::HashMap;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::database::{Damaged, Filter, Submission};
use super::{Assignment, Service, block_in_place};
use crate::judge::score;
use crate::model::{Best, Case, CaseResult, Run};

#[derive(Default)]
pub struct Standings {
    /// These are the stored results that are of the current edition, with only what a score needs.
    results: HashMap<i64, Vec<CaseResult>>,
    /// There is no table from when a result is stored until the next is read.
    table: Option<Arc<Table>>,
}

struct Table {
    assignment: Arc<Assignment>,
    best: Best,
    scores: HashMap<i64, f64>,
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

    /// Scores a submission's run as of today, unless it was judged on other cases or settings.
    pub(super) fn rescore_run(&self, submission: i64, run: &mut Run) -> anyhow::Result<()> {
        let table = self.table()?.filter(|table| table.scores.contains_key(&submission));
        if let Some(table) = table.filter(|table| table.assignment.has_current_cases(run)) {
            table.best.relate(&mut run.cases);
            run.score = score(&mut run.cases, &table.assignment.suite.groups, None);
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
        assignment: &Arc<Assignment>,
        mut best: Best,
        results: &mut HashMap<i64, Vec<CaseResult>>,
    ) -> anyhow::Result<Table> {
        let mut earlier = std::mem::take(results);
        for submission in self.database.submissions(&Filter::default())? {
            let is_current = submission.mark.as_ref().is_some_and(|mark| mark.edition == assignment.edition);
            let cases = match earlier.remove(&submission.id) {
                _ if !is_current => None,
                Some(cases) => Some(cases),
                None => self.stored_results(submission.id, assignment)?,
            };
            best.add_results(cases.iter().flatten().filter(|_| !self.marking.is_late(&submission)));
            results.extend(cases.map(|cases| (submission.id, cases)));
        }
        let rescore = |(&id, cases): (&i64, &mut Vec<CaseResult>)| {
            best.relate(cases);
            (id, score(cases, &assignment.suite.groups, None).score)
        };
        Ok(Table { assignment: assignment.clone(), scores: results.iter_mut().map(rescore).collect(), best })
    }

    fn stored_results(&self, id: i64, assignment: &Assignment) -> anyhow::Result<Option<Vec<CaseResult>>> {
        let report = match self.database.report(id) {
            Err(error) if error.is::<Damaged>() => None,
            report => report?,
        };
        let run =
            report.and_then(|mut report| report.runs.pop()).filter(|run| assignment.has_current_cases(run));
        let bare = |(result, case): (&CaseResult, &Case)| CaseResult {
            score: result.score,
            value: result.value,
            ..CaseResult::unmeasured(&case.name, result.verdict, String::new())
        };
        Ok(run.map(|run| run.cases.iter().zip(&assignment.suite.cases).map(bare).collect()))
    }
}
