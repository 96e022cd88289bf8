//! The terminal summary of a run: the failures, and the totals.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use super::stats::{self, TOTALS, distinct_failures};
use super::style::{self, BOLD, DIM, grouped, more, paint};
use super::summary::RerunCommand;
use super::table::Table;
use crate::model::{CaseResult, GroupResult, Report, SharedSort, Verdict, printable};

const FAILURES_SHOWN: usize = 3;
const MESSAGE_LINES: usize = 12;
const GRID_ROWS: usize = 6;
const GROUP_ROWS: usize = 10;
const SLOWEST_SHOWN: usize = 3;
const NAME_WIDTH: usize = 32;

pub struct RunSummary<'a> {
    pub report: &'a Report,
    pub verbose: bool,
    pub again: Option<RerunCommand<'a>>,
}

impl fmt::Display for RunSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.verbose || self.report.runs.len() > 1 {
            self.grid(f)?;
        }
        self.failures(f)?;
        self.groups(f)?;
        self.totals(f)?;
        self.slowest(f)
    }
}

impl RunSummary<'_> {
    /// Writes a row for each case. When there are too many, it keeps those that failed and then the slowest.
    fn grid(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        let row = |index: usize| runs.iter().map(move |run| &run.cases[index]);
        let rank = |index| {
            let passed = !row(index).any(|case| case.verdict.is_failure());
            passed.then(|| Reverse(row(index).map(|case| case.cpu).max()))
        };
        let cell = |case: &CaseResult| {
            format!("{} {:>7}", padded(case.verdict), case.cpu.map(style::time).unwrap_or_default())
        };
        let count = runs.first().map_or(0, |run| run.cases.len());
        let shown = self.first_rows(count, GRID_ROWS, rank);
        let mut table = self.table_of_runs("Case");
        for &index in &shown {
            let name = style::name(&runs[0].cases[index].name, style::limit(NAME_WIDTH, self.verbose));
            table.row([name].into_iter().chain(row(index).map(cell)));
        }
        writeln!(f, "{table}{}", more(count - shown.len(), "more case"))
    }

    fn failures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        let has_several = runs.len() > 1;
        let mut failures = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            failures.extend(distinct_failures(run).enumerate().map(|(place, case)| (place, index, case)));
        }
        let all = failures.len();
        let mut most_lines = usize::MAX;
        if !self.verbose {
            // Each strategy's first failure comes before any strategy's second.
            failures.order_by_key(|&(place, index, _)| (place, index));
            let firsts = failures.iter().filter(|failure| failure.0 == 0).count();
            let is_long = failures.first().is_some_and(|failure| failure.2.message.lines().count() > 2);
            failures.truncate(if has_several || is_long {
                firsts.min(FAILURES_SHOWN)
            } else {
                FAILURES_SHOWN
            });
            most_lines = if has_several { MESSAGE_LINES / 2 } else { MESSAGE_LINES } / failures.len().max(1);
        }
        for &(_, index, case) in &failures {
            write!(f, "{} {}", style::verdict(case.verdict), paint(BOLD, printable(&case.name)))?;
            if has_several {
                write!(f, " with {}", style::name(&runs[index].name, 60))?;
            }
            writeln!(f, "{}", style::description(case))?;
            write!(f, "{}", style::indented(&case.message, case.cpu.is_some(), most_lines))?;
            if let Some(again) = self.again {
                writeln!(f, "    {} {}", paint(DIM, "again:"), printable(&again(index, &case.name)))?;
            }
        }
        if all > 0 { writeln!(f, "{}", more(all - failures.len(), "more failure")) } else { Ok(()) }
    }

    /// Writes each group's points. When there are too many groups, it keeps those that lost points.
    fn groups(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        let Some(first) = runs.first().filter(|run| !run.score.groups.is_empty()) else { return Ok(()) };
        let row = |index: usize| runs.iter().map(move |run| &run.score.groups[index]);
        let is_full =
            |index| row(index).all(|group| group.verdict == Verdict::Accepted && group.unmet.is_empty());
        let cell = |group: &GroupResult| {
            let remark = match &group.unmet[..] {
                [required, ..] => Some(format!("needs {}", style::name(required, 16))),
                [] if runs.len() > 1 => None,
                [] => Some(format!("{} of {} accepted", grouped(group.accepted), grouped(group.cases))),
            };
            let remark = remark.map(|text| paint(DIM, format_args!("  {text}"))).unwrap_or_default();
            format!("{} {:>9}{remark}", padded(group.verdict), style::points(group.score, group.max_score))
        };
        let groups = &first.score.groups;
        let shown = self.first_rows(groups.len(), GROUP_ROWS, is_full);
        let mut table = self.table_of_runs("Group");
        for &index in &shown {
            let name = style::name(&groups[index].name, NAME_WIDTH);
            table.row([name].into_iter().chain(row(index).map(cell)));
        }
        writeln!(f, "{table}{}", more(groups.len() - shown.len(), "more group"))
    }

    fn table_of_runs(&self, first_heading: &str) -> Table {
        let names = self.report.runs.iter().map(|run| style::name(&run.name, 20));
        Table::new([first_heading.to_owned()].into_iter().chain(names), usize::MAX)
    }

    /// Returns the indexes of the rows that rank first, in their own order.
    fn first_rows<K: Ord>(&self, rows: usize, most: usize, rank: impl Fn(usize) -> K) -> Vec<usize> {
        let mut shown: Vec<usize> = (0..rows).collect();
        // A table that is only a little too long is shown whole.
        if !self.verbose && rows > most + 4 {
            shown.sort_by_cached_key(|&index| rank(index));
            shown.truncate(most);
            shown.sort_unstable();
        }
        shown
    }

    fn totals(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_memory = self.report.results().any(|case| case.memory_kib.is_some());
        let has_times = self.report.results().any(|case| case.cpu.is_some());
        let columns = if has_times { TOTALS.len() - usize::from(!has_memory) } else { 0 };
        let mut table = Table::new(["Strategy", "Cases", "Score"].iter().chain(&TOTALS[..columns]), 2);
        for run in &self.report.runs {
            let has_groups = !run.score.groups.is_empty();
            let score = if has_groups { stats::points(run) } else { style::score(run.score.score) };
            let cells = [style::name(&run.name, NAME_WIDTH), stats::verdicts_of(run, style::verdict), score];
            table.row(cells.into_iter().chain(stats::totals(run).into_iter().take(columns)));
        }
        writeln!(f, "{table}")
    }

    fn slowest(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        let worst = |index: usize| {
            Some((runs.iter().filter_map(|run| run.cases[index].cpu).max()?, &*runs[0].cases[index].name))
        };
        let mut timed: Vec<(Duration, &str)> = Vec::new();
        for case in (0..runs.first().map_or(0, |run| run.cases.len())).filter_map(worst) {
            timed.insert(timed.partition_point(|slower| slower.0 >= case.0), case);
            timed.truncate(SLOWEST_SHOWN);
        }
        if timed.len() < 2 {
            return Ok(());
        }
        let show = |(cpu, name)| format!("{} ({})", style::name(name, NAME_WIDTH), style::time(cpu));
        writeln!(f, "Slowest: {}", timed.into_iter().map(show).collect::<Vec<_>>().join(", "))
    }
}

fn padded(verdict: Verdict) -> String {
    console::pad_str(&style::verdict(verdict), 4, console::Alignment::Left, None).into_owned()
}
