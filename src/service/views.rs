//! A submission as the API shows it, to the teacher or to the student who sent it.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Service;
use super::database::{Damaged, Submission};
use super::live::LiveCase;
use crate::model::{Disclosure, Note, Report, Run, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Queued,
    Running,
    Done,
}

/// A brief is a submission's row in a list. During a rejudge, it has the old verdict and score.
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
    /// `ahead` is set only while the submission is queued, and `progress` only while it runs.
    pub ahead: Option<u32>,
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

    /// Returns the stored report. Cases that have been hidden since the judging are hidden in it too.
    pub(super) fn report(&self, submission: &Submission) -> anyhow::Result<Option<Report>> {
        let stored = match submission.mark.as_ref().map(|_| self.database.report(submission.id)).transpose() {
            Err(error) if error.is::<Damaged>() => {
                Some(self.assignment().judge_error(&submission.name, &error.to_string()))
            }
            stored => stored?.flatten(),
        };
        let Some(mut report) = stored else { return Ok(None) };
        report.runs.iter_mut().try_for_each(|run| self.rescore_run(submission.id, run))?;
        if let Some(record) = &mut report.suite {
            record.hidden.extend(self.assignment().hidden.iter().cloned());
        }
        Ok(Some(report))
    }

    pub(super) fn view(&self, submission: &Submission, is_teacher: bool) -> anyhow::Result<SubmissionView> {
        let assignment = self.assignment();
        let brief = self.brief(submission);
        let progress = submission.ticket.as_ref().and_then(|ticket| self.live.get(ticket)).map(|running| {
            // Even a count of the hidden cases, as it grew, would tell each one's time.
            let is_shown = |name: &Arc<str>| is_teacher || !assignment.hidden.contains(name);
            let shown = running.verdicts.into_iter().filter(|case| is_shown(&case.name));
            let total = assignment.suite.cases.iter().filter(|case| is_shown(&case.name)).count();
            Progress { total, cases: shown.collect() }
        });
        let ahead =
            (brief.status == Status::Queued).then(|| self.database.ahead_of(submission.id)).transpose()?;
        let (mut shown_run, mut obstacle, mut hidden, mut notes) = (None, None, BTreeMap::new(), Vec::new());
        if let Some(report) = self.report(submission)?
            && let Some(run) = report.runs.first()
        {
            let disclosure = Disclosure::of(&report, run);
            obstacle = disclosure.obstacle.map(|case| case.message.clone());
            if is_teacher {
                shown_run = Some(run.clone());
                notes = report.notes.clone();
            } else {
                shown_run = Some(Run { cases: disclosure.visible, ..run.clone() });
                disclosure.hidden.into_iter().for_each(|verdict| *hidden.entry(verdict).or_default() += 1);
            }
        }
        Ok(SubmissionView { brief, ahead, progress, run: shown_run, hidden, obstacle, notes })
    }
}
