//! `docket init`: settings for what a folder holds.

mod assignment;
mod programs;
mod suites;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, ensure};
use toml::Value;

use crate::bundle::Entry;
use crate::config::{DEFAULT_CASES, DEFAULT_FILE};
use crate::language::Languages;
use crate::model::{BuiltInProblem, Limits, Size, Time, first_few, glob_for};
use assignment::Assignment;
use programs::{Program, Role};
use suites::FoundSuite;

/// `init` reports what it found or made, and what the user still has to add.
pub struct InitOutcome {
    pub found: Vec<String>,
    pub lacks_cases: bool,
    pub lacks_program: bool,
    pub has_checker: bool,
    /// The class's work is in this folder.
    pub class: Option<String>,
}

struct Contents {
    suites: Vec<FoundSuite>,
    programs: Vec<Program>,
    assignment: Assignment,
}

impl Contents {
    fn of(folder: &Path, is_built_in: bool, languages: &Languages) -> Self {
        let (mut suites, mut programs) = (suites::find(folder, languages), programs::find(folder, languages));
        let is_package = suites.first().is_some_and(|suite| suite.cases.is_none());
        let assignment = if is_package {
            Assignment::default()
        } else {
            Assignment::find(folder, is_built_in || !suites.is_empty(), languages)
        };
        // Whatever lies in a package is its own, and it says itself which are solutions.
        if is_package && suites[0].path == "." {
            programs.clear();
        }
        // Students' folders often hold copies of the cases.
        if suites.len() > 1 {
            suites.retain(|suite| assignment.folders().all(|other| *other != suite.path));
        }
        if let Some(model) = &assignment.model {
            programs.retain(|program| {
                program.role != Role::Solution || (model != "." && assignment.support.is_none())
            });
            programs.insert(0, Program { role: Role::Solution, path: model.clone() });
        }
        Self { suites, programs, assignment }
    }

    fn programs(&self, role: Role) -> Vec<&str> {
        self.programs.iter().filter(|program| program.role == role).map(|program| &*program.path).collect()
    }
}

/// Lists a folder's names, except those that had to be decoded or that break a line, which settings cannot hold.
fn names_in(folder: &Path) -> Vec<String> {
    let names = Entry::all_in(folder).into_iter().flatten().map(|entry| entry.name);
    names.filter(|name| folder.join(name).exists() && !name.contains(char::is_control)).collect()
}

