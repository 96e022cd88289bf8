//! A page for one student. It is made only from what [`Page::new`] lets through, and of a hidden case
//! that is a count of verdicts: even a time or an exit code could carry its input out.

use std::collections::HashSet;
use std::io::{self, Write};

use askama::Template;

use super::pane::{self, TITLES};
use super::{STYLE, paragraph, tally};
use crate::model::{CaseResult, Report, Run, Score, Verdict, printable};
use crate::render::{figures, style};

/// Past these, failures are listed without their excerpts.
const MOST_EXPLAINED: usize = 50;
const LONGEST_FILE_STEM: usize = 200;

#[derive(Template)]
#[template(path = "feedback.html")]
struct Page<'a> {
    name: &'a str,
    entries: &'a [String],
    verdict: Verdict,
    is_settled: bool,
    mark: String,
    score: &'a Score,
    hidden_groups: Vec<&'a str>,
    /// Why nothing could be tried: the compiler's words, for one.
    obstacle: Option<&'a CaseResult>,
    visible: Vec<&'a CaseResult>,
    explained: Vec<&'a CaseResult>,
    hidden: String,
}

impl<'a> Page<'a> {
    fn new(report: &'a Report, run: &'a Run) -> Self {
        // A report that does not say which cases are hidden shows none.
        let mut is_hidden = vec![report.suite.is_none(); run.cases.len()];
        let hidden_groups = report.suite.iter().flat_map(|suite| &suite.groups).filter(|group| group.hidden);
        hidden_groups.clone().flat_map(|group| &group.members).for_each(|&index| is_hidden[index] = true);
        let secret: HashSet<_> = report.suite.iter().flat_map(|suite| &suite.hidden).collect();
        is_hidden
            .iter_mut()
            .zip(&run.cases)
            .for_each(|(is_hidden, case)| *is_hidden |= secret.contains(&case.name));
        let cases = |hidden: bool| {
            run.cases.iter().zip(&is_hidden).filter(move |both| *both.1 == hidden).map(|both| both.0)
        };

        let is_absent = run
            .cases
            .iter()
            .all(|case| case.verdict == Verdict::Missing && case.message == run.cases[0].message);
        let rejections = run.cases.iter().filter(|case| case.verdict == Verdict::CompileError);
        let obstacle =
            rejections.max_by_key(|case| case.message.len()).or(run.cases.first().filter(|_| is_absent));
        let visible: Vec<&CaseResult> = cases(false).filter(|_| obstacle.is_none()).collect();
        // The judge's trouble is told to the teacher: its words may hold the checker's, or this machine's paths.
        let failures = visible.iter().filter(|case| case.verdict.is_failure() && case.verdict.is_settled());
        Self {
            name: &run.name,
            entries: &run.entries,
            verdict: run.verdict,
            is_settled: run.is_settled(),
            mark: figures::mark(run),
            score: &run.score,
            hidden_groups: hidden_groups.map(|group| &*group.name).collect(),
            obstacle,
            explained: failures.take(MOST_EXPLAINED).copied().collect(),
            visible,
            hidden: tally(cases(true).filter(|_| obstacle.is_none()).map(|case| case.verdict)),
        }
    }
}

pub fn feedback(report: &Report, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    Page::new(report, run).write_into(out)
}

/// A name for each run's page that any system can hold, and that no other has in any letter case.
pub fn feedback_files<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let file = |name: &str| {
        let is_odd = |c: char| "/\\:*?\"<>|".contains(c) || printable(&c.to_string()).len() != c.len_utf8();
        let mut stem = name[..name.floor_char_boundary(LONGEST_FILE_STEM)].replace(is_odd, "_");
        if stem.is_empty() || stem.starts_with(['.', '-']) {
            stem.insert(0, '_');
        }
        let numbered = (2..).map(|number| format!("{stem} ({number}).html"));
        [format!("{stem}.html")].into_iter().chain(numbered).find(|file| taken.insert(file.to_lowercase()))
    };
    names.filter_map(file).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_page_has_a_file_of_its_own_inside_the_folder() {
        let files =
            super::feedback_files(["김가", "../a", "a/b", "a:b", "Ann", "ann", "\x1b", ""].into_iter());
        let stems = ["김가", "_.._a", "a_b", "a_b (2)", "Ann", "ann (2)", "_", "_ (2)"];
        assert_eq!(files, stems.map(|stem| format!("{stem}.html")));
    }
}
