use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Report, Verdict};

/// Something that is wrong with a suite, or weak in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub cases: Vec<Arc<str>>,
    /// The cause.
    pub message: String,
    #[serde(default, rename = "mend")]
    pub fix: String,
}

impl Finding {
    pub fn new(code: Code, cases: Vec<Arc<str>>, message: String, fix: &str) -> Self {
        Self { code, severity: code.severity(), cases, message, fix: fix.to_owned() }
    }
}

/// A kind of finding, and the check that looks for it. The errors come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    MissingAnswer,
    MissingInput,
    InvalidInput,
    ConflictingAnswers,
    DisputedAnswer,
    UnexpectedVerdict,
    WeakChecker,
    WeakValidator,
    UndefinedBehaviour,
    InvalidPackage,
    DuplicateInput,
    Encoding,
    ConstantAnswers,
    BoundNotReached,
    TightLimit,
    Flaky,
    SurvivingMutant,
    StrayFile,
}

impl Code {
    /// Apart from those that only a package can have.
    #[rustfmt::skip]
    pub const ALL: [Self; 16] = {
        use Code::*;
        [
            MissingAnswer, MissingInput, InvalidInput, ConflictingAnswers, DisputedAnswer, UnexpectedVerdict, WeakChecker,
            WeakValidator, UndefinedBehaviour, DuplicateInput, Encoding, ConstantAnswers, BoundNotReached, TightLimit, Flaky,
            SurvivingMutant,
        ]
    };

    pub fn severity(self) -> Severity {
        if self < Self::DuplicateInput { Severity::Error } else { Severity::Warning }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What `validate` did and did not look at.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Validation {
    /// Whether warnings fail too.
    pub strict: bool,
    pub cases: usize,
    pub checked: Vec<Code>,
    pub not_run: Vec<NotRun>,
    /// The verdict that each run should get.
    pub expected: Vec<Verdict>,
    /// The same in a package's words, since it may allow several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<String>,
    /// These cases are at fault themselves, so they count neither for nor against a strategy or a mutant.
    pub unusable: Vec<Arc<str>>,
    pub mutation: Option<Mutation>,
    /// Why a mutation that was asked for was refused or given up, or a contest could not be validated whole.
    #[serde(rename = "trouble")]
    pub error: Option<String>,
    /// For a folder of packages. The runs are then in the problems' own reports.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<ContestProblem>,
}

impl Validation {
    pub fn expectation(&self, run: usize) -> String {
        self.expectations.get(run).cloned().unwrap_or_else(|| self.expected[run].to_string())
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ContestProblem {
    pub name: String,
    /// `null` if the package was refused.
    pub report: Option<Report>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NotRun {
    pub checks: Vec<Code>,
    pub reason: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mutation {
    pub source: String,
    pub sandbox: bool,
    pub killed: usize,
    pub survived: usize,
    /// These two are not counted.
    pub not_compiled: usize,
    pub same_code: usize,
    pub strengthening: Option<Strengthening>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Strengthening {
    /// How many were generated.
    pub inputs: u64,
    /// The paths of the new cases' inputs.
    pub written: Vec<String>,
    /// How many survivors they kill.
    pub killed: usize,
    /// The survivors that nothing killed.
    pub possibly_equivalent: Vec<String>,
}

/// An extreme of a problem's inputs, and whether one input reaches it.
pub struct Bound {
    pub name: String,
    pub is_reached: bool,
}
