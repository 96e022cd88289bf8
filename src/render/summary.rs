//! What people read after a run. It fits one screen however many cases there are, unless it is verbose.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::style::{self, BAD, BOLD, DIM, GOOD, WARNING, count, grouped, paint};
use super::table::Table;
use crate::model::{CaseResult, Report, Run, Verdict, printable};

const FAILURES_SHOWN: usize = 3;
const MESSAGE_LINES: usize = 12;
const GRID_ROWS: usize = 8;
const SLOWEST_SHOWN: usize = 3;
const NAME_WIDTH: usize = 32;

pub struct Summary<'a> {
    pub report: &'a Report,
    pub elapsed: Duration,
    /// Show every case and every failure.
    pub verbose: bool,
    /// The command that runs one case again, given the run's index and the case's name.
    pub again: &'a dyn Fn(usize, &str) -> String,
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_grid = self.verbose || self.report.runs.len() > 1;
        if has_grid {
            self.grid(f)?;
        }
        self.failures(f)?;
        self.totals(f)?;
        if !has_grid {
            self.slowest(f)?;
        }
        for note in &self.report.notes {
            writeln!(f, "{} {}", paint(WARNING, "Note:"), printable(note))?;
        }
        self.conclusion(f)
    }
}

impl Summary<'_> {
    fn results(&self) -> impl Iterator<Item = &CaseResult> {
        self.report.runs.iter().flat_map(|run| &run.cases)
    }

    /// Strategies by cases. When there are too many cases, those that failed come first and then the slowest.
    fn grid(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        let row = |index: usize| runs.iter().map(move |run| &run.cases[index]);
        let mut shown: Vec<usize> = (0..runs.first().map_or(0, |run| run.cases.len())).collect();
        let hidden = if self.verbose { 0 } else { shown.len().saturating_sub(GRID_ROWS) };
        if hidden > 0 {
            shown.sort_by_cached_key(|&index| {
                let passed = !row(index).any(|case| case.verdict.is_failure());
                passed.then(|| Reverse(row(index).map(|case| case.cpu).max()))
            });
            shown.truncate(GRID_ROWS);
            shown.sort_unstable();
        }
        let names = runs.iter().map(|run| style::name(&run.name, 20));
        let mut table = Table::new(["Case".to_owned()].into_iter().chain(names), usize::MAX);
        for index in shown {
            let cell = |case: &CaseResult| {
                let verdict =
                    console::pad_str(&style::verdict(case.verdict), 3, console::Alignment::Left, None)
                        .into_owned();
                case.cpu.map_or(verdict.clone(), |cpu| format!("{verdict} {:>7}", style::time(cpu)))
            };
            let name =
                style::name(&runs[0].cases[index].name, if self.verbose { usize::MAX } else { NAME_WIDTH });
            table.row([name].into_iter().chain(row(index).map(cell)));
        }
        write!(f, "{table}")?;
        if hidden > 0 {
            writeln!(
                f,
                "{}",
                paint(DIM, format_args!("… and {}; --verbose shows them all", count(hidden, "more case")))
            )?;
        }
        writeln!(f)
    }

    fn failures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut failures = Vec::new();
        for (index, run) in self.report.runs.iter().enumerate() {
            failures.extend(worth_telling(run).enumerate().map(|(place, case)| (place, index, case)));
        }
        let mut most_lines = usize::MAX;
        if !self.verbose {
            // Each strategy's first failure comes before any strategy's second.
            failures.sort_by_key(|&(place, index, _)| (place, index));
            failures.truncate(FAILURES_SHOWN);
            most_lines = MESSAGE_LINES;
        }
        let mut lines_used = 0;
        let mut told = 0;
        for &(_, index, case) in &failures {
            let lines: Vec<String> = style::lines(&case.message).collect();
            lines_used += lines.len();
            if told > 0 && lines_used > most_lines / 2 {
                break;
            }
            let run = &self.report.runs[index];
            let whose = if self.report.runs.len() > 1 {
                format!(" with {}", style::name(&run.name, 60))
            } else {
                String::new()
            };
            writeln!(f, "{} {}{whose}", style::verdict(case.verdict), paint(BOLD, printable(&case.name)))?;
            let cut = lines.len().saturating_sub(most_lines.saturating_add(1));
            for line in &lines[..lines.len() - cut] {
                writeln!(
                    f,
                    "    {}",
                    console::truncate_str(line, if self.verbose { usize::MAX } else { 400 }, "…")
                )?;
            }
            if cut > 0 {
                writeln!(
                    f,
                    "    {}",
                    paint(DIM, format_args!("… and {}; --verbose shows them", count(cut, "more line")))
                )?;
            }
            writeln!(f, "    {} {}", paint(DIM, "again:"), printable(&(self.again)(index, &case.name)))?;
            told += 1;
        }
        let untold = self.report.runs.iter().flat_map(worth_telling).count() - told;
        if untold > 0 {
            writeln!(
                f,
                "{}",
                paint(DIM, format_args!("… and {}; --verbose shows them all", count(untold, "more failure")))
            )?;
        }
        if told > 0 { writeln!(f) } else { Ok(()) }
    }

    fn totals(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_memory = self.results().any(|case| case.memory_kib.is_some());
        let headings = ["Strategy", "Cases", "Score", "Total CPU", "Median", "Worst", "Memory"];
        let columns = headings.len() - usize::from(!has_memory);
        let mut table = Table::new(&headings[..columns], 2);
        for run in &self.report.runs {
            let mut times: Vec<Duration> = run.cases.iter().filter_map(|case| case.cpu).collect();
            times.sort_unstable();
            let total = (!times.is_empty()).then(|| times.iter().sum());
            let median = total.map(|_: Duration| (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2);
            let memory = run.cases.iter().filter_map(|case| case.memory_kib).max().map(style::memory);
            let figures = [total, median, times.last().copied()]
                .map(|time| time.map(style::time))
                .into_iter()
                .chain([memory]);
            let cells = [style::name(&run.name, NAME_WIDTH), verdict_counts(run), style::score(run.score)];
            table.row(
                cells.into_iter().chain(figures.map(|figure| figure.unwrap_or("-".to_owned()))).take(columns),
            );
        }
        writeln!(f, "{table}")
    }

    fn slowest(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut timed: Vec<(Duration, &str)> =
            self.results().filter_map(|case| Some((case.cpu?, &*case.name))).collect();
        if timed.len() < 2 {
            return Ok(());
        }
        timed.sort_by_key(|&(cpu, _)| Reverse(cpu));
        let shown = timed
            .iter()
            .take(SLOWEST_SHOWN)
            .map(|&(cpu, name)| format!("{} {}", style::name(name, NAME_WIDTH), style::time(cpu)));
        writeln!(f, "Slowest: {}", shown.collect::<Vec<_>>().join(", "))
    }

    fn conclusion(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.results().count();
        let having = |wanted: Verdict| self.results().filter(|case| case.verdict == wanted).count();
        let (accepted, unjudged) = (grouped(having(Verdict::Accepted)), grouped(having(Verdict::JudgeError)));
        let of_all = count(all, if self.report.runs.len() > 1 { "result" } else { "case" });
        let (style, headline, detail) = match self.report.verdict() {
            _ if !self.report.complete => (
                WARNING,
                "Interrupted:",
                format!("{} of {of_all} not run", grouped(having(Verdict::Skipped))),
            ),
            Verdict::Accepted => (GOOD.bold(), "Passed:", format!("{accepted} of {of_all} accepted")),
            Verdict::JudgeError => (WARNING, "Could not judge:", format!("{unjudged} of {of_all}")),
            _ => (BAD, "Failed:", format!("{accepted} of {of_all} accepted")),
        };
        let confined = if self.report.isolation.sandbox { ", in the sandbox" } else { "" };
        writeln!(f, "{} {detail} ({}{confined})", paint(style, headline), style::time(self.elapsed))
    }
}

/// A run's failures, those that decide its verdict first. A build that failed is told once.
fn worth_telling(run: &Run) -> impl Iterator<Item = &CaseResult> {
    let nothing_ran = run.cases.iter().all(|case| case.cpu.is_none());
    let (errors, others): (Vec<_>, Vec<_>) = run
        .cases
        .iter()
        .filter(|case| case.verdict.is_failure())
        .partition(|case| case.verdict == Verdict::JudgeError);
    let mut failures = [errors, others].concat();
    failures.dedup_by(|later, first| nothing_ran && first.message.contains(&later.message));
    failures.into_iter()
}

fn verdict_counts(run: &Run) -> String {
    let mut counts = BTreeMap::<Verdict, usize>::new();
    for case in &run.cases {
        *counts.entry(case.verdict).or_default() += 1;
    }
    counts
        .into_iter()
        .map(|(verdict, number)| format!("{} {}", grouped(number), style::verdict(verdict)))
        .collect::<Vec<_>>()
        .join(", ")
}
