//! An assignment's marks as a report, like the one that `grade` makes.

use std::collections::HashMap;

use super::database::{Damaged, Person};
use super::marks::StudentMark;
use super::{Assignment, Service};
use crate::grade::notes_on_copies;
use crate::model::{Note, NoteKind, Report, Run, Verdict};

/// This says what to do with a run that was judged on other cases or groups than the current ones.
#[derive(Clone, Copy, PartialEq)]
pub enum MismatchedRuns {
    Kept,
    /// It gets the current ones, since all the runs in a report must have the same. Its mark stays.
    Aligned,
}

impl Service {
    /// Returns the stored run that a mark comes from. If that is damaged, there is none, and the mark is withheld.
    pub(super) fn counted_run(&self, own: &mut StudentMark) -> anyhow::Result<Option<Run>> {
        let Some(counted) = own.counted() else { return Ok(None) };
        match self.stored_report(counted) {
            Err(error) if error.is::<Damaged>() => {
                own.mark = own.mark.clone().with_judged(None);
                Ok(None)
            }
            report => Ok(report?.and_then(|mut report| report.runs.pop())),
        }
    }

    /// Returns a report with a run for each of the students, in order.
    pub(super) fn class(
        &self,
        assignment: &Assignment,
        students: &[Person],
        mismatched: MismatchedRuns,
    ) -> anyhow::Result<Report> {
        let edition = assignment.edition()?;
        let (mut runs, mut orphaned) = (Vec::new(), Vec::new());
        let [mut damaged, mut stale, mut pending, mut unmarked, mut late, mut unusable, mut uninstalled] =
            [const { Vec::new() }; 7];
        for (student, mut own) in students.iter().zip(self.class_marks(assignment, students)?) {
            let (name, stored) = (student.name(), self.counted_run(&mut own)?);
            let is_too_late =
                |one| assignment.lateness(one, &own.adjustment).is_some_and(|late| !late.counts());
            late.extend(own.submissions.iter().any(is_too_late).then_some(name));
            let untried = || {
                own.submissions
                    .iter()
                    .filter_map(|one| one.result.as_ref())
                    .filter(|result| result.is_unusable)
            };
            uninstalled.extend(untried().any(|result| !result.is_settled).then_some(name));
            let mut run = match (own.counted(), stored) {
                (None, _) if own.submissions.is_empty() => edition.absent(name),
                (None, _) => edition.unjudged(name, Verdict::Missing, "all that was handed in came too late"),
                (Some(counted), None) if counted.result.is_some() => {
                    damaged.push(name);
                    edition.unjudged(
                        name,
                        Verdict::Skipped,
                        &format!("submission {} has a damaged result; rejudge it", counted.id),
                    )
                }
                (Some(counted), None) => edition.unjudged(
                    name,
                    Verdict::Skipped,
                    &format!("submission {} is still to be judged", counted.id),
                ),
                (_, Some(run))
                    if mismatched == MismatchedRuns::Aligned && !edition.has_current_cases(&run) =>
                {
                    edition.with_current_cases(run)
                }
                (_, Some(run)) => run,
            };
            let shown = own.counted().or(own.submissions.last());
            run.entries =
                Vec::from_iter(shown.map(|one| format!("submission {}: {}", one.id, one.file_name)));
            let is_settled = own.counted().is_none_or(|counted| counted.settled().is_some());
            stale.extend(own.mark.stale.then_some(name));
            pending.extend((!is_settled).then_some(name));
            unmarked.extend((own.mark.score.is_none() && run.is_conclusive()).then_some(name));
            unusable.extend((run.unusable && is_settled).then_some(name));
            let is_gone = |name: &String| assignment.rules.manual.iter().all(|group| group.name != *name);
            orphaned.extend(own.adjustment.groups.keys().any(is_gone).then_some(name));
            runs.push(Run { mark: Some(own.mark), ..run });
        }
        let withheld = "no mark while a submission that might change it is waiting or could not be judged";
        let notes = [
            (Note::warning("no mark until a rejudge, since the stored result is damaged"), damaged),
            (Note::warning("judged on other cases or settings than today's, until a rejudge"), stale),
            (
                Note::warning(
                    "sent a program in a language that is not installed, which counts only after a rejudge",
                ),
                uninstalled,
            ),
            (
                Note::warning(
                    "have points, which do not count, for a group that is no longer marked by hand",
                ),
                orphaned,
            ),
            (Note::info(withheld), pending),
            (Note::info("no mark until each group that is marked by hand has points"), unmarked),
            (Note::info("sent nothing that could be judged"), unusable),
            (Note::info("sent something after the deadline, which does not count"), late),
        ];
        let broken = assignment.error.iter().map(|error| {
            Note::warning(format!("judging waits: {}", error.lines().next().unwrap_or_default()))
        });
        let of_edition = edition.notes().filter(|note| note.kind == NoteKind::Warning);
        let of_students = notes.into_iter().filter_map(|(note, names)| note.about(&names));
        let notes = broken
            .chain(of_edition)
            .chain(of_students)
            .chain(notes_on_copies(&runs, &HashMap::new()))
            .collect();
        Ok(edition.report(runs, notes))
    }
}
