//! What a teacher reads after a grading.

use std::collections::BTreeMap;
use std::fmt;

use super::figures::{self, Spread};
use super::style::{self, BOLD, DIM, count, grouped, paint};
use super::table::Table;
use crate::model::{Report, Verdict, first_few, printable};

const ROWS_SHOWN: usize = 15;
const JUDGE_ERRORS_SHOWN: usize = 5;
const BAR_WIDTH: usize = 30;
const NAME_WIDTH: usize = 40;

pub struct ClassSummary<'a> {
    pub report: &'a Report,
    /// Show everyone's row.
    pub verbose: bool,
}

impl fmt::Display for ClassSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows(f)?;
        self.spread(f)?;
        self.hardest(f)?;
        self.judge_errors(f)?;
        self.reuse(f)
    }
}

impl ClassSummary<'_> {
    fn rows(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        if runs.len() > ROWS_SHOWN && !self.verbose {
            let verdicts = figures::tally(runs.iter().map(|run| run.verdict), style::verdict);
            return writeln!(
                f,
                "{} {verdicts} {}\n",
                paint(BOLD, "Verdicts:"),
                paint(DIM, "(--verbose lists everyone)")
            );
        }
        let mut table = Table::new(["Name", "Cases", "Score"], 2);
        for run in runs {
            let name = style::name(&run.name, if self.verbose { usize::MAX } else { NAME_WIDTH });
            table.row([name, figures::verdicts_of(run, style::verdict), figures::mark(run)]);
        }
        writeln!(f, "{table}")
    }

    fn spread(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(spread) = Spread::of(self.report) else { return Ok(()) };
        writeln!(f, "{} {}", paint(BOLD, "Marks"), spread.overview)?;
        let is_small = self.report.runs.len() <= ROWS_SHOWN;
        let bands = spread.bands.iter().filter(|(_, count)| *count > 0 || !is_small);
        let width = bands.clone().map(|(label, _)| label.len()).max().unwrap_or(0);
        for (label, count) in bands {
            let bar = "█".repeat((count * BAR_WIDTH).div_ceil(spread.tallest().max(BAR_WIDTH)));
            writeln!(f, "  {label:>width$} {}{bar} {}", paint(DIM, "│"), grouped(*count))?;
        }
        writeln!(f)
    }

    fn hardest(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hardest = figures::hardest(self.report);
        let mut table = Table::new(["Most failed", "By", "With"], usize::MAX);
        for case in &hardest {
            let verdicts = figures::tally(case.verdicts.iter().copied(), style::verdict);
            table.row([style::name(case.name, NAME_WIDTH), case.failed.clone(), verdicts]);
        }
        if hardest.is_empty() { Ok(()) } else { writeln!(f, "{table}") }
    }

    /// Each cause once, with those whose marks wait on it.
    fn judge_errors(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut causes = BTreeMap::<&str, (&str, Vec<String>)>::new();
        for run in &self.report.runs {
            if let Some(case) = run.cases.iter().find(|case| case.verdict == Verdict::JudgeError) {
                let whose = &mut causes.entry(&case.message).or_insert((&case.name, Vec::new())).1;
                whose.push(style::name(&run.name, NAME_WIDTH));
            }
        }
        let (most, most_lines) =
            if self.verbose { (usize::MAX, usize::MAX) } else { (JUDGE_ERRORS_SHOWN, 8) };
        for (cause, (case, whose)) in causes.iter().take(most) {
            let (verdict, case) = (style::verdict(Verdict::JudgeError), paint(BOLD, printable(case)));
            writeln!(f, "{verdict} {case} for {}", first_few(whose.iter()))?;
            style::lines(cause).take(most_lines).try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        if causes.is_empty() {
            Ok(())
        } else {
            writeln!(f, "{}", style::more(causes.len().saturating_sub(most), "more cause"))
        }
    }

    fn reuse(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reused = self.report.results().filter(|case| case.reused).count();
        if reused == 0 {
            return Ok(());
        }
        let whole = self.report.runs.iter().filter(|run| run.cases.iter().all(|case| case.reused)).count();
        let (all, whole) = (count(self.report.results().count(), "result"), count(whole, "submission"));
        let (reused, label) = (grouped(reused), paint(BOLD, "Kept results:"));
        writeln!(f, "{label} reused {reused} of {all}, {whole} in full; --fresh judges them again")
    }
}
