//! Chooses which of a project's files are the program: one entry point, and what that includes, imports
//! or needs to link. Names only break ties, and no candidate is ever run.

mod closure;
mod names;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::outline::{Outline, Start, Syntax};
use super::source::{SourceFile, language_of};
use crate::language::{Language, Languages};
use crate::model::first_few;
use closure::Project;
pub use closure::{Import, normalized};
pub use names::{is_test, usual_start};

/// More entry points than these that rank alike are not looked at for copies.
const MAX_COPIES: usize = 8;

/// The files are indexes into those that were given.
pub struct Selection<'a> {
    pub language: &'a Language,
    pub start: Option<usize>,
    /// These are the sources and the headers that the start reaches.
    pub taken: Vec<usize>,
    /// Another file includes these sources, so the compiler is not given them too.
    pub included: HashSet<usize>,
    pub imports: Vec<Import>,
    /// These are the quoted texts in what is taken.
    pub literals: Vec<String>,
    pub has_void_main: bool,
    /// These say what was chosen, for the author and the teacher.
    pub notes: Vec<String>,
}

struct File<'a, 'l> {
    path: &'a Path,
    bytes: &'a [u8],
    syntax: Syntax,
    /// A header has none.
    language: Option<&'l Language>,
    outline: Outline<'a>,
    /// How many signs there are that it is a test, a draft, a tool or an IDE's template.
    asides: usize,
}

/// The least is the likeliest start.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_shell_script: bool,
    lacks_usual_name: bool,
    uses_a_test_framework: bool,
    start: Start,
    asides: usize,
    usual_name: Option<(usize, usize)>,
    is_imported: bool,
}

impl<'l> Selection<'l> {
    /// `only` is the language, if it is known. `is_doubtful` marks the files whose names have been corrected.
    pub fn among(
        sources: &[SourceFile],
        languages: &'l Languages,
        only: Option<&'l Language>,
        is_doubtful: &dyn Fn(usize) -> bool,
    ) -> anyhow::Result<Self> {
        let texts: Vec<Cow<'_, str>> =
            sources.iter().map(|file| String::from_utf8_lossy(&file.bytes)).collect();
        let file = |index: usize| {
            let (SourceFile { path, bytes, .. }, text) = (&sources[index], &texts[index]);
            let outline = Outline::of(path, text);
            File {
                path,
                bytes,
                syntax: Syntax::of(path),
                language: only
                    .map_or_else(|| languages.of_file(path), |only| only.is_source(path).then_some(only)),
                asides: names::asides(path) + usize::from(is_doubtful(index) || outline.only_greets()),
                outline,
            }
        };
        let files: Vec<File<'_, 'l>> = (0..sources.len()).map(file).collect();
        let project = Project::of(&files);
        let start = choose_start(&project)?;
        let (language, roots) = match start.and_then(|start| Some((files[start].language?, vec![start]))) {
            Some(chosen) => chosen,
            None => without_a_start(&files, languages, only)?,
        };
        let closure = project.closure(&roots);
        let literals = closure.taken.iter().flat_map(|&index| &files[index].outline.literals);
        Ok(Self {
            language,
            start,
            literals: literals.map(|literal| (*literal).to_owned()).collect(),
            has_void_main: start.is_some_and(|start| files[start].outline.has_void_main),
            notes: notes(&files, start, &closure.taken, language),
            included: closure
                .imports
                .iter()
                .filter(|import| files[import.from].syntax.is_c_family())
                .map(|import| import.to)
                .collect(),
            taken: closure.taken,
            imports: closure.imports,
        })
    }
}

