//! Values: the numbers that say how good legal outputs are, and what each is worth beside the best.

use std::collections::{BTreeMap, HashMap};
use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;

use super::{CaseResult, choose, deserialize_as_typed};

/// A run printed these figures, each as `[DATA] name = number`.
pub type Data = BTreeMap<String, f64>;

/// The objective says whether lower or higher values are better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    Min,
    Max,
}

impl Objective {
    pub fn name(self) -> &'static str {
        if self == Self::Min { "min" } else { "max" }
    }

    /// Turns a rise in value into a gain, which is positive if it is for the better.
    pub fn gain(self, rise: f64) -> f64 {
        if self == Self::Min { -rise } else { rise }
    }

    pub fn prefers(self, value: f64, to: f64) -> bool {
        self.gain(value - to) > 0.0
    }
}

impl FromStr for Objective {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        choose(word, "an objective", &[Self::Min, Self::Max].map(|objective| (objective.name(), objective)))
    }
}

deserialize_as_typed!(Objective);

/// This holds the best value that is known for each case.
#[derive(Clone)]
pub struct Best {
    pub objective: Objective,
    values: HashMap<Arc<str>, f64>,
}

impl Best {
    pub fn new(objective: Objective) -> Self {
        Self { objective, values: HashMap::new() }
    }

    pub fn of(&self, case: &str) -> Option<f64> {
        self.values.get(case).copied()
    }

    pub fn add(&mut self, case: &Arc<str>, value: f64) {
        let best = self.values.entry(case.clone()).or_insert(value);
        if self.objective.prefers(value, *best) {
            *best = value;
        }
    }

    pub fn add_results<'a>(&mut self, results: impl IntoIterator<Item = &'a CaseResult>) {
        for result in results {
            if let Some(value) = result.value {
                self.add(&result.name, value);
            }
        }
    }

    /// Gives each result its case's best value, and each that has a value its relative score.
    pub fn relate(&self, results: &mut [CaseResult]) {
        for result in results {
            let known = self.of(&result.name);
            let is_better = |value: &f64| known.is_none_or(|best| self.objective.prefers(*value, best));
            result.best = result.value.filter(is_better).or(known);
            if let Some((value, best)) = result.value.zip(result.best) {
                result.score = relative_score(value, best);
            }
        }
    }
}

/// Returns the smaller size over the larger. No ratio compares values on two sides of zero, so the worse earns nothing.
fn relative_score(value: f64, best: f64) -> f64 {
    if value == best { 1.0 } else { (value / best).min(best / value).max(0.0) + 0.0 }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_score_is_the_smaller_size_over_the_larger() {
        let pairs = [(202., 101.), (1., 4.), (-8., -2.), (0., 0.), (0., 5.), (3., 0.), (-1., 1.), (0., -5.)];
        let scores = pairs.map(|(value, best)| super::relative_score(value, best).to_string());
        assert_eq!(scores, ["0.5", "0.25", "0.25", "1", "0", "0", "0", "0"]);
    }
}
