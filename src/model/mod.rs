//! The plain data that every other module shares.

mod answers;
mod bisect;
mod built_in;
mod candidates;
mod case;
mod comparison;
mod diagnostics;
mod digest;
mod disclosure;
mod excerpt;
mod failure;
mod file_names;
mod filter;
mod group;
mod ids;
mod limits;
mod mark;
mod millis;
mod mistake;
mod note;
mod printable;
mod rank;
mod report;
mod run;
mod shard;
pub mod shell;
mod sorting;
mod stress;
mod submitted;
mod validation;
mod value;
mod verdict;
mod words;

pub use answers::{AnswerChange, Proposal};
pub use bisect::{Bisection, Commit, Step, StepResult, Symptom};
pub use built_in::{Budget, BuiltInProblem, SOLVER_STACK_BYTES, SolveError, Solver};
pub use candidates::{Candidates, chunks};
pub use case::{Case, CaseFile};
pub use comparison::{Comparison, MovedCase, Quality, Speed, Timing, ValueChange, ValueComparison};
pub use diagnostics::error_line;
pub use digest::Digest;
pub use disclosure::Disclosure;
pub use excerpt::{Excerpt, Excerpts};
pub use failure::{BuildError, Failure, RunError, unless_stopped};
pub use file_names::{file_names, without_dots};
pub use filter::{Filter, glob_for, glob_matcher};
pub use group::{Grade, Grading, Group, Scoring};
pub use ids::{CaseId, StrategyId};
pub use limits::{Limits, MIB, Size, Time};
pub use mark::{Mark, MarkStep, Signature, StepKind};
pub use millis::millis;
pub use mistake::{line_at, mistake_at};
pub use note::{Note, NoteKind};
pub use printable::{escaped, printable, readable};
pub use rank::Rank;
pub use report::{Isolation, Outcome, Report, ReportKind, SuiteRecord};
pub use run::{CaseResult, CheckerFeedback, GroupResult, Run, Score};
pub use shard::Shard;
pub use sorting::SharedSort;
pub use stress::{Counterexample, Stress};
pub use submitted::Submitted;
pub use validation::{
    Bound, Code, ContestProblem, Finding, Mutation, NotRun, Severity, Strengthening, Validation, Variable,
};
pub use value::{Best, Data, Objective};
pub use verdict::Verdict;
pub use words::{Words, as_typed, choose, did_you_mean, first_few};
pub(crate) use words::{deserialize_as_typed, serde_as_text};

/// Long work calls this often, and gives up once it returns true.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// Long work calls this now and then, with a few words on how it is going.
pub type Status<'a> = &'a (dyn Fn(String) + Sync);

/// Drops the noise of binary fractions, so that 33.3 + 33.3 + 33.4 is 100.
pub fn rounded(points: f64) -> f64 {
    if points.abs() < 1e6 { (points * 1e9).round() / 1e9 + 0.0 } else { points }
}

/// JSON has no infinity, and writes it as `null`.
fn unbounded<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(<Option<f64> as serde::Deserialize>::deserialize(deserializer)?.unwrap_or(f64::INFINITY))
}

/// Holds a file in `docs` to the schema of a type.
#[cfg(test)]
pub fn assert_published<T: schemars::JsonSchema>(file: &str) {
    let path = format!("{}/docs/{file}", env!("CARGO_MANIFEST_DIR"));
    // An editor would offer a default of `null`, which TOML cannot say.
    let without_null = schemars::transform::RecursiveTransform(|schema: &mut schemars::Schema| {
        if schema.get("default").is_some_and(serde_json::Value::is_null) {
            schema.remove("default");
        }
    });
    let generator =
        schemars::generate::SchemaSettings::default().with_transform(without_null).into_generator();
    let schema = serde_json::to_string_pretty(&generator.into_root_schema_for::<T>()).unwrap() + "\n";
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(&path, &schema).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == schema, "run this test with UPDATE_SCHEMA=1");
}
