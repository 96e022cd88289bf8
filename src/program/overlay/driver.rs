//! Selects the program among files of which some are the teacher's: a driver starts it, and libraries are linked in.

use std::path::Path;

use anyhow::anyhow;

use super::Overlay;
use crate::model::{BuildError, Verdict};
use crate::program::outline::{Outline, Start, Syntax};
use crate::program::reader::SourceReader;
use crate::program::selection::{Hints, Selection, penalty, usual_start};
use crate::program::short_path;
use crate::program::source::SourceFile;
use crate::program::submission::SourceNote;
use crate::program::supplied::Owner;

const DRIVER_WORDS: [&str; 6] = ["main", "driver", "grader", "harness", "runner", "stub"];

/// Returns whether one of the teacher's files is plainly meant to start the program.
pub fn is_driver(path: &Path, text: &str) -> bool {
    let (syntax, start) = (Syntax::of(path), Outline::of(path, text).start);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let has_one_main = syntax.is_c_family() || syntax == Syntax::Go;
    let is_named = DRIVER_WORDS.iter().any(|word| stem.contains(word) && !stem.contains("domain"));
    let is_helper = path.extension().is_some_and(|end| end == "sh");
    !is_helper && ((has_one_main && start == Start::Sure) || (is_named && start != Start::Never))
}

pub struct Selected<'a> {
    pub selection: Selection<'a>,
    /// `--main` named this class.
    pub class: Option<String>,
    pub notes: Vec<SourceNote>,
}

struct Candidate {
    index: usize,
    owner: Owner,
    start: Start,
    is_driver: bool,
    main_classes: Vec<String>,
}

impl<'a> Overlay<'a> {
    /// `owners` and `hints` describe `code`.
    pub fn select(
        &self,
        code: &[SourceFile],
        owners: &[Owner],
        hints: Hints<'a>,
        reader: &SourceReader<'a>,
    ) -> Result<Selected<'a>, BuildError> {
        let among = |hints: &Hints<'a>| {
            Selection::among(code, reader.languages, hints)
                .map_err(|cause| BuildError::Compile(format!("{cause:#}")))
        };
        let Some(language) = self.language else {
            return Ok(Selected { selection: among(&hints)?, class: None, notes: Vec::new() });
        };
        let candidate = |index: usize| {
            let (path, text) = (&code[index].path, String::from_utf8_lossy(&code[index].bytes));
            let Outline { start, main_classes, .. } = Outline::of(path, &text);
            Candidate { index, owner: owners[index], start, is_driver: is_driver(path, &text), main_classes }
        };
        let sources = Vec::from_iter(
            (0..code.len()).filter(|&index| language.is_source(&code[index].path)).map(candidate),
        );
        let supports = sources.iter().filter(|file| file.owner == Owner::Support);
        let are_tests =
            reader.unit_tests.is_some() && !language.is_interpreted() && supports.clone().next().is_some();
        let is_library = |file: &&Candidate| match Syntax::of(&code[file.index].path).is_c_family() {
            true => file.start == Start::Never,
            false => are_tests,
        };
        let mut hints = Hints {
            language: Some(language),
            supplied: (0..code.len()).filter(|&index| owners[index] != Owner::Author).collect(),
            required: supports.clone().filter(is_library).map(|file| file.index).collect(),
            needs_no_start: are_tests || (!reader.rules.start.is_empty() && language.uses("{class}")),
            ..hints
        };
        let uses_own_code =
            |selection: &Selection<'_>| selection.taken.iter().any(|&index| owners[index] == Owner::Author);

        let mut class = None;
        if let Some(main) = &reader.rules.main {
            let named = named_start(main, &sources, code)?;
            class = named.main_classes.iter().find(|class| is_class(class, main)).cloned();
            hints.start = Some(named.index);
        } else if !(reader.unit_tests.is_some() && language.is_interpreted()) {
            let reaches_own_code = |file: &&Candidate| {
                file.start == Start::Sure
                    && among(&Hints { start: Some(file.index), ..hints.clone() })
                        .is_ok_and(|it| uses_own_code(&it))
            };
            let mut drivers = Vec::from_iter(supports.clone().filter(|file| file.is_driver));
            if drivers.is_empty() {
                drivers.extend(supports.filter(reaches_own_code));
            }
            hints.start =
                only_driver(drivers, code, reader.unit_tests.is_some() && language.uses("{class}"))?;
        }
        let is_driven = are_tests || hints.start.is_some_and(|start| owners[start] != Owner::Author);
        let own = sources.iter().filter(|file| file.owner == Owner::Author);
        let is_named = |file: &&Candidate| {
            self.named.as_ref().is_some_and(|named| Path::new(named).ends_with(&code[file.index].path))
        };
        hints.start = hints.start.or(own
            .clone()
            .find(is_named)
            .filter(|file| !are_tests && file.start == Start::Sure)
            .map(|file| file.index));

        let mut selection = among(&hints)?;
        let mut notes = Vec::new();
        let has_second_main = |file: &&Candidate| {
            is_driven && file.start == Start::Sure && Syntax::of(&code[file.index].path).is_c_family()
        };
        if let Some(file) = own.clone().find(has_second_main) {
            let text = format!(
                "{} has a `main` of its own, so it was not linked with the teacher's; remove that",
                short_path(&code[file.index].path)
            );
            notes.push(SourceNote { text, verdict: Some(Verdict::CompileError) });
        }
        if (is_driven || hints.needs_no_start) && !uses_own_code(&selection) {
            let text = "no call from the teacher's code into it was found, so check that its own code is what passed";
            notes.extend(
                is_driven.then(|| SourceNote { text: text.to_owned(), verdict: Some(Verdict::Accepted) }),
            );
            // The teacher's code may find a class by its name. If it has the solution too, the linker says so.
            let least = own.clone().map(|file| penalty(&code[file.index].path)).min();
            let likeliest =
                own.filter(|file| Some(penalty(&code[file.index].path)) == least && !has_second_main(file));
            hints.required.extend(likeliest.map(|file| file.index));
            selection = among(&hints)?;
        }
        Ok(Selected { selection, class, notes })
    }
}

