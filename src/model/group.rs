use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{choose, deserialize_as_typed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// The worst case decides.
    #[default]
    All,
    /// Each case earns its share.
    Sum,
}

impl FromStr for Scoring {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        choose(word, "a way of scoring", &[("all", Self::All), ("sum", Self::Sum)])
    }
}

deserialize_as_typed!(Scoring);

/// Cases that earn points together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Group {
    pub name: String,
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
}
