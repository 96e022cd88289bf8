//! Runs the two sides in turn until it is clear which is faster or better, or that neither is.

use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::estimate::{Estimate, Pair};
use super::quality::ValueSamples;
use super::{CHANGE_CONFIDENCE, CompareOptions, REPORTED_CONFIDENCE, STOP_CONFIDENCE};
use crate::judge::{Engine, thread_pool};
use crate::model::{
    CaseId, CaseResult, Comparison, MovedCase, Run, SharedSort, Speed, Status, Stop, Timing, Verdict,
};
use crate::parallel;

/// With fewer rounds, a machine that switches between two speeds could give one side the slow one every time.
const MIN_ROUNDS: usize = 10;
const MAX_ROUNDS: usize = 2_000;
const MOVED_SHOWN: usize = 5;

/// A threshold is the smallest slowdown that counts, as a fraction.
#[derive(Clone, Copy, Debug)]
pub struct Threshold(f64);

impl FromStr for Threshold {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let percent = text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
        match percent.filter(|percent| (0.0..=100_000.0).contains(percent)) {
            Some(number) if number > 0.0 && number < 1.0 && !text.contains('%') => {
                Err(format!("`{text}` could be a share or a percentage; write it with a %"))
            }
            Some(percent) => Ok(Self(percent / 100.0)),
            None => Err(format!("`{text}` is not a percentage; write one like 5%")),
        }
    }
}

/// Samples are the timings of the cases that both sides passed.
pub struct Samples {
    cases: Vec<CaseSamples>,
    is_interleaved: bool,
    pub old_was_flaky: bool,
}

struct CaseSamples {
    name: Arc<str>,
    /// The id indexes the suite and the new run, and also the old run if both were run.
    id: CaseId,
    /// This pair comes from the judging, which warms both sides up. It counts only if there is no other.
    first: Pair,
    pairs: Vec<Pair>,
    /// Each pair has its wall times at the same index.
    walls: Vec<[Option<Duration>; 2]>,
    memory_kib: [Vec<u32>; 2],
    failure: Option<LateFailure>,
}

struct LateFailure {
    is_old: bool,
    result: CaseResult,
}

impl Samples {
    /// Collects the first timings. `counterpart` maps a case's id in the new run to its id in the old.
    pub fn of_passed(old: &Run, new: &Run, counterpart: impl Fn(CaseId) -> Option<CaseId>) -> Self {
        let samples = |id: CaseId| {
            let now = &new.cases[id];
            let both = [&old.cases[counterpart(id)?], now];
            let [before, after] = both.map(|result| {
                seconds(result).filter(|_| result.score > 0.0 || result.verdict == Verdict::Accepted)
            });
            let (name, memory_kib) = (now.name.clone(), both.map(|result| Vec::from_iter(result.memory_kib)));
            let first = [before?, after?];
            Some(CaseSamples { name, id, first, pairs: vec![], walls: vec![], memory_kib, failure: None })
        };
        let cases = CaseId::all(new.cases.len()).filter_map(samples).collect();
        Self { cases, is_interleaved: false, old_was_flaky: false }
    }

    pub fn is_empty(&self) -> bool {
        self.cases.is_empty()
    }

