//! Pages that need nothing but themselves. Users' text reaches them only through the templates'
//! escaping, or as JSON that the script sets as text.

mod data;
mod feedback;
mod pane;

use std::io::{self, Write};

use askama::Template;

use super::conclusion::Conclusion;
use super::figures::{self, HardCase, Spread, TOTALS};
use super::{audit, changes, counterexample, style};
use crate::model::{Outcome, Report, ReportKind, Verdict, printable};
pub use feedback::{feedback, feedback_files};

const CHANGES_SHOWN: &usize = &10;
pub const STYLE: &str = include_str!("style.css");
/// They share one scope.
pub const SCRIPTS: [&str; 6] = [
    include_str!("model.js"),
    include_str!("grid.js"),
    include_str!("detail.js"),
    include_str!("plot.js"),
    include_str!("explorer.js"),
    include_str!("theme.js"),
];

#[derive(Template)]
#[template(path = "report.html", config = "src/render/html/askama.toml")]
struct Page<'a> {
    report: &'a Report,
    conclusion: Conclusion,
    is_class: bool,
    spread: Option<Spread>,
    hardest: Vec<HardCase<'a>>,
    data: data::Embedded,
}

pub fn html(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let is_class = report.command == ReportKind::Grade;
    let page = Page {
        report,
        conclusion: Conclusion::of(report),
        is_class,
        spread: is_class.then(|| Spread::of(report)).flatten(),
        hardest: if is_class { figures::hardest(report) } else { Vec::new() },
        data: data::embedded(report)?,
    };
    page.write_into(out)
}

/// Its class in the style sheet, and a sign that says the same without colour.
fn look(outcome: Outcome) -> (&'static str, &'static str) {
    match outcome {
        Outcome::Success => ("good", "✓"),
        Outcome::Failure => ("bad", "✕"),
        Outcome::Undecided => ("doubtful", "!"),
    }
}

fn tally(verdicts: impl Iterator<Item = Verdict>) -> String {
    figures::tally(verdicts, |verdict| verdict.to_string())
}

fn verdicts_of(run: &crate::model::Run) -> String {
    figures::verdicts_of(run, |verdict| verdict.to_string())
}

fn paragraph(text: &str) -> String {
    style::lines(text).collect::<Vec<_>>().join("\n")
}
