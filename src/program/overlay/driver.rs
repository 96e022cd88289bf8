//! Selects the program among files of which some are the teacher's: a driver starts it, and libraries are linked in.

use std::path::Path;

use anyhow::anyhow;

use super::Overlay;
use crate::language::Language;
use crate::model::{BuildError, Verdict};
use crate::program::files::SourceFile;
use crate::program::outline::{Outline, Start, Syntax};
use crate::program::reader::SourceReader;
use crate::program::selection::{Hints, Selection, penalty, usual_start};
use crate::program::submission::SourceNote;
use crate::program::supplied::Owner;
use crate::program::{java_package, short_path};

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

/// A chooser holds one language's sources, the author's and the teacher's.
struct Chooser<'c, 'a> {
    code: &'c [SourceFile],
    owners: &'c [Owner],
    sources: Vec<Candidate>,
    language: &'a Language,
    reader: &'c SourceReader<'a>,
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
        let Some(language) = self.language else {
            return Ok(Selected { selection: among(code, &hints, reader)?, class: None, notes: Vec::new() });
        };
        let candidate = |index: usize| {
            let (path, text) = (&code[index].path, String::from_utf8_lossy(&code[index].bytes));
            let Outline { start, main_classes, .. } = Outline::of(path, &text);
            Candidate { index, owner: owners[index], start, is_driver: is_driver(path, &text), main_classes }
        };
        let sources =
            (0..code.len()).filter(|&index| language.is_source(&code[index].path)).map(candidate).collect();
        let chooser = Chooser { code, owners, sources, language, reader };
        let hints = chooser.hints(hints);
        let start = chooser.start(&hints, self.named.as_deref())?;
        let mut classes = start.iter().flat_map(|file| &file.main_classes);
        let class =
            reader.rules.main.as_ref().and_then(|main| classes.find(|class| is_class(class, main))).cloned();
        let is_driven = chooser.has_tests() || start.is_some_and(|file| file.owner != Owner::Author);
        let selected = chooser.select(Hints { start: start.map(|file| file.index), ..hints }, is_driven)?;
        Ok(Selected { class, ..selected })
    }
}

