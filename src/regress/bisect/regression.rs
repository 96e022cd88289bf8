//! What is wrong with the bad commit, and whether another has that too. Everything here is pure.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::model::{
    CaseResult, Comparison, Objective, Quality, Report, Speed, StepResult, Symptom, Verdict, error_line,
    first_few,
};

pub enum Regression {
    DoesNotBuild,
    Fails(HashMap<Arc<str>, Verdict>),
    /// Each of these two holds the logarithm of the loss.
    Worse(f64),
    Slower(f64),
}

pub struct Reading {
    pub result: StepResult,
    pub reason: String,
    /// If set, the commit was skipped because its verdicts are not the bad commit's. That may be another fault, since mended.
    pub fails_otherwise: bool,
}

/// A loss is a ratio's logarithm, with the sign that makes it positive for a regression.
struct Loss {
    estimate: f64,
    at_most: f64,
}

impl Loss {
    fn of(ratio: Option<f64>, interval: Option<[f64; 2]>, objective: Objective) -> Option<Self> {
        let loss = |ratio: f64| -objective.gain(ratio.ln());
        let at_most = interval.map_or(f64::INFINITY, |[low, high]| loss(low).max(loss(high)));
        Some(Self { estimate: loss(ratio?), at_most })
    }

    fn of_speed(found: &Comparison) -> Option<Self> {
        Self::of(found.overall.ratio, found.overall.interval, Objective::Min)
    }

    fn of_values(report: &Report) -> Option<Self> {
        let values = report.comparison.as_ref()?.values.as_ref()?;
        Self::of(values.quality_ratio, values.quality_interval, report.objective?)
    }

    /// Returns whether this loss is surely less than the one that is sought, and nearer to none.
    fn rules_out(&self, sought: f64) -> bool {
        self.at_most < sought && self.estimate < sought / 2.0
    }
}

impl Regression {
    /// Of several regressions it takes the gravest, since each may have come with another commit.
    pub fn of(report: &Report) -> Option<Self> {
        let found = report.comparison.as_ref()?;
        if report.runs[1].verdict == Verdict::CompileError {
            Some(Self::DoesNotBuild)
        } else if !found.newly_failing.is_empty() {
            Some(Self::Fails(new_failures(report).map(|case| (case.name.clone(), case.verdict)).collect()))
        } else if found.is_worse() {
            Some(Self::Worse(Loss::of_values(report)?.estimate))
        } else {
            found.is_too_slow().then_some(Self::Slower(Loss::of_speed(found)?.estimate))
        }
    }

    pub fn symptom(&self) -> Symptom {
        match self {
            Self::DoesNotBuild => Symptom::DoesNotBuild,
            Self::Fails(_) => Symptom::Fails,
            Self::Worse(_) => Symptom::Worse,
            Self::Slower(_) => Symptom::Slower,
        }
    }

    /// Reads the comparison of a commit with a good one.
    pub fn read(&self, report: &Report) -> Reading {
        use StepResult::*;
        let reading = |result, reason: String| Reading { result, reason, fails_otherwise: false };
        let Some(found) = &report.comparison else { return reading(Skipped, String::new()) };
        let has = |verdict| report.results().find(|case| case.verdict == verdict);
        let cause = |message: &str| {
            format!("{:.200}", error_line(message).or(message.lines().next()).unwrap_or_default())
        };
        if let Some(case) = has(Verdict::CompileError) {
            let is_sought =
                matches!(self, Self::DoesNotBuild) && report.runs[0].verdict != Verdict::CompileError;
            return reading(
                if is_sought { Bad } else { Skipped },
                format!("does not build: {}", cause(&case.message)),
            );
        }
        // A case that fails is not measured, and may be the very one that shows the loss.
        let measured = |is_bad, is_good, loss: Option<Loss>, sought, reason| match loss {
            _ if is_bad => reading(Bad, reason),
            Some(_) if !found.newly_failing.is_empty() => {
                reading(Skipped, format!("fails {}", first_few(found.newly_failing.iter())))
            }
            Some(loss) => reading(if is_good || loss.rules_out(sought) { Good } else { Unclear }, reason),
            None => reading(Skipped, "passes no case that the good commit passes".to_owned()),
        };
        let read = match self {
            Self::DoesNotBuild => reading(Good, "builds".to_owned()),
            Self::Fails(cases) => {
                let failing =
                    Vec::from_iter(new_failures(report).filter(|case| cases.contains_key(&case.name)));
                let names = first_few(failing.iter().map(|case| &case.name));
                let was_run =
                    |case: &CaseResult| case.verdict.is_conclusive() && cases.contains_key(&case.name);
                match failing.first() {
                    _ if failing.iter().any(|case| cases[&case.name] == case.verdict) => {
                        reading(Bad, format!("fails {names}"))
                    }
                    Some(case) => Reading {
                        fails_otherwise: true,
                        ..reading(Skipped, format!("gets {} on {names}", case.verdict))
                    },
                    None if report.runs[1].cases.iter().any(was_run) => {
                        reading(Good, "passes those cases".to_owned())
                    }
                    None => reading(Skipped, "fails before it comes to those cases".to_owned()),
                }
            }
            Self::Worse(sought) => {
                let values = found.values.as_ref();
                let is_good =
                    values.is_some_and(|values| matches!(values.quality, Quality::Same | Quality::Better));
                let ratio = values.and_then(|values| values.quality_ratio).unwrap_or(1.0);
                measured(
                    found.is_worse(),
                    is_good,
                    Loss::of_values(report),
                    *sought,
                    format!("values {ratio:.4}×"),
                )
            }
            Self::Slower(sought) => {
                let (is_good, ratio) =
                    (matches!(found.speed, Speed::Same | Speed::Faster), found.overall.ratio.unwrap_or(1.0));
                measured(
                    found.is_too_slow(),
                    is_good,
                    Loss::of_speed(found),
                    *sought,
                    format!("CPU time {ratio:.3}×"),
                )
            }
        };
        match has(Verdict::JudgeError).filter(|_| read.result != Bad) {
            Some(case) => reading(Skipped, format!("could not be judged: {}", cause(&case.message))),
            None => read,
        }
    }
}

fn new_failures(report: &Report) -> impl Iterator<Item = &CaseResult> {
    let names: HashSet<_> = report.comparison.iter().flat_map(|found| &found.newly_failing).collect();
    report.runs[1].cases.iter().filter(move |case| names.contains(&case.name))
}
