//! What a judging found. These types are the JSON report, field for field.

use std::sync::Arc;
use std::time::Duration;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{Limits, Scoring, Verdict};

const FORMAT: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Report {
    format: u32,
    /// False when docket was interrupted.
    pub complete: bool,
    pub isolation: Isolation,
    /// What a reader should know that is no case's verdict.
    pub notes: Vec<String>,
    pub runs: Vec<Run>,
}

impl Report {
    pub fn new(runs: Vec<Run>, complete: bool, isolation: Isolation, notes: Vec<String>) -> Self {
        Self { format: FORMAT, complete, isolation, notes, runs }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::overall(self.runs.iter().map(|run| run.verdict))
    }
}

/// How programs and their compilers were confined.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Isolation {
    pub sandbox: bool,
    pub mechanisms: Vec<&'static str>,
}

/// One strategy on every case.
#[derive(Debug, Serialize)]
pub struct Run {
    pub name: String,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub score: Score,
    /// After the allowances for the language and for sanitizers.
    #[serde(serialize_with = "limits")]
    pub limits: Limits,
    pub cases: Vec<CaseResult>,
}

impl Run {
    pub fn new(name: String, score: Score, limits: Limits, cases: Vec<CaseResult>) -> Self {
        Self { name, verdict: Verdict::overall(cases.iter().map(|case| case.verdict)), score, limits, cases }
    }
}

#[derive(Debug, Serialize)]
pub struct Score {
    pub score: f64,
    /// 100, or the sum of the groups' points.
    pub max_score: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
}

#[derive(Debug, Serialize)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: f64,
    pub scoring: Scoring,
    pub accepted: usize,
    pub cases: usize,
    /// The groups that it requires and that were not passed.
    pub unmet: Vec<String>,
}

/// One strategy on one case. A figure that was not measured is `None`.
#[derive(Clone, Debug, Serialize)]
pub struct CaseResult {
    pub name: Arc<str>,
    pub verdict: Verdict,
    /// From 0 to 1.
    pub score: f64,
    #[serde(rename = "cpu_ms", serialize_with = "optional_millis")]
    pub cpu: Option<Duration>,
    #[serde(rename = "wall_ms", serialize_with = "optional_millis")]
    pub wall: Option<Duration>,
    pub memory_kib: Option<u64>,
    pub message: String,
    /// The figures are from a second try, made while nothing else ran.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub retried: bool,
}

impl CaseResult {
    pub fn unmeasured(name: &Arc<str>, verdict: Verdict, message: String) -> Self {
        Self {
            name: name.clone(),
            verdict,
            score: 0.0,
            cpu: None,
            wall: None,
            memory_kib: None,
            message,
            retried: false,
        }
    }
}

fn millis(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn optional_millis<S: Serializer>(time: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(millis).serialize(serializer)
}

fn limits<S: Serializer>(limits: &Limits, serializer: S) -> Result<S::Ok, S::Error> {
    let mut fields = serializer.serialize_struct("Limits", 4)?;
    fields.serialize_field("cpu_ms", &millis(limits.time))?;
    fields.serialize_field("wall_ms", &millis(limits.wall()))?;
    fields.serialize_field("memory_kib", &(limits.memory / 1024))?;
    fields.serialize_field("output_bytes", &limits.output)?;
    fields.end()
}
