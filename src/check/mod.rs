//! Decides what an output is worth: by a built-in comparison, or by the problem's own programs.

mod compare;
mod grader;
mod inputs;
mod interaction;
mod jury;
mod mishap;
mod passes;
mod protocol;
mod task;
mod transcript;

pub use inputs::{Inspection, OVERVIEW_OPTION};
pub use interaction::{Interaction, interact};
pub use jury::{Jury, JuryFile, JuryRun};
pub use passes::FeedbackFolder;
#[cfg(any(test, fuzzing))]
pub use protocol::Reply;
pub use task::{Pass, Task};

use std::sync::Arc;

use crate::model::{CheckerFeedback, Verdict};

/// A case's verdict, with its share of the credit.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// From 0 to 1.
    pub score: f64,
    pub remarks: Option<Box<CheckerFeedback>>,
    pub message: String,
    /// If the checker asks for another pass, what it has left for that.
    pub next: Option<Arc<FeedbackFolder>>,
}

impl Judgement {
    pub fn scored(score: f64, message: String) -> Self {
        let verdict = match score {
            1.0 => Verdict::Accepted,
            0.0 => Verdict::WrongAnswer,
            _ => Verdict::PartialCredit,
        };
        Self { score: score.abs(), ..Self::failed(verdict, message) }
    }

    /// Keeps the message for the teacher, and gives feedback these words in its place.
    pub fn telling_the_student(mut self, words: String) -> Self {
        if words != self.message {
            self.remarks.get_or_insert_default().team_message = Some(words);
        }
        self
    }

    pub fn points(&self) -> Option<f64> {
        self.remarks.as_ref()?.points
    }

    /// What the checker was heard to say stays so, even where something else decides the case.
    pub fn keep_found(&mut self, earlier: &Self) {
        if let Some(CheckerFeedback { found, .. }) =
            earlier.remarks.as_deref().filter(|remarks| !remarks.found.is_empty())
        {
            self.remarks.get_or_insert_default().found.extend(found.iter().cloned());
        }
    }

    pub fn failed(verdict: Verdict, message: String) -> Self {
        Self { verdict, score: 0.0, remarks: None, message, next: None }
    }
}
