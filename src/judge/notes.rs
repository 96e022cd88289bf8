//! What a reader should know about a judging that is no case's verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use crate::model::{SharedSort, some_of};

/// Each is followed by the cases or strategies that it is about.
pub const ANSWERS_REJECTED: &str =
    "warning: nothing passed, and the checker rejects the answer files too, so look at it and at --protocol";
pub const CLEANED: &str = "cleaned the line ends or the encoding of inputs (--raw-input leaves them)";
pub const CPU_IS_PARTIAL: &str = "CPU time is too low where a program ignored SIGCHLD (--sandbox prevents that, unless `docket doctor` says otherwise)";
pub const EMPTY_ANSWER: &str = "the answer file is empty, which may be the real fault";
pub const LONG_ANSWER: &str = "warning: the answer is larger than the output limit, so a right output may be OLE (--output-limit raises it)";
pub const NOT_SANITIZED: &str = "--sanitize has no effect on what docket does not build from C or C++";
pub const ONLY_EXIT_CODE: &str = "printed a right output, but got RE for its exit code";
pub const UNCHECKED: &str =
    "nothing checked the interactor's output file, so give --checker or answers if it holds results";

#[derive(Default)]
pub struct Notes(Mutex<BTreeMap<String, BTreeSet<Arc<str>>>>);

impl Notes {
    pub fn add(&self, note: &str, about: &Arc<str>) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(note.to_owned())
            .or_default()
            .insert(about.clone());
    }

    pub fn lines(&self) -> Vec<String> {
        let line = |(note, about): (&String, &BTreeSet<Arc<str>>)| {
            let mut names = Vec::from_iter(about);
            names.order_by(|a, b| alphanumeric_sort::compare_str(a, b));
            format!("{note}: {}", some_of(names.into_iter()))
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().map(line).collect()
    }
}
