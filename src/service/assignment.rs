//! An assignment as it stands at one moment. Any change makes a new one.

use std::sync::Arc;

use anyhow::Context;
use jiff::Timestamp;

use super::Edition;
use super::database::{AssignmentId, Refusal};
use crate::marks::{Adjustment, Deadline, Rules};

/// A server for one problem calls its assignment this in routes.
pub const ONLY_NAME: &str = "main";

#[derive(Clone)]
pub struct Assignment {
    pub id: AssignmentId,
    pub name: String,
    pub rules: Rules,
    /// If not set, the settings have never been read, so nobody knows when the assignment opens.
    pub has_rules: bool,
    /// The statement is Markdown.
    pub statement: Option<String>,
    /// This is the last edition that could be read.
    pub edition: Option<Arc<Edition>>,
    /// While there is an error, submissions are kept and wait.
    pub error: Option<String>,
}

impl Assignment {
    pub fn title(&self) -> &str {
        self.rules.title.as_deref().unwrap_or(&self.name)
    }

    pub fn is_open(&self) -> bool {
        self.has_rules && self.rules.opens.is_none_or(|opens| opens.0 <= Timestamp::now())
    }

    /// Returns the edition that submissions are to be judged by, unless judging must wait.
    pub fn ready(&self) -> Option<&Arc<Edition>> {
        self.edition.as_ref().filter(|_| self.error.is_none())
    }

    pub fn edition(&self) -> anyhow::Result<&Arc<Edition>> {
        let cause = || self.error.as_deref().unwrap_or_default();
        self.edition
            .as_ref()
            .with_context(|| Refusal::Conflict(format!("{} cannot be used: {}", self.name, cause())))
    }

    /// Returns the time until which a student may not know how they did on the hidden cases, if that is still to come.
    pub fn held_back_until(&self, adjustment: &Adjustment) -> Option<Deadline> {
        let has_hidden = self.edition.as_ref().is_none_or(|edition| !edition.hidden.is_empty());
        self.rules
            .due_for(adjustment)
            .filter(|due| self.rules.hold_back && has_hidden && Timestamp::now() <= due.0)
    }
}
