//! docket is a batch judge: it runs a solver on a folder of cases, compares the answers, times each run
//! and reports. It is mostly used as the `docket` command. As a library, it judges a Rust function:
//!
//! ```
//! use docket::{Judge, Verdict};
//!
//! # let folder = tempfile::tempdir()?;
//! # let cases = folder.path();
//! std::fs::write(cases.join("1.in"), "20 22\n")?;
//! std::fs::write(cases.join("1.out"), "42\n")?;
//!
//! let sum = |input: &str| input.split_whitespace().flat_map(str::parse::<i64>).sum::<i64>();
//! let report = Judge::new(cases).run("sum", sum)?;
//! assert_eq!(report.verdict(), Verdict::Accepted, "{report}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library needs neither of the features, `service` and `mutation`, so depend on it with
//! `default-features = false`.

#![warn(missing_docs)]
// Without a feature, the parts that only it uses are left over. The full build finds what is really dead.
#![cfg_attr(not(all(feature = "service", feature = "mutation")), allow(dead_code, unused_imports))]

mod api;
mod best_file;
mod bundle;
mod check;
mod cli;
mod config;
mod content;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod generate;
mod grade;
mod init;
mod judge;
mod language;
mod marks;
mod model;
mod options;
mod package;
mod parallel;
mod problem;
mod process;
mod program;
mod recipes;
mod regress;
mod render;
mod saved;
#[cfg(feature = "service")]
mod service;
mod snapshot;
mod statistics;
mod store;
mod strategy;
mod suite;
mod surveillance;
mod transfer;
mod trial;
mod validate;

pub use api::{CaseResult, Error, Judge, Report};
pub use model::Verdict;

/// Runs the `docket` command on this process's arguments.
///
/// Call it first thing in `main`: docket starts its own executable again to launch programs.
pub fn main() -> std::process::ExitCode {
    process::serve_if_launcher().unwrap_or_else(cli::main)
}