    /// Times both sides again, and gives each case the times of its median pair. A later failure of the new
    /// side replaces its pass.
    pub fn repeat(
        &mut self,
        engine: &Engine<'_>,
        [old, new]: [&mut Run; 2],
        mut values: Option<&mut ValueSamples>,
        options: CompareOptions,
        status: Status<'_>,
        stop: Stop<'_>,
    ) -> anyhow::Result<()> {
        self.is_interleaved = true;
        // Half of the cores stay idle: neighbours on one core, or one cache, slow each other.
        let (pool, started) = (thread_pool(engine.setup().options.jobs / 2)?, Instant::now());
        let is_over = || stop() || started.elapsed() >= options.budget;
        let counts_speed = engine.setup().problem.check.relative().is_none();
        let mut next_look = if counts_speed { MIN_ROUNDS } else { 0 };
        for round in 0..MAX_ROUNDS {
            if round == next_look {
                next_look += if round < MIN_ROUNDS { 1 } else { (round / 4).next_multiple_of(2) };
                let speed = || clear_speed(&self.overall()?, options.threshold, STOP_CONFIDENCE);
                if (!counts_speed || speed().is_some())
                    && !values.as_ref().is_some_and(|values| values.needs_repeats())
                {
                    break;
                }
            }
            if self.cases.is_empty() || is_over() {
                break;
            }
            status(format!("Running both sides again: round {}", round + 1));
            let again = |case: &mut CaseSamples| {
                Some((case.id, (!is_over()).then(|| case.time_both(engine, stop))??))
            };
            for (id, results) in pool.install(|| parallel::filter_map(&mut self.cases, again)) {
                if let Some(values) = &mut values {
                    values.add(id, results.each_ref());
                }
            }
            for case in self.cases.extract_if(.., |case| case.failure.is_some()) {
                let Some(LateFailure { is_old, result }) = case.failure else { continue };
                if is_old && result.verdict.is_conclusive() {
                    self.old_was_flaky = true;
                } else {
                    let message = format!("on a later try, after it had passed: {}", result.message);
                    new.cases[case.id] = CaseResult { message, ..result };
                }
            }
        }
        for CaseSamples { id, pairs, walls, .. } in &self.cases {
            let mut rounds = Vec::from_iter(pairs.iter().zip(walls));
            rounds.order_by(|(a, _), (b, _)| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
            let Some((pair, walls)) = rounds.get(rounds.len() / 2) else { continue };
            for (side, case) in [&mut old.cases[*id], &mut new.cases[*id]].into_iter().enumerate() {
                (case.cpu, case.wall) = (Some(Duration::from_secs_f64(pair[side])), walls[side]);
            }
        }
        Ok(())
    }

    pub fn conclude(&self, threshold: Threshold, comparison: &mut Comparison) {
        comparison.threshold = threshold.0;
        let Some(overall) = self.overall() else { return };
        let timing = |estimate: &Estimate| Timing {
            old_cpu_ms: Some(estimate.old_seconds * 1e3),
            new_cpu_ms: Some(estimate.old_seconds * estimate.ratio * 1e3),
            ratio: Some(estimate.ratio),
            interval: estimate.interval(REPORTED_CONFIDENCE).filter(|_| self.is_interleaved),
        };
        comparison.overall = timing(&overall);
        comparison.rounds = self.cases.iter().map(|case| case.pairs().len()).min().unwrap_or(0);
        if self.is_interleaved {
            comparison.speed = speed(&overall, threshold);
        }
        let peak = |side: usize| self.cases.iter().filter_map(|case| median(&case.memory_kib[side])).max();
        (comparison.old_memory_kib, comparison.new_memory_kib) = (peak(0), peak(1));

        let moved = |case: &CaseSamples| MovedCase {
            name: case.name.clone(),
            timing: timing(&Estimate::of(&[case.pairs()])),
        };
        // Cases rank by the interval's end that is nearest to no change, or else by the time gained or lost.
        let significance = |MovedCase { timing, .. }: &MovedCase| match timing.interval {
            Some([low, high]) => low.ln().max(-high.ln()),
            None => timing.old_cpu_ms.zip(timing.new_cpu_ms).map_or(0.0, |(old, new)| (new - old).abs()),
        };
        comparison.moved = parallel::map(&self.cases, moved);
        comparison.moved.order_by(|a, b| significance(b).total_cmp(&significance(a)));
        comparison.moved.truncate(MOVED_SHOWN);
    }

    fn overall(&self) -> Option<Estimate> {
        (!self.is_empty())
            .then(|| Estimate::of(&self.cases.iter().map(CaseSamples::pairs).collect::<Vec<_>>()))
    }
}

impl CaseSamples {
    fn pairs(&self) -> &[Pair] {
        if self.pairs.is_empty() { std::slice::from_ref(&self.first) } else { &self.pairs }
    }

