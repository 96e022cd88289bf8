//! What a problem setter reads after a validation.

use std::fmt;

use super::audit::{self, Catches};
use super::style::{self, BAD, BOLD, DIM, WARNING, grouped, paint};
use super::table::Table;
use super::{Summary, figures};
use crate::model::{Code, Finding, Outcome, Report, Run, Severity, Validation, first_few, printable};

const FINDINGS_SHOWN: usize = 5;
const MESSAGE_LINES: usize = 6;
const NAME_WIDTH: usize = 32;
const RUN_WIDTH: usize = 48;

pub fn show(f: &mut fmt::Formatter<'_>, summary: &Summary<'_>, validation: &Validation) -> fmt::Result {
    for kind in audit::kinds(summary.report) {
        show_kind(f, &kind, summary.verbose)?;
    }
    if let Some(Catches { wrong, rows, hidden, totals }) =
        Catches::of(summary.report, validation, summary.verbose)
    {
        let mut table = Table::new(
            ["Catches".to_owned()]
                .into_iter()
                .chain(wrong.iter().map(|run| style::name(short_name(run, &wrong), 20))),
            usize::MAX,
        );
        for (name, verdicts) in rows {
            let cells = verdicts
                .iter()
                .map(|verdict| verdict.map_or_else(|| paint(DIM, audit::catch(verdict)), style::verdict));
            table.row([style::name(name, NAME_WIDTH)].into_iter().chain(cells));
        }
        table.row([paint(BOLD, "In all")].into_iter().chain(totals.into_iter().map(grouped)));
        writeln!(f, "{table}{}", style::more(hidden, "more case"))?;
    }
    if !summary.report.runs.is_empty() {
        let runs = &summary.report.runs;
        let is_scored = runs.iter().any(|run| run.score.graded.is_some());
        let mut table = Table::new(
            ["Strategy", "Expected", "Cases", "Worst"].into_iter().chain(is_scored.then_some("Score")),
            3,
        );
        for (index, run) in runs.iter().enumerate() {
            let verdicts = figures::verdicts_of(run, style::verdict);
            let [_, _, worst, _] = figures::totals(run);
            let score = run.score.graded.map(|whole| {
                format!("{} {}", style::verdict(whole), style::points(run.score.score, run.score.max_score))
            });
            table.row(
                [
                    style::name(&run.name, RUN_WIDTH),
                    printable(&validation.expectation(index)).to_string(),
                    verdicts,
                    worst,
                ]
                .into_iter()
                .chain(score),
            );
        }
        writeln!(f, "{table}")?;
    }
    if !validation.problems.is_empty() {
        let mut table = Table::new(audit::PROBLEM_HEADINGS, 2);
        for problem in &validation.problems {
            let mut row = audit::problem_row(problem);
            let outcome = problem.report.as_ref().map_or(Outcome::Undecided, Report::outcome);
            (row[0], row[1]) = (style::name(&row[0], NAME_WIDTH), paint(style::of_outcome(outcome), &row[1]));
            table.row(row);
        }
        writeln!(f, "{table}")?;
    }
    for line in validation.mutation.iter().flat_map(audit::mutation) {
        writeln!(f, "{} {}", paint(BOLD, "Mutation:"), printable(&line))?;
    }
    for skipped in &validation.not_run {
        writeln!(
            f,
            "{} {}: {}",
            paint(BOLD, "Not run:"),
            audit::checks(skipped),
            printable(&skipped.reason)
        )?;
    }
    match &validation.error {
        Some(cause) => {
            writeln!(f, "{} {}", paint(BAD, "error:"), style::message(cause, false, 20).join("\n    "))
        }
        None => Ok(()),
    }
}

/// Without its folder, unless that is all that tells it from another.
fn short_name<'a>(run: &'a Run, all: &[&'a Run]) -> &'a str {
    let last = |run: &'a Run| run.name.rsplit('/').next().unwrap_or_default();
    if all.iter().filter(|other| last(other) == last(run)).count() == 1 { last(run) } else { &run.name }
}

fn show_kind(f: &mut fmt::Formatter<'_>, kind: &[&Finding], verbose: bool) -> fmt::Result {
    let Finding { code, severity, fix, .. } = kind[0];
    writeln!(
        f,
        "{} {}",
        paint(if *severity == Severity::Error { BAD } else { WARNING }, format_args!("{severity}:")),
        paint(BOLD, code)
    )?;
    let most = if verbose || *code == Code::SurvivingMutant { usize::MAX } else { FINDINGS_SHOWN };
    for Finding { cases, message, .. } in kind.iter().take(most) {
        let names = if verbose { cases.join(", ") } else { first_few(cases.iter()) };
        let lead = if cases.is_empty() { String::new() } else { paint(BOLD, printable(&names)) + ": " };
        let lines = style::message(message, true, if verbose { usize::MAX } else { MESSAGE_LINES });
        writeln!(f, "    {lead}{}", lines.join("\n        "))?;
    }
    write!(f, "{}", style::more(kind.len().saturating_sub(most), "more finding"))?;
    writeln!(f, "    {} {}\n", paint(DIM, "fix:"), printable(fix))
}
