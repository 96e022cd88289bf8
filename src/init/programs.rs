//! Looks for the programs in a folder, and tells from their names what each is for.

use std::path::Path;

use super::names_in;
use crate::content::Content;
use crate::language::Languages;
use crate::model::{MIB, Verdict};
use crate::program::is_test;

/// Each source in these is a program of its own.
const SOLUTION_FOLDERS: [&str; 2] = ["solutions", "sols"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Checker,
    Interactor,
    Validator,
    Generator,
    Solution,
    /// One that is meant to fail so.
    Wrong(Verdict),
}

#[rustfmt::skip]
const ROLES: [(Role, &[&str]); 8] = [
    (Role::Checker, &["check", "checker", "chk"]),
    (Role::Interactor, &["interact", "interactor"]),
    (Role::Validator, &["val", "valid", "validate", "validator"]),
    (Role::Generator, &["gen", "generate", "generator"]),
    (Role::Wrong(Verdict::WrongAnswer), &["wa", "wrong"]),
    (Role::Wrong(Verdict::TimeLimit), &["tle"]),
    (Role::Wrong(Verdict::MemoryLimit), &["mle"]),
    (Role::Wrong(Verdict::RuntimeError), &["rte"]),
];

/// Each with its path.
pub fn find(folder: &Path, languages: &Languages) -> Vec<(Role, String)> {
    let is_program = |path: &String| languages.of_file(path.as_ref()).is_some() && !is_test(path.as_ref());
    let below = |inner: &str| {
        Vec::from_iter(names_in(&folder.join(inner)).iter().map(|name| format!("{inner}/{name}")))
    };
    let paths =
        names_in(folder).into_iter().chain(SOLUTION_FOLDERS.into_iter().flat_map(below)).filter(is_program);
    let read = |path: String| {
        Some((Content::open(&folder.join(&path)).ok()?.readable_start(MIB as usize).ok()?, path))
    };
    let sources: Vec<(String, String)> = paths.filter_map(read).collect();
    let is_imported = |path: &str| {
        let imports = |line: &str| matches!(line.split_whitespace().collect::<Vec<_>>()[..], ["import" | "from", module, ..] if module == stem(path));
        sources.iter().any(|(text, other)| other != path && text.lines().any(imports))
    };
    let whole = sources.iter().filter(|(_, path)| !(path.ends_with(".py") && is_imported(path)));
    let mut programs: Vec<_> = whole.map(|(text, path)| (role_of(path, text), path.clone())).collect();
    if programs.iter().all(|(role, _)| *role != Role::Solution) && below("src").iter().any(is_program) {
        programs.push((Role::Solution, "src".to_owned()));
    }
    programs
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

fn role_of(path: &str, text: &str) -> Role {
    let stem = stem(path).to_lowercase();
    let has_word =
        |words: &[&str]| stem.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word));
    // A script that only shares a checker's name would exit with 0, and so pass every output.
    let reads_arguments = ["argv", "args", "Args", "testlib"].iter().any(|sign| text.contains(sign));
    let fits =
        |(role, words): &&(Role, &[&str])| has_word(words) && (*role != Role::Checker || reads_arguments);
    ROLES.iter().find(fits).map_or(Role::Solution, |(role, _)| *role)
}
