//! The targets for finding, reading and shrinking cases.

use std::collections::{BTreeSet, HashSet};

use super::{lines, parts, text};
use crate::model::{Budget, BuiltInProblem, Candidates, MIB};
use crate::problem::Layout;
use crate::suite::{CaseNames, Files, pair};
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

pub fn shrinker(data: &[u8]) {
    for is_validated in [false, true] {
        let shrinker = TextShrinker::new(data, is_validated);
        // What it offers is shrunk in its turn, by the first input's counts.
        for smaller in candidates(|pass| shrinker.smaller(data, pass)).step_by(5) {
            candidates(|pass| shrinker.smaller(&smaller, pass)).for_each(drop);
        }
    }
}
