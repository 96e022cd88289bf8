//! docket as its users meet it: the real binary, on real files, with real compilers.

mod builds;
mod checkers;
mod comparing;
mod edit_loop;
mod generation;
mod grading;
mod groups;
mod interaction;
mod kept_results;
mod languages;
mod measurement;
mod mutation;
mod outputs;
mod own_suite;
mod packages;
mod pages;
mod regression;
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
mod support;
mod terminal;
mod validation;
