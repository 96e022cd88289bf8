//! Chooses which of a project's files are the program: one entry point, and what that includes, imports
//! or needs to link. Names only break ties, and no candidate is ever run.

mod closure;
mod names;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::files::SourceFile;
use super::outline::{Outline, Start, Syntax};
use super::short_path;
use super::source::language_of;
use crate::language::{Language, Languages};
use crate::model::first_few;
use closure::Project;
pub use closure::{Import, normalized};
pub use names::{is_test, penalty, usual_start};

/// At most this many tied entry points are compared to see whether they are copies.
const MAX_COPIES: usize = 8;

/// A selection refers to files by their indexes among those that it was made from.
pub struct Selection<'a> {
    pub language: &'a Language,
    pub start: Option<usize>,
    /// The entry point reaches these sources and headers.
    pub taken: Vec<usize>,
    /// Another file includes these sources, so the compiler is not given them too.
    pub included: HashSet<usize>,
    pub imports: Vec<Import>,
    pub literals: Vec<String>,
    pub has_void_main: bool,
    /// The notes tell the author and the teacher what was chosen.
    pub notes: Vec<String>,
}

/// These hints are what is known of some sources before they are read. The numbers are sorted indexes.
#[derive(Clone, Default)]
pub struct Hints<'l> {
    pub language: Option<&'l Language>,
    /// The names of these files have been corrected.
    pub renamed: Vec<usize>,
    /// These files are the teacher's, and yield to the author's unless they are required.
    pub supplied: Vec<usize>,
    pub start: Option<usize>,
    /// These files are built whether or not the start is seen to need them.
    pub required: Vec<usize>,
    /// If set, a test framework brings the entry point unless `start` is given.
    pub needs_no_start: bool,
}

struct File<'a, 'l> {
    path: &'a Path,
    bytes: &'a [u8],
    syntax: Syntax,
    /// A header has no language.
    language: Option<&'l Language>,
    outline: Outline<'a>,
    /// The penalty counts the signs that the file is a test, a draft, a tool or an IDE's template.
    penalty: usize,
    is_supplied: bool,
}

/// The file with the least rank is the likeliest entry point.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_shell_script: bool,
    lacks_usual_name: bool,
    uses_a_test_framework: bool,
    start: Start,
    penalty: usize,
    usual_name: Option<names::UsualStart>,
    is_imported: bool,
}

impl<'l> Selection<'l> {
    /// Selects the program among `sources`.
    pub fn among(
        sources: &[SourceFile],
        languages: &'l Languages,
        hints: &Hints<'l>,
    ) -> anyhow::Result<Self> {
        let only = hints.language;
        let texts: Vec<Cow<'_, str>> =
            sources.iter().map(|file| String::from_utf8_lossy(&file.bytes)).collect();
        let file = |index: usize| {
            let (SourceFile { path, bytes, .. }, text) = (&sources[index], &texts[index]);
            let outline = Outline::of(path, text);
            let syntax = Syntax::of(path);
            let is_c_beside_cpp = |only: &Language| syntax == Syntax::C && only.is_source("a.cpp".as_ref());
            let language = match only {
                Some(only) if !is_c_beside_cpp(only) => only.is_source(path).then_some(only),
                _ => languages.of_file(path),
            };
            let is_among = |indexes: &[usize]| indexes.binary_search(&index).is_ok();
            let penalty =
                names::penalty(path) + usize::from(is_among(&hints.renamed) || outline.is_hello_world());
            File { path, bytes, syntax, language, outline, penalty, is_supplied: is_among(&hints.supplied) }
        };
        let files: Vec<File<'_, 'l>> = (0..sources.len()).map(file).collect();
        let project = Project::of(&files);
        let start =
            if hints.start.is_some() || hints.needs_no_start { hints.start } else { choose_start(&project)? };
        let (language, mut roots) = match start.and_then(|start| Some((files[start].language?, start))) {
            Some((language, start)) => (language, vec![start]),
            None if hints.needs_no_start => (only.context("it has no language")?, Vec::new()),
            // Without an entry point all the likeliest sources are built, since a package may bring the `main`.
            None => {
                let mut roots = likeliest_sources(&files);
                let paths: Vec<PathBuf> = roots.iter().map(|&index| files[index].path.into()).collect();
                let language =
                    only.map_or_else(|| language_of(&paths, languages, "hand in one program"), Ok)?;
                roots.retain(|&index| language.is_source(files[index].path));
                (language, roots)
            }
        };
        roots.extend(&hints.required);
        let closure = project.closure(&roots);
        let literals = closure.taken.iter().flat_map(|&index| &files[index].outline.literals);
        let includes = closure.imports.iter().filter(|import| files[import.from].syntax.is_c_family());
        Ok(Self {
            language,
            start,
            literals: literals.map(|literal| (*literal).to_owned()).collect(),
            has_void_main: start.is_some_and(|start| files[start].outline.has_void_main),
            notes: notes(&files, start, &closure.taken, language),
            included: includes.map(|import| import.to).collect(),
            taken: closure.taken,
            imports: closure.imports,
        })
    }
}