fn is_class(class: &str, main: &str) -> bool {
    class == main || class.rsplit('.').next() == Some(main)
}

fn named_start<'c>(
    main: &str,
    sources: &'c [Candidate],
    code: &[SourceFile],
) -> Result<&'c Candidate, BuildError> {
    let wanted = main.trim_start_matches("./").to_lowercase();
    let is_named = |file: &&Candidate| {
        let path = code[file.index].path.to_string_lossy().to_lowercase();
        let path = Path::new(&path);
        path.ends_with(&wanted)
            || path.with_extension("").ends_with(&wanted)
            || file.main_classes.iter().any(|class| is_class(class, main))
    };
    let rank = |file: &&Candidate| (std::cmp::Reverse(file.owner), code[file.index].path.iter().count());
    // A lone file is often named after its author.
    let lone = || sources.first().filter(|_| sources.len() == 1);
    let found = sources.iter().filter(is_named).min_by_key(rank).or_else(lone);
    found.ok_or_else(|| BuildError::Compile(format!("it has no {main} to start from")))
}

/// Of several drivers the one with a usual name starts. Java's tests can be built without choosing.
fn only_driver(
    mut drivers: Vec<&Candidate>,
    code: &[SourceFile],
    may_tie: bool,
) -> Result<Option<usize>, BuildError> {
    let rank = |file: &&Candidate| {
        let usual = usual_start(&code[file.index].path);
        (usual.is_none(), usual, file.start, penalty(&code[file.index].path))
    };
    let best = drivers.iter().map(rank).min();
    drivers.retain(|file| Some(rank(file)) == best);
    match drivers[..] {
        [one, other, ..] if !may_tie => {
            let [one, other] = [one, other].map(|file| short_path(&code[file.index].path));
            Err(anyhow!("the teacher's {one} and {other} could each be the start; choose one with --main")
                .into())
        }
        _ => Ok(drivers.first().map(|file| file.index)),
    }
}
