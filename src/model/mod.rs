//! The plain data that every other module shares.

mod case;
mod group;
mod limits;
mod printable;
mod problem;
mod report;
mod verdict;
mod words;

pub use case::{Case, CaseFile};
pub use group::{Group, Scoring};
pub use limits::{Limits, MIB, Size, Time};
pub use printable::{escaped, printable, readable};
pub use problem::{Budget, Problem, SOLVER_STACK_BYTES, Solver, Unsolved};
pub use report::{CaseResult, GroupResult, Isolation, Report, Run, Score};
pub use verdict::Verdict;
pub(crate) use words::deserialize_as_typed;
pub use words::{Words, as_typed, choose, did_you_mean, some_of};

/// Asked often by long work, which gives up once it answers true.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);
