//! Tells differences between strategies from noise. `docs/scores.md` has the methods. Everything here is pure.

mod paired;
mod ranking;

pub use paired::Differences;
pub use ranking::ranking;
