//! Regression testing of a solver: comparison with an old version, stress testing, and watch mode.

mod compare;
mod history;
mod stress;
mod watch;

pub use compare::{Pace, Side, Threshold, compare};
pub use history::History;
pub use stress::{Search, Stressed, stress};
pub use watch::Watch;