impl<'a> Chooser<'_, 'a> {
    fn of(&self, owner: Owner) -> impl Iterator<Item = &Candidate> + Clone {
        self.sources.iter().filter(move |file| file.owner == owner)
    }

    fn is_c_family(&self, file: &Candidate) -> bool {
        Syntax::of(&self.code[file.index].path).is_c_family()
    }

    /// Returns whether the teacher's sources are unit tests, to be compiled with the author's.
    fn has_tests(&self) -> bool {
        self.reader.unit_tests.is_some()
            && !self.language.is_interpreted()
            && self.of(Owner::Support).next().is_some()
    }

    fn uses_own_code(&self, selection: &Selection<'_>) -> bool {
        selection.taken.iter().any(|&index| self.owners[index] == Owner::Author)
    }

    /// An editor puts a Java class in a package without being asked.
    fn unexpected_package(&self) -> Option<String> {
        let text = |file: &Candidate| String::from_utf8_lossy(&self.code[file.index].bytes);
        let package = |file| java_package(&text(file)).map(str::to_owned);
        let package = self.of(Owner::Author).filter(|_| self.language.uses("{class}")).find_map(package)?;
        let is_known =
            |file| ["package", "import"].iter().any(|word| text(file).contains(&format!("{word} {package}")));
        (!self.of(Owner::Support).any(is_known)).then_some(package)
    }

    fn hints(&self, known: Hints<'a>) -> Hints<'a> {
        let is_library = |file: &&Candidate| {
            if self.is_c_family(file) { file.start == Start::Never } else { self.has_tests() }
        };
        Hints {
            language: Some(self.language),
            supplied: (0..self.code.len()).filter(|&index| self.owners[index] != Owner::Author).collect(),
            required: self.of(Owner::Support).filter(is_library).map(|file| file.index).collect(),
            needs_no_start: self.has_tests()
                || (!self.reader.rules.start.is_empty() && self.language.uses("{class}")),
            ..known
        }
    }

    /// Tries `--main`, the teacher's drivers, and then the file that the user `named`.
    fn start(&self, hints: &Hints<'a>, named: Option<&str>) -> Result<Option<&Candidate>, BuildError> {
        if let Some(main) = &self.reader.rules.main {
            return named_start(main, &self.sources, self.code).map(Some);
        }
        let is_tested = self.reader.unit_tests.is_some();
        let supports = self.of(Owner::Support).filter(|_| !(is_tested && self.language.is_interpreted()));
        let reaches_own_code = |file: &&Candidate| {
            let from_it =
                || among(self.code, &Hints { start: Some(file.index), ..hints.clone() }, self.reader);
            file.start == Start::Sure && from_it().is_ok_and(|selection| self.uses_own_code(&selection))
        };
        let mut drivers = Vec::from_iter(supports.clone().filter(|file| file.is_driver));
        if drivers.is_empty() {
            drivers.extend(supports.filter(reaches_own_code));
        }
        let is_named = |file: &&Candidate| {
            named.is_some_and(|named| Path::new(named).ends_with(&self.code[file.index].path))
        };
        let own = self
            .of(Owner::Author)
            .find(is_named)
            .filter(|file| !self.has_tests() && file.start == Start::Sure);
        Ok(only_driver(drivers, self.code, is_tested && self.language.uses("{class}"))?.or(own))
    }

    fn select(&self, mut hints: Hints<'a>, is_driven: bool) -> Result<Selected<'a>, BuildError> {
        let (mut selection, mut notes) = (among(self.code, &hints, self.reader)?, Vec::new());
        let (own, path) = (self.of(Owner::Author), |file: &Candidate| &self.code[file.index].path);
        let has_second_main =
            |file: &&Candidate| is_driven && file.start == Start::Sure && self.is_c_family(file);
        if let Some(file) = own.clone().find(has_second_main) {
            let text = format!(
                "{} has a `main` of its own, so it was not linked with the teacher's; remove that",
                short_path(path(file))
            );
            notes.push(SourceNote { text, verdict: Some(Verdict::CompileError) });
        }
        if let Some(package) = self.unexpected_package().filter(|_| is_driven) {
            let text = format!(
                "its classes are in the package {package:.100}, where the teacher's code does not look; remove the `package` lines"
            );
            notes.push(SourceNote { text, verdict: Some(Verdict::CompileError) });
        }
        if (is_driven || hints.needs_no_start) && !self.uses_own_code(&selection) {
            let text = "no call from the teacher's code into it was found, so check that its own code is what passed";
            notes.extend(
                is_driven.then(|| SourceNote { text: text.to_owned(), verdict: Some(Verdict::Accepted) }),
            );
            // The teacher's code may find a class by its name. If it has the solution too, the linker says so.
            let least = own.clone().map(|file| penalty(path(file))).min();
            let likeliest = own.filter(|file| Some(penalty(path(file))) == least && !has_second_main(file));
            hints.required.extend(likeliest.map(|file| file.index));
            selection = among(self.code, &hints, self.reader)?;
        }
        Ok(Selected { selection, class: None, notes })
    }
}

fn among<'a>(
    code: &[SourceFile],
    hints: &Hints<'a>,
    reader: &SourceReader<'a>,
) -> Result<Selection<'a>, BuildError> {
    Selection::among(code, reader.languages, hints).map_err(|cause| BuildError::Compile(format!("{cause:#}")))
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
fn only_driver<'c>(
    mut drivers: Vec<&'c Candidate>,
    code: &[SourceFile],
    may_tie: bool,
) -> Result<Option<&'c Candidate>, BuildError> {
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
        _ => Ok(drivers.first().copied()),
    }
}
