use std::path::PathBuf;
use std::sync::Arc;

use super::{CaseResult, Note};

/// A proposal lists the answers that a strategy's outputs would create or change.
pub struct Proposal {
    pub changes: Vec<AnswerChange>,
    /// These cases keep their answers, since the strategy did not run cleanly on them.
    pub refused: Vec<CaseResult>,
    pub unchanged: usize,
    pub notes: Vec<Note>,
}

pub struct AnswerChange {
    pub case: Arc<str>,
    pub path: PathBuf,
    pub is_new: bool,
    /// This temporary file holds the new answer.
    pub draft: PathBuf,
}
