//! Looks for the suites in a folder.

use std::cmp::Reverse;
use std::path::Path;
use std::time::{Duration, Instant};

use super::names_in;
use crate::language::Languages;
use crate::model::SharedSort;
use crate::options::Selection;
use crate::package::{self, Found};
use crate::problem::Problem;
use crate::suite::{Parts, Suite};

/// Of several suites, these are preferred to a larger one.
const USUAL_SUITES: [&str; 4] = ["cases", "tests", "testcases", "data"];
const BUILD_FOLDERS: [&str; 3] = ["target", "build", "venv"];
const FOLDER_TIMEOUT: Duration = Duration::from_secs(2);
/// The search is bounded, because it may start in somebody's home folder.
const TOTAL_TIMEOUT: Duration = Duration::from_secs(10);

pub struct FoundSuite {
    pub path: String,
    /// A package has no cases here, since it brings its own settings.
    pub cases: Option<Vec<String>>,
}

/// Lists the suites in a folder, the likeliest first.
pub fn find(folder: &Path, languages: &Languages) -> Vec<FoundSuite> {
    let started = Instant::now();
    let names = names_in(folder);
    let suite_at = |name: &str| {
        let path = folder.join(name);
        let folder_started = Instant::now();
        if let Ok(Found::Package(_)) = package::find(&path) {
            return Some(FoundSuite { path: name.to_owned(), cases: None });
        }
        let is_late = || folder_started.elapsed() > FOLDER_TIMEOUT || started.elapsed() > TOTAL_TIMEOUT;
        let suite = Suite::find(&Problem::of_suite(path), &Selection::default(), &is_late).ok()?;
        let has_pairs =
            suite.cases.iter().any(|case| case.answer.is_some()) || suite.any_parts(Parts::expects_more);
        let cases = suite.cases.iter().map(|case| case.name.to_string()).collect();
        (has_pairs || (USUAL_SUITES.contains(&name) && !suite.cases.is_empty()))
            .then(|| FoundSuite { path: name.to_owned(), cases: Some(cases) })
    };
    let is_candidate = |name: &&str| {
        let is_packed = package::is_archive(name.as_ref());
        is_packed || (folder.join(name).is_dir() && !BUILD_FOLDERS.contains(name))
    };
    let mut candidates: Vec<&str> = names.iter().map(String::as_str).filter(is_candidate).collect();
    candidates.order_by_key(|name| !USUAL_SUITES.contains(name));
    let mut suites: Vec<FoundSuite> = candidates.into_iter().filter_map(suite_at).collect();
    suites.order_by_key(|suite| {
        (!USUAL_SUITES.contains(&&*suite.path), Reverse(suite.cases.as_ref().map_or(usize::MAX, Vec::len)))
    });
    // The folder itself holds all the others. It is the suite as a package, or where they are only its parts, as
    // `sample` and `secret` are. One with a program of its own is another problem.
    let size = |suite: &FoundSuite| suite.cases.as_ref().map_or(0, Vec::len);
    let is_part = |FoundSuite { path, cases }: &FoundSuite| {
        let has_program =
            names_in(&folder.join(path)).iter().any(|name| languages.of_file(name.as_ref()).is_some());
        cases.is_some() && !USUAL_SUITES.contains(&&**path) && folder.join(path).is_dir() && !has_program
    };
    let is_the_suite = |whole: &FoundSuite| {
        whole.cases.is_none() || (suites.iter().all(is_part) && size(whole) > suites.first().map_or(0, size))
    };
    suite_at(".").filter(is_the_suite).map_or(suites, |whole| vec![whole])
}
