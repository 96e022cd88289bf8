//! docket is a batch judge: it runs a program on a folder of cases, compares the answers, times each
//! run and reports. It is used as a command, and this library exports only that command's entry point.

// Without a feature, the parts that only it uses are left over. The full build finds what is really dead.
#![cfg_attr(not(feature = "service"), allow(dead_code, unused_imports))]

mod bundle;
mod check;
mod cli;
mod config;
mod content;
mod generate;
mod grade;
mod judge;
mod kattis;
mod model;
mod process;
mod program;
mod regress;
mod render;
mod saved;
#[cfg(feature = "service")]
mod service;
mod store;
mod strategy;
mod suite;
mod surveillance;
mod trial;
mod validate;

/// Runs docket's command line on this process's arguments.
///
/// Call it first thing in `main`: docket starts its own executable again to launch programs.
pub fn main() -> std::process::ExitCode {
    process::serve_if_launcher().unwrap_or_else(cli::main)
}
