use serde::{Deserialize, Serialize};

/// A rank is one run's place among the others, on the cases for which every run was judged.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Rank {
    pub name: String,
    pub cases: usize,
    pub solved: usize,
    /// The mean score is from 0 to 1.
    pub mean_score: f64,
    /// PAR-2 is the mean CPU time, with twice the limit for each case that was not solved.
    pub par2_ms: Option<f64>,
    /// The run cannot be told from the one at this place, counted from 1: the first, or else the one above it.
    pub within_noise_of: Option<usize>,
}
