//! Decides from pairs of values whether the new side is better, or only lucky. `docs/scores.md` has the method.
//! Everything here is pure.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::estimate::Pair;
use super::{CHANGE_CONFIDENCE, REPORTED_CONFIDENCE, STOP_CONFIDENCE};
use crate::model::{CaseId, CaseResult, Objective, Quality, SharedSort, ValueChange, ValueComparison};
use crate::statistics::Differences;

/// Values are the same if their ratio is surely within this share of 1.
const SAME_WITHIN: f64 = 0.005;
const SLACK: f64 = 1e-9;
const CHANGES_SHOWN: usize = 5;

pub struct ValueSamples {
    objective: Objective,
    /// The ids are those of the new run.
    cases: BTreeMap<CaseId, CaseValues>,
    /// A package's points add up on these very cases, so their total decides unless they are seen to vary.
    are_points: bool,
    pub generated: usize,
}

struct CaseValues {
    name: Arc<str>,
    pairs: Vec<Pair>,
}

impl CaseValues {
    fn change(&self) -> ValueChange {
        // A mean that starts from the first value is exact where all are equal.
        let mean = |side: usize| {
            let first = self.pairs[0][side];
            first + self.pairs.iter().map(|pair| pair[side] - first).sum::<f64>() / self.pairs.len() as f64
        };
        ValueChange { name: self.name.clone(), old: mean(0), new: mean(1) }
    }
}

impl ValueSamples {
    pub fn new(objective: Objective, are_points: bool) -> Self {
        Self { objective, cases: BTreeMap::new(), are_points, generated: 0 }
    }

    /// Adds one run of each side, if both have a value, and returns whether they had.
    pub fn add(&mut self, id: CaseId, [old, new]: [&CaseResult; 2]) -> bool {
        let Some(pair) = old.value.zip(new.value) else { return false };
        let case =
            self.cases.entry(id).or_insert_with(|| CaseValues { name: new.name.clone(), pairs: Vec::new() });
        case.pairs.push(pair.into());
        true
    }

    pub fn count(&self) -> usize {
        self.cases.len()
    }

    pub fn is_clear(&self) -> bool {
        self.quality(STOP_CONFIDENCE, STOP_CONFIDENCE) != Quality::Inconclusive
    }

    /// Returns whether running the same cases again could tell more.
    pub fn needs_repeats(&self) -> bool {
        let may_be_luck =
            self.are_points && self.vary().is_none() && self.rises().is_some_and(|it| it.mean != 0.0);
        may_be_luck || (!self.cases.is_empty() && !self.is_clear() && self.vary() != Some(false))
    }

    /// Returns whether some value is 0 or negative, so that the ratio is no plain geometric mean.
    pub fn lack_ratios(&self) -> bool {
        self.cases.values().flat_map(|case| case.pairs.as_flattened()).any(|&value| value <= 0.0)
    }

    pub fn conclude(&self) -> ValueComparison {
        let gain = |change: &ValueChange| self.objective.gain(rise([change.old, change.new]));
        let mut changes = Vec::from_iter(self.cases.values().map(CaseValues::change));
        changes.order_by(|a, b| gain(b).total_cmp(&gain(a)));
        let gains = changes.iter().filter(|change| gain(change) > 0.0);
        let losses = changes.iter().rev().filter(|change| gain(change) < 0.0);
        let (better_cases, worse_cases) = (gains.clone().count(), losses.clone().count());
        let rises = self.rises();
        let interval = rises.and_then(|rises| rises.interval(REPORTED_CONFIDENCE));
        ValueComparison {
            quality: self.quality(CHANGE_CONFIDENCE, REPORTED_CONFIDENCE),
            quality_ratio: rises.map(|rises| rises.mean.exp()).filter(|ratio| ratio.is_finite()),
            quality_interval: interval.map(|ends| ends.map(f64::exp)).filter(|[_, high]| high.is_finite()),
            better_cases,
            worse_cases,
            equal_cases: changes.len() - better_cases - worse_cases,
            generated_cases: self.generated,
            value_rounds: self.cases.values().map(|case| case.pairs.len()).max().unwrap_or(0),
            values_vary: self.vary(),
            gains: gains.take(CHANGES_SHOWN).cloned().collect(),
            losses: losses.take(CHANGES_SHOWN).cloned().collect(),
        }
    }

    /// Returns `None` until that has been seen, or every case has been run again.
    fn vary(&self) -> Option<bool> {
        let mut cases = self.cases.values();
        if cases.clone().any(|case| case.pairs.iter().any(|pair| *pair != case.pairs[0])) {
            return Some(true);
        }
        (!self.cases.is_empty() && cases.all(|case| case.pairs.len() > 1)).then_some(false)
    }

