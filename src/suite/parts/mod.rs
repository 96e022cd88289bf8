//! Finds the cases that have more than an input and an answer: arguments, files, a line, an exit code and so on.

mod drafts;
mod line;
mod mentions;
mod names;
mod read;
mod visibility;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::layout::Side;
use super::pairing::{Found, folded, pair};
use super::store::Store;
use super::{Files, some_files};
use crate::bundle::names::readable_and_distinct;
use crate::model::{Case, CaseFile};
use crate::problem::{CaseSpec, Cases, Layout};
use drafts::{Draft, Drafts};
use line::Lines;
use names::Part;
pub use names::{folder_entry, is_ignored, is_in_a_cases_folder};
use read::Reader;

/// These are all of a case's parts but its input and its answer.
#[derive(Default)]
pub struct Parts {
    pub spec: Option<Arc<CaseSpec>>,
    pub description: Option<Arc<str>>,
    /// The case cannot be judged, for this reason.
    pub mistake: Option<String>,
    /// Standard error must match this file.
    pub errors: Option<CaseFile>,
    /// The working folder must hold these files at the end.
    pub written: Vec<PlacedFile>,
    given: Vec<PlacedFile>,
    /// These files are given too, and many cases have the same ones.
    shared: Arc<[PlacedFile]>,
    /// The suite's files of the case's name are all here.
    sources: Vec<CaseFile>,
}

/// One of the suite's files has this name in a working folder.
pub struct PlacedFile {
    pub name: String,
    /// A folder or an empty file has none.
    pub file: Option<CaseFile>,
    /// If set, the file is cleaned as standard input is.
    pub is_input: bool,
}

impl PlacedFile {
    fn new(name: String, file: Option<CaseFile>) -> Self {
        Self { name, file, is_input: false }
    }
}

impl Parts {
    pub fn of_spec(spec: Arc<CaseSpec>) -> Self {
        Self { spec: Some(spec), ..Self::default() }
    }

    /// Lists the files that the working folder starts with.
    pub fn given(&self) -> impl Iterator<Item = &PlacedFile> + Clone {
        let is_own = |name: &String| self.given.binary_search_by(|own| own.name.cmp(name)).is_ok();
        self.given.iter().chain(self.shared.iter().filter(move |file| !is_own(&file.name)))
    }

    /// Returns whether the case expects anything but a standard output.
    pub fn expects_more(&self) -> bool {
        let has_exit_code = self.spec.as_ref().is_some_and(|spec| spec.exit_code.is_some());
        has_exit_code || self.errors.is_some() || !self.written.is_empty()
    }

