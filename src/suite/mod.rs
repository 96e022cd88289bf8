//! Finds the cases in a folder or a zip, however they are laid out.

mod archive;
mod described;
mod files;
mod folder;
mod inputs;
mod layout;
mod list;
mod new_answers;
mod outline;
mod outputs;
mod pairing;
mod parts;
mod store;

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, ensure};

use crate::bundle::names;
use crate::content::Content;
use crate::model::{Case, CaseFile, CaseId, Group, Note, Shard, SharedSort, Stop, first_few};
use crate::options::Selection;
use crate::problem::{CaseSpec, Cases, Fault, Layout, Problem};
pub use archive::unpack;
pub use files::Files;
use outline::Facts;
pub use outline::Outline;
pub use outputs::{CaseMatch, CaseNames, Fit};
use pairing::Found;
#[cfg(any(test, fuzzing))]
pub use pairing::pair;
pub use parts::{Parts, PlacedFile, is_in_a_cases_folder};
use store::Store;

#[derive(Default)]
pub struct Suite {
    /// The root is a canonical path.
    pub root: PathBuf,
    /// The cases are in natural order, or in a package's own. There are none only if the search was stopped.
    pub cases: Vec<Case>,
    pub groups: Vec<Group>,
    /// These cases have an answer and no input.
    pub lone_answers: Vec<Arc<str>>,
    pub notes: Vec<Note>,
    /// Links in the suite lead into these canonical folders outside `root`.
    pub linked: Vec<PathBuf>,
    /// These cases were selected, but belong to other shards.
    pub other_shards: Vec<Case>,
    pub facts: Facts,
    /// The cases of these names could not be made.
    pub faults: HashMap<Arc<str>, Fault>,
    unselected: Vec<Case>,
    /// These cases need not have been selected.
    in_hidden_groups: Vec<Arc<str>>,
    store: Store,
    parts: HashMap<Arc<str>, Parts>,
    layout: Layout,
    names: OnceLock<CaseNames>,
}

#[derive(Default)]
struct Listing {
    files: Files,
    found: Found,
    notes: Vec<Note>,
    linked: Vec<PathBuf>,
}

const EMPTY_ANSWERS: &str = "every answer is empty, so a program that prints nothing may pass; the problem may need --interactor or --checker";
const BROKEN_LINKS: &str = "links that lead nowhere";

impl Listing {
    fn note(&mut self, what: &str, mut paths: Vec<String>) {
        paths.order();
        self.notes
            .extend((!paths.is_empty()).then(|| Note::info(format!("{what}: {}", first_few(paths.iter())))));
    }
}

impl Suite {
    pub fn find(problem: &Problem, selection: &Selection, stop: Stop<'_>) -> anyhow::Result<Self> {
        let Cases { path, list, description, .. } = &problem.cases;
        let shown = path.display();
        ensure!(
            problem.model().is_none(),
            "unit tests have no files of cases, so this cannot be done with them"
        );
        let root = problem
            .cases
            .real_path()
            .with_context(|| format!("cannot open {shown}; give the folder or zip that holds the cases"))?;
        let mut archive = None;
        let listing = match list {
            Some(list) => list.to_listing(),
            None if !root.exists() => Listing::default(),
            None if root.is_dir() => {
                folder::list(path, &root, stop).with_context(|| format!("cannot read all of {shown}"))?
            }
            None => {
                let opened = archive.insert(archive::open(path).with_context(|| shown.to_string())?);
                archive::list(opened).with_context(|| shown.to_string())?
            }
        };
        let Listing { files, found, notes, mut linked } = listing;
        let mut store = Store { path: problem.cases.folder().into(), files, archive, ..Store::default() };
        linked.extend(problem.conventions().map(|conventions| conventions.folder.clone()));
        if (list.is_none() || !description.recipes.is_empty()) && stop() {
            return Ok(Self { root, notes, linked, ..Self::default() });
        }
        let mut found = if list.is_some() { found } else { search(&store, problem)? };
        let faults = described::add(&problem.cases, &mut store, &mut found);
        let mut suite = Self { root, notes, linked, faults, store, ..Self::default() }
            .with_cases(found, problem, selection)?;
        suite.notes.extend(suite.has_only_empty_answers(problem).then(|| Note::warning(EMPTY_ANSWERS)));
        Ok(suite)
    }

