//! docket as its users meet it: the real binary, on real files, with real compilers.

mod builds;
mod checkers;
mod comparing;
mod edit_loop;
mod grading;
mod groups;
mod interaction;
mod kept_results;
mod languages;
mod measurement;
mod outputs;
mod own_suite;
mod pages;
mod regression;
mod reports;
mod rosters;
mod run;
mod sandbox;
mod settings;
mod shards;
mod solve;
mod stress;
mod suites;
mod support;
mod terminal;
