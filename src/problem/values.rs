//! How a problem's outputs get values, where they are better or worse and not only right or wrong.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::Objective;

#[derive(Clone, Serialize, Deserialize)]
pub struct Values {
    pub objective: Objective,
    /// If set, every legal output must have a value, and earns its relative score. Otherwise the values are only the
    /// checker's points, which the problem's groups add up as they are.
    pub is_relative: bool,
    /// The scorer is called with the input and the output, and prints the value.
    pub scorer: Option<PathBuf>,
    /// The tester is called with the strategy's command, which it starts and talks to.
    pub tester: Option<PathBuf>,
    pub allows_zero: bool,
    /// This file holds the best known values.
    pub best: Option<PathBuf>,
}

impl Values {
    pub fn of_points(objective: Objective) -> Self {
        Self { objective, is_relative: false, scorer: None, tester: None, allows_zero: true, best: None }
    }
}
