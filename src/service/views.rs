//! A submission as the API shows it, to the teacher or to the student who sent it.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Service;
use super::database::{Damaged, Submission};
use crate::model::{Disclosure, Note, Report, Run, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Queued,
    Running,
    Done,
}

/// What a list shows. During a rejudge, the verdict and the score are the old ones.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    pub id: i64,
    pub name: String,
    pub status: Status,
    pub file: String,
    pub size: i64,
    pub received: Timestamp,
    pub late: bool,
    pub verdict: Option<Verdict>,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    pub stale: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SubmissionView {
    #[serde(flatten)]
    pub brief: Brief,
    /// While it is queued.
    pub ahead: Option<u32>,
    /// While it is running.
    pub progress: Option<Progress>,
    pub run: Option<Run>,
    /// Of the cases that `run` leaves out.
    pub hidden: BTreeMap<Verdict, usize>,
    pub obstacle: Option<String>,
    pub notes: Vec<Note>,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub total: usize,
    pub cases: Vec<LiveCase>,
}

#[derive(Serialize, Deserialize)]
pub struct LiveCase {
    pub name: Arc<str>,
    pub verdict: Verdict,
}

impl Service {
    pub(super) fn brief(&self, submission: &Submission) -> Brief {
        let Submission { id, name, file_name, size, received, ticket, mark } = submission;
        let status = match ticket {
            Some(ticket) if self.live.has(ticket) => Status::Running,
            Some(_) => Status::Queued,
            None => Status::Done,
        };
        Brief {
            id: *id,
            name: name.clone(),
            status,
            file: file_name.clone(),
            size: *size,
            received: *received,
            late: self.marking.is_late(submission),
            verdict: mark.as_ref().map(|mark| mark.verdict),
            score: submission.settled().map(|mark| mark.score),
            max_score: mark.as_ref().and_then(|mark| mark.max_score),
            stale: mark.as_ref().is_some_and(|mark| mark.edition != self.assignment().edition),
        }
    }

    /// A case that has been hidden since the judging is hidden in it too.
    pub(super) fn report(&self, submission: &Submission) -> anyhow::Result<Option<Report>> {
        let stored = match submission.mark.as_ref().map(|_| self.database.report(submission.id)).transpose() {
            Err(error) if error.is::<Damaged>() => {
                Some(self.assignment().judge_error(&submission.name, &error.to_string()))
            }
            stored => stored?.flatten(),
        };
        let Some(mut report) = stored else { return Ok(None) };
        if let Some(record) = &mut report.suite {
            record.hidden.extend(self.assignment().hidden.iter().cloned());
        }
        Ok(Some(report))
    }

    pub(super) fn view(&self, submission: &Submission, is_teacher: bool) -> anyhow::Result<SubmissionView> {
        let (assignment, brief) = (self.assignment(), self.brief(submission));
        let progress = submission.ticket.as_ref().and_then(|ticket| self.live.get(ticket)).map(|underway| {
            // Even a count of the hidden cases, as it grew, would tell each one's time.
            let is_shown = |name: &Arc<str>| is_teacher || !assignment.hidden.contains(name);
            let shown = underway.verdicts.into_iter().filter(|(name, _)| is_shown(name));
            let total = assignment.suite.cases.iter().filter(|case| is_shown(&case.name)).count();
            Progress { total, cases: shown.map(|(name, verdict)| LiveCase { name, verdict }).collect() }
        });
        let ahead =
            (brief.status == Status::Queued).then(|| self.database.ahead_of(submission.id)).transpose()?;
        let mut view = SubmissionView {
            brief,
            ahead,
            progress,
            run: None,
            hidden: BTreeMap::new(),
            obstacle: None,
            notes: Vec::new(),
        };
        let report = self.report(submission)?;
        if let Some((report, run)) = report.as_ref().and_then(|report| Some((report, report.runs.first()?))) {
            let Disclosure { obstacle, visible, hidden } = Disclosure::of(report, run);
            view.obstacle = obstacle.map(|case| case.message.clone());
            if is_teacher {
                (view.run, view.notes) = (Some(run.clone()), report.notes.clone());
            } else {
                view.run = Some(Run { cases: visible, ..run.clone() });
                hidden.into_iter().for_each(|verdict| *view.hidden.entry(verdict).or_default() += 1);
            }
        }
        Ok(view)
    }
}
