use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// In a comparison, the report's first run is the old side and its second the new. The lists hold names of cases, and a case
/// that is in none of them passed on both sides.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Comparison {
    /// These cases passed and now fail, or earn less than they did, or the new side does not compile.
    pub newly_failing: Vec<Arc<str>>,
    pub fixed: Vec<Arc<str>>,
    pub still_failing: Vec<Arc<str>>,
    /// Cases can be added or removed only since a saved report.
    pub added: Vec<Arc<str>>,
    pub removed: Vec<Arc<str>>,
    /// The input or the answer of these cases has changed.
    pub edited: Vec<Arc<str>>,
    /// The saved report has these cases as `SKIP` or `JE`.
    pub unjudged_before: Vec<Arc<str>>,
    /// These cases fail, and nothing says that they did before. That fails the comparison too.
    pub failing_without_baseline: Vec<Arc<str>>,
    /// One side could not be judged on these cases.
    pub undecided: Vec<Arc<str>>,
    pub speed: Speed,
    /// The threshold is the smallest slowdown that counts as `slower`: 0.05 is 5%.
    pub threshold: f64,
    /// The timing covers the cases that both sides passed. An interval needs both sides to have been run in turn.
    #[serde(flatten)]
    pub overall: Timing,
    /// Each side was timed at least this many times on each of those cases.
    pub rounds: usize,
    /// The times of these cases changed most surely.
    pub moved: Vec<MovedCase>,
    /// The memory is the highest peak among the cases that both sides passed.
    pub old_memory_kib: Option<u32>,
    pub new_memory_kib: Option<u32>,
    /// If set, a slowdown is no regression, since the values decide.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignores_speed: bool,
    #[serde(flatten)]
    pub values: Option<ValueComparison>,
}

impl Comparison {
    pub fn is_regression(&self) -> bool {
        !self.newly_failing.is_empty()
            || !self.failing_without_baseline.is_empty()
            || self.is_too_slow()
            || self.is_worse()
    }

    pub fn is_too_slow(&self) -> bool {
        self.speed == Speed::Slower && !self.ignores_speed
    }

    pub fn is_worse(&self) -> bool {
        self.values.as_ref().is_some_and(|values| values.quality == Quality::Worse)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Speed {
    Slower,
    Faster,
    Same,
    #[default]
    Inconclusive,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Timing {
    pub old_cpu_ms: Option<f64>,
    pub new_cpu_ms: Option<f64>,
    /// The ratio is the new side's CPU time over the old side's.
    pub ratio: Option<f64>,
    /// The interval holds the ratio with 95% confidence.
    pub interval: Option<[f64; 2]>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct MovedCase {
    pub name: Arc<str>,
    #[serde(flatten)]
    pub timing: Timing,
}

/// This compares the values, on the cases for which both sides have one.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ValueComparison {
    pub quality: Quality,
    /// The ratio is the geometric mean of the new side's values over the old side's.
    pub quality_ratio: Option<f64>,
    /// The interval holds the ratio with 95% confidence.
    pub quality_interval: Option<[f64; 2]>,
    pub better_cases: usize,
    pub worse_cases: usize,
    pub equal_cases: usize,
    /// This many of the cases came from the generator.
    pub generated_cases: usize,
    /// Each side was run at most this many times on a case.
    pub value_rounds: usize,
    /// This says whether a side gave different values for one case. It is `null` if no case was run again.
    pub values_vary: Option<bool>,
    pub gains: Vec<ValueChange>,
    pub losses: Vec<ValueChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    Better,
    Worse,
    Same,
    Inconclusive,
}

/// Each value is the mean of that side's runs on the case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ValueChange {
    pub name: Arc<str>,
    pub old: f64,
    pub new: f64,
}