fn choose_start(project: &Project<'_, '_>) -> anyhow::Result<Option<usize>> {
    let files = project.files;
    let can_start = |file: &File<'_, '_>| {
        let is_a_test = file.penalty > 0 && file.outline.uses_a_test_framework();
        file.language.is_some() && file.outline.start != Start::Never && !is_a_test
    };
    let mut candidates: Vec<usize> = (0..files.len()).filter(|&index| can_start(&files[index])).collect();
    let imported: HashSet<usize> = (0..files.len())
        .filter(|&index| files[index].penalty == 0 || candidates.binary_search(&index).is_ok())
        .flat_map(|index| project.imports_of(index))
        .map(|import| import.to)
        .collect();
    let is_own_program = |&index: &usize| {
        !files[index].is_supplied && files[index].outline.start == Start::Sure && !imported.contains(&index)
    };
    if candidates.iter().any(is_own_program) {
        candidates.retain(|&index| !files[index].is_supplied);
    }
    let least_penalty = candidates.iter().map(|&index| files[index].penalty).min();
    let rank = |&index: &usize| {
        let File { path, outline, penalty, .. } = &files[index];
        let class = outline.main_classes.first().and_then(|class| class.rsplit('.').next());
        let usual_name =
            class.and_then(|class| usual_start(&path.with_file_name(class))).or(usual_start(path));
        // A `solution` or an `index` that another entry point imports is that one's library.
        let is_a_library =
            imported.contains(&index) && !path.to_string_lossy().to_lowercase().contains("main");
        let usual_name = usual_name.filter(|_| Some(*penalty) == least_penalty && !is_a_library);
        Rank {
            is_shell_script: path.extension().is_some_and(|end| end == "sh"),
            lacks_usual_name: usual_name.is_none(),
            uses_a_test_framework: outline.uses_a_test_framework(),
            start: outline.start,
            penalty: *penalty,
            usual_name,
            is_imported: imported.contains(&index),
        }
    };
    let best = candidates.iter().map(rank).min();
    candidates.retain(|index| Some(rank(index)) == best);
    let Some((&first, rivals)) = candidates.split_first() else { return Ok(None) };
    let program = |start: usize| {
        let taken = project.closure(&[start]).taken;
        HashSet::<&[u8]>::from_iter(taken.into_iter().map(|index| files[index].bytes))
    };
    // A language that docket has no rules for builds all of its files together, unless it names one.
    let language = |index: usize| files[index].language.map(|language| &language.name);
    let is_built_whole = |&index: &usize| files[index].is_built_whole() && language(index) == language(first);
    let are_copies =
        || rivals.len() < MAX_COPIES && rivals.iter().all(|&rival| program(rival) == program(first));
    if rivals.iter().all(is_built_whole) || are_copies() {
        return Ok(Some(first));
    }
    let [ours, theirs] = [first, rivals[0]].map(|index| short_path(files[index].path));
    let extension = files[first].path.extension().unwrap_or_default().display();
    bail!("{ours} and {theirs} could each be the start; keep one, or call it main.{extension}")
}

fn likeliest_sources(files: &[File<'_, '_>]) -> Vec<usize> {
    let sources =
        (0..files.len()).filter(|&index| files[index].language.is_some() && !files[index].is_supplied);
    let least_penalty = sources.clone().map(|index| files[index].penalty).min();
    sources.filter(|&index| Some(files[index].penalty) == least_penalty).collect()
}

fn notes(files: &[File<'_, '_>], start: Option<usize>, taken: &[usize], language: &Language) -> Vec<String> {
    // A script may load or start a file that it names in quotes.
    let quoted: HashSet<&str> =
        taken.iter().flat_map(|&index| files[index].outline.literals.iter().copied()).collect();
    let is_quoted = |name: &OsStr| quoted.contains(&*name.to_string_lossy());
    let is_left_out = |&index: &usize| {
        let path = files[index].path;
        let is_named = [path.file_name(), path.file_stem()].into_iter().flatten().any(is_quoted);
        (files[index].language.is_some() && !files[index].is_supplied)
            && taken.binary_search(&index).is_err()
            && !path.ends_with("__init__.py")
            && !(language.uses("{main}") && language.is_source(path) && is_named)
    };
    let shown = |index: usize| short_path(files[index].path);
    let mut notes = Vec::new();
    let left_out: Vec<String> = (0..files.len()).filter(is_left_out).map(shown).collect();
    if !left_out.is_empty() {
        let own = taken
            .iter()
            .copied()
            .filter(|&index| !files[index].is_supplied && files[index].language.is_some());
        let ran = match start {
            Some(start) if files[start].is_supplied && own.clone().next().is_some() => {
                first_few(Vec::from_iter(own.map(shown)).iter())
            }
            Some(start) => shown(start),
            None => format!("its {} sources", language.name),
        };
        notes.push(format!("ran {ran}, and not {}", first_few(left_out.iter())));
    }
    if let Some(classes @ [_, _, ..]) = start.map(|start| &files[start].outline.main_classes[..]) {
        notes.push(format!("ran the class {}, and not {}", classes[0], first_few(classes[1..].iter())));
    }
    let is_empty = |&index: &usize| start.is_none() && files[index].bytes.trim_ascii().is_empty();
    let empty: Vec<String> = taken.iter().copied().filter(is_empty).map(shown).collect();
    notes.extend((!empty.is_empty()).then(|| format!("{} is empty", first_few(empty.iter()))));
    notes
}

impl File<'_, '_> {
    fn is_built_whole(&self) -> bool {
        self.syntax == Syntax::Other && self.language.is_some_and(|language| !language.uses("{main}"))
    }
}
