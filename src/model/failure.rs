//! The ways in which a strategy gets no verdict from its output.

use serde::{Deserialize, Serialize};

use super::Verdict;

/// A failure is a verdict with its reason.
#[derive(Clone, Debug)]
pub struct Failure {
    pub verdict: Verdict,
    pub message: String,
}

impl Verdict {
    pub(crate) fn because(self, message: impl Into<String>) -> Failure {
        Failure { verdict: self, message: message.into() }
    }
}

/// A run error is never the strategy's fault, so it can only become `JE` or `SKIP`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RunError {
    Stopped,
    /// docket, a case or the machine failed.
    Judge(String),
    /// One of the problem's own programs failed, such as its checker.
    Jury(String),
}

impl RunError {
    /// Puts these words and a colon before the cause.
    pub fn context(self, words: impl std::fmt::Display) -> Self {
        match self {
            Self::Stopped => Self::Stopped,
            Self::Judge(cause) => Self::Judge(format!("{words}: {cause}")),
            Self::Jury(cause) => Self::Jury(format!("{words}: {cause}")),
        }
    }

    /// Returns the cause, or `None` if the run was only stopped.
    pub fn cause(self) -> Option<String> {
        match self {
            Self::Stopped => None,
            Self::Judge(cause) | Self::Jury(cause) => Some(cause),
        }
    }
}

impl From<anyhow::Error> for RunError {
    fn from(error: anyhow::Error) -> Self {
        Self::Judge(format!("{error:#}"))
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        error.cause().map_or(Verdict::Skipped.because(""), |cause| Verdict::JudgeError.because(cause))
    }
}

/// Turns an interruption into `None`, so that the caller can report partial results.
pub fn unless_stopped<T>(result: Result<T, RunError>) -> anyhow::Result<Option<T>> {
    result.map(Some).or_else(|error| error.cause().map_or(Ok(None), |cause| anyhow::bail!(cause)))
}

/// A build error says why there is no program to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum BuildError {
    /// The source is at fault, and this is what the compiler printed.
    Compile(String),
    /// Nothing that could be judged was submitted.
    Missing(String),
    Run(RunError),
}

impl<E: Into<RunError>> From<E> for BuildError {
    fn from(error: E) -> Self {
        Self::Run(error.into())
    }
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Compile(message) => Verdict::CompileError.because(message),
            BuildError::Missing(message) => Verdict::Missing.because(message),
            BuildError::Run(error) => error.into(),
        }
    }
}
