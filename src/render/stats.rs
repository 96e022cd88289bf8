//! Statistics that several report formats share: a run's totals, and a class's marks.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::style::{self, count, grouped};
use crate::model::{CaseResult, Report, Run, SharedSort, Verdict};

const BANDS: usize = 10;
const HARDEST_SHOWN: usize = 5;

pub const TOTALS: [&str; 4] = ["Total CPU", "Median", "Worst", "Memory"];

/// Returns the cells for the headings in [`TOTALS`].
pub fn totals(run: &Run) -> [String; 4] {
    let mut times: Vec<Duration> = run.cases.iter().filter_map(|case| case.cpu).collect();
    times.sort_unstable();
    let total = (!times.is_empty()).then(|| times.iter().sum());
    let median = total.map(|_: Duration| (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2);
    let memory = run.cases.iter().filter_map(|case| case.memory_kib).max().map(style::memory);
    let [total, median, worst] = [total, median, times.last().copied()].map(|time| time.map(style::time));
    [total, median, worst, memory].map(|cell| cell.unwrap_or("-".to_owned()))
}

/// Counts verdicts, as in "7 AC, 1 WA".
pub fn tally(verdicts: impl Iterator<Item = Verdict>, show: fn(Verdict) -> String) -> String {
    let mut counts = BTreeMap::<Verdict, usize>::new();
    verdicts.for_each(|verdict| *counts.entry(verdict).or_default() += 1);
    let shown = counts.into_iter().map(|(verdict, number)| format!("{} {}", grouped(number), show(verdict)));
    shown.collect::<Vec<_>>().join(", ")
}

pub fn verdicts_of(run: &Run, show: fn(Verdict) -> String) -> String {
    tally(run.cases.iter().map(|case| case.verdict), show)
}

pub fn plain_verdicts_of(run: &Run) -> String {
    verdicts_of(run, |verdict| verdict.to_string())
}

pub fn points(run: &Run) -> String {
    style::points(run.score.score, run.score.max_score)
}

/// Lists a run's failures, those that decide its verdict first. A failed build is listed once.
pub fn distinct_failures(run: &Run) -> impl Iterator<Item = &CaseResult> {
    let nothing_ran = run.cases.iter().all(|case| case.cpu.is_none() && case.excerpts.is_none());
    let failures = run.cases.iter().filter(|case| case.verdict.is_failure());
    let (errors, others): (Vec<_>, Vec<_>) = failures.partition(|case| case.verdict == Verdict::JudgeError);
    let mut failures = [errors, others].concat();
    failures.dedup_by(|later, first| {
        nothing_ran && later.verdict != Verdict::Missing && first.message.contains(&later.message)
    });
    failures.into_iter()
}

/// Returns the mark, or `?` if there is none yet.
pub fn mark(run: &Run) -> String {
    run.marked().map_or("?".to_owned(), style::score)
}

/// Puts a run's verdict in words, given the verdicts of all its cases.
pub fn meaning(verdict: Verdict, cases: impl Iterator<Item = Verdict> + Clone) -> String {
    let (missing, all) = (cases.clone().filter(|&case| case == Verdict::Missing).count(), cases.count());
    if verdict == Verdict::Missing && missing < all {
        return format!("{} of {} missing", grouped(missing), count(all, "output"));
    }
    verdict.meaning().to_owned()
}

/// These runs were stopped by the same judge error.
pub struct JudgeError<'a> {
    pub cause: &'a str,
    /// The first of the runs met it on this case.
    pub case: &'a str,
    pub runs: Vec<usize>,
}

/// Groups the runs that have a judge error by the cause of their first.
pub fn judge_errors(report: &Report) -> Vec<JudgeError<'_>> {
    let mut causes = BTreeMap::new();
    for (index, run) in report.runs.iter().enumerate() {
        if let Some(case) = run.cases.iter().find(|case| case.verdict == Verdict::JudgeError) {
            let new = || JudgeError { cause: &case.message, case: &case.name, runs: Vec::new() };
            causes.entry(&case.message).or_insert_with(new).runs.push(index);
        }
    }
    causes.into_values().collect()
}

