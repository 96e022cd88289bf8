//! Takes the cases that a problem lists, in place of a search.

use super::pairing::Found;
use super::{Files, Listing, Parts};
use crate::model::{Case, CaseFile};
use crate::problem::{CaseList, ListedCase};

impl CaseList {
    pub(super) fn to_listing(&self) -> Listing {
        let mut files = Files::default();
        let case = |listed: &ListedCase| {
            let mut file = |path: &String| {
                files.push(path.as_bytes(), None);
                CaseFile(files.len() as u32 - 1)
            };
            let input = Some(file(&listed.input));
            Case { name: listed.name.clone(), input, answer: listed.answer.as_ref().map(file) }
        };
        let cases = self.cases.iter().map(case).collect();
        let parts =
            self.cases.iter().map(|case| (case.name.clone(), Parts::of_spec(case.spec.clone()))).collect();
        let found = Found { cases, lone_answers: self.lone_answers.clone(), notes: Vec::new(), parts };
        Listing { files, found, notes: self.notes.clone(), linked: self.linked.clone() }
    }
}
