//! Self-contained HTML pages. Users' text reaches them only through the templates'
//! escaping, or as JSON that the script sets as text.

mod data;
mod feedback;
mod pane;

use std::io::{self, Write};

use askama::Template;

use super::conclusion::Conclusion;
use super::stats::{self, Distribution, HardCase, TOTALS};
use super::style::paragraph;
use super::{bisection, changes, counterexample, findings, quality, values};
use crate::model::{Outcome, Report, ReportKind, Verdict, printable};
pub use feedback::feedback;
pub use pane::titles as pane_titles;

const CHANGES_SHOWN: &usize = &10;
pub const STYLE: &str = include_str!("style.css");
/// The scripts share one scope.
pub const SCRIPTS: [&str; 7] = [
    include_str!("model.js"),
    include_str!("grid.js"),
    include_str!("detail.js"),
    include_str!("plot.js"),
    include_str!("charts.js"),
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
    hardest: Vec<HardCase<'a>>,
    data: data::Embedded,
}

pub fn html(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let is_class = report.command == ReportKind::Grade;
    let page = Page {
        report,
        conclusion: Conclusion::of(report),
        is_class,
        distribution: is_class.then(|| Distribution::of(report)).flatten(),
        hardest: if is_class { stats::hardest(report) } else { Vec::new() },
        data: data::embedded(report)?,
    };
    page.write_into(out)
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