    /// The cases are the sample, since a heuristic that is changed at all gains on some and loses on others.
    /// A lone case can only be sampled by its runs.
    fn rises(&self) -> Option<Differences> {
        let rises = match self.cases.first_key_value() {
            Some((_, only)) if self.cases.len() == 1 && self.vary() == Some(true) => {
                Vec::from_iter(only.pairs.iter().copied().map(rise))
            }
            _ => self
                .cases
                .values()
                .map(CaseValues::change)
                .map(|change| rise([change.old, change.new]))
                .collect(),
        };
        Differences::of(&rises)
    }

    fn quality(&self, change_confidence: f64, same_confidence: f64) -> Quality {
        let Some(rises) = self.rises() else { return Quality::Inconclusive };
        let gain = |gain: f64| if gain > 0.0 { Quality::Better } else { Quality::Worse };
        if self.are_points && self.vary() != Some(true) {
            let rise: f64 = self.cases.values().map(|case| case.pairs[0][1] - case.pairs[0][0]).sum();
            return if rise.abs() < SLACK { Quality::Same } else { gain(self.objective.gain(rise)) };
        }
        let is_narrow = |[low, high]: [f64; 2]| low > -SAME_WITHIN && high < SAME_WITHIN;
        let is_same = rises.interval(same_confidence).map_or(rises.mean == 0.0, is_narrow);
        let moved_one_way = rises.one_way().filter(|_| self.vary() == Some(false));
        let is_dominated = moved_one_way.is_some_and(|cases| cases > 1 && !is_same);
        if rises.is_significant(change_confidence) || is_dominated {
            gain(self.objective.gain(rises.mean))
        } else if is_same {
            Quality::Same
        } else {
            Quality::Inconclusive
        }
    }
}

/// Returns the logarithm of the ratio, with the sign of the change. Where there is no ratio, it takes the change over
/// the values' mean size, which the logarithm is close to for small changes.
fn rise([old, new]: Pair) -> f64 {
    if old == new {
        0.0
    } else if old != 0.0 && new != 0.0 && old.signum() == new.signum() {
        old.signum() * (new.abs().ln() - old.abs().ln())
    } else {
        2.0_f64.copysign(new - old)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Verdict;

    fn compared(
        objective: Objective,
        rounds: usize,
        cases: usize,
        mut pair: impl FnMut(usize) -> Pair,
    ) -> ValueComparison {
        let mut samples = ValueSamples::new(objective, false);
        let blank = CaseResult::unmeasured(&"case".into(), Verdict::Accepted, String::new());
        for case in (0..rounds).flat_map(|_| 0..cases) {
            let [old, new] = pair(case).map(|value| CaseResult { value: Some(value), ..blank.clone() });
            samples.add(CaseId(case), [&old, &new]);
        }
        samples.conclude()
    }

    #[test]
    fn all_the_cases_decide_in_the_direction_of_the_objective() {
        use {Objective::*, Quality::*};
        let quality = |objective, rounds, cases, pair: fn(usize) -> Pair| {
            compared(objective, rounds, cases, pair).quality
        };
        let halved = |case| if case == 0 { [200.0, 201.0] } else { [200.0, 100.0] };
        assert_eq!([Min, Max].map(|objective| quality(objective, 1, 20, halved)), [Better, Worse]);
        assert_eq!(quality(Max, 1, 20, |case| [-100.0, -50.0 - case as f64]), Better);
        assert_eq!(quality(Min, 1, 20, |case| [0.0, case as f64]), Worse);
        assert_eq!(quality(Min, 2, 20, |case| [100.0, if case == 0 { 900.0 } else { 100.0 }]), Inconclusive);
        assert_eq!([1, 20].map(|cases| quality(Min, 1, cases, |_| [0.1, 0.1])), [Same, Same]);
        assert_eq!(quality(Min, 2, 1, |_| [1.0, 2.0]), Inconclusive);
        assert_eq!(quality(Min, 2, 20, |case| [100.0, if case < 2 { 900.0 } else { 100.0 }]), Worse);
        assert_eq!(quality(Min, 2, 20, |case| [100.0, if case < 2 { 100.1 } else { 100.0 }]), Same);
        // Three cases tell only once their values are known to repeat.
        assert_eq!(
            [1, 2].map(|rounds| quality(Min, rounds, 3, |case| [1.0, 1.1 + case as f64])),
            [Inconclusive, Worse]
        );
    }

    #[test]
    fn one_round_of_noisy_values_catches_a_small_loss_and_seldom_an_imagined_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut changes = |factor: f64| {
            let mut noisy = || 1000.0 * (1.0 + 0.03 * ((0..12).map(|_| random.f64()).sum::<f64>() - 6.0));
            let qualities =
                (0..200).map(|_| compared(Objective::Min, 1, 100, |_| [noisy(), noisy() * factor]).quality);
            qualities.filter(|quality| matches!(quality, Quality::Better | Quality::Worse)).count()
        };
        assert!(changes(1.02) >= 190 && changes(1.0) <= 10);
    }
}
