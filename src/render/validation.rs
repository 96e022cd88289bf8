//! The terminal summary of a validation.

use std::fmt;

use super::findings::{self, CatchRow, Catches, UNCAUGHT};
use super::style::{self, BAD, BOLD, DIM, WARNING, grouped, paint};
use super::table::Table;
use super::{Summary, stats};
use crate::model::{Code, Finding, Outcome, Report, Run, Severity, Validation, first_few, printable};

const FINDINGS_SHOWN: usize = 5;
const MESSAGE_LINES: usize = 6;
const NAME_WIDTH: usize = 32;
const RUN_WIDTH: usize = 48;

pub fn show(f: &mut fmt::Formatter<'_>, summary: &Summary<'_>, validation: &Validation) -> fmt::Result {
    let Summary { report, verbose, .. } = *summary;
    findings::kinds(report).iter().try_for_each(|kind| show_kind(f, kind, verbose))?;
    if let Some(Catches { wrong, rows, hidden, totals }) = Catches::of(report, validation, verbose) {
        let names = wrong.iter().map(|run| style::name(short_name(run, &wrong), 20));
        let mut table = Table::new(["Catches".to_owned()].into_iter().chain(names), usize::MAX);
        let cell = |verdict: Option<_>| verdict.map_or_else(|| paint(DIM, UNCAUGHT), style::verdict);
        for CatchRow { case, verdicts } in rows {
            table.row([style::name(case, NAME_WIDTH)].into_iter().chain(verdicts.into_iter().map(cell)));
        }
        table.row([paint(BOLD, "In all")].into_iter().chain(totals.into_iter().map(grouped)));
        writeln!(f, "{table}{}", style::more(hidden, "more case"))?;
    }
    if !report.runs.is_empty() {
        let score = report.runs.iter().any(|run| run.score.graded.is_some()).then_some("Score");
        let mut table = Table::new(["Strategy", "Expected", "Cases", "Worst"].into_iter().chain(score), 3);
        for (index, run) in report.runs.iter().enumerate() {
            let expected = printable(&validation.expectation(index));
            let verdicts = stats::verdicts_of(run, style::verdict);
            let [_, _, worst, _] = stats::totals(run);
            let score = run.score.graded.map(|whole| style::verdict(whole) + " " + &stats::points(run));
            table
                .row([style::name(&run.name, RUN_WIDTH), expected, verdicts, worst].into_iter().chain(score));
        }
        writeln!(f, "{table}")?;
    }
    if !validation.problems.is_empty() {
        let mut table = Table::new(findings::PROBLEM_HEADINGS, 2);
        for problem in &validation.problems {
            let mut row = findings::problem_row(problem);
            let outcome = problem.report.as_ref().map_or(Outcome::Undecided, Report::outcome);
            row[0] = style::name(&row[0], NAME_WIDTH);
            row[1] = paint(style::of_outcome(outcome), &row[1]);
            table.row(row);
        }
        writeln!(f, "{table}")?;
    }
    for line in validation.mutation.iter().flat_map(findings::mutation) {
        writeln!(f, "{} {}", paint(BOLD, "Mutation:"), printable(&line))?;
    }
    for skipped in &validation.not_run {
        let checks = findings::checks(skipped);
        writeln!(f, "{} {checks}: {}", paint(BOLD, "Not run:"), printable(&skipped.reason))?;
    }
    let Some(cause) = &validation.error else { return Ok(()) };
    writeln!(f, "{} {}", paint(BAD, "error:"), style::message(cause, false, 20).join("\n    "))
}

/// Returns a run's name without its folder, unless only the folder tells it from another.
fn short_name<'a>(run: &'a Run, all: &[&'a Run]) -> &'a str {
    let last = |run: &'a Run| run.name.rsplit('/').next().unwrap_or_default();
    if all.iter().filter(|other| last(other) == last(run)).count() == 1 { last(run) } else { &run.name }
}

fn show_kind(f: &mut fmt::Formatter<'_>, kind: &[&Finding], verbose: bool) -> fmt::Result {
    let Finding { code, severity, fix, .. } = kind[0];
    let colour = if *severity == Severity::Error { BAD } else { WARNING };
    writeln!(f, "{} {}", paint(colour, format_args!("{severity}:")), paint(BOLD, code))?;
    let most = style::limit(FINDINGS_SHOWN, verbose || *code == Code::SurvivingMutant);
    for Finding { cases, message, .. } in kind.iter().take(most) {
        let names = if verbose { cases.join(", ") } else { first_few(cases.iter()) };
        let lead = if cases.is_empty() { String::new() } else { paint(BOLD, printable(&names)) + ": " };
        let lines = style::message(message, true, style::limit(MESSAGE_LINES, verbose));
        writeln!(f, "    {lead}{}", lines.join("\n        "))?;
    }
    write!(f, "{}", style::more(kind.len().saturating_sub(most), "more finding"))?;
    writeln!(f, "    {} {}\n", paint(DIM, "fix:"), printable(fix))
}
