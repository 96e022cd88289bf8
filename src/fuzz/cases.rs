//! The targets for finding, reading and shrinking cases.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::Write;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{lines, named_files, parts, text};
use crate::model::{Budget, BuiltInProblem, Candidates, MIB};
use crate::options::Selection;
use crate::problem::{Layout, Problem};
use crate::suite::{CaseNames, Files, Suite, pair};
use crate::surveillance::Surveillance;
use crate::trial::TextShrinker;

/// A few from each pass.
fn candidates(smaller: impl Fn(usize) -> Option<Candidates>) -> impl Iterator<Item = Vec<u8>> {
    let some = |Candidates { count, make }| (0..count).step_by(count / 8 + 1).map(make);
    (0..).map_while(smaller).flat_map(some)
}

pub fn boards(data: &[u8]) {
    let is_readable = Surveillance.parse_error(data).is_none();
    let solve =
        |index: usize| (Surveillance.solvers()[index].solve)(data, &mut Budget::new(64 * MIB, &|| false));
    Surveillance.bounds(data);
    if !is_readable {
        assert!(solve(0).is_err() && Surveillance.violation(data).is_some());
    } else if Surveillance.violation(data).is_none() {
        assert_eq!(solve(0).ok(), Some(solve(2).unwrap()));
        for board in candidates(|pass| Surveillance.smaller(data, pass)) {
            assert_eq!(Surveillance.parse_error(&board), None);
        }
    }
}

/// The first line may give a layout's two patterns.
pub fn pairing(data: &[u8]) {
    let mut lines = lines(data);
    let [input, answer] = parts(lines.next().unwrap_or_default()).map(text);
    let layout = Layout::given(input, answer).unwrap_or_default();
    let paths: BTreeSet<&[u8]> = lines.filter(|path| !path.is_empty()).collect();
    let mut files = Files::default();
    paths.iter().for_each(|path| files.push(path, None));
    let Ok(found) = pair(&files, &layout) else { return };
    let (mut names, mut used) = (HashSet::new(), HashSet::new());
    for case in &found.cases {
        assert!(names.insert(&case.name), "two cases have one name");
        assert!(
            case.answer.into_iter().chain(case.input).all(|file| used.insert(file.0)),
            "a file is in two places"
        );
    }
    let names = CaseNames::new(found.cases.iter().map(|case| &case.name), layout);
    for path in paths {
        names.case_of(&text(path));
    }
}

/// The input is a suite's files. They go in a zip, so that no name becomes a path on the disk.
pub fn suites(data: &[u8]) {
    let mut zip = ZipWriter::new(tempfile::NamedTempFile::new().unwrap());
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in BTreeMap::from_iter(named_files(data)) {
        let Ok(()) = zip.start_file(name, stored) else { return };
        zip.write_all(bytes).unwrap();
    }
    let zip = zip.finish().unwrap();
    let mut problem = Problem::of_suite(zip.path().into());
    problem.cases.original_name = Some("tests".to_owned());
    let Ok(suite) = Suite::find(&problem, &Selection::default(), &|| false) else { return };
    let answers = Vec::from_iter(suite.cases.iter().filter_map(|case| case.answer));
    let mut names = HashSet::new();
    for case in &suite.cases {
        assert!(names.insert(&case.name), "two cases have one name");
        for given in suite.parts(case).into_iter().flat_map(|parts| parts.given()) {
            let leaves = given.name.starts_with('/') || given.name.split('/').any(|part| part == "..");
            assert!(!leaves, "a file would be written outside the working folder");
            assert!(
                given.file.is_none_or(|file| !answers.contains(&file)),
                "a working folder holds an answer"
            );
        }
    }
    suite.case_files().for_each(drop);
}

pub fn shrinker(data: &[u8]) {
    for is_validated in [false, true] {
        let shrinker = TextShrinker::new(data, is_validated);
        // What it offers is shrunk in its turn, by the first input's counts.
        for smaller in candidates(|pass| shrinker.smaller(data, pass)).step_by(5) {
            candidates(|pass| shrinker.smaller(&smaller, pass)).for_each(drop);
        }
    }
}
