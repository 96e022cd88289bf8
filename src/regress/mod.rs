//! Regression testing of a solver: comparison with an old version, bisection, new answers, stress testing, and watch mode.

mod accept;
mod bisect;
mod compare;
mod history;
mod stress;
mod watch;

pub use accept::{propose, write_answer};
pub use bisect::{bisect, earlier_path};
pub use compare::{CompareOptions, Side, Threshold, compare, generates};
pub use history::History;
pub use stress::{StressOptions, StressOutcome, stress};
pub use watch::Watch;
