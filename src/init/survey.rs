//! Looks at a folder for cases and programs.

use std::cmp::Reverse;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::bundle::Entry;
use crate::content::Content;
use crate::kattis::{self, Found};
use crate::program::Languages;
use crate::suite::{Selection, Suite};

/// Of several suites, these are preferred to a larger one.
const USUAL_SUITES: [&str; 4] = ["cases", "tests", "testcases", "data"];
/// Each source in these is a program of its own.
const SOLUTION_FOLDERS: [&str; 2] = ["solutions", "sols"];
const BUILD_FOLDERS: [&str; 3] = ["target", "build", "venv"];
/// For one folder, and for all: this may be somebody's home.
const PATIENCE: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(10)];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Checker,
    Interactor,
    Validator,
    Generator,
    Solution,
}

#[rustfmt::skip]
const ROLES: [(Role, &[&str]); 4] = [
    (Role::Checker, &["check", "checker", "chk"]),
    (Role::Interactor, &["interact", "interactor"]),
    (Role::Validator, &["val", "valid", "validate", "validator"]),
    (Role::Generator, &["gen", "generate", "generator"]),
];

pub struct FoundSuite {
    pub path: String,
    /// Unless it is a package, which brings its own settings.
    pub cases: Option<Vec<String>>,
}

pub struct Survey {
    /// The likeliest first.
    pub suites: Vec<FoundSuite>,
    programs: Vec<(Role, String)>,
}

impl Survey {
    pub fn of(folder: &Path, languages: &Languages) -> anyhow::Result<Self> {
        // A name that had to be decoded, or that breaks its line, has no place in the settings.
        let entries_of = |folder: &Path| {
            let mut entries = Entry::all_in(folder)?;
            entries
                .retain(|entry| folder.join(&entry.name).exists() && !entry.name.contains(char::is_control));
            anyhow::Ok(entries.into_iter().map(|entry| entry.name).collect::<Vec<_>>())
        };
        let names = entries_of(folder)?;
        let solutions = SOLUTION_FOLDERS.iter().flat_map(|inner| {
            entries_of(&folder.join(inner))
                .unwrap_or_default()
                .into_iter()
                .map(move |name| format!("{inner}/{name}"))
        });
        let is_source =
            |name: &String| languages.of_file(name.as_ref()).is_some() && folder.join(name).is_file();
        let mut programs: Vec<_> = names
            .iter()
            .cloned()
            .chain(solutions)
            .filter(is_source)
            .map(|name| (role_of(&name), name))
            .collect();
        // A script that only shares a checker's name would exit with 0, and so pass every output.
        programs.retain(|(role, name)| *role != Role::Checker || reads_arguments(&folder.join(name)));
        let has_project = entries_of(&folder.join("src"))
            .is_ok_and(|inner| inner.iter().any(|name| is_source(&format!("src/{name}"))));
        if has_project && programs.iter().all(|(role, _)| *role != Role::Solution) {
            programs.push((Role::Solution, "src".to_owned()));
        }
        Ok(Self { suites: suites_among(folder, &names), programs })
    }

    pub fn programs(&self, role: Role) -> Vec<&str> {
        self.programs.iter().filter(|(theirs, _)| *theirs == role).map(|(_, name)| &**name).collect()
    }
}

fn role_of(name: &str) -> Role {
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let has_word =
        |words: &[&str]| stem.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word));
    ROLES.iter().find(|(_, words)| has_word(words)).map_or(Role::Solution, |(role, _)| *role)
}

fn reads_arguments(source: &Path) -> bool {
    let has = |text: &[u8], sign: &str| memchr::memmem::find(text, sign.as_bytes()).is_some();
    let signs = ["argv", "args", "Args", "testlib"];
    Content::open(source)
        .is_ok_and(|file| file.bytes().is_ok_and(|text| signs.iter().any(|sign| has(&text, sign))))
}

fn suites_among(folder: &Path, names: &[String]) -> Vec<FoundSuite> {
    let started = Instant::now();
    let look = |name: &str| {
        let (path, begun) = (folder.join(name), Instant::now());
        if let Ok(Found::Package(_)) = kattis::find(&path) {
            return Some(FoundSuite { path: name.to_owned(), cases: None });
        }
        let is_late = || begun.elapsed() > PATIENCE[0] || started.elapsed() > PATIENCE[1];
        let suite = Suite::find(&Selection { path, ..Selection::default() }, &is_late).ok()?;
        let has_pairs = suite.cases.iter().any(|case| case.answer.is_some());
        let cases = suite.cases.iter().map(|case| case.name.to_string()).collect();
        (has_pairs || (USUAL_SUITES.contains(&name) && !suite.cases.is_empty()))
            .then(|| FoundSuite { path: name.to_owned(), cases: Some(cases) })
    };
    let is_place = |name: &&str| {
        let is_packed = [".zip", ".kpp"].iter().any(|end| name.to_lowercase().ends_with(end));
        is_packed || (folder.join(name).is_dir() && !BUILD_FOLDERS.contains(name))
    };
    let mut places: Vec<&str> = names.iter().map(String::as_str).filter(is_place).collect();
    places.sort_by_key(|name| !USUAL_SUITES.contains(name));
    let mut suites: Vec<FoundSuite> = places.into_iter().filter_map(look).collect();
    suites.sort_by_key(|suite| {
        (!USUAL_SUITES.contains(&&*suite.path), Reverse(suite.cases.as_ref().map_or(usize::MAX, Vec::len)))
    });
    // The folder itself holds all the others, so it is the suite only as a package, or where they are its parts.
    match look(".") {
        Some(whole) if whole.cases.is_none() => vec![whole],
        Some(whole)
            if suites.iter().all(|suite| suite.cases.is_some() && !USUAL_SUITES.contains(&&*suite.path))
                && has_more(&whole, &suites, folder) =>
        {
            vec![whole]
        }
        _ => suites,
    }
}

/// Whether it has more cases than the likeliest suite inside it, of which none is a zip.
fn has_more(whole: &FoundSuite, inside: &[FoundSuite], folder: &Path) -> bool {
    let size = |suite: &FoundSuite| suite.cases.as_ref().map_or(0, Vec::len);
    inside.iter().all(|suite| folder.join(&suite.path).is_dir())
        && size(whole) > inside.first().map_or(0, size)
}
