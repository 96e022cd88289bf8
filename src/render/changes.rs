//! The text of a comparison, which every report format shares.

use std::sync::Arc;
use std::time::Duration;

use super::quality;
use super::style::{self, count, grouped};
use crate::model::{CaseResult, Comparison, Outcome, Report, Speed, Timing, Verdict};

pub const MOVED: [&str; 5] = ["Moved most", "Old", "New", "Ratio", "95% interval"];

/// A change lists the cases that changed in the same way.
pub struct Change<'a> {
    pub title: &'static str,
    pub outcome: Option<Outcome>,
    pub names: &'a [Arc<str>],
}

/// Lists the changes that have any cases, the most serious first.
pub fn changes(comparison: &Comparison) -> Vec<Change<'_>> {
    let all = [
        ("Could not be compared", Some(Outcome::Undecided), &comparison.undecided),
        ("Newly failing", Some(Outcome::Failure), &comparison.newly_failing),
        ("Failing, with no old result", Some(Outcome::Failure), &comparison.failing_without_baseline),
        ("Fixed", Some(Outcome::Success), &comparison.fixed),
        ("Still failing", None, &comparison.still_failing),
        ("Added", None, &comparison.added),
        ("Removed", None, &comparison.removed),
        ("Edited", None, &comparison.edited),
        ("Not judged before", None, &comparison.unjudged_before),
    ];
    let all = all.into_iter().filter(|(.., names)| !names.is_empty());
    all.map(|(title, outcome, names)| Change { title, outcome, names }).collect()
}

impl<'a> Change<'a> {
    /// Returns each case's old and new result.
    pub fn results<'r>(&self, report: &'r Report) -> impl Iterator<Item = [&'r CaseResult; 2]> + use<'a, 'r> {
        let mut names = self.names.iter().peekable();
        // The names are in the runs' order.
        let both = report.runs[0].cases.iter().zip(&report.runs[1].cases);
        both.filter(move |(case, _)| names.next_if(|name| **name == case.name).is_some())
            .map(|(old, new)| [old, new])
    }
}

/// Returns the message that explains a change.
pub fn cause([old, new]: [&CaseResult; 2]) -> &str {
    let judge_error = [new, old].into_iter().find(|case| case.verdict == Verdict::JudgeError);
    let is_notable = new.verdict.is_failure() || new.points() != old.points();
    judge_error.or(is_notable.then_some(new)).map_or("", |case| &case.message)
}

/// Summarises a comparison, as in "1 newly failing, 2 fixed; speed: slower".
pub fn summary(comparison: &Comparison) -> String {
    let tally = |Change { title, names, .. }| {
        format!("{} {}", grouped(names.len()), title.to_lowercase().replace(',', ""))
    };
    let counts = changes(comparison).into_iter().map(tally).collect::<Vec<_>>().join(", ");
    let unchanged = if comparison.values.is_some() { "no verdict changed" } else { "no case changed" };
    let counts = if counts.is_empty() { unchanged.to_owned() } else { counts };
    let quality =
        comparison.values.as_ref().map(|values| format!("quality: {}", quality::word(values.quality)));
    let speed = (!comparison.ignores_speed)
        .then(|| format!("speed: {}{}", speed_word(comparison), timed_cases(comparison)));
    Vec::from_iter([counts].into_iter().chain(quality).chain(speed)).join("; ")
}

/// Says which cases were timed, unless all were.
fn timed_cases(comparison: &Comparison) -> &'static str {
    let is_partial = comparison.overall.ratio.is_some() && !changes(comparison).is_empty();
    if is_partial { " on the cases that both pass" } else { "" }
}

pub fn speed_word(comparison: &Comparison) -> &'static str {
    match comparison.speed {
        _ if comparison.ignores_speed => "not judged",
        Speed::Slower => "slower",
        Speed::Faster => "faster",
        Speed::Same => "same",
        Speed::Inconclusive => "inconclusive",
    }
}

/// Describes the measurements on which the speed verdict rests.
pub fn speed(comparison: &Comparison) -> String {
    let [old, new, ratio, interval] = timing_cells(&comparison.overall);
    let threshold = format!("threshold {}%", style::score(comparison.threshold * 100.0));
    let times = format!("{old} → {new} of CPU time{}, {ratio}", timed_cases(comparison));
    let rounds = count(comparison.rounds, "round");
    let fix = if comparison.speed == Speed::Inconclusive { "; a longer --duration may tell" } else { "" };
    match (comparison.overall.ratio, comparison.overall.interval) {
        (None, _) => "there is no timed case that both sides pass".to_owned(),
        _ if comparison.ignores_speed => times,
        (_, None) => format!("{times}, from single timings, which are too few to tell"),
        _ => format!("{times} (95% interval {interval}, {rounds}, {threshold}){fix}"),
    }
}

pub fn memory(comparison: &Comparison) -> Option<String> {
    let (old, new) = comparison.old_memory_kib.zip(comparison.new_memory_kib)?;
    let ratio = new as f64 / old.max(1) as f64;
    Some(format!("{} → {} at its peak, {ratio:.2}×", style::memory(old), style::memory(new)))
}

/// Returns the cells for all but the first of the headings in [`MOVED`].
pub fn timing_cells(timing: &Timing) -> [String; 4] {
    let time = |millis: Option<f64>| Some(style::time(Duration::try_from_secs_f64(millis? / 1e3).ok()?));
    let ratio = timing.ratio.map(|ratio| format!("{ratio:.3}×"));
    let interval = timing.interval.map(|[low, high]| format!("{low:.3} to {high:.3}"));
    [time(timing.old_cpu_ms), time(timing.new_cpu_ms), ratio, interval]
        .map(|cell| cell.unwrap_or("-".to_owned()))
}
