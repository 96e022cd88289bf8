//! Each student's mark for an assignment, by the same rules as `grade`'s, and the course's totals.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::database::{Filter, Person, PersonId, Submission};
use super::{Assignment, Service};
use crate::marks::{self, Adjustment, Attempt, Lateness, Policy, Sent, Weighted, WorkResult};
use crate::model::Mark;

pub struct StudentMark {
    /// The submissions are in the order in which they came.
    pub submissions: Vec<Submission>,
    counted: Option<usize>,
    pub adjustment: Adjustment,
    pub mark: Mark,
}

/// A row is one student's in the course's gradebook.
#[derive(Serialize)]
pub struct CourseRow {
    pub name: String,
    /// An assignment that has not opened gives no mark.
    pub marks: Vec<Option<Mark>>,
    pub total: Option<f64>,
}

impl StudentMark {
    pub fn new(assignment: &Assignment, mut submissions: Vec<Submission>, adjustment: Adjustment) -> Self {
        submissions.sort_by_key(|submission| (submission.received, submission.id));
        let attempts = Vec::from_iter(submissions.iter().map(|submission| assignment.attempt(submission)));
        let is_minimizing = assignment.edition.as_ref().is_some_and(|edition| edition.problem.is_minimizing);
        let counted = assignment.rules.choose(&attempts, &adjustment, is_minimizing);
        let mut mark = assignment.mark(counted.map(|index| &submissions[index]), &adjustment);
        // After a rejudge, another submission may be the best.
        let may_count =
            |one: &&Submission| assignment.lateness(one, &adjustment).is_none_or(|late| late.counts());
        mark.stale |= assignment.rules.mark == Policy::Best
            && submissions.iter().filter(may_count).any(|one| assignment.is_stale(one));
        Self { submissions, counted, adjustment, mark }
    }

    pub fn counted(&self) -> Option<&Submission> {
        self.counted.map(|index| &self.submissions[index])
    }
}

impl Assignment {
    fn attempt(&self, submission: &Submission) -> Attempt {
        let result = submission.result.as_ref();
        let best_of_today = self.edition.as_ref().map(|edition| edition.blank_score().max_score);
        Attempt {
            sent: submission.received,
            // Without an edition, nobody knows whether scores are relative or whether fewer points are better.
            score: submission.settled().map(|result| result.score).filter(|_| self.edition.is_some()),
            max_score: result.map_or(best_of_today, |result| result.max_score).unwrap_or(f64::INFINITY),
            is_passed: result.is_some_and(|result| result.is_passed),
            is_unusable: result.is_some_and(|result| result.is_unusable),
        }
    }

    /// Returns the mark that a submission gives if it is the one that counts, or the mark for none.
    pub fn mark(&self, submission: Option<&Submission>, adjustment: &Adjustment) -> Mark {
        let blank = self.edition.as_ref().map(|edition| edition.blank_score());
        let work = match submission.map(|submission| self.attempt(submission)) {
            Some(Attempt { sent, score, max_score, is_unusable, .. }) => {
                WorkResult { score, max_score, sent: Sent::At(sent), is_absent: is_unusable }
            }
            None => WorkResult {
                score: blank.map(|blank| blank.score),
                max_score: blank.map_or(f64::INFINITY, |blank| blank.max_score),
                sent: Sent::Unknown,
                is_absent: true,
            },
        };
        Mark { stale: submission.is_some_and(|one| self.is_stale(one)), ..self.rules.mark(work, adjustment) }
    }

    pub fn lateness(&self, submission: &Submission, adjustment: &Adjustment) -> Option<Lateness> {
        self.rules.lateness(Sent::At(submission.received), adjustment)
    }

    pub fn is_stale(&self, submission: &Submission) -> bool {
        submission
            .result
            .as_ref()
            .zip(self.edition.as_ref())
            .is_some_and(|(result, edition)| result.edition != edition.digest)
    }

    /// An assignment has no part in a total if its marks are no share of a best one.
    pub fn weight(&self) -> f64 {
        let is_scalable = self.edition.as_ref().is_none_or(|edition| {
            let best = edition.blank_score().max_score
                + self.rules.manual.iter().map(|group| group.points).sum::<f64>();
            best.is_finite() && best > 0.0 && !edition.problem.is_minimizing
        });
        if is_scalable { self.rules.weight } else { 0.0 }
    }
}

/// Returns the weighted mean of the marks that there are, in percent.
pub fn total<'a>(
    assignments: &[Arc<Assignment>],
    marks: impl Iterator<Item = Option<&'a Mark>>,
) -> Option<f64> {
    let weighted = assignments.iter().zip(marks);
    marks::total(
        weighted.filter_map(|(assignment, mark)| Some(Weighted { mark: mark?, weight: assignment.weight() })),
    )
}

impl Service {
    /// Returns each of these students' marks for one assignment.
    pub(super) fn class_marks(
        &self,
        assignment: &Assignment,
        students: &[Person],
    ) -> anyhow::Result<Vec<StudentMark>> {
        let mut own = HashMap::<PersonId, Vec<Submission>>::new();
        for submission in self.submissions(&Filter { assignments: &[assignment.id], ..Filter::default() })? {
            own.entry(submission.person).or_default().push(submission);
        }
        let mut adjustments = self.database.adjustments_in(assignment.id)?;
        let mark = |Person { id, .. }: &Person| {
            StudentMark::new(
                assignment,
                own.remove(id).unwrap_or_default(),
                adjustments.remove(id).unwrap_or_default(),
            )
        };
        Ok(students.iter().map(mark).collect())
    }

    /// Returns one student's mark for each of these assignments.
    pub(super) fn own_marks(
        &self,
        person: PersonId,
        assignments: &[Arc<Assignment>],
    ) -> anyhow::Result<Vec<StudentMark>> {
        let ids = Vec::from_iter(assignments.iter().map(|assignment| assignment.id));
        let mut all =
            self.submissions(&Filter { assignments: &ids, people: Some(&[person]), ..Filter::default() })?;
        let mut adjustments = self.database.adjustments_of(person)?;
        let mark = |assignment: &Arc<Assignment>| {
            let own = all.extract_if(.., |submission| submission.assignment == assignment.id).collect();
            StudentMark::new(assignment, own, adjustments.remove(&assignment.id).unwrap_or_default())
        };
        Ok(assignments.iter().map(mark).collect())
    }

    pub(super) fn own_mark(
        &self,
        person: PersonId,
        assignment: &Arc<Assignment>,
    ) -> anyhow::Result<StudentMark> {
        Ok(self.own_marks(person, std::slice::from_ref(assignment))?.remove(0))
    }

    pub(super) fn course_rows(&self, assignments: &[Arc<Assignment>]) -> anyhow::Result<Vec<CourseRow>> {
        let students = self.database.students()?;
        let row =
            |student: &Person| CourseRow { name: student.name().to_owned(), marks: Vec::new(), total: None };
        let mut rows = Vec::from_iter(students.iter().map(row));
        for assignment in assignments {
            let marks = self.class_marks(assignment, &students)?;
            // An assignment that has never worked, and that nobody has sent anything to, holds up no total.
            let is_in_use =
                assignment.edition.is_some() || marks.iter().any(|own| !own.submissions.is_empty());
            for (row, mut own) in rows.iter_mut().zip(marks) {
                self.counted_run(&mut own)?;
                row.marks.push((assignment.is_open() && is_in_use).then_some(own.mark));
            }
        }
        rows.iter_mut().for_each(|row| row.total = total(assignments, row.marks.iter().map(Option::as_ref)));
        Ok(rows)
    }
}