/// The distribution counts only conclusive marks.
pub struct Distribution {
    pub overview: String,
    /// The bands run from full marks down to none.
    pub bands: Vec<Band>,
}

pub struct Band {
    pub label: String,
    pub count: usize,
}

impl Distribution {
    pub fn of(report: &Report) -> Option<Self> {
        let full = Some(report.runs.first()?.max_mark()).filter(|most| most.is_finite());
        let mut marks: Vec<f64> = report.runs.iter().filter_map(Run::marked).collect();
        marks.sort_by(f64::total_cmp);
        let (lowest, highest, count) = (*marks.first()?, *marks.last()?, marks.len());
        let most = full.unwrap_or(highest);
        let mean = marks.iter().sum::<f64>() / count as f64;
        let median = marks[(count - 1) / 2].midpoint(marks[count / 2]);
        let [most_shown, mean, median, lowest, highest] =
            [most, mean, median, lowest, highest].map(style::score);
        let scale = full.map_or("with no maximum".to_owned(), |_| format!("out of {most_shown}"));
        let mut overview = format!("{scale}: mean {mean}, median {median}, from {lowest} to {highest}");
        if count < report.runs.len() {
            overview += &format!("; not counting {} without a mark", grouped(report.runs.len() - count));
        }

        let edge = |band: usize| most * band as f64 / BANDS as f64;
        let band_of = |mark: f64| match mark {
            _ if mark >= most => BANDS + 1,
            ..=0.0 => 0,
            _ => (1..BANDS).filter(|&band| mark + 1e-9 >= edge(band)).count() + 1,
        };
        let band = |band: usize| {
            let label = match band {
                0 => "0".to_owned(),
                1 => format!("<{}", style::score(edge(1))),
                2..=BANDS => format!("{} to <{}", style::score(edge(band - 1)), style::score(edge(band))),
                _ if marks[count - 1] > most => format!("{most_shown}+"),
                _ => most_shown.clone(),
            };
            Band { label, count: marks.iter().filter(|&&mark| band_of(mark) == band).count() }
        };
        Some(Self { overview, bands: (0..=BANDS + 1).rev().map(band).collect() })
    }

    pub fn largest_count(&self) -> usize {
        self.bands.iter().map(|band| band.count).fold(1, usize::max)
    }
}

pub struct HardCase<'a> {
    pub name: &'a str,
    pub failed_of_tried: String,
    pub verdicts: Vec<Verdict>,
}

pub struct Hardest<'a> {
    pub cases: Vec<HardCase<'a>>,
    /// So many cases were failed by anyone.
    pub failed: usize,
    /// So many people sent nothing that could be run, and do not count.
    pub untried: usize,
}

/// Lists the cases that most people failed, among those whose work could be run at all.
pub fn hardest(report: &Report) -> Hardest<'_> {
    let is_untried = |case: &CaseResult| matches!(case.verdict, Verdict::CompileError | Verdict::Missing);
    let tried: Vec<&Run> = report.runs.iter().filter(|run| !run.cases.iter().all(is_untried)).collect();
    let verdicts = |index: usize| {
        tried.iter().map(move |run| run.cases[index].verdict).filter(|verdict| verdict.is_conclusive())
    };
    let failures = |index| verdicts(index).filter(|verdict| verdict.is_failure());
    let mut failed: Vec<_> =
        report.case_names().enumerate().map(|(index, name)| (failures(index).count(), index, name)).collect();
    failed.retain(|&(count, ..)| count > 0);
    failed.order_by_key(|&(count, ..)| Reverse(count));
    let hard = failed.iter().take(HARDEST_SHOWN).map(|&(count, index, name)| HardCase {
        name,
        failed_of_tried: format!("{} of {}", grouped(count), grouped(verdicts(index).count())),
        verdicts: failures(index).collect(),
    });
    Hardest { cases: hard.collect(), failed: failed.len(), untried: report.runs.len() - tried.len() }
}
