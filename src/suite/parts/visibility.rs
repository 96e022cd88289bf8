//! Decides who may see each of a suite's files, from its name and its folder.

use std::collections::{BTreeMap, HashSet};
use std::ops::Bound;

use super::drafts::Drafts;
use super::names::{Part, part_name};
use crate::bundle::ignored::{ends_in, is_source_or_document};
use crate::model::CaseFile;
use crate::problem::Layout;
use crate::suite::layout::{Side, is_packed};
use crate::suite::pairing::folded;
use crate::suite::store::Store;

/// A folder with one of these files holds other work than the cases' data.
const DOCKETS_FILES: [&str; 2] = ["config.toml", "docket.db"];
const ANSWER_WORDS: [&str; 6] = ["answer", "answers", "expected", "golden", "solution", "solutions"];

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    /// The file is an answer, or another part that says what a case expects.
    Secret,
    Input,
    /// The file is given only to a line that names it: it may be a solution, or a copy of an answer.
    Private,
    Shared,
}

#[derive(Clone, Copy)]
pub struct SuiteFile<'a> {
    pub path: &'a str,
    pub file: CaseFile,
    pub visibility: Visibility,
}

pub struct SuiteFiles<'a> {
    by_path: BTreeMap<&'a str, SuiteFile<'a>>,
    /// Each of these folders holds cases, or leads to one that does.
    pub case_folders: HashSet<&'a str>,
}

impl<'a> SuiteFiles<'a> {
    pub fn new(store: &'a Store, layout: &Layout, drafts: &Drafts) -> Self {
        let paths = store.all().filter_map(|file| Some((str::from_utf8(store.inner(file)).ok()?, file)));
        let mut by_path =
            BTreeMap::from_iter(paths.map(|(path, file)| {
                (path, SuiteFile { path, file, visibility: by_name(path, layout, drafts) })
            }));
        let of_cases =
            by_path.values().filter(|it| it.visibility == Visibility::Secret && !it.path.ends_with('/'));
        let case_folders = HashSet::from_iter(of_cases.flat_map(|it| folders_of(it.path)));
        // A folder that has sources and no cases may be a class's, so only a line that names its files gets them.
        let is_work =
            |path: &&&str| is_other_work(path) || DOCKETS_FILES.iter().any(|name| path.ends_with(name));
        let work_folders = by_path.keys().filter(is_work).flat_map(|path| folders_of(path));
        let mut work_folders: HashSet<&str> = work_folders.filter(|it| !case_folders.contains(it)).collect();
        work_folders.extend(DOCKETS_FILES.iter().any(|name| by_path.contains_key(name)).then_some(""));
        for SuiteFile { path, visibility, .. } in by_path.values_mut() {
            let mut folders = folders_of(path);
            let is_in_work = folders.next().is_some_and(|own| work_folders.contains(own))
                || folders.any(|folder| !folder.is_empty() && work_folders.contains(folder));
            if *visibility == Visibility::Shared && is_in_work {
                *visibility = Visibility::Private;
            }
        }
        Self { by_path, case_folders }
    }

    pub fn get(&self, path: &str) -> Option<SuiteFile<'a>> {
        self.by_path.get(path).copied()
    }

    pub fn starting_with(&self, start: &str) -> impl Iterator<Item = SuiteFile<'a>> {
        let from = self.by_path.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        from.map(|(_, file)| *file).take_while(move |file| file.path.starts_with(start))
    }
}

fn by_name(path: &str, layout: &Layout, drafts: &Drafts) -> Visibility {
    let readings = layout.readings(path.as_bytes());
    let is_on = |side| readings.iter().any(|it| it.role.side == side && !it.role.has_no_mark());
    let name_starts = path.rfind('/').map_or(0, |slash| slash + 1);
    let mut stems = path.match_indices('.').map(|(dot, _)| dot).filter(|&dot| dot > name_starts);
    let has_a_cases_name = stems.any(|dot| drafts.contains_key(&*folded(&path.as_bytes()[..dot])));
    let is_answer_word = |word: &str| ANSWER_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known));
    let may_be_an_answer = path.split(|sign: char| !sign.is_alphabetic()).any(is_answer_word);
    match part_name(path.as_bytes()) {
        Some(name) if drafts.contains_key(&*folded(name.case)) || name.part == Part::Errors => {
            Visibility::Secret
        }
        _ if is_on(Side::Answer) => Visibility::Secret,
        _ if is_on(Side::Input) => Visibility::Input,
        _ if has_a_cases_name || may_be_an_answer || is_other_work(path) => Visibility::Private,
        _ => Visibility::Shared,
    }
}

/// A shell script is likelier to help a line than to be a solution.
fn is_other_work(path: &str) -> bool {
    let path = path.as_bytes();
    (is_source_or_document(path) && !ends_in(path, &[".sh"])) || is_packed(path)
}

/// Lists the folders around a path, from the innermost to the empty one. The others end in `/`.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""])
}