fn choose_start(project: &Project<'_, '_>) -> anyhow::Result<Option<usize>> {
    let files = project.files;
    let can_start = |file: &File<'_, '_>| {
        let is_a_test = file.asides > 0 && file.outline.uses_a_test_framework();
        file.language.is_some() && file.outline.start != Start::Never && !is_a_test
    };
    let mut candidates: Vec<usize> = (0..files.len()).filter(|&index| can_start(&files[index])).collect();
    let imported: HashSet<usize> = (0..files.len())
        .filter(|&index| files[index].asides == 0 || candidates.binary_search(&index).is_ok())
        .flat_map(|index| project.imports_of(index))
        .map(|import| import.to)
        .collect();
    let fewest_asides = candidates.iter().map(|&index| files[index].asides).min();
    let rank = |&index: &usize| {
        let File { path, outline, asides, .. } = &files[index];
        let class = outline.main_classes.first().and_then(|class| class.rsplit('.').next());
        let usual_name =
            class.and_then(|class| usual_start(&path.with_file_name(class))).or(usual_start(path));
        // A `solution` or an `index` that another entry point imports is that one's library.
        let is_a_library =
            imported.contains(&index) && !path.to_string_lossy().to_lowercase().contains("main");
        let usual_name = usual_name.filter(|_| Some(*asides) == fewest_asides && !is_a_library);
        Rank {
            is_shell_script: path.extension().is_some_and(|end| end == "sh"),
            lacks_usual_name: usual_name.is_none(),
            uses_a_test_framework: outline.uses_a_test_framework(),
            start: outline.start,
            asides: *asides,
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
    let is_built_whole = |&index: &usize| {
        let (ours, theirs) = (files[first].language, files[index].language);
        files[index].is_built_whole()
            && ours.map(|language| &language.name) == theirs.map(|language| &language.name)
    };
    let are_copies =
        || rivals.len() < MAX_COPIES && rivals.iter().all(|&rival| program(rival) == program(first));
    if rivals.iter().all(is_built_whole) || are_copies() {
        return Ok(Some(first));
    }
    let [ours, theirs] = [first, rivals[0]].map(|index| files[index].shown());
    let extension = files[first].path.extension().unwrap_or_default().display();
    bail!("{ours} and {theirs} could each be the start; keep one, or call it main.{extension}")
}

/// Without an entry point all the sources are built, since a package may bring the `main`. If none does, the compiler says so.
fn without_a_start<'l>(
    files: &[File<'_, 'l>],
    languages: &'l Languages,
    only: Option<&'l Language>,
) -> anyhow::Result<(&'l Language, Vec<usize>)> {
    let sources = || (0..files.len()).filter(|&index| files[index].language.is_some());
    let fewest_asides = sources().map(|index| files[index].asides).min();
    let likely = || sources().filter(|&index| Some(files[index].asides) == fewest_asides);
    let paths: Vec<PathBuf> = likely().map(|index| files[index].path.into()).collect();
    let language = only.map_or_else(|| language_of(&paths, languages, "hand in one program"), Ok)?;
    Ok((language, likely().filter(|&index| language.is_source(files[index].path)).collect()))
}

fn notes(files: &[File<'_, '_>], start: Option<usize>, taken: &[usize], language: &Language) -> Vec<String> {
    // A script may load or start a file that it names in quotes.
    let quoted: HashSet<&str> =
        taken.iter().flat_map(|&index| files[index].outline.literals.iter().copied()).collect();
    let is_quoted = |path: &Path| {
        [path.file_name(), path.file_stem()]
            .iter()
            .flatten()
            .any(|name| quoted.contains(&*name.to_string_lossy()))
    };
    let is_left_out = |&index: &usize| {
        files[index].language.is_some()
            && taken.binary_search(&index).is_err()
            && !files[index].path.ends_with("__init__.py")
            && !(language.uses("{main}")
                && language.is_source(files[index].path)
                && is_quoted(files[index].path))
    };
    let left_out: Vec<String> =
        (0..files.len()).filter(is_left_out).map(|index| files[index].shown()).collect();
    let ran = start.map_or_else(|| format!("its {} sources", language.name), |start| files[start].shown());
    let classes = start.map_or(&[][..], |start| &files[start].outline.main_classes);
    let empty = taken
        .iter()
        .map(|&index| &files[index])
        .filter(|file| start.is_none() && file.bytes.trim_ascii().is_empty());
    let empty: Vec<String> = empty.map(File::shown).collect();
    [
        (!left_out.is_empty()).then(|| format!("ran {ran}, and not {}", first_few(left_out.iter()))),
        (classes.len() > 1)
            .then(|| format!("ran the class {}, and not {}", classes[0], first_few(classes[1..].iter()))),
        (!empty.is_empty()).then(|| format!("{} is empty", first_few(empty.iter()))),
    ]
    .into_iter()
    .flatten()
    .collect()
}

impl File<'_, '_> {
    fn shown(&self) -> String {
        format!("{:.100}", self.path.display().to_string())
    }

    fn is_built_whole(&self) -> bool {
        self.syntax == Syntax::Other && self.language.is_some_and(|language| !language.uses("{main}"))
    }
}
