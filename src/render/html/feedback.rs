//! A page for one student. It is made only from what [`Disclosure`] lets through.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};

use askama::Template;

use super::pane;
use super::{STYLE, paragraph, tally};
use crate::model::{CaseResult, Disclosure, Report, Run, Score, Verdict, printable};
use crate::render::{repeats, stats, style};

/// Any further failures are listed without their excerpts.
const MAX_EXPLAINED: usize = 50;
const LONGEST_FILE_STEM: usize = 200;

#[derive(Template)]
#[template(path = "feedback.html", config = "src/render/html/askama.toml")]
struct Page<'a> {
    name: &'a str,
    entries: &'a [String],
    notes: &'a [String],
    verdict: Verdict,
    is_conclusive: bool,
    mark: String,
    score: &'a Score,
    hidden_groups: Vec<&'a str>,
    obstacle: Option<&'a CaseResult>,
    visible: &'a [CaseResult],
    failures: &'a [&'a CaseResult],
    failure_messages: Vec<Cow<'a, str>>,
    hidden: String,
}

pub fn feedback(report: &Report, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let Disclosure { obstacle, mut visible, mut hidden } = Disclosure::of(report, run);
    if obstacle.is_some() {
        (visible, hidden) = Default::default();
    }
    let groups = report.suite.iter().flat_map(|suite| &suite.groups);
    let failures = visible.iter().filter(|case| case.verdict.is_failure() && case.verdict.is_conclusive());
    let failures: Vec<&CaseResult> = failures.take(MAX_EXPLAINED).collect();
    let page = Page {
        name: &run.name,
        entries: &run.entries,
        notes: &run.notes,
        verdict: run.verdict,
        is_conclusive: run.is_conclusive(),
        mark: stats::mark(run),
        score: &run.score,
        hidden_groups: groups.filter(|group| group.hidden).map(|group| &*group.name).collect(),
        obstacle,
        failures: &failures,
        failure_messages: repeats::messages(&failures),
        visible: &visible,
        hidden: tally(hidden.into_iter()),
    };
    page.write_into(out)
}

/// Returns a file name for each run's page that is valid on any system, and unique in any letter case.
pub fn feedback_files<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let file = |name: &str| {
        let is_forbidden =
            |c: char| "/\\:*?\"<>|".contains(c) || printable(&c.to_string()).len() != c.len_utf8();
        let mut stem = name[..name.floor_char_boundary(LONGEST_FILE_STEM)].replace(is_forbidden, "_");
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
