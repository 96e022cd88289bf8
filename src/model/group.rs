use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{choose, unbounded};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// The worst case decides.
    #[default]
    All,
    /// Each case earns its share.
    Sum,
    /// In a package, the least of its parts' points.
    Min,
    /// In a package, the most of them.
    Max,
    /// In a package, their mean.
    Mean,
    /// The package's own grader decides.
    Custom,
}

/// As the settings have it.
impl FromStr for Scoring {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        choose(word, "a way of scoring", &[("all", Self::All), ("sum", Self::Sum)])
    }
}

/// Cases that earn points together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Group {
    pub name: String,
    /// `null` where there is no best score.
    #[serde(deserialize_with = "unbounded")]
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub points: f64,
    pub scoring: Scoring,
    /// Feedback shows nothing of its cases but their verdicts.
    pub hidden: bool,
    /// Indexes of the groups that must be passed in full, directly or through one another.
    pub requires: Vec<usize>,
    /// Indexes of its cases among those that were selected.
    pub members: Vec<usize>,
    /// How many cases it has in the whole suite.
    pub size: usize,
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

/// How a package's group gets its result from those of its parts: its cases, and the groups inside it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Grading {
    pub parent: Option<usize>,
    /// The points of an accepted case, unless the checker gives others.
    pub accept: f64,
    pub reject: f64,
    /// The parts after the first that fails do not count.
    pub stops: bool,
    /// Those of the format's default grader, or of the package's own.
    pub flags: Vec<String>,
    /// The least and the most that it may earn.
    pub range: [Option<f64>; 2],
    /// It earns nothing unless it is accepted, as the root of a legacy package does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub must_be_accepted: bool,
}

impl Grading {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|ours| ours == flag)
    }

    /// Of flags that conflict, the last counts.
    pub fn last_of<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        self.flags.iter().rev().find_map(|flag| Some(choices.iter().find(|(name, _)| name == flag)?.1))
    }
}
