//! The terminal summary of a run: the failures, and the totals.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use super::stats::{self, TOTALS, distinct_failures};
use super::style::{self, BOLD, DIM, grouped, more, paint};
use super::summary::RerunCommand;
use super::table::Table;
use super::values::{self, RankRow, Ranking};
use crate::model::{CaseResult, GroupResult, Report, SharedSort, Verdict, printable};

const FAILURES_SHOWN: usize = 3;
const MESSAGE_LINES: usize = 12;
const GRID_ROWS: usize = 6;
const GROUP_ROWS: usize = 10;
const RUN_ROWS: usize = 10;
/// More strategies than this do not fit side by side.
const RUN_COLUMNS: usize = 6;
const DATA_COLUMNS: usize = 4;
const SLOWEST_SHOWN: usize = 3;
const NAME_WIDTH: usize = 32;

pub struct RunSummary<'a> {
    pub report: &'a Report,
    pub verbose: bool,
    pub again: Option<RerunCommand<'a>>,
}

impl fmt::Display for RunSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, has_values) = (self.report.runs.len(), self.report.objective.is_some());
        let has_figures = has_values || self.report.results().any(|case| !case.data.is_empty());
        if count == 1 && has_figures {
            self.figures(f)?;
        } else if self.verbose || (count > 1 && (count <= RUN_COLUMNS || self.report.ranking.is_empty())) {
            self.grid(f)?;
        }
        self.failures(f)?;
        self.groups(f)?;
        self.totals(f)?;
        self.ranking(f)?;
        self.slowest(f)
    }
}

impl RunSummary<'_> {
    /// Lists the cases to show. Of too many, it keeps those that failed, and then the lowest scores or the slowest.
    fn shown_cases(&self) -> Vec<usize> {
        let row = |index: usize| self.report.runs.iter().map(move |run| &run.cases[index]);
        let rank = |index| {
            let passed = !row(index).any(|case| case.verdict.is_failure());
            let least_score = row(index).map(|case| (case.score * 1e9) as u32).min();
            passed.then(|| (least_score, Reverse(row(index).map(|case| case.cpu).max())))
        };
        self.first_rows(self.report.case_names().len(), GRID_ROWS, rank)
    }

    /// Writes a lone strategy's values and data.
    fn figures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cases, shown) = (&self.report.runs[0].cases, self.shown_cases());
        let mut names = values::data_names(self.report);
        names.truncate(style::limit(DATA_COLUMNS, self.verbose));
        let of_value = if self.report.objective.is_some() { &["Value", "Best", "Score"][..] } else { &[] };
        let headings = ["Case", "Verdict", "CPU"].iter().chain(of_value).chain(&names);
        let mut table = Table::new(headings.map(|heading| style::name(heading, 16)), 2);
        for case in shown.iter().map(|&index| &cases[index]) {
            let name = style::name(&case.name, style::limit(NAME_WIDTH, self.verbose));
            let first = [name, style::verdict(case.verdict), case.cpu.map(style::time).unwrap_or_default()];
            let value = [
                values::cell(case.value),
                values::cell(case.best),
                values::relative(case).unwrap_or("-".to_owned()),
            ];
            let data = names.iter().map(|&name| values::cell(case.data.get(name).copied()));
            table.row(first.into_iter().chain(value.into_iter().take(of_value.len())).chain(data));
        }
        writeln!(f, "{table}{}", more(cases.len() - shown.len(), "more case"))
    }

    /// Writes a row for each case, and a column for each strategy.
    fn grid(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = &self.report.runs;
        let row = |index: usize| runs.iter().map(move |run| &run.cases[index]);
        let (count, shown) = (self.report.case_names().len(), self.shown_cases());
        let valued = shown.iter().flat_map(|&index| row(index)).filter_map(|case| case.value);
        let width = valued.map(|value| style::value(value).len()).max().unwrap_or(0);
        let cell = |case: &CaseResult| match values::relative(case) {
            Some(relative) => {
                format!("{} {:>width$} {relative:>6}", padded(case.verdict), values::cell(case.value))
            }
            None => format!("{} {:>7}", padded(case.verdict), case.cpu.map(style::time).unwrap_or_default()),
        };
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
        let (runs, total) = (&self.report.runs, values::total_heading(self.report));
        let mut table =
            Table::new(["Strategy", "Cases", "Score"].iter().chain(&total).chain(&TOTALS[..columns]), 2);
        let place = |index: usize| self.report.ranking.iter().position(|rank| rank.name == runs[index].name);
        let most = if self.report.ranking.is_empty() { runs.len() } else { RUN_ROWS };
        // A strategy that failed is never left out in favour of one that passed.
        let shown =
            self.first_rows(runs.len(), most, |index| (!runs[index].verdict.is_failure(), place(index)));
        for run in shown.iter().map(|&index| &runs[index]) {
            let has_groups = !run.score.groups.is_empty();
            let score = if has_groups { stats::points(run) } else { style::score(run.score.score) };
            let cells = [style::name(&run.name, NAME_WIDTH), stats::verdicts_of(run, style::verdict), score];
            let cells = cells.into_iter().chain(total.map(|_| values::total(run)));
            table.row(cells.chain(stats::totals(run).into_iter().take(columns)));
        }
        writeln!(f, "{table}{}", more(runs.len() - shown.len(), "more run"))
    }

    fn ranking(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Ranking { headings, rows }) = Ranking::of(self.report) else {
            return values::lone_rank(self.report).map_or(Ok(()), |line| writeln!(f, "{line}"));
        };
        let mut table = Table::new(headings, 3);
        let (all, shown) = (rows.len(), self.first_rows(rows.len(), RUN_ROWS, |index| index).len());
        for RankRow { place, name, cells } in rows.into_iter().take(shown) {
            table.row(
                [place, style::name(name, style::limit(NAME_WIDTH, self.verbose))].into_iter().chain(cells),
            );
        }
        writeln!(f, "{table}{}", more(all - shown, "more run"))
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
