use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Report, Verdict};

/// A finding is something wrong with a suite, or weak in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub cases: Vec<Arc<str>>,
    pub message: String,
    #[serde(default, rename = "mend")]
    pub fix: String,
    /// A finding about one strategy names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strategy: Option<String>,
}

impl Finding {
    pub fn new(code: Code, cases: Vec<Arc<str>>, message: String, fix: &str) -> Self {
        // A message often ends in a checker's words, and a checker may have none.
        let message = message.strip_suffix(": ").unwrap_or(&message).to_owned();
        Self { code, severity: code.severity(), cases, message, fix: fix.to_owned(), strategy: None }
    }
}

/// A code names a kind of finding, and the check that looks for it. The errors come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// This list leaves out the codes that only a package can have.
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

/// A validation records what `validate` did and did not look at.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Validation {
    /// If set, warnings fail too.
    pub strict: bool,
    pub cases: usize,
    pub checked: Vec<Code>,
    pub not_run: Vec<NotRun>,
    /// Each run should get the verdict at its place in this list.
    pub expected: Vec<Verdict>,
    /// These give the expected verdicts in a package's words, since it may allow several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<String>,
    /// These cases are at fault themselves, so they count neither for nor against a strategy or a mutant.
    pub unusable: Vec<Arc<str>>,
    /// This many runs of strategies, validators and the checker were not made, since an earlier `validate` had made them.
    #[serde(default)]
    pub reused: usize,
    pub mutation: Option<Mutation>,
    /// This says why a mutation was refused or given up, or why a contest could not be validated whole.
    #[serde(rename = "trouble")]
    pub error: Option<String>,
    /// A folder of packages lists its problems here, and their own reports have the runs.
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
    /// The report is `null` if the package was refused.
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
    /// Mutants that do not compile, or that give the same code, count as neither killed nor survived.
    pub not_compiled: usize,
    pub same_code: usize,
    /// A sanitizer kills this many of the survivors.
    #[serde(default)]
    pub undefined: usize,
    /// The validator's bounds rule out this many of the survivors.
    #[serde(default)]
    pub within_bounds: usize,
    pub strengthening: Option<Strengthening>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Strengthening {
    /// This many inputs were generated.
    pub inputs: u64,
    /// The new cases' inputs were written to these paths.
    pub written: Vec<String>,
    /// The new cases kill this many survivors.
    pub killed: usize,
    /// No generated input killed these survivors.
    pub possibly_equivalent: Vec<String>,
}

/// A bound is an extreme of a problem's inputs.
#[derive(Serialize, Deserialize)]
pub struct Bound {
    pub name: String,
    pub is_reached: bool,
    /// This is present if the bound is the least or the greatest value of a variable.
    pub variable: Option<Variable>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    /// Only a recent testlib says the value.
    pub limit: Option<f64>,
}
