//! The one line that every form of a report leads or ends with.

use std::fmt;
use std::time::Duration;

use super::style::{self, BAD, GOOD, WARNING, count, grouped, paint};
use crate::model::{Purpose, Report, Verdict, printable};

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Good,
    Bad,
    Doubtful,
}

pub struct Conclusion {
    pub tone: Tone,
    pub headline: &'static str,
    pub detail: String,
}

impl Conclusion {
    pub fn of(report: &Report) -> Self {
        let having =
            |wanted: Verdict| grouped(report.results().filter(|case| case.verdict == wanted).count());
        let of_all = count(report.results().count(), if report.runs.len() > 1 { "result" } else { "case" });
        let (tone, headline, mut detail) = match (report.command, report.verdict()) {
            _ if !report.complete => {
                (Tone::Doubtful, "Interrupted", format!("{} of {of_all} not run", having(Verdict::Skipped)))
            }
            (Purpose::Grade, _) => {
                let rows = count(report.runs.len(), "student");
                match report.runs.iter().filter(|run| !run.is_settled()).count() {
                    0 => (
                        Tone::Good,
                        "Graded",
                        format!("{rows} on {}", count(report.case_names().len(), "case")),
                    ),
                    open => (Tone::Doubtful, "Could not grade", format!("{} of {rows}", grouped(open))),
                }
            }
            (_, Verdict::Accepted) => {
                (Tone::Good, "Passed", format!("{} of {of_all} accepted", having(Verdict::Accepted)))
            }
            (_, Verdict::JudgeError) => {
                (Tone::Doubtful, "Could not judge", format!("{} of {of_all}", having(Verdict::JudgeError)))
            }
            _ => {
                let failed = report.results().filter(|case| case.verdict.is_failure()).count();
                (Tone::Bad, "Failed", format!("{} of {of_all}", grouped(failed)))
            }
        };
        if let Some(shard) = report.suite.as_ref().and_then(|suite| suite.shard) {
            detail += &format!(" in shard {shard}");
        }
        Self { tone, headline, detail }
    }
}

/// Ends a summary on the terminal: the notes, and then the conclusion.
pub fn ending(f: &mut fmt::Formatter<'_>, report: &Report, elapsed: Option<Duration>) -> fmt::Result {
    for note in &report.notes {
        writeln!(f, "{} {}", paint(WARNING, "Note:"), printable(note))?;
    }
    let Conclusion { tone, headline, detail } = Conclusion::of(report);
    let style = match tone {
        Tone::Good => GOOD.bold(),
        Tone::Bad => BAD,
        Tone::Doubtful => WARNING,
    };
    let confined = report.isolation.sandbox.then(|| "in the sandbox".to_owned());
    let asides: Vec<String> = elapsed.map(style::time).into_iter().chain(confined).collect();
    let asides = if asides.is_empty() { String::new() } else { format!(" ({})", asides.join(", ")) };
    writeln!(f, "{} {}{asides}", paint(style, format_args!("{headline}:")), printable(&detail))
}
