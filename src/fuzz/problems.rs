//! The targets for the files that describe a problem.

use std::path::Component;

use super::{folder_of, parts};
use crate::config::{AssignmentTable, CaseSource, Settings, Table};
use crate::judge::score;
use crate::model::{CaseResult, Verdict};
use crate::package::{self, Found};
use crate::problem::Problem;

/// Reads a package of these files, and of empty ones at the other paths.
fn read(files: &[(&str, &[u8])], empty: &[&str]) -> anyhow::Result<Problem> {
    let folder = folder_of(empty.iter().map(|&path| (path, &b""[..])).chain(files.iter().copied()));
    let Found::Package(location) = package::find(folder.path())? else {
        panic!("it is not known for a package")
    };
    location.read()
}

/// Reads a Kattis package of three cases and one solution, with these files added.
pub(crate) fn read_package(files: &[(&str, &[u8])]) -> anyhow::Result<Problem> {
    let cases = ["sample/1", "secret/a/1", "secret/b/1"]
        .map(|case| [".in", ".ans"].map(|end| format!("data/{case}{end}")));
    read(
        files,
        &Vec::from_iter(cases.iter().flatten().map(String::as_str).chain(["submissions/accepted/a.c"])),
    )
}

fn assert_travels(problem: &Problem) {
    let json = serde_json::to_string(problem).unwrap();
    let copy: Problem = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&copy).unwrap(), json, "a worker would get another problem");
}

fn assert_sound(package: anyhow::Result<Problem>) {
    let Ok(mut problem) = package else { return };
    // A worker is sent no solutions.
    problem.package.iter_mut().for_each(|package| package.solutions.clear());
    assert_travels(&problem);
    let folder = &problem.conventions().unwrap().folder;
    let list = problem.cases.list.as_ref().unwrap();
    let files = list.cases.iter().flat_map(|case| case.answer.iter().chain([&case.input]));
    for path in files.map(|file| folder.join(file)).chain(problem.programs().map(Into::into)) {
        let is_inside =
            path.starts_with(folder) && path.components().all(|part| part != Component::ParentDir);
        assert!(is_inside, "{} may lead out of the package", path.display());
    }
    let unrun =
        list.cases.iter().map(|case| CaseResult::failed(&case.name, Verdict::CompileError.because("")));
    assert_eq!(score(&mut Vec::from_iter(unrun), &list.groups, None).score, 0.0, "no program earns points");
}

/// The parts are a package's YAML files.
pub fn packages(data: &[u8]) {
    let groups = ["data/secret/testdata.yaml", "data/secret/a/testdata.yaml", "data/secret/b/testdata.yaml"];
    let names = ["problem.yaml", "submissions/submissions.yaml"].into_iter().chain(groups);
    assert_sound(read_package(&Vec::from_iter(names.zip(parts::<5>(data)))));
}

/// The input is a `problem.xml`.
pub fn polygon(data: &[u8]) {
    // The comment keeps it a Polygon package, whatever the input is.
    let manifest = [b"<!-- short-name= -->", data].concat();
    let files = [("problem.xml", &manifest[..]), ("c.cpp", b"quitp")];
    assert_sound(read(&files, &["files/g.cpp", "v.cpp", "a.py", "t/1", "t/2"]));
}

/// An input of one part is Library Checker's `info.toml`, and one of two has its hashes. More parts are a TPS task's files.
pub fn tasks(data: &[u8]) {
    assert_sound(match parts(data) {
        [info, hashes, b"", b""] => {
            let hashes = Some(("hash.json", hashes)).filter(|_| !hashes.is_empty());
            let files = Vec::from_iter(hashes.into_iter().chain([("info.toml", info)]));
            read(
                &files,
                &["checker.cpp", "verifier.cpp", "gen/g.cpp", "gen/e_00.in", "sol/correct.cpp", "sol/a.cpp"],
            )
        }
        files => {
            let names = ["problem.json", "gen/data", "subtasks.json", "solutions.json"];
            let empty =
                ["gen/g.cpp", "gen/manual/m", "validator/v.cpp", "solution/a.cpp", "grader/manager.cpp"];
            read(&Vec::from_iter(names.into_iter().zip(files)), &empty)
        }
    });
}

/// The input is a `config.toml`.
pub fn settings(data: &[u8]) {
    let folder = folder_of([("config.toml", data), ("a.py", b""), ("cases/1.in", b"")]);
    let path = folder.path().join("config.toml");
    // The option keeps the input from having any other folder searched for packages.
    let options = Table { cases: Some(folder.path().join("cases")), ..Table::default() };
    if let Ok(settings) = Settings::load(Some(&path), &options, CaseSource::Description) {
        assert_travels(&settings.problem);
    }
    if let Ok(rules) = AssignmentTable::default().laid_over(Some(&path), false) {
        let stored = serde_json::to_string(&rules).unwrap();
        assert_eq!(serde_json::from_str(&stored).ok(), Some(rules), "the service would lose the rules");
    }
}
