//! docket as its users meet it: the real binary, on real files, with real compilers.

mod builds;
mod checkers;
mod comparing;
mod groups;
mod interaction;
mod languages;
mod measurement;
mod own_suite;
mod reports;
mod run;
mod sandbox;
mod settings;
mod solve;
mod suites;
mod support;
mod terminal;
