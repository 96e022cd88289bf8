//! What people read after a run: the failures, and the totals.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use super::figures::{self, TOTALS, worth_telling};
use super::style::{self, BOLD, DIM, grouped, more, paint};
use super::summary::Again;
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
    pub again: Option<Again<'a>>,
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
    /// Strategies by cases. When there are too many cases, those that failed come first and then the slowest.
    fn grid(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        let row = |index: usize| runs.iter().map(move |run| &run.cases[index]);
        let rank = |index| {
            let passed = !row(index).any(|case| case.verdict.is_failure());
            passed.then(|| Reverse(row(index).map(|case| case.cpu).max()))
        };
        let (shown, hidden) = self.first_rows(runs.first().map_or(0, |run| run.cases.len()), GRID_ROWS, rank);
        let mut table = Table::new(["Case".to_owned()].into_iter().chain(self.run_names()), usize::MAX);
        for index in shown {
            let cell = |case: &CaseResult| {
                format!("{} {:>7}", padded(case.verdict), case.cpu.map(style::time).unwrap_or_default())
            };
            let name =
                style::name(&runs[0].cases[index].name, if self.verbose { usize::MAX } else { NAME_WIDTH });
            table.row([name].into_iter().chain(row(index).map(cell)));
        }
        writeln!(f, "{table}{}", more(hidden, "more case"))
    }

    fn failures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        let mut failures = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            failures.extend(worth_telling(run).enumerate().map(|(place, case)| (place, index, case)));
        }
        let all = failures.len();
        let mut most_lines = usize::MAX;
        if !self.verbose {
            // Each strategy's first failure comes before any strategy's second.
            failures.order_by_key(|&(place, index, _)| (place, index));
            let firsts = failures.iter().filter(|failure| failure.0 == 0).count();
            let is_long = failures.first().is_some_and(|failure| failure.2.message.lines().count() > 2);
            failures.truncate(if runs.len() > 1 || is_long {
                firsts.min(FAILURES_SHOWN)
            } else {
                FAILURES_SHOWN
            });
            most_lines =
                if runs.len() > 1 { MESSAGE_LINES / 2 } else { MESSAGE_LINES } / failures.len().max(1);
        }
        for &(_, index, case) in &failures {
            let whose = if runs.len() > 1 {
                format!(" with {}", style::name(&runs[index].name, 60))
            } else {
                String::new()
            };
            writeln!(f, "{} {}{whose}", style::verdict(case.verdict), paint(BOLD, printable(&case.name)))?;
            for line in style::message(&case.message, case.cpu.is_some(), most_lines) {
                writeln!(f, "    {line}")?;
            }
            if let Some(again) = self.again {
                writeln!(f, "    {} {}", paint(DIM, "again:"), printable(&again(index, &case.name)))?;
            }
        }
        if all > 0 { writeln!(f, "{}", more(all - failures.len(), "more failure")) } else { Ok(()) }
    }

    /// Points by group. When there are too many groups, those that lost points come first.
    fn groups(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        let Some(first) = runs.first().filter(|run| !run.score.groups.is_empty()) else { return Ok(()) };
        let row = |index: usize| runs.iter().map(move |run| &run.score.groups[index]);
        let is_full =
            |index| row(index).all(|group| group.verdict == Verdict::Accepted && group.unmet.is_empty());
        let (shown, hidden) = self.first_rows(first.score.groups.len(), GROUP_ROWS, is_full);
        let mut table = Table::new(["Group".to_owned()].into_iter().chain(self.run_names()), usize::MAX);
        for index in shown {
            let cell = |group: &GroupResult| {
                let why = match &group.unmet[..] {
                    [required, ..] => format!("needs {}", style::name(required, 16)),
                    [] => format!("{} of {} accepted", grouped(group.accepted), grouped(group.cases)),
                };
                let why = if runs.len() == 1 || !group.unmet.is_empty() {
                    paint(DIM, format_args!("  {why}"))
                } else {
                    String::new()
                };
                format!("{} {:>9}{why}", padded(group.verdict), style::points(group.score, group.max_score))
            };
            table.row(
                [style::name(&first.score.groups[index].name, NAME_WIDTH)]
                    .into_iter()
                    .chain(row(index).map(cell)),
            );
        }
        writeln!(f, "{table}{}", more(hidden, "more group"))
    }

    fn run_names(&self) -> impl Iterator<Item = String> {
        self.report.runs.iter().map(|run| style::name(&run.name, 20))
    }

    /// The indexes of the rows that rank first, in their own order, and how many are left out.
    fn first_rows<K: Ord>(&self, rows: usize, most: usize, rank: impl Fn(usize) -> K) -> (Vec<usize>, usize) {
        let mut shown: Vec<usize> = (0..rows).collect();
        // A table that is only a little too long is shown whole.
        if !self.verbose && rows > most + 4 {
            shown.sort_by_cached_key(|&index| rank(index));
            shown.truncate(most);
            shown.sort_unstable();
        }
        let hidden = rows - shown.len();
        (shown, hidden)
    }

    fn totals(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_memory = self.report.results().any(|case| case.memory_kib.is_some());
        let has_times = self.report.results().any(|case| case.cpu.is_some());
        let columns = if has_times { TOTALS.len() - usize::from(!has_memory) } else { 0 };
        let mut table = Table::new(["Strategy", "Cases", "Score"].iter().chain(&TOTALS[..columns]), 2);
        for run in &self.report.runs {
            let (score, most) = (run.score.score, run.score.max_score);
            let cells = [
                style::name(&run.name, NAME_WIDTH),
                figures::verdicts_of(run, style::verdict),
                if run.score.groups.is_empty() { style::score(score) } else { style::points(score, most) },
            ];
            table.row(cells.into_iter().chain(figures::totals(run).into_iter().take(columns)));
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
        let shown = timed
            .iter()
            .map(|&(cpu, name)| format!("{} ({})", style::name(name, NAME_WIDTH), style::time(cpu)));
        writeln!(f, "Slowest: {}", shown.collect::<Vec<_>>().join(", "))
    }
}

fn padded(verdict: Verdict) -> String {
    console::pad_str(&style::verdict(verdict), 4, console::Alignment::Left, None).into_owned()
}
