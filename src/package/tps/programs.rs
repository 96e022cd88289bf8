//! The checker, the manager and the graders.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{Kind, Task};
use crate::content::read_settings;
use crate::model::Note;
use crate::package::draft::{Checked, Draft};
use crate::problem::{Check, Mode, Protocol, Rule};

/// Tasks from 2017 on were written for C++14 or C++17.
pub const CPP_STANDARD: &str = "gnu++17";
/// A program that is named without an extension has one of these. Each is also the name of its language's folder of graders.
const LANGUAGES: [(&str, &str); 8] = [
    ("cpp", "cpp"),
    ("c", "c"),
    ("java", "java"),
    ("py", "python"),
    ("pas", "pascal"),
    ("go", "go"),
    ("kt", "kotlin"),
    ("sh", "bash"),
];
/// A grader that reads its second argument takes the names of two pipes.
static SECOND_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)argv\s*\[\s*2|args\s*\[\s*1|paramstr\s*\(\s*2").expect("the pattern is valid")
});

/// Finds and declares the program that has this path, with or without its extension.
pub fn find(path: &str, draft: &mut Draft<'_>) -> Checked<Option<PathBuf>> {
    let stem = path.trim_end_matches(".exe");
    for name in LANGUAGES.iter().map(|(end, _)| format!("{stem}.{end}")).chain([stem.to_owned()]) {
        let full = draft.location.inside(&name)?;
        if full.is_file() {
            draft.declare(&full, CPP_STANDARD);
            return Ok(Some(full));
        }
    }
    Ok(None)
}

pub fn check(task: &Task, kind: Kind, draft: &mut Draft<'_>) -> Checked<Check> {
    let checker = if task.has_checker == Some(false) { None } else { find("checker/checker", draft)? };
    let manager = if kind == Kind::Communication { find("grader/manager", draft)? } else { None };
    if kind == Kind::Communication && manager.is_none() {
        return Err("a Communication task needs grader/manager.cpp".to_owned());
    } else if checker.is_none() && task.has_checker == Some(true) {
        return Err("has_checker is set, and there is no checker/checker.cpp".to_owned());
    } else if checker.is_none() && manager.is_none() && task.has_checker.is_none() {
        draft
            .notes
            .push(Note::warning("there is no checker/checker.cpp, so outputs are compared line by line"));
    }
    let usual = Check::default();
    let rule = if checker.is_none() && manager.is_none() { Rule::plain(Mode::Lines) } else { usual.rule };
    Ok(Check {
        rule,
        checkers: Vec::from_iter(checker),
        interactor: manager,
        protocol: Protocol::Cms,
        ..usual
    })
}

/// Returns whether the graders take the names of the manager's pipes. Newer ones use the standard streams.
pub fn add_graders(task: &Task, kind: Kind, draft: &mut Draft<'_>) -> Checked<bool> {
    draft.package.conventions.cpp_flags = vec!["-DEVAL".to_owned()];
    if !task.has_grader.unwrap_or(kind != Kind::OutputOnly) {
        return Ok(false);
    }
    let (name, mut names_pipes) = (task.grader_name.as_deref().unwrap_or("grader"), false);
    for (folder, language) in LANGUAGES {
        let path = draft.location.inside(&format!("grader/{folder}"))?;
        if path.is_dir() {
            names_pipes |= reads_arguments(&path.join(format!("{name}.{folder}")));
            draft.package.conventions.included.insert(language.to_owned(), vec![path]);
        }
    }
    let conventions = &mut draft.package.conventions;
    if task.has_grader == Some(true) && conventions.included.is_empty() {
        return Err("has_grader is set, and there is no folder such as grader/cpp".to_owned());
    }
    (conventions.drivers, conventions.module_name) =
        (vec![name.to_owned()], task.name.clone().filter(|name| !name.contains('/')));
    Ok(names_pipes && kind == Kind::Communication)
}

/// The jury's graders and tests share passwords, which contestants' copies of the samples lack.
pub fn has_secrets(draft: &Draft<'_>) -> bool {
    let folders = draft.package.conventions.included.values().flatten();
    let mut files = folders.flat_map(std::fs::read_dir).flatten().flatten();
    files.any(|file| read_settings(&file.path()).is_ok_and(|text| text.contains("BEGIN SECRET")))
}

fn reads_arguments(grader: &Path) -> bool {
    read_settings(grader).is_ok_and(|text| SECOND_ARGUMENT.is_match(&text))
}
