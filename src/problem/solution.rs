//! The solutions that come with a problem, and what is expected of each.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::model::{Verdict, serde_as_text};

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
    pub cases: Option<Subset>,
    pub permitted: Vec<VerdictClass>,
    /// At least one case must get one of these verdicts. An empty list requires nothing.
    pub required: Vec<VerdictClass>,
    pub score: Option<[f64; 2]>,
    /// The checker must say this of some case.
    pub message: Option<String>,
    /// If set, the time limit must leave the solution room.
    pub bounds_from_below: bool,
    /// If set, the solution must go over the time limit by a margin.
    pub bounds_from_above: bool,
}

/// A subset is the names that a glob matches, and all that lies inside them. Its `*` matches no `/`.
#[derive(Clone)]
pub struct Subset(GlobMatcher);

impl Subset {
    pub fn names(&self, path: &str) -> bool {
        self.0.is_match(path)
    }

    pub fn contains(&self, path: &str) -> bool {
        path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]).any(|part| self.names(part))
    }
}

impl FromStr for Subset {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pattern = text.trim_end_matches('/').replace(' ', "");
        let glob = GlobBuilder::new(&pattern).literal_separator(true).empty_alternates(true).build();
        Ok(Self(glob.map_err(|error| format!("`{text}` is not a glob: {error}"))?.compile_matcher()))
    }
}

impl fmt::Display for Subset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.glob().fmt(f)
    }
}

serde_as_text!(Subset);

impl Expectation {
    pub fn covers(&self, case: &str) -> bool {
        self.cases.as_ref().is_none_or(|subset| subset.contains(case))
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
    /// If set, the points count only if the run is accepted as a whole.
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