/// Writes a settings file for the folder, and overwrites nothing.
pub fn init(folder: &Path, problem: Option<&dyn BuiltInProblem>) -> anyhow::Result<InitOutcome> {
    let path = folder.join(DEFAULT_FILE);
    ensure!(
        path.symlink_metadata().is_err(),
        "{DEFAULT_FILE} is already here, and docket overwrites nothing; edit it, or move it away first"
    );
    let languages = Languages::default();
    let mut contents = Contents::of(folder, problem.is_some(), &languages);
    if let Some(problem) = problem.filter(|_| contents.suites.is_empty()) {
        write_suite(&folder.join(DEFAULT_CASES), problem)?;
        contents.suites = suites::find(folder, &languages);
    }
    File::create_new(&path)
        .and_then(|mut file| file.write_all(settings(&contents, problem).as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;

    let suite = contents.suites.first();
    let is_package = suite.is_some_and(|suite| suite.cases.is_none());
    let has_jury = !is_package && problem.is_none();
    let cases = suite.map(|FoundSuite { path, cases }| match cases {
        Some(cases) => format!("Cases: {} in {path}", cases.len()),
        None => format!("Cases: the problem package in {path}"),
    });
    let roles = [
        ("Programs", Role::Solution),
        ("Checker", Role::Checker),
        ("Interactor", Role::Interactor),
        ("Validator", Role::Validator),
        ("Generator", Role::Generator),
    ];
    let roles = roles.into_iter().filter(|(_, role)| has_jury || *role == Role::Solution);
    let programs = roles.filter_map(|(title, role)| {
        let names = contents.programs(role);
        let used = if role == Role::Solution { names.len() } else { 1 };
        (!names.is_empty()).then(|| format!("{title}: {}", first_few(names.iter().take(used))))
    });
    let Assignment { support, defaults, class, build, tests, .. } = &contents.assignment;
    let of_assignment = [
        tests.as_ref().map(|tests| tests.add_reporter(folder)).transpose()?,
        support.as_ref().map(|folder| format!("Laid over each program: {folder}")),
        defaults.as_ref().map(|folder| format!("Added where a program lacks them: {folder}")),
        build.map(|line| format!("Built with: {line}")),
    ];
    Ok(InitOutcome {
        found: cases.into_iter().chain(programs).chain(of_assignment.into_iter().flatten()).collect(),
        class: class.clone(),
        has_checker: has_jury && !contents.programs(Role::Checker).is_empty(),
        lacks_cases: suite.is_none() && tests.is_none(),
        lacks_program: problem.is_none() && !is_package && contents.programs(Role::Solution).is_empty(),
    })
}

fn write_suite(folder: &Path, problem: &dyn BuiltInProblem) -> anyhow::Result<()> {
    for file in problem.suite().dirs().flat_map(include_dir::Dir::files) {
        let path = folder.join(file.path());
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| File::create_new(&path)?.write_all(file.contents()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn settings(contents: &Contents, problem: Option<&dyn BuiltInProblem>) -> String {
    // A setting that was not found is written as a commented example.
    let set = |key: &str, found: Option<&&str>, example: &str| match found {
        Some(value) => format!("{key} = {}", Value::from(*value)),
        None => format!("# {key} = \"{example}\""),
    };
    let program = |key, role, example| set(key, contents.programs(role).first(), example);
    let mut lines =
        vec!["# Settings for docket. Options override them, and `docket run --help` lists those.".to_owned()];
    lines.extend(problem.map(|problem| set("problem", Some(&problem.name()), "")));
    let paths: Vec<&str> = contents.suites.iter().map(|suite| &*suite.path).collect();
    let Assignment { support, defaults, build, tests, .. } = &contents.assignment;
    lines.extend(tests.is_none().then(|| set("cases", paths.first(), DEFAULT_CASES)));
    lines.extend(paths.iter().skip(1).take(3).map(|other| format!("# {}", set("cases", Some(other), ""))));
    lines.push(match &contents.programs(Role::Solution)[..] {
        several @ [_, _, ..] => format!("strategy = {}", Value::from(several.to_vec())),
        one => {
            set("strategy", one.first(), "main.cpp")
                + if one.is_empty() && problem.is_some() { "  # in place of the built-in solver" } else { "" }
        }
    });
    if let Some(FoundSuite { cases: None, .. }) = contents.suites.first() {
        lines.push("\n# The package brings its own limits, validators and submissions.".to_owned());
        return lines.join("\n") + "\n";
    }
    let rules = [("support", support.as_deref()), ("defaults", defaults.as_deref()), ("build", *build)];
    let mut rules =
        Vec::from_iter(rules.iter().filter_map(|(key, value)| Some(set(key, Some(value.as_ref()?), ""))));
    if !rules.is_empty() {
        rules.insert(0, "\n[program]".to_owned());
    }
    if let Some(tests) = tests {
        lines.extend(rules);
        lines.push(format!(
            "\n# Each test that the strategy passes is a case.\n[check]\n{}",
            set("unit_tests", Some(&&*tests.line), "")
        ));
        lines.extend(
            tests.cpp_flags().map(|flags| format!("\n[languages.cpp]\n{}", set("flags", Some(&flags), ""))),
        );
        return lines.join("\n") + "\n";
    }
    if problem.is_none() {
        lines.push("\n# For `docket stress`, `docket validate` and `docket gen`.".to_owned());
        lines.push(program("generator", Role::Generator, "gen.py"));
        lines.push(program("validator", Role::Validator, "valid.py"));
    }
    lines.extend(rules);
    let Limits { time, memory, .. } = problem.map_or_else(Limits::default, BuiltInProblem::limits);
    lines.push(format!("\n[limits]\ntime = \"{}\"  # of CPU, for each case", Time(time)));
    lines.push(format!("memory = \"{}\"", Size(memory)));
    if problem.is_none() {
        lines.push("\n# Outputs are compared word by word, unless this says otherwise.".to_owned());
        lines.push("[check]\n# tolerance = 1e-6".to_owned());
        lines.push(program("checker", Role::Checker, "check.cpp"));
        lines.extend(
            contents.programs(Role::Interactor).first().map(|name| set("interactor", Some(name), "")),
        );
        if [Role::Checker, Role::Interactor].iter().any(|&role| !contents.programs(role).is_empty()) {
            lines.push("protocol = \"testlib\"  # how it is called: testlib, kattis or cms".to_owned());
        }
    }
    for Program { role, path } in &contents.programs {
        if let Role::Wrong(verdict) = role {
            let path = Value::from(&**path);
            lines.push(format!("\n# `docket validate` holds it to this verdict.\n[strategies.{path}]\nsource = {path}\nexpect = \"{verdict}\""));
        }
    }
    let cases = contents.suites.first().and_then(|suite| suite.cases.as_ref()).into_iter().flatten();
    let folders: BTreeSet<&str> = cases.filter_map(|name| Some(name.split_once('/')?.0)).collect();
    let example = folders.last().filter(|folder| folders.len() > 1 && !folder.contains(char::is_control));
    if let Some(folder) = example {
        let cases = Value::from(glob_for(folder) + "/*");
        lines.push(format!("\n# A group earns points, and can be hidden from students.\n# [groups.first]\n# cases = {cases}\n# points = 100\n# hidden = true"));
    }
    lines.join("\n") + "\n"
}