    /// Returns whether the program must run in a folder of its own.
    pub fn uses_files(&self) -> bool {
        let has_files = self.spec.as_ref().is_some_and(|spec| !spec.files.is_empty());
        has_files || !self.given.is_empty() || !self.written.is_empty()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = CaseFile> + Clone {
        self.sources.iter().copied().chain(self.given().filter_map(|given| given.file))
    }
}

/// Finds all the cases. Those with no further parts are left to pairing.
pub fn search(store: &Store, cases: &Cases) -> anyhow::Result<Found> {
    let Cases { layout, .. } = cases;
    let drafts = drafts::gather(store, layout);
    if drafts.is_empty() && !store.files.iter().any(|path| path.ends_with(b"/")) {
        return pair(&store.files, layout);
    }
    let suite_name = cases.folder_name();
    let has_lines = drafts.values().any(|draft| draft.has_any(&[Part::Line]));
    let mut lines = has_lines.then(|| Lines::new(store, layout, &drafts, &suite_name));
    let (whole, orphans) = whole_and_orphans(&drafts);
    let mut read = Vec::from_iter(whole.into_iter().map(|draft| (draft, read(Reader { store, draft }))));
    lines.iter_mut().for_each(|lines| lines.complete(&mut read));
    let names = readable_and_distinct(read.iter().map(|(draft, _)| &draft.name[..]));
    let (mut cases, mut parts) = (Vec::new(), HashMap::new());
    for ((draft, own), name) in read.into_iter().zip(names) {
        cases.push(Case {
            name: name.clone(),
            input: draft.first(Part::Input),
            answer: draft.first(Part::Answer),
        });
        parts.insert(name, own);
    }

    let mut taken: HashSet<CaseFile> = parts.values().flat_map(|parts| &parts.sources).copied().collect();
    let orphans = orphans
        .iter()
        .flat_map(|draft| draft.every_file().filter(|&file| Some(file) != draft.first(Part::Answer)));
    let orphans = Vec::from_iter(orphans);
    taken.extend(&orphans);
    if let Some(lines) = &lines {
        taken.extend(only_for_lines(store, layout, lines, &parts));
    }
    let mut found = pair_the_rest(store, layout, &taken)?;
    // As among plain pairs, what only has another case's name is a stray.
    let strays = found.cases.extract_if(.., |case| parts.contains_key(&case.name));
    let strays = Vec::from_iter(strays.flat_map(|case| case.input.into_iter().chain(case.answer)));
    if !strays.is_empty() {
        let files = some_files(strays.iter().map(|&file| store.inner(file)));
        found.notes.push(format!("not judged, since another case has the same name: {files}"));
    }
    found.cases.extend(cases);
    if !orphans.is_empty() {
        let files = some_files(orphans.iter().map(|&file| store.inner(file)));
        found.notes.push(format!(
            "not judged, since a case needs an .in, .args, .files/ or .run, and something to expect: {files}"
        ));
    }
    if let Some(paths) = lines.map(|lines| lines.naming_answers).filter(|paths| !paths.is_empty()) {
        let files = some_files(paths.iter().map(|&file| store.inner(file)));
        found.notes.push(format!("names an answer, which no working folder holds: {files}"));
    }
    Ok(Found { parts, ..found })
}

/// A lone `page.files/` or `all.run` is a case that lacks its answer only where others like it have one.
fn whole_and_orphans(drafts: &Drafts) -> (Vec<&Draft>, Vec<&Draft>) {
    let is_usual =
        |&part: &Part| drafts.values().any(|draft| draft.has_any(&[part]) && draft.expects_anything());
    let sure = Vec::from_iter(
        [Part::Given, Part::Line].into_iter().filter(is_usual).chain([Part::Input, Part::Arguments]),
    );
    drafts.values().partition(|draft| draft.has_any(&sure))
}

fn read(reader: Reader<'_>) -> Parts {
    let mistaken = |error: anyhow::Error| Parts { mistake: Some(format!("{error:#}")), ..Parts::default() };
    let parts = reader.parts().unwrap_or_else(mistaken);
    Parts { description: reader.description(), sources: reader.draft.every_file().collect(), ..parts }
}

/// Lists the files that lines use, and that are not cases of their own with an answer beside them.
fn only_for_lines(
    store: &Store,
    layout: &Layout,
    lines: &Lines<'_>,
    parts: &HashMap<Arc<str>, Parts>,
) -> Vec<CaseFile> {
    let names_on = |side, file| {
        let readings = layout.readings(store.inner(file)).into_iter();
        readings.filter(move |it| it.role.side == side).map(|it| folded(&it.name).into_owned())
    };
    let answered: HashSet<_> = store.all().flat_map(|file| names_on(Side::Answer, file)).collect();
    let is_paired = |file| {
        names_on(Side::Answer, file).next().is_some()
            || names_on(Side::Input, file).any(|name| answered.contains(&name))
    };
    let is_sure = |file| layout.readings(store.inner(file)).iter().any(|it| it.role.is_sure);
    // A file such as `4.stdin` beside `4.run` is a leftover of that case, and no half of another.
    let is_leftover = |file| {
        let path = store.inner(file);
        let stem = memchr::memrchr(b'.', path).and_then(|dot| str::from_utf8(&path[..dot]).ok());
        stem.and_then(|stem| parts.get(stem)?.spec.as_ref()).is_some_and(|spec| spec.line.is_some())
            && !is_sure(file)
    };
    store
        .all()
        .filter(|&file| (lines.named.contains(&file) || is_leftover(file)) && !is_paired(file))
        .collect()
}

fn pair_the_rest(store: &Store, layout: &Layout, taken: &HashSet<CaseFile>) -> anyhow::Result<Found> {
    let is_left = |file: &CaseFile| !taken.contains(file) && !store.inner(*file).ends_with(b"/");
    let rest = Vec::from_iter(store.all().filter(is_left));
    let mut files = Files::default();
    rest.iter().for_each(|&file| files.push(store.inner(file), None));
    let mut found = pair(&files, layout)?;
    for file in found.cases.iter_mut().flat_map(|case| case.input.iter_mut().chain(&mut case.answer)) {
        *file = rest[file.0 as usize];
    }
    Ok(found)
}
