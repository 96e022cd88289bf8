//! Self-contained HTML pages. Users' text reaches them only through the templates'
//! escaping, or as JSON that the script sets as text.

mod data;
mod feedback;
mod pane;

use std::collections::BTreeMap;
use std::io::{self, Write};

use askama::Template;

use super::conclusion::Conclusion;
use super::stats::{self, Distribution, Hardest, TOTALS};
use super::style::{count, grouped, paragraph};
use super::{bisection, changes, counterexample, findings, quality, values};
use crate::model::{Outcome, Report, ReportKind, Run, Verdict, printable};
pub use feedback::feedback;
pub use pane::titles as pane_titles;

const CHANGES_SHOWN: &usize = &50;
/// What follows so many items of a list is folded away, under its count.
const NOTES_UNFOLDED: &usize = &8;
const FINDINGS_UNFOLDED: &usize = &50;
/// So many columns of verdicts fit across a sheet of paper.
const CATCH_COLUMNS: &usize = &12;
pub const STYLE: &str = include_str!("style.css");
/// The scripts share one scope.
pub const SCRIPTS: [&str; 10] = [
    include_str!("model.js"),
    include_str!("names.js"),
    include_str!("view.js"),
    include_str!("grid.js"),
    include_str!("detail.js"),
    include_str!("plot.js"),
    include_str!("charts.js"),
    include_str!("print.js"),
    include_str!("explorer.js"),
    include_str!("theme.js"),
];

#[derive(Template)]
#[template(path = "report.html", config = "src/render/html/askama.toml")]
struct Page<'a> {
    report: &'a Report,
    conclusion: Conclusion,
    is_class: bool,
    distribution: Option<Distribution>,
    hardest: Option<Hardest<'a>>,
    data: data::Embedded,
}

pub fn html(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let is_class = report.command == ReportKind::Grade;
    let page = Page {
        report,
        conclusion: Conclusion::of(report),
        is_class,
        distribution: is_class.then(|| Distribution::of(report)).flatten(),
        hardest: is_class.then(|| stats::hardest(report)).filter(|hardest| hardest.failed > 0),
        data: data::embedded(report)?,
    };
    page.write_into(out)
}

impl Page<'_> {
    /// Lists the students who have no mark although no judge error stopped them, by the reason.
    fn waiting(&self) -> Vec<Waiting> {
        let reason_of = |run: &Run| match run.verdict {
            _ if !self.is_class || run.marked().is_some() => None,
            Verdict::JudgeError => None,
            _ if run.is_conclusive() => Some("Still to mark by hand"),
            _ => Some("Not run on every case"),
        };
        let mut reasons = BTreeMap::<_, Vec<usize>>::new();
        for (index, run) in self.report.runs.iter().enumerate() {
            reason_of(run).into_iter().for_each(|reason| reasons.entry(reason).or_default().push(index));
        }
        reasons.into_iter().map(|(reason, runs)| Waiting { reason, runs }).collect()
    }

    /// The grid has a row for each run if there are too many for columns.
    fn layout(&self) -> &'static str {
        match self.report.runs.len() {
            count if self.is_class || count > 4 => "wide",
            ..=2 => "tall",
            _ => "broad",
        }
    }

    fn index_of(&self, name: &str) -> usize {
        self.report.runs.iter().position(|run| run.name == name).unwrap_or_default()
    }
}

struct Waiting {
    reason: &'static str,
    runs: Vec<usize>,
}

fn side(report: &Report, run: usize) -> Option<&'static str> {
    report.comparison.as_ref().map(|_| if run == 0 { "old" } else { "new" })
}

/// The sign says the same as the CSS class, without colour.
struct Icon {
    class: &'static str,
    sign: char,
}

fn icon(outcome: Outcome) -> Icon {
    match outcome {
        Outcome::Success => Icon { class: "good", sign: '✓' },
        Outcome::Failure => Icon { class: "bad", sign: '✕' },
        Outcome::Undecided => Icon { class: "doubtful", sign: '!' },
    }
}

fn tally(verdicts: impl Iterator<Item = Verdict>) -> String {
    stats::tally(verdicts, |verdict| verdict.to_string())
}
