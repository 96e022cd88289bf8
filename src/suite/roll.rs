//! Cases that a package names outright, in its own order, in place of a search.

use std::path::PathBuf;
use std::sync::Arc;

use super::pairing::Found;
use super::{Files, Listing};
use crate::check::CaseSpec;
use crate::model::{Case, CaseFile, Group, Note};

#[derive(Default)]
pub struct Roll {
    /// What the cases' names are relative to.
    pub folder: PathBuf,
    pub cases: Vec<Listed>,
    pub lone_answers: Vec<Arc<str>>,
    /// Their members are indexes into `cases`.
    pub groups: Vec<Group>,
    pub notes: Vec<Note>,
    /// The folders that hold its files, as canonical paths.
    pub folders: Vec<PathBuf>,
}

/// Its files are its name with `.in` and `.ans`.
pub struct Listed {
    pub name: Arc<str>,
    pub has_answer: bool,
    pub spec: Arc<CaseSpec>,
}

impl Roll {
    /// Also gives the terms of each file's case.
    pub(super) fn call(&self) -> (Listing, Found, Vec<Arc<CaseSpec>>) {
        let (mut files, mut spec) = (Files::default(), Vec::new());
        let case = |listed: &Listed| {
            let mut file = |extension: &str| {
                files.push(format!("{}.{extension}", listed.name).as_bytes(), None);
                spec.push(listed.spec.clone());
                CaseFile(spec.len() as u32 - 1)
            };
            Case {
                name: listed.name.clone(),
                input: file("in"),
                answer: listed.has_answer.then(|| file("ans")),
            }
        };
        let cases = self.cases.iter().map(case).collect();
        let found = Found { cases, lone_answers: self.lone_answers.clone(), notes: Vec::new() };
        (Listing { files, notes: self.notes.clone(), linked: self.folders.clone() }, found, spec)
    }

    /// With only the selected cases as members.
    pub(super) fn groups_among(&self, selected: &[bool]) -> Vec<Group> {
        let mut next = 0..;
        let places: Vec<_> =
            selected.iter().map(|&is_selected| if is_selected { next.next() } else { None }).collect();
        let members = |group: &Group| group.members.iter().filter_map(|&index| places[index]).collect();
        self.groups.iter().map(|group| Group { members: members(group), ..group.clone() }).collect()
    }

    /// For an input that is none of its cases. The last is the likeliest to allow the most.
    pub fn terms_of_new_inputs(&self) -> Option<&Arc<CaseSpec>> {
        self.cases.last().map(|case| &case.spec)
    }
}
