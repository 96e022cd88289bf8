use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use crate::model::{BuiltInProblem, choose, serde_as_text};
use crate::surveillance::Surveillance;

pub const BUILT_IN_PROBLEMS: [&dyn BuiltInProblem; 1] = [&Surveillance];

/// Settings, options and workers know a built-in problem by its name.
#[derive(Clone, Copy)]
pub struct NamedProblem(&'static dyn BuiltInProblem);

impl Deref for NamedProblem {
    type Target = dyn BuiltInProblem;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl FromStr for NamedProblem {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose(name, "a built-in problem", &BUILT_IN_PROBLEMS.map(|problem| (problem.name(), Self(problem))))
    }
}

impl fmt::Display for NamedProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

serde_as_text!(NamedProblem);
