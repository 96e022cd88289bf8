//! A problem as it is sent to a worker, for a batch or for the service: its settings, and the files that they name.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use crate::bundle::is_for_build_tools;
use crate::judge::Setup;
use crate::model::{Filter, Stop};
use crate::options::{RunOptions, Selection};
use crate::problem::{Inputs, Package, Problem};
use crate::suite::{Outline, Suite};
use crate::transfer::{FileSource, FileStore, Offer, Tree, is_below};

const CASES: &str = "cases";
const PROGRAMS: &str = "programs";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// The problem's paths are relative to the tree.
    problem: Problem,
    tree: Tree,
    /// With an outline, the tree lacks the cases, which come with the jobs.
    outline: Option<Outline>,
    filter: Filter,
    sanitize: bool,
    /// Programs use these by absolute path, so every machine must have them in the same place.
    sandbox_read: Vec<PathBuf>,
    /// The sender would not have confined its programs, so each finds what it includes or imports.
    follows_imports: bool,
}

pub struct Unpacked {
    pub problem: Problem,
    pub options: RunOptions,
    pub(super) suite: Suite,
    /// The problem's files are here for as long as this is held.
    pub folder: TempDir,
}

impl Manifest {
    /// Describes a problem with all of its cases. `data` is a canonical folder that is left out.
    pub fn with_cases(setup: Setup<'_>, data: &Path, offer: &Offer, stop: Stop<'_>) -> anyhow::Result<Self> {
        Self::of(setup, None, Some(data), offer, stop)
    }

    pub(super) fn of(
        Setup { problem: original, options, suite }: Setup<'_>,
        outline: Option<Outline>,
        data: Option<&Path>,
        offer: &Offer,
        stop: Stop<'_>,
    ) -> anyhow::Result<Self> {
        let (mut problem, mut tree) = (for_judging(original, outline.is_none()), Tree::default());
        let (cases, package) =
            (Path::new(CASES), original.conventions().map(|conventions| &conventions.folder));
        // Each place in the tree maps to the file or the folder that goes there.
        let mut roots = BTreeMap::from_iter(package.map(|folder| (cases.to_owned(), folder.clone())));
        for (number, path) in problem.paths_mut().into_iter().enumerate() {
            let inner = package.and_then(|package| path.strip_prefix(package).ok());
            let outer = Path::new(PROGRAMS).join(number.to_string());
            *path = match inner.filter(|inner| travels_with_its_package(inner)) {
                _ if *path == original.cases.path && original.model().is_none() => cases.into(),
                Some(inner) => cases.join(inner),
                None if path.is_file() => original.languages.send_file(path, &outer, &mut tree, offer)?.place,
                None => {
                    let name = path.file_name().unwrap_or("program".as_ref()).display().to_string();
                    let place = outer.join("source").join(name);
                    roots.insert(place.clone(), path.clone());
                    place
                }
            };
        }
        let mut left_out = HashSet::new();
        match package {
            _ if outline.is_some() => {
                left_out.extend(suite.case_files().map(|file| problem.cases.folder().join(file)))
            }
            Some(_) => {}
            None if suite.is_archive() => roots.extend([(cases.into(), suite.root.clone())]),
            None => roots.extend(suite.case_files().map(|file| (cases.join(file), suite.root.join(file)))),
        }
        // Workers get the cases as they were made here, since a generator may give others on another machine.
        let made = suite.made_files().filter(|_| outline.is_none());
        roots.extend(made.map(|(inner, path)| (cases.join(inner), path.clone())));
        for (place, path) in roots {
            for entry in walk(&place, &path, data) {
                ensure!(!stop(), "interrupted");
                let place =
                    if entry.depth() == 0 { place.clone() } else { place.join(entry.relative_path()) };
                if !left_out.contains(&place) {
                    tree.add(place, entry.path(), offer)?;
                }
            }
        }
        Ok(Self {
            problem,
            tree,
            outline,
            filter: options.selection.filter.clone(),
            sanitize: options.sanitize,
            sandbox_read: options.sandbox_read.iter().flat_map(std::path::absolute).collect(),
            follows_imports: !options.is_confined(),
        })
    }

    pub fn unpack(self, store: &FileStore, source: &dyn FileSource) -> anyhow::Result<Unpacked> {
        let Self { mut problem, tree, outline, filter, sanitize, sandbox_read, follows_imports } = self;
        let folder = tree.unpack(store, source)?;
        for path in problem.paths_mut() {
            ensure!(is_below(path), "{} lies outside the folder that was sent", path.display());
            *path = folder.path().join(&path);
        }
        problem.languages.folder = folder.path().into();
        let options = RunOptions {
            selection: Selection { filter, ..Selection::default() },
            sandbox: Some(true),
            sanitize,
            sandbox_read,
            import_roots: Vec::from_iter(follows_imports.then(|| folder.path().join(PROGRAMS))),
            ..RunOptions::default()
        };
        Ok(Unpacked { problem, options, suite: outline.map(Suite::of_outline).unwrap_or_default(), folder })
    }
}

/// Returns the problem without what only making cases, validating and scoring need.
fn for_judging(original: &Problem, with_cases: bool) -> Problem {
    let mut problem =
        Problem { inputs: Inputs::default(), ..original.clone() }.with_time_limit(original.limits().time);
    problem.languages.folder.clear();
    problem.cases.original_name = Some(original.cases.folder_name());
    (problem.cases.description, problem.cases.made) = Default::default();
    problem.check.values.iter_mut().for_each(|values| values.best = None);
    if let Some((own, list)) = problem.package.as_mut().zip(problem.cases.list.as_mut()) {
        *own = Package { conventions: own.conventions.clone(), ..Package::default() };
        // Links are sent as what they lead to.
        list.linked.clear();
        let relative = list.folder.strip_prefix(&original.cases.path).unwrap_or(&list.folder);
        list.folder = own.conventions.folder.join(relative);
        if !with_cases {
            // The names of the files that cases give are kept from programs' own.
            list.cases.retain(|case| !case.spec.files.is_empty());
            list.groups.clear();
        }
    }
    problem
}

/// Hidden folders and those outside a package are not sent with it, and JSON can hold only a path that is text.
fn travels_with_its_package(inner: &Path) -> bool {
    inner.to_str().is_some_and(|inner| !inner.split('/').any(|part| part.starts_with('.')))
}

/// Unreadable entries, such as broken links, are skipped, since they cannot be used here either.
fn walk(place: &Path, path: &Path, data: Option<&Path>) -> impl Iterator<Item = DirEntry> {
    let is_wanted = move |entry: &DirEntry| {
        let is_private = || {
            (entry.is_hidden() && !is_for_build_tools(entry.relative_path())) || Some(entry.path()) == data
        };
        entry.depth() == 0 || !(entry.file_type().is_dir() && is_private())
    };
    // A suite lists the files in its cases' folders one by one.
    let depth = if place.as_os_str().as_encoded_bytes().ends_with(b"/") { 0 } else { usize::MAX };
    let walk = WalkDir::new(path).follow_links(true).max_depth(depth).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(is_wanted).flatten();
    entries.filter(|entry| entry.file_type().is_file() || entry.file_type().is_dir())
}
