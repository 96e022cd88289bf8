//! The targets for the files that describe a problem.

use super::parts;
use crate::judge::score;
use crate::model::{CaseResult, Verdict};
use crate::package::{self, Found};
use crate::problem::Problem;

/// Reads a Kattis package of three cases and one solution, with these files added.
pub(crate) fn read_package(files: &[(&str, &[u8])]) -> anyhow::Result<Problem> {
    let folder = tempfile::tempdir()?;
    let cases = ["sample/1", "secret/a/1", "secret/b/1"]
        .map(|case| [".in", ".ans"].map(|end| format!("data/{case}{end}")));
    let empty = cases.iter().flatten().map(String::as_str).chain(["submissions/accepted/a.c"]);
    for (path, bytes) in empty.map(|path| (path, &b""[..])).chain(files.iter().copied()) {
        std::fs::create_dir_all(folder.path().join(path).with_file_name(""))?;
        std::fs::write(folder.path().join(path), bytes)?;
    }
    let Found::Package(location) = package::find(folder.path())? else {
        panic!("it is not known for a package")
    };
    location.read()
}

/// The parts are a package's YAML files.
pub fn packages(data: &[u8]) {
    let groups = ["data/secret/testdata.yaml", "data/secret/a/testdata.yaml", "data/secret/b/testdata.yaml"];
    let names = ["problem.yaml", "submissions/submissions.yaml"].into_iter().chain(groups);
    let Ok(problem) = read_package(&Vec::from_iter(names.zip(parts::<5>(data)))) else { return };
    let json = serde_json::to_string(&problem).unwrap();
    let copy: Problem = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&copy).unwrap(), json, "a worker would get another problem");
    let list = problem.cases.list.unwrap();
    let unrun =
        list.cases.iter().map(|case| CaseResult::failed(&case.name, Verdict::CompileError.because("")));
    assert_eq!(score(&mut Vec::from_iter(unrun), &list.groups, None).score, 0.0, "no program earns points");
}
