use std::fmt;

use serde::{Deserialize, Serialize};

/// What became of one case, or of a whole run. It displays as its code, such as `AC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Verdict {
    /// Accepted.
    #[serde(rename = "AC")]
    Accepted,
    /// Partial credit from a checker.
    #[serde(rename = "PC")]
    PartialCredit,
    /// A wrong answer.
    #[serde(rename = "WA")]
    WrongAnswer,
    /// Over the time limit.
    #[serde(rename = "TLE")]
    TimeLimit,
    /// Over the memory limit.
    #[serde(rename = "MLE")]
    MemoryLimit,
    /// Over the output limit.
    #[serde(rename = "OLE")]
    OutputLimit,
    /// A signal, a non-zero exit or a panic.
    #[serde(rename = "RE")]
    RuntimeError,
    /// It did not compile.
    #[serde(rename = "CE")]
    CompileError,
    /// Nothing was submitted for this case.
    #[serde(rename = "MISS")]
    Missing,
    /// Not the solver's fault: a broken case, checker, toolchain or machine.
    #[serde(rename = "JE")]
    JudgeError,
    /// Not run.
    #[serde(rename = "SKIP")]
    Skipped,
}

impl Verdict {
    pub(crate) fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::Skipped)
    }

    /// Whether it says something about the solver.
    pub(crate) fn is_conclusive(self) -> bool {
        !matches!(self, Self::JudgeError | Self::Skipped)
    }

    pub(crate) fn meaning(self) -> &'static str {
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
    pub(crate) fn overall(cases: impl Iterator<Item = Self> + Clone) -> Self {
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
