use std::fmt;

use serde::{Deserialize, Serialize};

/// What became of one case, or of a whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Verdict {
    #[serde(rename = "AC")]
    Accepted,
    #[serde(rename = "PC")]
    PartialCredit,
    #[serde(rename = "WA")]
    WrongAnswer,
    #[serde(rename = "TLE")]
    TimeLimit,
    #[serde(rename = "MLE")]
    MemoryLimit,
    #[serde(rename = "OLE")]
    OutputLimit,
    #[serde(rename = "RE")]
    RuntimeError,
    #[serde(rename = "CE")]
    CompileError,
    #[serde(rename = "MISS")]
    Missing,
    #[serde(rename = "JE")]
    JudgeError,
    #[serde(rename = "SKIP")]
    Skipped,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::Skipped)
    }

    /// Whether it says something about the solver.
    pub fn is_settled(self) -> bool {
        !matches!(self, Self::JudgeError | Self::Skipped)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::PartialCredit => "partial credit",
            Self::WrongAnswer => "wrong answer",
            Self::TimeLimit => "time limit exceeded",
            Self::MemoryLimit => "memory limit exceeded",
            Self::OutputLimit => "output limit exceeded",
            Self::RuntimeError => "runtime error",
            Self::CompileError => "did not compile",
            Self::Missing => "nothing submitted",
            Self::JudgeError => "could not be judged",
            Self::Skipped => "not run",
        }
    }

    /// The verdict of a run whose cases, in order, got these.
    pub fn overall(cases: impl Iterator<Item = Self> + Clone) -> Self {
        let first = |wanted: fn(&Self) -> bool| cases.clone().find(wanted);
        first(|verdict| *verdict == Self::JudgeError)
            .or_else(|| first(|verdict| verdict.is_failure()))
            .or_else(|| first(|verdict| *verdict == Self::Skipped))
            .or_else(|| first(|_| true))
            .unwrap_or(Self::Skipped)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{self, *};

    #[test]
    fn a_run_takes_the_verdict_that_matters_most() {
        let overall = |cases: &[Verdict]| Verdict::overall(cases.iter().copied());
        assert_eq!(overall(&[Accepted, Accepted]), Accepted);
        assert_eq!(overall(&[Accepted, Skipped, TimeLimit, WrongAnswer]), TimeLimit);
        assert_eq!(overall(&[WrongAnswer, JudgeError]), JudgeError);
        assert_eq!(overall(&[Accepted, Skipped]), Skipped);
        assert_eq!(overall(&[]), Skipped);
    }
}
