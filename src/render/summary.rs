//! The terminal summary. It fits about one screen however large the report, unless it is verbose.

use std::fmt;
use std::time::Duration;

use super::class::ClassSummary;
use super::conclusion::Conclusion;
use super::run::RunSummary;
use super::style::{self, WARNING, paint};
use super::{bisection, comparison, counterexample, validation};
use crate::model::{Note, NoteKind, Report, ReportKind, printable};

pub struct Summary<'a> {
    pub report: &'a Report,
    pub elapsed: Option<Duration>,
    pub verbose: bool,
    pub again: Option<RerunCommand<'a>>,
    /// The picture shows the input that `stress` found.
    pub picture: Option<&'a str>,
}

/// Returns the command that runs one case again, given the run's index and the case's name.
pub type RerunCommand<'a> = &'a dyn Fn(usize, &str) -> String;

impl<'a> Summary<'a> {
    pub fn new(report: &'a Report, elapsed: Option<Duration>, verbose: bool) -> Self {
        Self { report, elapsed, verbose, again: None, picture: None }
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { report, elapsed, verbose, again, .. } = *self;
        match (&report.comparison, &report.stress, &report.validation) {
            (Some(found), ..) => comparison::show(f, self, found)?,
            (_, Some(found), _) => counterexample::show(f, self, found)?,
            (.., Some(found)) => validation::show(f, self, found)?,
            _ if report.command == ReportKind::Grade => ClassSummary { report, verbose }.fmt(f)?,
            _ => RunSummary { report, verbose, again }.fmt(f)?,
        }
        report.bisect.as_ref().map_or(Ok(()), |search| bisection::show(f, search, verbose))?;
        f.write_str(&notes(&report.notes))?;
        let Conclusion { outcome, headline, detail } = Conclusion::of(report);
        let confined = report.isolation.sandbox.then(|| "in the sandbox".to_owned());
        let remarks: Vec<String> = elapsed.map(style::time).into_iter().chain(confined).collect();
        let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
        writeln!(f, "{} {detail}{remarks}", paint(style::of_outcome(outcome), format_args!("{headline}:")))
    }
}

pub fn notes(notes: &[Note]) -> String {
    let line = |Note { kind, text }: &Note| {
        let label = if *kind == NoteKind::Warning { "Warning:" } else { "Note:" };
        format!("{} {}\n", paint(WARNING, label), printable(text))
    };
    notes.iter().map(line).collect()
}