    /// Leaves out the problems whose answers are known to say nothing.
    fn has_only_empty_answers(&self, Problem { check, package, .. }: &Problem) -> bool {
        let are_unused = check.interactor.is_some()
            || check.relative().is_some()
            || (package.is_some() && !check.answers_are_outputs);
        let is_blank = |answer: Content| {
            answer.any_chunk(|chunk| !chunk.trim_ascii().is_empty()).is_ok_and(|has_text| !has_text)
        };
        let mut answers = self.all_cases().filter_map(|case| case.answer).peekable();
        !are_unused
            && answers.peek().is_some()
            && answers.all(|file| self.open(file).is_ok_and(is_blank))
            && !self.any_parts(Parts::expects_more)
    }

    /// Makes a suite of unit tests, which have no files.
    pub fn of_tests(
        problem: &Problem,
        selection: &Selection,
        names: Vec<Arc<str>>,
        write_report: bool,
    ) -> anyhow::Result<Self> {
        let cases = names.into_iter().map(|name| Case { name, input: None, answer: None }).collect();
        let suite =
            Self { facts: Facts { tests_write_report: write_report, ..Facts::default() }, ..Self::default() };
        suite.with_cases(Found { cases, ..Found::default() }, problem, selection)
    }

    /// Selects among the cases that were found, and puts them in their groups.
    fn with_cases(mut self, found: Found, problem: &Problem, selection: &Selection) -> anyhow::Result<Self> {
        let Found { mut cases, mut lone_answers, notes: pairing_notes, parts } = found;
        let (Cases { layout, list, .. }, notes) = (&problem.cases, &mut self.notes);
        notes.extend(pairing_notes.into_iter().map(Note::info));

        let mut selected = selection.filter.select(&cases)?;
        if let Some(failed) = &selection.failed {
            notes.push(Note::info(narrow_to(failed, &cases, &mut selected)));
        }
        let ours = of_shard(&selected, selection.shard)?;
        let mut groups = problem.groups.resolve(&cases)?;
        notes.extend(ungrouped(&groups, &cases));
        if let Some(list) = list.as_ref().filter(|_| groups.is_empty()) {
            groups.clone_from(&list.groups);
        }
        let hidden = groups.iter().filter(|group| group.hidden).flat_map(|group| &group.members);
        self.in_hidden_groups = hidden.map(|&case| cases[case].name.clone()).collect();
        keep_members(&mut groups, &ours);
        let mut is_selected = selected.iter();
        let mut is_ours = ours.iter().zip(&selected).filter(|both| *both.1);
        let unselected = cases.extract_if(.., |_| is_selected.next() == Some(&false)).collect();
        let other_shards = cases.extract_if(.., |_| is_ours.next().is_some_and(|both| !both.0)).collect();
        lone_answers.retain(|name| selection.filter.matches(name));
        Ok(Self {
            cases,
            groups,
            lone_answers,
            other_shards,
            unselected,
            parts,
            layout: layout.clone(),
            ..self
        }
        .with_facts())
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = CaseId> + Clone + use<> {
        CaseId::all(self.cases.len())
    }

    /// Counts all the cases, selected or not.
    pub fn size(&self) -> usize {
        self.cases.len() + self.other_shards.len() + self.unselected.len()
    }

    /// Returns the names of the cases that are not to be judged.
    pub fn unjudged_names(&self) -> HashSet<&str> {
        self.other_shards.iter().chain(&self.unselected).map(|case| &*case.name).collect()
    }

    pub fn names(&self) -> &CaseNames {
        let names = || CaseNames::new(self.all_names(), self.layout.clone());
        self.names.get_or_init(|| names().hiding(self.hidden_names().cloned().collect()))
    }

    fn hidden_names(&self) -> impl Iterator<Item = &Arc<str>> {
        let by_package = self.all_cases().filter(|case| self.spec(case).is_some_and(|spec| spec.is_hidden));
        by_package.map(|case| &case.name).chain(&self.in_hidden_groups)
    }

    /// Lists the names of all cases, selected or not.
    pub fn all_names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.all_cases().map(|case| &case.name)
    }

