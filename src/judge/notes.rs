//! What a reader should know about a judging that is no case's verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use crate::model::NoteKind::{Info, Warning};
use crate::model::{Note, NoteKind, SharedSort, first_few};

/// A topic is the start of a note, which goes on to name the cases or strategies that it is about.
#[derive(Clone, Copy)]
pub struct Topic<'a>(pub NoteKind, pub &'a str);

pub const ANSWERS_REJECTED: Topic = Topic(
    Warning,
    "nothing passed, and the checker rejects the answer files too, so look at it and at --protocol",
);
pub const CLEANED: Topic =
    Topic(Info, "cleaned the line ends or the encoding of inputs (--raw-input leaves them)");
pub const CPU_IS_PARTIAL: Topic = Topic(
    Info,
    "CPU time is too low where a program ignored SIGCHLD (--sandbox prevents that, unless `docket doctor` says otherwise)",
);
pub const EMPTY_ANSWER: Topic = Topic(Info, "the answer file is empty, which may be the real fault");
pub const LONG_ANSWER: Topic = Topic(
    Warning,
    "the answer is larger than the output limit, so a right output may be OLE (--output-limit raises it)",
);
pub const NOTHING_COMPARED: Topic = Topic(
    Warning,
    "--ignore or --compare numbers leaves nothing of the answer, so even an empty output passes",
);
pub const NO_RATIO: Topic = Topic(
    Warning,
    "a legal output scores 0, since its value and the best are not both above or both below 0",
);
pub const NOT_SANITIZED: Topic =
    Topic(Info, "--sanitize has no effect on what docket does not build from C or C++");
pub const ONLY_PROMPTS: &str =
    "these lose a case only by a prompt or a label, and its message gives the --ignore that would accept it";
pub const UNCHECKED: Topic = Topic(
    Info,
    "nothing checked the interactor's output file, so give --checker or answers if it holds results",
);

#[derive(Default)]
pub struct Notes(Mutex<BTreeMap<Note, BTreeSet<Arc<str>>>>);

impl Notes {
    pub fn add(&self, Topic(kind, text): Topic<'_>, about: &Arc<str>) {
        let mut notes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        notes.entry(Note { kind, text: text.to_owned() }).or_default().insert(about.clone());
    }

    /// Removes the notes, and returns each with what it is about.
    pub fn take(&self) -> Vec<(Note, BTreeSet<Arc<str>>)> {
        std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)).into_iter().collect()
    }

    pub fn lines(&self) -> Vec<Note> {
        let line = |(note, about): (&Note, &BTreeSet<Arc<str>>)| {
            let mut names = Vec::from_iter(about);
            names.order_by(|a, b| alphanumeric_sort::compare_str(a, b));
            Note { kind: note.kind, text: format!("{}: {}", note.text, first_few(names.into_iter())) }
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().map(line).collect()
    }
}