    /// Returns the two results, unless one is a failure.
    fn time_both(&mut self, engine: &Engine<'_>, stop: Stop<'_>) -> Option<[CaseResult; 2]> {
        let case = match engine.cases.open(self.id) {
            Ok(case) => case,
            Err(error) => {
                let result = CaseResult::unmeasured(&self.name, Verdict::JudgeError, format!("{error:#}"));
                self.failure = Some(LateFailure { is_old: false, result });
                return None;
            }
        };
        // In every two rounds each side goes first once. Which one starts follows no rhythm that the machine could share.
        let round = self.pairs.len();
        let starts =
            usize::from(fastrand::Rng::with_seed((self.id.0 * MAX_ROUNDS + round / 2) as u64).bool());
        let (mut pair, mut results) = (Pair::default(), [None, None]);
        for side in [(starts + round) % 2, (starts + round + 1) % 2] {
            let result = engine.attempt(&engine.runners[side], &case, stop).result;
            // Noise can push a run that was near the limit past it. That is a slow run, and no new failure.
            let limit = engine.limits(&engine.runners[side]).time;
            let is_near_miss = result.verdict == Verdict::TimeLimit
                && result.cpu > Some(limit)
                && 2.0 * self.first[side] > limit.as_secs_f64();
            let is_timing = result.score > 0.0 || is_near_miss;
            let Some(time) = seconds(&result).filter(|_| is_timing) else {
                self.failure =
                    result.verdict.is_failure().then_some(LateFailure { is_old: side == 0, result });
                return None;
            };
            self.memory_kib[side].extend(result.memory_kib);
            (pair[side], results[side]) = (time, Some(result));
        }
        let [Some(old), Some(new)] = results else { return None };
        self.pairs.push(pair);
        self.walls.push([old.wall, new.wall]);
        Some([old, new])
    }
}

/// Returns the CPU time, which is never zero, so that it has a logarithm.
fn seconds(result: &CaseResult) -> Option<f64> {
    result.cpu.map(|cpu| cpu.as_secs_f64().max(1e-7))
}

fn median(values: &[u32]) -> Option<u32> {
    let mut values = values.to_vec();
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

/// Returns a speed only if the whole interval lies on one side of the threshold.
fn clear_speed(estimate: &Estimate, Threshold(share): Threshold, confidence: f64) -> Option<Speed> {
    let ([low, high], max_ratio) = (estimate.interval(confidence)?, 1.0 + share);
    if low >= max_ratio {
        Some(Speed::Slower)
    } else if high <= 1.0 / max_ratio {
        Some(Speed::Faster)
    } else {
        (low > 1.0 / max_ratio && high < max_ratio).then_some(Speed::Same)
    }
}

/// A change counts if it is surely there, and most likely past the threshold.
fn speed(estimate: &Estimate, threshold: Threshold) -> Speed {
    let max_ratio = 1.0 + threshold.0;
    match estimate.interval(CHANGE_CONFIDENCE) {
        Some([low, _]) if low > 1.0 && estimate.ratio >= max_ratio => Speed::Slower,
        Some([_, high]) if high < 1.0 && estimate.ratio <= 1.0 / max_ratio => Speed::Faster,
        _ if clear_speed(estimate, threshold, REPORTED_CONFIDENCE) == Some(Speed::Same) => Speed::Same,
        _ => Speed::default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sure_change_past_the_threshold_counts() {
        let of = |ratio: f64, noise: f64| {
            let pairs: Vec<Pair> =
                (-5..=5).map(|step| [1.0, ratio * (noise * f64::from(step)).exp()]).collect();
            speed(&Estimate::of(&[&pairs]), "5%".parse().unwrap())
        };
        let speeds =
            [of(1.1, 0.01), of(1.1, 0.05), of(1.03, 0.001), of(1.0, 0.01), of(1.0, 0.05), of(0.9, 0.01)];
        use Speed::*;
        assert_eq!(speeds, [Slower, Inconclusive, Same, Same, Inconclusive, Faster]);
    }

    #[test]
    fn a_threshold_is_a_percentage() {
        assert_eq!(
            ["5%", "5", "0.5 %", "0"].map(|text| text.parse::<Threshold>().unwrap().0),
            [0.05, 0.05, 0.005, 0.0]
        );
        assert!(["0.05", "-1%", "nan", ""].iter().all(|text| text.parse::<Threshold>().is_err()));
    }
}