    fn all_cases(&self) -> impl Iterator<Item = &Case> + Clone {
        self.cases.iter().chain(&self.other_shards).chain(&self.unselected)
    }

    /// Lists the files of all cases, selected or not, relative to the suite. A folder's path ends in `/`.
    pub fn case_files(&self) -> impl Iterator<Item = &Path> {
        let files = self.files_of(self.all_cases());
        files.into_iter().map(|file| bytes_as_path(self.store.inner(file)))
    }

    /// Lists the paths of the selected cases' files.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> + Clone {
        self.files_of(self.cases.iter()).into_iter().map(|file| self.path_of(file))
    }

    /// Lists the paths of one case's files.
    pub fn paths_of(&self, case: &Case) -> Vec<PathBuf> {
        let further = self.parts(case).into_iter().flat_map(Parts::files);
        let files = case.input.into_iter().chain(case.answer).chain(further).map(|file| self.path_of(file));
        files
            .chain(self.spec(case).into_iter().flat_map(|spec| &spec.files).map(|file| file.path.clone()))
            .collect()
    }

    fn files_of<'a>(&self, cases: impl Iterator<Item = &'a Case>) -> Vec<CaseFile> {
        let mut is_listed = vec![false; self.store.files.len()];
        let files = cases.flat_map(|case| {
            let further = self.parts(case).into_iter().flat_map(Parts::files);
            case.answer.into_iter().chain(case.input).chain(further)
        });
        files.filter(|file| !std::mem::replace(&mut is_listed[file.0 as usize], true)).collect()
    }

    /// Lists the files that were made, each after the path that it would have in the suite.
    pub fn made_files(&self) -> impl Iterator<Item = (&Path, &PathBuf)> {
        self.store.made.iter().map(|(&file, path)| (bytes_as_path(self.store.inner(CaseFile(file))), path))
    }

    pub fn path_of(&self, file: CaseFile) -> PathBuf {
        self.store.path_of(file)
    }

    /// Returns the last two extensions of a file's name, or as many as it has.
    pub fn extensions_of(&self, file: CaseFile) -> &str {
        const LONGEST: usize = 16;
        let name = self.store.inner(file).rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let end = &name[name.len().saturating_sub(LONGEST)..];
        let start = memchr::memrchr_iter(b'.', end).take(2).last().unwrap_or(end.len());
        str::from_utf8(&end[start..]).unwrap_or_default()
    }

    /// Returns the path by which messages name a case: its input's, or else another of its files'.
    pub fn path_of_case(&self, case: &Case) -> PathBuf {
        let file = case.input.or_else(|| self.parts(case)?.files().find(|&file| Some(file) != case.answer));
        file.map_or_else(|| PathBuf::from(&*case.name), |file| self.path_of(file))
    }

    /// Returns `None` for a plain pair of files.
    pub fn parts(&self, case: &Case) -> Option<&Parts> {
        self.parts.get(&case.name)
    }

    /// Returns whether any case, selected or not, has such parts.
    pub fn any_parts(&self, test: impl Fn(&Parts) -> bool) -> bool {
        self.parts.values().any(test)
    }

    pub fn spec(&self, case: &Case) -> Option<&Arc<CaseSpec>> {
        self.parts(case)?.spec.as_ref()
    }

    pub fn is_archive(&self) -> bool {
        self.store.archive.is_some()
    }

    pub fn open(&self, file: CaseFile) -> io::Result<Content> {
        self.store.open(file)
    }
}

