//! Tests docket end to end, with the real binary, real files and real compilers.

mod build_lines;
mod builds;
mod checkers;
mod comparing;
mod docs;
mod downloads;
mod edit_loop;
mod forgiving;
mod generation;
mod grading;
mod groups;
mod init;
mod interaction;
mod kept_results;
mod languages;
mod library;
mod lines;
mod manuals;
mod measurement;
#[cfg(feature = "mutation")]
mod mutation;
mod outputs;
mod own_suite;
mod packages;
mod pages;
mod parts;
mod projects;
mod regression;
mod released;
mod reports;
mod rosters;
mod run;
mod sandbox;
#[cfg(feature = "service")]
mod service;
mod settings;
mod shards;
mod solve;
mod stress;
mod suites;
mod supplied;
mod support;
mod terminal;
mod unit_tests;
mod validation;
