use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CaseId, Verdict, choose, unbounded};

/// A grade is what a case or a group contributes to the group around it.
#[derive(Clone, Copy)]
pub struct Grade {
    pub verdict: Verdict,
    pub points: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// The worst case decides.
    #[default]
    All,
    /// Each case earns its share.
    Sum,
    /// The part with the fewest points decides. Only a package has this, and the two that follow.
    Min,
    /// The part with the most points decides.
    Max,
    /// The group earns the mean of its parts' points.
    Mean,
    /// The package's own grader decides.
    Custom,
}

/// The settings offer only these two.
impl FromStr for Scoring {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        choose(word, "a way of scoring", &[("all", Self::All), ("sum", Self::Sum)])
    }
}

/// A group's cases earn points together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Group {
    pub name: String,
    /// The points are `null` where there is no best score.
    #[serde(deserialize_with = "unbounded")]
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub points: f64,
    pub scoring: Scoring,
    /// Feedback shows nothing of a hidden group's cases but their verdicts.
    pub hidden: bool,
    /// The groups at these indexes must be passed in full, directly or through one another.
    pub requires: Vec<usize>,
    /// The members are indexes into the selected cases.
    #[cfg_attr(test, schemars(with = "Vec<usize>"))]
    pub members: Vec<CaseId>,
    /// The size counts the group's cases in the whole suite.
    pub size: usize,
    /// Under `sum`, a case that is named here counts this many times. The weights of a group's cases add up to its size.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub weights: BTreeMap<Arc<str>, f64>,
    /// A package's groups are a tree, whose root comes last and has no result of its own in a run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grading: Option<Grading>,
}

impl Group {
    pub fn parent(&self) -> Option<usize> {
        self.grading.as_ref()?.parent
    }

    pub fn is_root(&self) -> bool {
        self.grading.is_some() && self.parent().is_none()
    }
}

/// A grading says how a package's group gets its result from its cases and from the groups inside it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Grading {
    pub parent: Option<usize>,
    /// An accepted case earns these points, unless the checker gives others.
    pub accept: f64,
    pub reject: f64,
    /// The parts after the first that fails do not count.
    pub stops: bool,
    /// The flags are for the format's default grader, or for the package's own.
    pub flags: Vec<String>,
    /// The range is the least and the most that the group may earn.
    pub range: [Option<f64>; 2],
    /// The group earns nothing unless it is accepted, like the root of a legacy package.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub must_be_accepted: bool,
}

/// Reports store a group's flags as text, in the words of the Kattis format's default grader.
impl Grading {
    pub const STRICT_FLAGS: [&str; 3] = ["worst_error", "no_errors", "first_error"];
    /// With these, a group can be accepted although a part of it is not.
    pub const LENIENT_FLAGS: [&str; 3] = ["always_accept", "accept_if_any_accepted", "ignore_sample"];

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|ours| ours == flag)
    }

    /// Chooses among flags that conflict: the last counts.
    pub fn last_of<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        self.flags.iter().rev().find_map(|flag| Some(choices.iter().find(|(name, _)| name == flag)?.1))
    }

    /// Grades a group that has no grader of its own.
    pub fn by_flags(&self, group: &Group, parts: &[Grade]) -> Grade {
        use Verdict::*;
        let ignores_sample = group.is_root() && self.has("ignore_sample");
        let parts = if ignores_sample { &parts[parts.len().saturating_sub(1)..] } else { parts };
        let has = |verdict: &Verdict| parts.iter().any(|part| part.verdict == *verdict);
        let first = Verdict::overall(parts.iter().map(|part| part.verdict));
        let worst =
            [RuntimeError, MemoryLimit, TimeLimit, OutputLimit].into_iter().find(has).unwrap_or(first);
        let modes = [
            ("worst_error", worst),
            ("no_errors", worst),
            ("first_error", first),
            ("always_accept", Accepted),
        ];
        let is_enough = self.has("accept_if_any_accepted") && has(&Accepted);
        let all = parts.iter().map(|part| part.points);
        let points = match group.scoring {
            Scoring::All => f64::from(first == Accepted) * group.points,
            Scoring::Min => all.reduce(f64::min).unwrap_or_default(),
            Scoring::Max => all.reduce(f64::max).unwrap_or_default(),
            Scoring::Mean => all.sum::<f64>() / parts.len().max(1) as f64,
            Scoring::Sum | Scoring::Custom => all.sum(),
        };
        Grade { verdict: if is_enough { Accepted } else { self.last_of(&modes).unwrap_or(worst) }, points }
    }
}
