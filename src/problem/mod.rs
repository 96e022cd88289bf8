//! A problem as plain data.

pub mod identity;
mod rule;

pub use rule::{Leniency, Mode, Rule, Spacing, Tolerance};
