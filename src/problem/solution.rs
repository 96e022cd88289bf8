//! The solutions that come with a problem, and what is expected of each.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::model::{Verdict, glob_matcher, serde_as_text};

/// Expectations are written in these verdicts.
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
    /// This and the two that follow tell apart what the first four take together.
    #[serde(skip_deserializing)]
    Full,
    #[serde(skip_deserializing)]
    Partial,
    #[serde(skip_deserializing)]
    Large,
}

impl VerdictClass {
    /// Between them, these hold every verdict that a run can earn.
    pub const ALL: [Self; 4] = [Self::Accepted, Self::Wrong, Self::Slow, Self::Crash];

    pub fn verdict(self) -> Verdict {
        use Verdict::*;
        [Accepted, WrongAnswer, TimeLimit, RuntimeError, Accepted, PartialCredit, MemoryLimit][self as usize]
    }

    /// Judges differ on which failure too much output is.
    pub fn holds(self, verdict: Verdict) -> bool {
        match verdict {
            verdict if verdict == self.verdict() => true,
            Verdict::PartialCredit => self == Self::Accepted,
            Verdict::MemoryLimit => self == Self::Crash,
            Verdict::OutputLimit => matches!(self, Self::Wrong | Self::Slow | Self::Crash),
            _ => false,
        }
    }

    /// Lists classes as in "TLE or RE". Partial credit goes without saying beside a wrong answer.
    pub fn list(classes: &[Self]) -> String {
        let is_named = |class: &&Self| **class != Self::Partial || !classes.contains(&Self::Wrong);
        classes
            .iter()
            .filter(is_named)
            .map(|class| class.verdict().to_string())
            .collect::<Vec<_>>()
            .join(" or ")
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

#[derive(Clone, Serialize, Deserialize)]
pub enum Subset {
    Matching(PathGlob),
    Listed { name: String, cases: Arc<BTreeSet<Arc<str>>> },
}

impl Subset {
    pub fn names(&self, group: &str) -> bool {
        match self {
            Self::Matching(glob) => glob.0.is_match(group),
            Self::Listed { name, .. } => name == group,
        }
    }

    pub fn contains(&self, case: &str) -> bool {
        match self {
            Self::Matching(glob) => glob.contains(case),
            Self::Listed { cases, .. } => cases.contains(case),
        }
    }
}

impl fmt::Display for Subset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Matching(glob) => glob.fmt(f),
            Self::Listed { name, .. } => name.fmt(f),
        }
    }
}

/// This glob holds the names that it matches, and all that lies inside them. Its `*` matches no `/`.
#[derive(Clone)]
pub struct PathGlob(GlobMatcher);

impl PathGlob {
    pub fn contains(&self, path: &str) -> bool {
        path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]).any(|part| self.0.is_match(part))
    }
}

impl FromStr for PathGlob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pattern = text.trim_end_matches('/').replace(' ', "");
        let glob = GlobBuilder::new(&pattern).literal_separator(true).empty_alternates(true).build();
        glob_matcher(&glob.map_err(|error| format!("`{text}` is not a glob: {error}"))?).map(Self)
    }
}

impl fmt::Display for PathGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.glob().fmt(f)
    }
}

serde_as_text!(PathGlob);

impl Expectation {
    /// Expects verdicts alone. A solution that may not time out must leave the limit room.
    pub fn of(permitted: &[VerdictClass], required: &[VerdictClass]) -> Self {
        Self {
            cases: None,
            permitted: permitted.into(),
            required: required.into(),
            score: None,
            message: None,
            bounds_from_below: required.is_empty() && !permitted.contains(&VerdictClass::Slow),
            bounds_from_above: false,
        }
    }

    pub fn must_pass(&self) -> bool {
        matches!(self.permitted[..], [VerdictClass::Accepted | VerdictClass::Full])
    }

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
        self.expectations.iter().any(|expectation| expectation.cases.is_none() && expectation.must_pass())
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
            [] => match &self.expectations[..] {
                [Expectation { cases: None, permitted, .. }] if permitted.len() < VerdictClass::ALL.len() => {
                    VerdictClass::list(permitted)
                }
                _ => "as listed".to_owned(),
            },
            classes => VerdictClass::list(classes),
        }
    }
}
