//! The terminal summary of a grading.

use std::fmt;

use super::stats::{self, Band, Distribution, JudgeError};
use super::style::{self, BOLD, DIM, count, grouped, paint};
use super::table::Table;
use super::{mark, values};
use crate::model::{Report, Run, Verdict, first_few, printable};

const ROWS_SHOWN: usize = 15;
const JUDGE_ERRORS_SHOWN: usize = 5;
const BAR_WIDTH: usize = 30;
const NAME_WIDTH: usize = 40;

pub struct ClassSummary<'a> {
    pub report: &'a Report,
    pub verbose: bool,
}

impl fmt::Display for ClassSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows(f)?;
        self.changed_marks(f)?;
        self.distribution(f)?;
        self.hardest(f)?;
        self.judge_errors(f)?;
        self.reuse(f)
    }
}

impl ClassSummary<'_> {
    fn rows(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        if runs.len() > ROWS_SHOWN && !self.verbose {
            let verdicts = stats::tally(runs.iter().map(|run| run.verdict), style::verdict);
            let hint = paint(DIM, "(--verbose lists everyone)");
            return writeln!(f, "{} {verdicts} {hint}\n", paint(BOLD, "Verdicts:"));
        }
        let total = values::total_heading(self.report);
        let mut table = Table::new(["Name", "Cases", "Score"].iter().chain(&total), 2);
        for run in runs {
            let name = style::name(&run.name, style::limit(NAME_WIDTH, self.verbose));
            let cells = [name, stats::verdicts_of(run, style::verdict), stats::mark(run)];
            table.row(cells.into_iter().chain(total.map(|_| values::total(run))));
        }
        writeln!(f, "{table}")
    }

    fn changed_marks(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let explained = |run: &Run| {
            let how = printable(&mark::explanation(run.mark.as_ref()?)?);
            Some(format!("{} {}: {how}", paint(BOLD, style::name(&run.name, NAME_WIDTH)), stats::mark(run)))
        };
        let lines = Vec::from_iter(self.report.runs.iter().filter_map(explained));
        let most = style::limit(ROWS_SHOWN, self.verbose);
        lines.iter().take(most).try_for_each(|line| writeln!(f, "{line}"))?;
        let more = style::more(lines.len().saturating_sub(most), "more mark");
        if lines.is_empty() { Ok(()) } else { writeln!(f, "{more}") }
    }

    fn distribution(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(distribution) = Distribution::of(self.report) else { return Ok(()) };
        writeln!(f, "{} {}", paint(BOLD, "Marks"), distribution.overview)?;
        let is_small = self.report.runs.len() <= ROWS_SHOWN;
        let bands = distribution.bands.iter().filter(|band| band.count > 0 || !is_small);
        let width = bands.clone().map(|band| band.label.len()).max().unwrap_or(0);
        for Band { label, count } in bands {
            let bar = "█".repeat((count * BAR_WIDTH).div_ceil(distribution.largest_count().max(BAR_WIDTH)));
            writeln!(f, "  {label:>width$} {}{bar} {}", paint(DIM, "│"), grouped(*count))?;
        }
        writeln!(f)
    }

    fn hardest(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hardest = stats::hardest(self.report).cases;
        let mut table = Table::new(["Most failed", "By", "With"], usize::MAX);
        for case in &hardest {
            let verdicts = stats::tally(case.verdicts.iter().copied(), style::verdict);
            table.row([style::name(case.name, NAME_WIDTH), case.failed_of_tried.clone(), verdicts]);
        }
        if hardest.is_empty() { Ok(()) } else { writeln!(f, "{table}") }
    }

    /// Writes each cause once, with the students whom it affects.
    fn judge_errors(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let causes = stats::judge_errors(self.report);
        let most = style::limit(JUDGE_ERRORS_SHOWN, self.verbose);
        for JudgeError { cause, case, runs } in causes.iter().take(most) {
            let students =
                Vec::from_iter(runs.iter().map(|&run| style::name(&self.report.runs[run].name, NAME_WIDTH)));
            let case = paint(BOLD, printable(case));
            writeln!(f, "{} {case} for {}", style::verdict(Verdict::JudgeError), first_few(students.iter()))?;
            let mut lines = style::lines(cause).take(style::limit(8, self.verbose));
            lines.try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        let more = style::more(causes.len().saturating_sub(most), "more cause");
        if causes.is_empty() { Ok(()) } else { writeln!(f, "{more}") }
    }

    fn reuse(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reused = self.report.results().filter(|case| case.reused).count();
        if reused == 0 {
            return Ok(());
        }
        let all = count(self.report.results().count(), "result");
        let whole = self.report.runs.iter().filter(|run| run.cases.iter().all(|case| case.reused));
        let whole = count(whole.count(), "submission");
        let label = paint(BOLD, "Kept results:");
        writeln!(f, "{label} reused {} of {all}, {whole} in full; --fresh judges them again", grouped(reused))
    }
}
