//! A mark, with the steps by which it came about.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{rounded, unbounded};

/// A mark is the score that counts for a student.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mark {
    /// The score is the sum of the steps' points, and at least 0. It is `null` while any step's points are.
    pub score: Option<f64>,
    /// The best score includes the groups that are marked by hand.
    #[serde(deserialize_with = "unbounded")]
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub max_score: f64,
    pub steps: Vec<MarkStep>,
    /// The work was judged on other cases or settings than today's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct MarkStep {
    pub kind: StepKind,
    /// A group that is marked by hand has its name for a title.
    pub title: String,
    /// An adjustment has its comment here.
    pub detail: String,
    /// The step adds these points. They are `null` until they are known, or while they are held back.
    pub points: Option<f64>,
    /// A late step takes away this percentage of the steps before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub percent: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<Signature>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    Judged,
    Manual,
    Extension,
    Late,
    Adjustment,
}

/// A signature says who made a change by hand, and when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Signature {
    pub by: String,
    #[cfg_attr(test, schemars(with = "String"))]
    pub at: Timestamp,
}

impl MarkStep {
    pub fn new(kind: StepKind, title: &str, detail: String, points: Option<f64>) -> Self {
        Self { kind, title: title.to_owned(), detail, points, percent: None, signature: None }
    }
}

impl Mark {
    /// Adds the steps up, and works out the points of those that take a percentage.
    pub fn new(mut steps: Vec<MarkStep>, max_score: f64) -> Self {
        let mut sum = Some(0.0);
        for step in &mut steps {
            if let Some(percent) = step.percent {
                step.points = sum.map(|sum: f64| rounded(-sum.max(0.0) * percent / 100.0));
            }
            sum = sum.zip(step.points).map(|(sum, points)| sum + points);
        }
        // A score that nothing changed stays exactly as it was judged, even below 0.
        let is_changed = steps.iter().skip(1).any(|step| step.points != Some(0.0));
        let score = sum.map(|sum| if is_changed { rounded(sum).max(0.0) } else { sum });
        Self { score, max_score, steps, stale: false }
    }

    /// Returns the mark that the same rules give for another judged score.
    pub fn with_judged(mut self, score: Option<f64>) -> Self {
        self.steps
            .iter_mut()
            .filter(|step| step.kind == StepKind::Judged)
            .for_each(|step| step.points = score);
        Self { stale: self.stale, ..Self::new(self.steps, self.max_score) }
    }

    pub fn steps_of(&self, kind: StepKind) -> impl Iterator<Item = &MarkStep> {
        self.steps.iter().filter(move |step| step.kind == kind)
    }

    /// Returns whether the mark is no more than the judged score.
    pub fn is_plain(&self) -> bool {
        self.steps.iter().all(|step| step.kind == StepKind::Judged)
    }
}
