//! The solutions that come with a problem, and what is expected of each.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::Verdict;

/// Expectations are written in these four verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum VerdictClass {
    #[serde(rename = "AC")]
    Accepted,
    #[serde(rename = "WA")]
    Wrong,
    #[serde(rename = "TLE")]
    Slow,
    #[serde(rename = "RTE")]
    Crash,
}

impl VerdictClass {
    pub const ALL: [Self; 4] = [Self::Accepted, Self::Wrong, Self::Slow, Self::Crash];

    pub fn verdict(self) -> Verdict {
        [Verdict::Accepted, Verdict::WrongAnswer, Verdict::TimeLimit, Verdict::RuntimeError][self as usize]
    }

    /// Too much output is not among the four, and judges differ on which failure it is.
    pub fn holds(self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::PartialCredit => self == Self::Accepted,
            Verdict::MemoryLimit => self == Self::Crash,
            Verdict::OutputLimit => self != Self::Accepted,
            verdict => verdict == self.verdict(),
        }
    }

    /// Lists classes as in "TLE or RE".
    pub fn list(classes: &[Self]) -> String {
        classes.iter().map(|class| class.verdict().to_string()).collect::<Vec<_>>().join(" or ")
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Expectation {
    /// Without a subset, the expectation covers every case.
    pub cases: Option<Arc<Subset>>,
    pub permitted: Vec<VerdictClass>,
    /// One case must get one of these, unless there are none.
    pub required: Vec<VerdictClass>,
    pub score: Option<[f64; 2]>,
    /// The checker must say this of some case.
    pub message: Option<String>,
    /// Whether the time limit must leave the solution room.
    pub bounds_from_below: bool,
    /// Whether the solution must pass the time limit by a margin.
    pub bounds_from_above: bool,
}

/// A subset holds the names of some cases and groups, and the package's own name for them together.
#[derive(Serialize, Deserialize)]
pub struct Subset {
    pub name: String,
    pub cases: BTreeSet<Arc<str>>,
    pub groups: BTreeSet<String>,
}

impl Expectation {
    pub fn covers(&self, case: &str) -> bool {
        self.cases.as_ref().is_none_or(|subset| subset.cases.contains(case))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Solution {
    pub name: String,
    pub path: PathBuf,
    pub expectations: Vec<Expectation>,
    /// A run with this verdict as a whole has done as it should, whatever its cases got.
    pub overall: Option<VerdictClass>,
    pub partial: Option<PartialScore>,
}

/// A partial solution must earn something, and not the best score.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PartialScore {
    pub best: Option<f64>,
    /// Whether its points count only if the run is accepted as a whole.
    pub must_be_accepted: bool,
}

impl Solution {
    pub fn must_be_in_time(&self, case: &str) -> bool {
        self.expectations.iter().any(|expectation| expectation.bounds_from_below && expectation.covers(case))
    }

    pub fn is_accepted(&self) -> bool {
        self.expectations.iter().any(|expectation| {
            expectation.cases.is_none() && expectation.permitted == [VerdictClass::Accepted]
        })
    }

    /// Returns the verdicts of which the solution must get one somewhere.
    pub fn failures(&self) -> &[VerdictClass] {
        let mut all = self.expectations.iter().map(|expectation| &expectation.required);
        all.find(|classes| !classes.is_empty() && !classes.contains(&VerdictClass::Accepted))
            .map_or(&[], |classes| classes)
    }

    /// Returns the nearest single verdict.
    pub fn verdict(&self) -> Verdict {
        match self.failures().first() {
            _ if self.is_accepted() => Verdict::Accepted,
            Some(class) => class.verdict(),
            None => Verdict::PartialCredit,
        }
    }

    pub fn in_words(&self) -> String {
        match self.failures() {
            _ if self.is_accepted() => "AC".to_owned(),
            [] if self.partial.is_some() => "partial".to_owned(),
            [] => "as listed".to_owned(),
            classes => VerdictClass::list(classes),
        }
    }
}
