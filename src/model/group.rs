use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// The worst case decides.
    #[default]
    All,
    /// Each case earns its share.
    Sum,
}

/// Cases that earn points together.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    /// Indexes of the groups that must be passed in full, directly or through one another.
    pub requires: Vec<usize>,
    /// Indexes of its cases among those that were selected.
    pub members: Vec<usize>,
    /// How many cases it has in the whole suite.
    pub size: usize,
}
