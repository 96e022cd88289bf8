//! The text of values and of the ranking, which every report format shares.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::style::{self, grouped};
use crate::model::{CaseResult, Objective, Rank, Report, Run, SharedSort, Verdict};

const MAX_DATA_COLUMNS: usize = 32;

/// Returns the heading of the column of [`total`], if outputs have values.
pub fn total_heading(report: &Report) -> Option<&'static str> {
    report.objective.map(|objective| if objective == Objective::Min { "Total (min)" } else { "Total (max)" })
}

/// Returns `None` if no result has a value.
pub fn sum(cases: &[CaseResult]) -> Option<f64> {
    cases.iter().filter_map(|case| case.value).reduce(|sum, value| sum + value)
}

/// A sum that lacks cases says so, since it could pass for a better one.
pub fn total(run: &Run) -> String {
    let (count, all) = (run.cases.iter().filter(|case| case.value.is_some()).count(), run.cases.len());
    match sum(&run.cases) {
        Some(sum) if count < all => format!("{} ({} of {})", style::value(sum), grouped(count), grouped(all)),
        sum => cell(sum),
    }
}

pub fn cell(value: Option<f64>) -> String {
    value.map_or("-".to_owned(), style::value)
}

/// Returns the score as a percentage, if the output has a value.
pub fn relative(case: &CaseResult) -> Option<String> {
    case.value.map(|_| format!("{}%", style::score(case.score * 100.0)))
}

/// Describes a value, as in "202, against a best of 101: 50%".
pub fn against_best(case: &CaseResult) -> Option<String> {
    Some(format!("{}, against a best of {}: {}", cell(case.value), cell(case.best), relative(case)?))
}

pub fn count_data_names(report: &Report) -> usize {
    report.results().flat_map(|case| case.data.keys()).collect::<BTreeSet<_>>().len()
}

/// Lists the names of the `[DATA]` figures in alphabetical order. Of too many, it keeps the commonest.
pub fn data_names(report: &Report) -> Vec<&str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    report.results().flat_map(|case| case.data.keys()).for_each(|name| *counts.entry(name).or_default() += 1);
    let mut names = Vec::from_iter(counts.keys().copied());
    names.order_by_key(|name| Reverse(counts[name]));
    names.truncate(MAX_DATA_COLUMNS);
    names.order();
    names
}

pub struct Ranking<'a> {
    pub headings: Vec<&'static str>,
    pub rows: Vec<RankRow<'a>>,
}

pub struct RankRow<'a> {
    pub place: String,
    pub name: &'a str,
    /// These follow the place and the name. None holds any text of the user's.
    pub cells: Vec<String>,
}

impl<'a> Ranking<'a> {
    /// Returns `None` unless several runs are ranked.
    pub fn of(report: &'a Report) -> Option<Self> {
        let has_values = report.objective.is_some();
        let has_timeouts = report.results().any(|case| case.verdict == Verdict::TimeLimit);
        let columns = [true, has_values, has_timeouts || !has_values, has_timeouts || !has_values];
        let row = |(index, rank): (usize, &'a Rank)| {
            let noise = match rank.within_noise_of {
                Some(place) => format!("within noise of rank {place}"),
                None if index == 0 => String::new(),
                None => format!("behind {index}"),
            };
            let cells = [noise, style::score(rank.mean_score * 100.0), solved(rank), par2(rank)];
            RankRow {
                place: (index + 1).to_string(),
                name: &rank.name,
                cells: shown(cells, columns).collect(),
            }
        };
        let headings = ["Rank", "Strategy"]
            .into_iter()
            .chain(shown(["Difference", "Mean score", "Solved", "PAR-2"], columns));
        let rows = report.ranking.iter().enumerate().map(row).collect();
        (report.ranking.len() > 1).then_some(Self { headings: headings.collect(), rows })
    }
}

fn shown<T>(cells: [T; 4], columns: [bool; 4]) -> impl Iterator<Item = T> {
    cells.into_iter().zip(columns).filter_map(|(cell, is_shown)| is_shown.then_some(cell))
}

/// Says how a lone strategy did against its timeouts.
pub fn lone_rank(report: &Report) -> Option<String> {
    let [rank] = &report.ranking[..] else { return None };
    Some(format!("Solved {}, with a PAR-2 of {}", solved(rank), par2(rank)))
}

fn solved(rank: &Rank) -> String {
    format!("{} of {}", grouped(rank.solved), grouped(rank.cases))
}

fn par2(rank: &Rank) -> String {
    let time = rank.par2_ms.and_then(|millis| Duration::try_from_secs_f64(millis / 1e3).ok());
    time.map_or("-".to_owned(), style::time)
}