fn search(store: &Store, problem: &Problem) -> anyhow::Result<Found> {
    let cases = &problem.cases;
    let (shown, files) = (cases.path.display(), &store.files);
    let mut found = parts::search(store, cases).with_context(|| shown.to_string())?;
    let has_pairs = !found.parts.is_empty() || found.cases.iter().any(|case| case.answer.is_some());
    if !has_pairs && problem.check.relative().is_some() && matches!(cases.layout, Layout::Known) {
        found = inputs::all_files(store, problem);
    }
    ensure!(
        !found.cases.is_empty() || !cases.description.recipes.is_empty(),
        "{shown} holds no cases{}; a case is a pair of files such as 1.in and 1.out, or 1.args and 1.out. For another layout, give \
         --input-pattern and --answer-pattern. For inputs without answers, give --input-pattern alone, or --objective",
        if files.len() == 0 { String::new() } else { format!(", only {}", some_files(files.iter())) },
    );
    found.cases.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
    Ok(found)
}

fn ungrouped(groups: &[Group], cases: &[Case]) -> Option<Note> {
    let mut is_grouped = vec![groups.is_empty(); cases.len()];
    groups.iter().flat_map(|group| &group.members).for_each(|&case| is_grouped[case] = true);
    let left_out = cases.iter().zip(is_grouped).filter(|(_, is_grouped)| !is_grouped);
    let names = Vec::from_iter(left_out.map(|(case, _)| &case.name));
    (!names.is_empty())
        .then(|| Note::info(format!("in no group, so worth no points: {}", first_few(names.iter()))))
}

/// Leaves only the selected cases in each group, and numbers them among the selected ones.
pub fn keep_members(groups: &mut [Group], selected: &[bool]) {
    let mut next = 0..;
    let new_id = |&is_selected: &bool| if is_selected { next.next().map(CaseId) } else { None };
    let new_ids = Vec::from_iter(selected.iter().map(new_id));
    for group in groups {
        group.members = group.members.iter().filter_map(|&case| new_ids[case]).collect();
    }
}

/// Selects only the failed cases, and returns a note. If none failed it keeps all, since judging
/// nothing would look like a pass.
fn narrow_to(failed: &HashSet<Arc<str>>, cases: &[Case], selected: &mut Vec<bool>) -> String {
    let is_kept = |(case, &is_selected): (&Case, &bool)| is_selected && failed.contains(&case.name);
    let fewer: Vec<bool> = cases.iter().zip(&*selected).map(is_kept).collect();
    let [all, count] =
        [&*selected, &fewer].map(|marks| marks.iter().filter(|&&is_selected| is_selected).count());
    if count == 0 {
        return "no selected case is known to have failed last time, so --failed left none out".to_owned();
    }
    *selected = fewer;
    format!("only the cases that failed last time were judged: {count} of {all}")
}

/// Returns, for each case, whether it is selected and belongs to this shard.
fn of_shard(selected: &[bool], shard: Option<Shard>) -> anyhow::Result<Vec<bool>> {
    let Some(shard) = shard else { return Ok(selected.to_vec()) };
    let count = selected.iter().filter(|&&is_selected| is_selected).count();
    ensure!(
        count >= shard.part,
        "--shard {shard} selects no case; give no more shards than the {count} cases"
    );
    let mut places = 0..;
    let is_ours = |&is_selected: &bool| is_selected && places.next().is_some_and(|place| shard.holds(place));
    Ok(selected.iter().map(is_ours).collect())
}

/// Names the first few of these files in natural order.
fn some_files<'a>(paths: impl Iterator<Item = &'a [u8]> + Clone) -> String {
    let mut names = names::readable_and_distinct(paths);
    names.order_by(|a, b| alphanumeric_sort::compare_str(a, b));
    first_few(names.iter())
}

fn bytes_as_path(bytes: &[u8]) -> &Path {
    Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes))
}
