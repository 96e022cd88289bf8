//! A comparison in words, for every form of the report.

use std::sync::Arc;
use std::time::Duration;

use super::style::{self, count, grouped};
use crate::model::{CaseResult, Comparison, Outcome, Report, Speed, Timing, Verdict};

pub const MOVED: [&str; 5] = ["Moved most", "Old", "New", "Ratio", "95% interval"];

/// Cases that share a fate.
pub struct Change<'a> {
    pub title: &'static str,
    pub outcome: Option<Outcome>,
    pub names: &'a [Arc<str>],
}

/// Those that have any cases, the gravest first.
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
    /// Each case's old and new result.
    pub fn results<'r>(&self, report: &'r Report) -> impl Iterator<Item = [&'r CaseResult; 2]> + use<'a, 'r> {
        let mut names = self.names.iter().peekable();
        // The names are in the runs' order.
        let both = report.runs[0].cases.iter().zip(&report.runs[1].cases);
        both.filter(move |(case, _)| names.next_if(|name| **name == case.name).is_some())
            .map(|(old, new)| [old, new])
    }
}

/// The message that explains a change.
pub fn cause([old, new]: [&CaseResult; 2]) -> &str {
    [new, old]
        .into_iter()
        .find(|case| case.verdict == Verdict::JudgeError)
        .or((new.verdict.is_failure() || new.points() != old.points()).then_some(new))
        .map_or("", |case| &case.message)
}

/// Such as "1 newly failing, 2 fixed; speed: slower".
pub fn in_brief(comparison: &Comparison) -> String {
    let counts = changes(comparison)
        .into_iter()
        .map(|change| format!("{} {}", grouped(change.names.len()), change.title.to_lowercase()));
    let counts = counts.collect::<Vec<_>>().join(", ");
    format!(
        "{}; speed: {}",
        if counts.is_empty() { "no case changed" } else { &counts },
        speed_word(comparison.speed)
    )
}

pub fn speed_word(speed: Speed) -> &'static str {
    match speed {
        Speed::Slower => "slower",
        Speed::Faster => "faster",
        Speed::Same => "same",
        Speed::Inconclusive => "inconclusive",
    }
}

/// What stands behind the word for the speed.
pub fn speed(comparison: &Comparison) -> String {
    let [old, new, ratio, interval] = figures(&comparison.overall);
    let threshold = format!("threshold {}%", style::score(comparison.threshold * 100.0));
    match (comparison.overall.ratio, comparison.overall.interval) {
        (None, _) => "there is no timed case that both sides pass".to_owned(),
        (_, None) => {
            format!("{old} → {new} of CPU time, {ratio}, from single timings, which are too few to tell")
        }
        _ => {
            let fix =
                if comparison.speed == Speed::Inconclusive { "; a longer --duration may tell" } else { "" };
            format!(
                "{old} → {new} of CPU time, {ratio} (95% interval {interval}, {}, {threshold}){fix}",
                count(comparison.rounds, "round")
            )
        }
    }
}

pub fn memory(comparison: &Comparison) -> Option<String> {
    let (old, new) = comparison.old_memory_kib.zip(comparison.new_memory_kib)?;
    Some(format!(
        "{} → {} at its peak, {:.2}×",
        style::memory(old),
        style::memory(new),
        new as f64 / old.max(1) as f64
    ))
}

/// Under all but the first of the headings in [`MOVED`].
pub fn figures(timing: &Timing) -> [String; 4] {
    let time = |millis: Option<f64>| Some(style::time(Duration::try_from_secs_f64(millis? / 1e3).ok()?));
    let ratio = timing.ratio.map(|ratio| format!("{ratio:.3}×"));
    let interval = timing.interval.map(|[low, high]| format!("{low:.3} to {high:.3}"));
    [time(timing.old_cpu_ms), time(timing.new_cpu_ms), ratio, interval]
        .map(|figure| figure.unwrap_or("-".to_owned()))
}
