//! Gathers the files of each case that has more parts than an input and an answer.

use std::collections::BTreeMap;

use super::names::{Part, PartName, part_name};
use crate::bundle::ignored::is_source_or_document;
use crate::model::CaseFile;
use crate::problem::Layout;
use crate::suite::layout::{Reading, Side};
use crate::suite::pairing::folded;
use crate::suite::store::Store;

/// The keys are the cases' names, folded.
pub type Drafts = BTreeMap<Vec<u8>, Draft>;

/// A draft is the files that have one case's name, before any of them is read.
#[derive(Default)]
pub struct Draft {
    pub name: Vec<u8>,
    pub files: BTreeMap<Part, Vec<CaseFile>>,
}

impl Draft {
    pub fn all(&self, part: Part) -> &[CaseFile] {
        self.files.get(&part).map_or(&[], Vec::as_slice)
    }

    pub fn first(&self, part: Part) -> Option<CaseFile> {
        self.all(part).first().copied()
    }

    pub fn has_any(&self, parts: &[Part]) -> bool {
        parts.iter().any(|part| self.files.contains_key(part))
    }

    pub fn expects_anything(&self) -> bool {
        self.has_any(&[Part::Answer, Part::ExitCode, Part::Errors, Part::Written, Part::Other])
    }

    pub fn every_file(&self) -> impl Iterator<Item = CaseFile> {
        self.files.values().flatten().copied()
    }

    /// Drops the files that only look like parts. Beside a plain pair, an `.err` is often what a program once wrote.
    fn drop_lookalikes(&mut self, store: &Store) {
        let is_installer = |file| {
            store
                .open(file)
                .is_ok_and(|it| it.is_binary().unwrap_or(false) && it.is_executable().unwrap_or(false))
        };
        if self.first(Part::Line).is_some_and(is_installer) {
            self.files.remove(&Part::Line);
        }
        if !self.has_any(&[Part::Arguments, Part::Line, Part::ExitCode]) {
            self.files.remove(&Part::Errors);
        }
        if !self.has_any(&[Part::Line]) {
            self.files.retain(|part, _| !matches!(part, Part::Before | Part::Afterwards | Part::Other));
        }
    }

    /// Keeps the input and the answer that pairing would choose.
    fn choose_pair(&mut self, store: &Store, layout: &Layout) {
        let reading = |file: &CaseFile| layout.readings(store.inner(*file)).swap_remove(0);
        let is_polygon = self.all(Part::Answer).iter().any(|file| reading(file).role.pattern() == "*.a");
        self.files
            .entry(Part::Input)
            .or_default()
            .retain(|file| is_polygon || !reading(file).role.has_no_mark());
        let is_ans = |file: &CaseFile| reading(file).role.pattern().contains(".ans");
        if let Some(answers) = self.files.get_mut(&Part::Answer).filter(|answers| answers.iter().any(is_ans))
        {
            answers.retain(is_ans);
        }
        self.files.retain(|_, files| !files.is_empty());
    }

    /// Returns whether this is only a folder of other cases that happens to be named like a part.
    fn is_folder_of_cases(&self, store: &Store, layout: &Layout) -> bool {
        let is_answer =
            |file| layout.readings(store.inner(file)).iter().any(|it| it.role.side == Side::Answer);
        self.files.len() == 1
            && self.has_any(&[Part::Given, Part::Written])
            && self.every_file().any(is_answer)
    }
}

/// A suite of plain pairs has none.
pub fn gather(store: &Store, layout: &Layout) -> Drafts {
    let mut drafts = Drafts::new();
    // The user's own patterns may take any file for an input or an answer.
    let part_of = |path| {
        part_name(path).filter(|name: &PartName<'_>| {
            matches!(layout, Layout::Known)
                || matches!(name.part, Part::Given | Part::Written)
                || layout.readings(path).is_empty()
        })
    };
    for file in store.all() {
        if let Some(PartName { case, part, .. }) = part_of(store.inner(file)) {
            let draft = drafts.entry(folded(case).into_owned()).or_default();
            draft.name = case.to_vec();
            draft.files.entry(part).or_default().push(file);
        }
    }
    drafts.values_mut().for_each(|draft| draft.drop_lookalikes(store));
    drafts.retain(|_, draft| !draft.files.is_empty());
    if drafts.is_empty() {
        return drafts;
    }
    for file in store.all().filter(|&file| part_of(store.inner(file)).is_none()) {
        let path = store.inner(file);
        let readings = layout.readings(path).into_iter();
        let mut readings = readings.filter(|reading| reading.role.is_sure || !is_source_or_document(path));
        let of_a_draft = readings.find(|reading| drafts.contains_key(&*folded(&reading.name)));
        if let Some(Reading { name, role }) = of_a_draft
            && let Some(draft) = drafts.get_mut(&*folded(&name))
        {
            let part = if role.side == Side::Input { Part::Input } else { Part::Answer };
            draft.files.entry(part).or_default().push(file);
            draft.name = name;
        }
    }
    for draft in drafts.values_mut() {
        draft.choose_pair(store, layout);
        draft.files.values_mut().for_each(|files| files.sort_unstable_by_key(|&file| store.inner(file)));
    }
    drafts.retain(|_, draft| !draft.is_folder_of_cases(store, layout));
    drafts
}
