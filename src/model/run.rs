//! A run and its cases' results, as a report holds them. The comments on these types are the descriptions in its schema.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Data, Digest, Excerpts, Failure, Group, Limits, Mark, Scoring, Verdict, millis, unbounded};

/// A run is one strategy, or one submission, on every case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Run {
    pub name: String,
    /// Under `grade`, these files and folders were submitted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<String>,
    /// Under `grade`, the notes say how the entries were read and what is likely to be wrong. The student sees them too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// A source has a digest if docket built it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_digest: Option<Digest>,
    /// Under `grade`, this digest covers the student's own sources, without their names and their white space.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text_digest: Option<Digest>,
    /// Under `grade`, the entries held nothing that could be tried, such as a document or a language that is not installed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unusable: bool,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub score: Score,
    /// Without a mark, the score is what counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
    /// The limits include the allowances for the language and for sanitizers.
    #[serde(default)]
    pub limits: Limits,
    pub cases: Vec<CaseResult>,
}

impl Run {
    pub fn new(name: String, score: Score, limits: Limits, cases: Vec<CaseResult>) -> Self {
        let verdict = Verdict::overall(cases.iter().map(|case| case.verdict));
        let (entries, notes, source_digest, text_digest, unusable, mark) = Default::default();
        Self {
            name,
            entries,
            notes,
            source_digest,
            text_digest,
            unusable,
            verdict,
            score,
            mark,
            limits,
            cases,
        }
    }

    /// Returns the score, unless a judge error or an interruption may have lowered it.
    pub fn settled_score(&self) -> Option<f64> {
        self.is_conclusive().then_some(self.score.score)
    }

    /// Returns the points that count for a student, if there are any yet.
    pub fn marked(&self) -> Option<f64> {
        self.mark.as_ref().map_or_else(|| self.settled_score(), |mark| mark.score)
    }

    pub fn max_mark(&self) -> f64 {
        self.mark.as_ref().map_or(self.score.max_score, |mark| mark.max_score)
    }

    pub fn is_stale(&self) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.stale)
    }

    /// Returns whether the score depends on the solver alone: every case that counts was judged.
    pub fn is_conclusive(&self) -> bool {
        self.cases.iter().all(|case| case.verdict.is_conclusive())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Score {
    pub score: f64,
    /// The best score is 100 or the sum of the groups' points, or `null` where a package has none.
    #[serde(default = "hundred", deserialize_with = "unbounded")]
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub max_score: f64,
    /// A scored package gives the whole run this verdict, which may be `AC` although cases failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub graded: Option<Verdict>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
}

fn hundred() -> f64 {
    100.0
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    #[serde(deserialize_with = "unbounded")]
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub max_score: f64,
    pub scoring: Scoring,
    pub accepted: usize,
    pub cases: usize,
    /// These required groups were not passed.
    pub unmet: Vec<String>,
}

impl GroupResult {
    /// Counts a group's verdicts, before it is scored.
    pub fn unscored(group: &Group, cases: &[CaseResult]) -> Self {
        let verdicts = group.members.iter().map(|&index| cases[index].verdict);
        let unselected = (group.members.len() < group.size).then_some(Verdict::Skipped);
        Self {
            name: group.name.clone(),
            verdict: Verdict::overall(verdicts.clone().chain(unselected)),
            score: 0.0,
            max_score: group.points,
            scoring: group.scoring,
            accepted: verdicts.filter(|&verdict| verdict == Verdict::Accepted).count(),
            cases: group.size,
            unmet: Vec::new(),
        }
    }
}

/// A result is one strategy on one case. A figure that was not measured is `null`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(extend("required" = ["name", "verdict", "cpu_ms", "wall_ms", "memory_kib", "message"])))]
pub struct CaseResult {
    pub name: Arc<str>,
    /// The description says what the case is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<Arc<str>>,
    pub verdict: Verdict,
    /// The score is from 0 to 1. For an output with a value, it is relative to the best.
    #[serde(default)]
    pub score: f64,
    /// The value says how good the output is. Only a legal output has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// This is the case's best value, in the file of the best known and in the runs at hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub best: Option<f64>,
    /// The strategy or the scorer printed these, each as `[DATA] name = number`.
    #[serde(default, skip_serializing_if = "Data::is_empty")]
    pub data: Data,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checker: Option<Box<CheckerFeedback>>,
    #[serde(rename = "cpu_ms", with = "millis")]
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub cpu: Option<Duration>,
    #[serde(rename = "wall_ms", with = "millis")]
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub wall: Option<Duration>,
    pub memory_kib: Option<u32>,
    pub message: String,
    /// The figures are from a second try, made while nothing else ran.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retried: bool,
    /// An earlier `grade` or `validate` found this, for the same program, case, limits and checker.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
    /// Under `--nats`, this worker judged the case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worker: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpts: Option<Box<Excerpts>>,
}

/// A checker or a comparison said this beside its verdict.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Remarks"))]
pub struct CheckerFeedback {
    /// The points are the case's score, where that has no fixed scale.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// Feedback shows this in place of the message, which is for the judges.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team_message: Option<String>,
    /// These expected messages were in the checker's message to the judges.
    #[serde(skip)]
    pub found: Vec<String>,
}

impl CaseResult {
    pub fn points(&self) -> Option<f64> {
        self.checker.as_ref()?.points
    }

    pub fn failed(name: &Arc<str>, failure: impl Into<Failure>) -> Self {
        let Failure { verdict, message } = failure.into();
        Self::unmeasured(name, verdict, message)
    }

    pub fn unmeasured(name: &Arc<str>, verdict: Verdict, message: String) -> Self {
        Self {
            name: name.clone(),
            description: None,
            verdict,
            score: 0.0,
            value: None,
            best: None,
            data: Data::new(),
            checker: None,
            cpu: None,
            wall: None,
            memory_kib: None,
            message,
            retried: false,
            reused: false,
            worker: None,
            excerpts: None,
        }
    }
}
