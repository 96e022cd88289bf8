//! Scores the class by value. A stored result has only its own values for the best, so it is scored again whenever it is
//! read, against the file of best values and every submission that came in time.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, MutexGuard, PoisonError};

use super::course::Slot;
use super::database::{AssignmentId, Damaged, Filter, Submission};
use super::{Assignment, Edition, Service, block_in_place};
use crate::judge::score;
use crate::model::{Best, CaseResult, Report, Run};

#[derive(Default)]
pub struct Standings {
    /// These are the stored results, with only what a score needs.
    results: HashMap<i64, Run>,
    /// There is no table from when a result is stored until the next is read.
    table: Option<Arc<Table>>,
}

struct Table {
    assignment: Arc<Assignment>,
    edition: Arc<Edition>,
    /// An extension or a deletion changes which submissions set the best values.
    last_change: i64,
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
        if self.edition.has_current_cases(run) {
            run.score = score(&mut run.cases, &self.edition.suite.groups, None);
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

impl Slot {
    pub(super) fn standings(&self) -> MutexGuard<'_, Standings> {
        self.standings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Service {
    /// Lists the matching submissions, newest first, with their scores of today.
    pub(super) fn submissions(&self, filter: &Filter<'_>) -> anyhow::Result<Vec<Submission>> {
        self.rescored(self.database.submissions(filter)?)
    }

    pub(super) fn rescored(&self, mut submissions: Vec<Submission>) -> anyhow::Result<Vec<Submission>> {
        for assignment in self.course.assignments().iter().filter(|one| one.known_best().is_some()) {
            let mut own = submissions.iter_mut().filter(|one| one.assignment == assignment.id).peekable();
            let Some(table) = own.peek().map(|_| self.table(assignment.id)).transpose()?.flatten() else {
                continue;
            };
            for Submission { id, result, .. } in own {
                result.iter_mut().zip(table.scores.get(id)).for_each(|(result, &score)| result.score = score);
            }
        }
        Ok(submissions)
    }

    /// Returns a submission's report, with its score and its sender's name of today.
    pub(super) fn stored_report(&self, submission: &Submission) -> anyhow::Result<Option<Report>> {
        let Some(mut report) = self.database.report(submission.id)? else { return Ok(None) };
        let table =
            self.table(submission.assignment)?.filter(|table| table.scores.contains_key(&submission.id));
        for run in &mut report.runs {
            run.name.clone_from(&submission.name);
            run.unusable |= submission.result.as_ref().is_some_and(|result| result.is_unusable);
            table.iter().for_each(|table| table.rescore(submission.id, run));
        }
        Ok(Some(report))
    }

    /// Returns `None` unless scores are relative.
    fn table(&self, id: AssignmentId) -> anyhow::Result<Option<Arc<Table>>> {
        let Some(slot) = self.course.slot_with(id) else { return Ok(None) };
        let assignment = slot.current();
        let Some(known) = assignment.known_best() else { return Ok(None) };
        block_in_place(|| {
            let (mut standings, last_change) = (slot.standings(), self.database.last_change()?);
            let is_current = |table: &Arc<Table>| {
                Arc::ptr_eq(&table.assignment, &assignment) && table.last_change == last_change
            };
            if !standings.table.as_ref().is_some_and(is_current) {
                let (edition, (stale, scores)) = (assignment.edition()?.clone(), Default::default());
                let (assignment, [best, best_with_stale]) =
                    (assignment.clone(), [known.clone(), known.clone()]);
                let empty = Table { assignment, edition, last_change, best, best_with_stale, stale, scores };
                standings.table = Some(self.filled(empty, &mut standings.results)?.into());
            }
            Ok(standings.table.clone())
        })
    }

    fn filled(&self, mut table: Table, results: &mut HashMap<i64, Run>) -> anyhow::Result<Table> {
        let (mut earlier, assignment) = (std::mem::take(results), table.assignment.clone());
        let mut adjustments = self.database.adjustments_in(assignment.id)?;
        for submission in
            self.database.submissions(&Filter { assignments: &[assignment.id], ..Filter::default() })?
        {
            let stored = || self.stored_results(submission.id).transpose();
            let Some(run) = earlier.remove(&submission.id).map(Ok).or_else(stored).transpose()? else {
                continue;
            };
            let lateness =
                assignment.lateness(&submission, adjustments.entry(submission.person).or_default());
            let in_time = run.cases.iter().filter(|_| lateness.is_none());
            table.best_with_stale.add_results(in_time.clone());
            if assignment.is_stale(&submission) {
                table.stale.insert(submission.id);
            } else {
                table.best.add_results(in_time);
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

impl Assignment {
    fn known_best(&self) -> Option<&Best> {
        self.edition.as_ref()?.known_best.as_ref()
    }
}
