use std::fmt;

use serde::{Deserialize, Serialize};

/// A verdict says what became of one case, or of a whole run. It displays as its code, such as `AC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Verdict {
    /// The output was accepted.
    #[serde(rename = "AC")]
    Accepted,
    /// A checker gave partial credit.
    #[serde(rename = "PC")]
    PartialCredit,
    /// The output was wrong.
    #[serde(rename = "WA")]
    WrongAnswer,
    /// The solver went over the time limit.
    #[serde(rename = "TLE")]
    TimeLimit,
    /// The solver went over the memory limit.
    #[serde(rename = "MLE")]
    MemoryLimit,
    /// The solver went over the output limit.
    #[serde(rename = "OLE")]
    OutputLimit,
    /// The solver died of a signal, exited with a code other than 0, or panicked.
    #[serde(rename = "RE")]
    RuntimeError,
    /// The solver did not compile.
    #[serde(rename = "CE")]
    CompileError,
    /// Nothing was submitted for this case.
    #[serde(rename = "MISS")]
    Missing,
    /// A case, a checker, a toolchain or the machine failed, through no fault of the solver's.
    #[serde(rename = "JE")]
    JudgeError,
    /// The case was not run.
    #[serde(rename = "SKIP")]
    Skipped,
}

impl Verdict {
    pub(crate) fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::Skipped)
    }

    /// Returns whether the verdict says something about the solver.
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

    /// Returns the verdict of a run whose cases, in order, got these.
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
