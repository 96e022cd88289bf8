//! For those who change a solver: did it break, did it slow down, and on what small input?

mod compare;
mod history;
mod stress;
mod watch;

pub use compare::{Pace, Side, Threshold, compare};
pub use history::History;
pub use stress::{Search, Stressed, stress};
pub use watch::Watch;
