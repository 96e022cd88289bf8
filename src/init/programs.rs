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
    /// A wrong solution is meant to get this verdict.
    Wrong(Verdict),
}

#[rustfmt::skip]
const ROLES: [(Role, &[&str]); 8] = [
    (Role::Checker, &["check", "checker", "chk"]),
    (Role::Interactor, &["interact", "interactor"]),
    (Role::Validator, &["val", "valid", "validate", "validator", "verifier", "verify"]),
    (Role::Generator, &["gen", "generate", "generator"]),
    (Role::Wrong(Verdict::WrongAnswer), &["wa", "wrong"]),
    (Role::Wrong(Verdict::TimeLimit), &["tle"]),
    (Role::Wrong(Verdict::MemoryLimit), &["mle"]),
    (Role::Wrong(Verdict::RuntimeError), &["rte"]),
];

/// A program that uses testlib says what it is, whatever its name.
const TESTLIB_CALLS: [(Role, &str); 5] = [
    (Role::Checker, "registerTestlibCmd("),
    (Role::Checker, "registerChecker("),
    (Role::Interactor, "registerInteraction("),
    (Role::Validator, "registerValidation("),
    (Role::Generator, "registerGen("),
];

pub struct Program {
    pub role: Role,
    pub path: String,
}

pub fn find(folder: &Path, languages: &Languages) -> Vec<Program> {
    let is_program = |path: &String| languages.of_file(path.as_ref()).is_some() && !is_test(path.as_ref());
    let below = |inner: &'static str| {
        names_in(&folder.join(inner)).into_iter().map(move |name| format!("{inner}/{name}"))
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
    let programs =
        whole.filter_map(|(text, path)| Some(Program { role: role_of(path, text)?, path: path.clone() }));
    let mut programs: Vec<Program> = programs.collect();
    let has_solution = programs.iter().any(|program| program.role == Role::Solution);
    if !has_solution && below("src").any(|path| is_program(&path)) {
        programs.push(Program { role: Role::Solution, path: "src".to_owned() });
    }
    programs
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// Returns `None` for what is named as a checker, and cannot be one.
fn role_of(path: &str, text: &str) -> Option<Role> {
    if let Some((role, _)) = TESTLIB_CALLS.iter().find(|(_, call)| text.contains(call)) {
        return Some(*role);
    }
    let stem = stem(path).to_lowercase();
    let has_word =
        |words: &[&str]| stem.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word));
    // A script that only shares a checker's name would exit with 0, and so pass every output.
    let reads_arguments = ["argv", "args", "Args", "testlib"].iter().any(|sign| text.contains(sign));
    let fits =
        |(role, words): &&(Role, &[&str])| has_word(words) && (*role != Role::Checker || reads_arguments);
    let is_named_checker = ROLES[0].1.contains(&&*stem);
    ROLES.iter().find(fits).map(|(role, _)| *role).or((!is_named_checker).then_some(Role::Solution))
}
