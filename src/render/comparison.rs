//! The terminal summary of a comparison.

use std::fmt;

use super::changes::{self, Change, MOVED};
use super::style::{self, BAD, BOLD, DIM, GOOD, WARNING, paint};
use super::table::Table;
use super::{Summary, quality, stats, values};
use crate::model::{Comparison, Outcome, Quality, Speed, ValueComparison, first_few, printable};

const CASES_SHOWN: usize = 5;
const MESSAGE_LINES: usize = 4;
const NAME_WIDTH: usize = 40;

pub fn show(f: &mut fmt::Formatter<'_>, summary: &Summary<'_>, comparison: &Comparison) -> fmt::Result {
    for change in changes::changes(comparison) {
        show_change(f, summary, &change)?;
    }
    let total = values::total_heading(summary.report);
    let mut sides = Table::new(["", "Strategy", "Cases", "Score"].iter().chain(&total), 3);
    for (side, run) in ["Old", "New"].into_iter().zip(&summary.report.runs) {
        let verdicts = stats::verdicts_of(run, style::verdict);
        let name = style::name(&run.name, NAME_WIDTH);
        let cells = [paint(BOLD, side), name, verdicts, style::score(run.score.score)];
        sides.row(cells.into_iter().chain(total.map(|_| values::total(run))));
    }
    writeln!(f, "{sides}")?;
    if let Some(found) = &comparison.values {
        show_values(f, found)?;
    } else if comparison.moved.len() > 1 {
        let mut moved = Table::new(MOVED, 1);
        for case in &comparison.moved {
            let name = style::name(&case.name, NAME_WIDTH);
            moved.row([name].into_iter().chain(changes::timing_cells(&case.timing)));
        }
        writeln!(f, "{moved}")?;
    }
    let colour = match comparison.speed {
        _ if comparison.ignores_speed => DIM,
        Speed::Slower => BAD,
        Speed::Inconclusive => WARNING,
        Speed::Faster | Speed::Same => GOOD,
    };
    let word = paint(colour, changes::speed_word(comparison));
    writeln!(f, "{} {word}: {}", paint(BOLD, "Speed: "), changes::speed(comparison))?;
    changes::memory(comparison).map_or(Ok(()), |memory| writeln!(f, "{} {memory}", paint(BOLD, "Memory:")))
}

fn show_values(f: &mut fmt::Formatter<'_>, found: &ValueComparison) -> fmt::Result {
    for quality::Changes { headings, cases } in quality::changes(found) {
        let mut table = Table::new(headings, 1);
        for case in cases {
            table.row([style::name(&case.name, NAME_WIDTH)].into_iter().chain(quality::cells(case)));
        }
        writeln!(f, "{table}")?;
    }
    let colour = match found.quality {
        Quality::Worse => BAD,
        Quality::Inconclusive => WARNING,
        Quality::Better | Quality::Same => GOOD,
    };
    writeln!(
        f,
        "{} {}: {}",
        paint(BOLD, "Quality:"),
        paint(colour, quality::word(found.quality)),
        quality::evidence(found)
    )
}

fn show_change(f: &mut fmt::Formatter<'_>, summary: &Summary<'_>, change: &Change<'_>) -> fmt::Result {
    let title = paint(change.outcome.map_or(BOLD, style::of_outcome), format_args!("{}:", change.title));
    if matches!(change.outcome, None | Some(Outcome::Success)) && !summary.verbose {
        return writeln!(f, "{title} {}\n", printable(&first_few(change.names.iter())));
    }
    writeln!(f, "{title}")?;
    let [most, most_lines] = [CASES_SHOWN, MESSAGE_LINES].map(|most| style::limit(most, summary.verbose));
    for [old, new] in change.results(summary.report).take(most) {
        let [before, after] = [old.verdict, new.verdict].map(style::verdict);
        writeln!(f, "  {}  {before} {} {after}", paint(BOLD, printable(&new.name)), paint(DIM, "→"))?;
        let lines = style::message(changes::cause([old, new]), new.cpu.is_some(), most_lines);
        lines.iter().try_for_each(|line| writeln!(f, "      {line}"))?;
    }
    writeln!(f, "{}", style::more(change.names.len().saturating_sub(most), "more case"))
}
