//! Decides what an output is worth: by a built-in comparison, or by the problem's own programs.

mod compare;
mod grader;
mod inputs;
mod interaction;
mod jury;
mod manager;
mod misuse;
mod passes;
mod printed;
mod protocol;
mod scorer;
mod task;
mod test_report;
mod transcript;

pub use compare::without_matches;
pub use inputs::{Inspection, OVERVIEW_OPTION};
pub use interaction::{Interaction, interact};
pub use jury::{JuryFile, JuryProgram, JuryRun};
pub use manager::name_pipes;
#[cfg(any(test, fuzzing))]
pub use misuse::find as find_misuse;
pub use passes::FeedbackFolder;
pub use printed::{data_in, value_in, without_figures};
#[cfg(any(test, fuzzing))]
pub use protocol::Reply;
pub use task::{Expected, Pass, Task};
pub use test_report::{TestReport, TestResult, TestStatus};

use std::sync::Arc;

use crate::model::{CheckerFeedback, Data, Verdict};

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The score is a share of the case's credit, from 0 to 1.
    pub score: f64,
    pub value: Option<f64>,
    pub data: Data,
    pub remarks: Option<Box<CheckerFeedback>>,
    pub message: String,
    /// The teacher is told this, with the strategy's name.
    pub remark: Option<String>,
    /// A checker that asks for another pass has left this folder for it.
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

    /// Keeps the message for the teacher, and shows the student `message` in its place.
    pub fn with_team_message(mut self, message: String) -> Self {
        if message != self.message {
            self.remarks.get_or_insert_default().team_message = Some(message);
        }
        self
    }

    /// Returns the message that the student is shown.
    pub fn team_message(&self) -> &str {
        self.remarks.as_ref().and_then(|remarks| remarks.team_message.as_deref()).unwrap_or(&self.message)
    }

    /// Changes both the teacher's message and the student's.
    pub fn reworded(mut self, change: impl Fn(&str) -> String) -> Self {
        let team_message = self.remarks.as_mut().and_then(|remarks| remarks.team_message.as_mut());
        team_message.into_iter().chain([&mut self.message]).for_each(|message| *message = change(message));
        self
    }

    pub fn with_last_line(self, line: &str) -> Self {
        if line.is_empty() { self } else { self.reworded(|message| format!("{message}\n{line}")) }
    }

    /// Keeps the expected messages that an earlier judgement found, even where this one decides the case.
    pub fn keep_found(&mut self, earlier: &Self) {
        if let Some(remarks) = earlier.remarks.as_deref().filter(|remarks| !remarks.found.is_empty()) {
            self.remarks.get_or_insert_default().found.extend(remarks.found.iter().cloned());
        }
    }

    pub fn failed(verdict: Verdict, message: String) -> Self {
        Self {
            verdict,
            score: 0.0,
            value: None,
            data: Data::new(),
            remarks: None,
            message,
            remark: None,
            next: None,
        }
    }
}
