//! What the API says of a submission. A student's view has nothing of the hidden cases but what `Disclosure` lets through.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::database::{Damaged, Submission};
use super::live::LiveCase;
use super::{Assignment, Service};
use crate::marks::{Adjustment, show_time};
use crate::model::{Disclosure, Mark, Note, Report, Run, StepKind, Verdict};

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Student,
    Staff,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Queued,
    Running,
    Done,
}

/// A brief is a submission's row in a list. During a rejudge, it has the old verdict and score.
/// The fields with a default are those that an older server does not send.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    pub id: i64,
    #[serde(default)]
    pub assignment: String,
    pub name: String,
    pub status: Status,
    pub file: String,
    pub size: i64,
    pub received: Timestamp,
    pub late: bool,
    /// Lateness takes away this percentage of the score.
    #[serde(default)]
    pub penalty: f64,
    pub verdict: Option<Verdict>,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    pub stale: bool,
    #[serde(default)]
    pub unusable: bool,
    /// If set, the verdict is of the cases that are not hidden, and there is no score.
    #[serde(default)]
    pub held_back: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SubmissionView {
    #[serde(flatten)]
    pub brief: Brief,
    /// `ahead` is set only while the submission is queued, and `progress` only while it runs.
    pub ahead: Option<u32>,
    /// If set, the submission is kept, and waits until the teacher has fixed the assignment.
    #[serde(default)]
    pub paused: bool,
    pub progress: Option<Progress>,
    pub run: Option<Run>,
    /// This counts the verdicts of the hidden cases, which `run` leaves out.
    pub hidden: BTreeMap<Verdict, usize>,
    pub obstacle: Option<String>,
    pub notes: Vec<Note>,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub total: usize,
    pub cases: Vec<LiveCase>,
}

/// A viewpoint is what a view of one student's submissions depends on.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub assignment: &'a Arc<Assignment>,
    pub adjustment: &'a Adjustment,
    pub audience: Audience,
}

impl Viewpoint<'_> {
    pub fn holds_back(self) -> bool {
        self.audience == Audience::Student && self.assignment.held_back_until(self.adjustment).is_some()
    }

    /// Returns as much of a mark as may be seen.
    pub fn mark(self, mark: Mark) -> Mark {
        let Some(until) = self.assignment.held_back_until(self.adjustment).filter(|_| self.holds_back())
        else {
            return mark;
        };
        let mut mark = mark.with_judged(None);
        for step in mark.steps.iter_mut().filter(|step| step.kind == StepKind::Judged) {
            step.detail = format!("held back until {}, since some cases are hidden", show_time(until.0));
        }
        Mark { stale: false, ..mark }
    }
}

impl Service {
    pub(super) fn brief(&self, submission: &Submission, viewpoint: Viewpoint<'_>) -> Brief {
        let Submission { id, name, file_name, size, received, ticket, result, .. } = submission;
        let status = match ticket {
            Some(ticket) if self.live.has(ticket) => Status::Running,
            Some(_) => Status::Queued,
            None => Status::Done,
        };
        let (assignment, held_back) = (viewpoint.assignment, viewpoint.holds_back());
        let (lateness, stale) =
            (assignment.lateness(submission, viewpoint.adjustment), assignment.is_stale(submission));
        // A case that was open at the judging may have been hidden since.
        let verdict = result
            .as_ref()
            .and_then(|it| if held_back { it.open_verdict.filter(|_| !stale) } else { Some(it.verdict) });
        Brief {
            id: *id,
            assignment: assignment.name.clone(),
            name: name.clone(),
            status,
            file: file_name.clone(),
            size: *size,
            received: *received,
            late: lateness.is_some(),
            penalty: lateness.map_or(0.0, |late| late.percent()),
            verdict,
            score: submission.settled().map(|result| result.score).filter(|_| !held_back),
            max_score: result.as_ref().and_then(|result| result.max_score),
            stale,
            unusable: result.as_ref().is_some_and(|result| result.is_unusable),
            held_back,
        }
    }

    /// Returns the stored report, with the mark that the submission gives or would give.
    /// Cases that have been hidden since the judging are hidden in it too.
    pub(super) fn report(
        &self,
        submission: &Submission,
        viewpoint: Viewpoint<'_>,
    ) -> anyhow::Result<Option<Report>> {
        let assignment = viewpoint.assignment;
        let mut mark = assignment.mark(Some(submission), viewpoint.adjustment);
        let stored = match submission.result.as_ref().map(|_| self.stored_report(submission)).transpose() {
            Err(error) if error.is::<Damaged>() => {
                mark = mark.with_judged(None);
                let damaged =
                    |edition: &Arc<super::Edition>| edition.judge_error(&submission.name, &error.to_string());
                assignment.edition.as_ref().map(damaged)
            }
            stored => stored?.flatten(),
        };
        // Only an edition knows which cases are hidden today.
        let is_safe = assignment.edition.is_some() || viewpoint.audience == Audience::Staff;
        let Some(mut report) = stored.filter(|_| is_safe) else { return Ok(None) };
        if let Some((record, edition)) = report.suite.as_mut().zip(assignment.edition.as_ref()) {
            record.hidden.extend(edition.hidden.iter().cloned());
        }
        if viewpoint.holds_back() {
            report.hold_back();
        }
        for run in &mut report.runs {
            run.mark = (!run.unusable).then(|| viewpoint.mark(mark.clone()));
        }
        Ok(Some(report))
    }

    pub(super) fn view(
        &self,
        submission: &Submission,
        viewpoint: Viewpoint<'_>,
    ) -> anyhow::Result<SubmissionView> {
        let (brief, is_staff) = (self.brief(submission, viewpoint), viewpoint.audience == Audience::Staff);
        let running = submission.ticket.as_ref().and_then(|ticket| self.live.get(ticket));
        let progress = running.zip(viewpoint.assignment.edition.as_ref()).map(|(running, edition)| {
            // Even a count of the hidden cases, as it grew, would tell each one's time.
            let is_shown = |name: &Arc<str>| is_staff || !edition.hidden.contains(name);
            let shown = running.verdicts.into_iter().filter(|case| is_shown(&case.name));
            let total = edition.suite.cases.iter().filter(|case| is_shown(&case.name)).count();
            Progress { total, cases: shown.collect() }
        });
        let ahead =
            (brief.status == Status::Queued).then(|| self.database.ahead_of(submission.id)).transpose()?;
        let (mut shown_run, mut obstacle, mut hidden, mut notes) = (None, None, BTreeMap::new(), Vec::new());
        if let Some(report) = self.report(submission, viewpoint)?
            && let Some(run) = report.runs.first()
        {
            let disclosure = Disclosure::of(&report, run);
            obstacle = disclosure.obstacle.map(|case| case.message.clone());
            if is_staff {
                shown_run = Some(run.clone());
                notes = report.notes.clone();
            } else {
                shown_run = Some(Run { cases: disclosure.visible, ..run.clone() });
                disclosure.hidden.into_iter().for_each(|verdict| *hidden.entry(verdict).or_default() += 1);
            }
        }
        let paused = viewpoint.assignment.error.is_some();
        Ok(SubmissionView { brief, ahead, paused, progress, run: shown_run, hidden, obstacle, notes })
    }
}
