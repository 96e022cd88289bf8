//! The text of a bisection, which every report format shares, and its terminal summary.

use std::fmt;

use super::changes;
use super::style::{self, BOLD, count, paint};
use super::table::Table;
use crate::model::{Bisection, Comparison, Step, StepResult, Symptom, printable};

pub const STEP_HEADINGS: [&str; 4] = ["Tried", "Subject", "Result", "Why"];
const ROWS_SHOWN: usize = 12;

/// Returns the cells for [`STEP_HEADINGS`].
pub fn step_cells(Step { commit, result, reason }: &Step) -> [String; 4] {
    let result = match result {
        StepResult::Good => "good",
        StepResult::Bad => "bad",
        StepResult::Skipped => "skipped",
        StepResult::Unclear => "unclear",
    };
    [&commit.short_hash(), &commit.subject, result, reason].map(printable)
}

pub fn candidates_title(search: &Bisection) -> &'static str {
    if search.commit.is_some() { "First bad commit" } else { "The first bad commit is one of" }
}

/// Says what was found, or why a range is left.
pub fn summary(search: &Bisection, comparison: &Comparison) -> String {
    let did = match search.symptom {
        None if !comparison.undecided.is_empty() => return changes::summary(comparison),
        None => {
            return format!(
                "the bad commit shows no regression from the good one ({})",
                changes::summary(comparison)
            );
        }
        Some(Symptom::DoesNotBuild) => "broke the build",
        Some(Symptom::Fails) => "broke at least one case",
        Some(Symptom::Worse) => "made the values worse",
        Some(Symptom::Slower) => "made the solver slower",
    };
    if let [only] = &search.candidates[..] {
        return format!("{} {did}", printable(&only.short_hash()));
    }
    let is_left_by = |result| {
        search.steps.iter().any(|step| step.result == result && search.candidates.contains(&step.commit))
    };
    let cause = match [StepResult::Unclear, StepResult::Skipped].map(is_left_by) {
        [true, _] => "; noise hides which, and a longer --duration or more cases may tell",
        [_, true] => "; skipped commits hide which",
        _ => "",
    };
    format!("one of {} {did}{cause}", count(search.candidates.len(), "commit"))
}

pub fn show(f: &mut fmt::Formatter<'_>, search: &Bisection, verbose: bool) -> fmt::Result {
    let most = style::limit(ROWS_SHOWN, verbose);
    if !search.steps.is_empty() {
        let mut table = Table::new(STEP_HEADINGS, usize::MAX);
        for step in search.steps.iter().take(most) {
            table.row(
                step_cells(step)
                    .iter()
                    .zip([9, 30, 9, 50])
                    .map(|(cell, width)| style::name(cell, style::limit(width, verbose))),
            );
        }
        writeln!(f, "\n{table}{}", style::more(search.steps.len().saturating_sub(most), "more step"))?;
    }
    if !search.candidates.is_empty() {
        writeln!(f, "{}", paint(BOLD, format_args!("{}:", candidates_title(search))))?;
        for commit in search.candidates.iter().take(most) {
            writeln!(f, "  {} {}", printable(&commit.hash), style::name(&commit.subject, 100))?;
        }
        f.write_str(&style::more(search.candidates.len().saturating_sub(most), "more commit"))?;
    }
    Ok(())
}
