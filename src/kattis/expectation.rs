//! What a package expects of one of its submissions.

use std::path::PathBuf;

use globset::GlobMatcher;

use crate::model::Verdict;

/// The four verdicts in which expectations are written.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
pub enum Class {
    #[serde(rename = "AC")]
    Accepted,
    #[serde(rename = "WA")]
    Wrong,
    #[serde(rename = "TLE")]
    Slow,
    #[serde(rename = "RTE")]
    Crash,
}

impl Class {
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

    /// Such as "TLE or RE".
    pub fn list(classes: &[Self]) -> String {
        classes.iter().map(|class| class.verdict().to_string()).collect::<Vec<_>>().join(" or ")
    }
}

#[derive(Clone, Debug)]
pub struct Demand {
    /// `None` for all of them.
    pub cases: Option<GlobMatcher>,
    pub permitted: Vec<Class>,
    /// One case must get one of these, unless there are none.
    pub required: Vec<Class>,
    pub score: Option<[f64; 2]>,
    /// The checker must say this of some case.
    pub message: Option<String>,
    /// Whether the time limit must leave it room.
    pub bounds_from_below: bool,
    /// Whether it must pass the time limit by a margin.
    pub bounds_from_above: bool,
}

impl Demand {
    pub fn covers(&self, case: &str) -> bool {
        self.cases.as_ref().is_none_or(|glob| matches_within(glob, case))
    }
}

/// Whether it matches the path, or a folder that the path is in.
pub fn matches_within(glob: &GlobMatcher, path: &str) -> bool {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]).any(|part| glob.is_match(part))
}

#[derive(Debug)]
pub struct Submission {
    /// Its path in `submissions`.
    pub name: String,
    pub path: PathBuf,
    pub demands: Vec<Demand>,
    /// In the legacy version, its folder's verdict. A run that comes to that as a whole has done as it should.
    pub overall: Option<Class>,
    /// It must be accepted with less than this best score.
    pub short_of: Option<f64>,
}

impl Submission {
    pub fn must_be_in_time(&self, case: &str) -> bool {
        self.demands.iter().any(|demand| demand.bounds_from_below && demand.covers(case))
    }

    pub fn is_accepted(&self) -> bool {
        self.demands.iter().any(|demand| demand.cases.is_none() && demand.permitted == [Class::Accepted])
    }

    /// The verdicts of which it must get one somewhere.
    pub fn failures(&self) -> &[Class] {
        let mut all = self.demands.iter().map(|demand| &demand.required);
        all.find(|classes| !classes.is_empty() && !classes.contains(&Class::Accepted))
            .map_or(&[], |classes| classes)
    }

    /// The nearest single verdict.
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
            [] if self.short_of.is_some() => "partial".to_owned(),
            [] => "as listed".to_owned(),
            classes => Class::list(classes),
        }
    }
}
