//! Decides what an output is worth: by a built-in comparison, or by the problem's own programs.

mod compare;
mod inputs;
mod interaction;
mod jury;
mod protocol;
mod transcript;

pub use compare::{Mode, Rule, Tolerance};
pub use inputs::{Inspection, OVERVIEW_OPTION};
pub use interaction::{Interaction, interact};
pub use jury::{Exhibit, Jury};
pub use protocol::Protocol;

use crate::model::Verdict;

/// A case's verdict, with its share of the credit.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    /// From 0 to 1.
    pub score: f64,
    pub message: String,
}

impl Judgement {
    pub fn scored(score: f64, message: String) -> Self {
        let verdict = match score {
            1.0 => Verdict::Accepted,
            0.0 => Verdict::WrongAnswer,
            _ => Verdict::PartialCredit,
        };
        Self { verdict, score: score.abs(), message }
    }

    pub fn failed(verdict: Verdict, message: String) -> Self {
        Self { verdict, score: 0.0, message }
    }
}
