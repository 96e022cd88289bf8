//! Estimates a ratio and its confidence interval from pairs of timings. `docs/regression.md` has the method.
//! Everything here is pure.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// With this many pairs, the highest and the lowest fifth can be set aside.
const ENOUGH_TO_TRIM: usize = 5;

/// A pair holds the CPU seconds, or the values, of the old and the new side, taken one right after the other.
pub type Pair = [f64; 2];

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub old_seconds: f64,
    pub ratio: f64,
    /// This is the variance of the ratio's logarithm.
    variance: f64,
    freedom: f64,
}

struct Mean {
    value: f64,
    /// This is the square of the mean's standard error.
    variance: f64,
    freedom: f64,
}

impl Estimate {
    /// Estimates the ratio of the cases' total times. Every case must have a pair.
    pub fn of(cases: &[&[Pair]]) -> Self {
        let logs = |pairs: &[Pair], of: fn(&Pair) -> f64| {
            trimmed_mean(pairs.iter().map(|pair| of(pair).ln()).collect())
        };
        let means: Vec<[Mean; 2]> =
            cases.iter().map(|pairs| [logs(pairs, |pair| pair[0]), logs(pairs, ratio_of)]).collect();
        let old_seconds: f64 = means.iter().map(|[old, _]| old.value.exp()).sum();
        let new_seconds: f64 = means.iter().map(|[old, change]| (old.value + change.value).exp()).sum();
        let ratio = new_seconds / old_seconds;
        let shares = |[old, change]: &[Mean; 2]| {
            (old.value.exp() / old_seconds, (old.value + change.value).exp() / new_seconds)
        };

        let (variance, freedom) = if cases.iter().all(|pairs| pairs.len() > 1) {
            // The cases' own errors are joined by the delta method and Satterthwaite's formula.
            let parts = means.iter().map(|both| {
                let ((before, after), [old, change]) = (shares(both), both);
                (after.powi(2) * change.variance + (after - before).powi(2) * old.variance, change.freedom)
            });
            let variance: f64 = parts.clone().map(|(part, _)| part).sum();
            (variance, variance.powi(2) / parts.map(|(part, freedom)| part.powi(2) / freedom).sum::<f64>())
        } else {
            // Each case's own noise is unknown. Taking all scatter for noise errs on the wide side.
            let weighted = cases.iter().zip(&means).flat_map(|(pairs, both)| {
                let weight = shares(both).0.max(shares(both).1) / pairs.len() as f64;
                pairs.iter().map(move |pair| (weight, (ratio_of(pair) / ratio).ln()))
            });
            let variance =
                weighted.clone().map(|(weight, residual)| (weight * residual / (1.0 - weight)).powi(2)).sum();
            let power = |exponent| weighted.clone().map(|(weight, _)| weight.powi(exponent)).sum::<f64>();
            (variance, power(2).powi(2) / power(4) - 1.0)
        };
        Self { old_seconds, ratio, variance, freedom }
    }

    /// Returns `None` if there are too few timings to say how far off the ratio may be.
    pub fn interval(&self, confidence: f64) -> Option<[f64; 2]> {
        let distribution =
            StudentsT::new(0.0, 1.0, self.freedom.min(1000.0)).ok().filter(|_| self.freedom >= 0.999)?;
        let margin = (distribution.inverse_cdf(0.5 + confidence / 2.0) * self.variance.sqrt()).exp();
        (self.ratio * margin).is_finite().then_some([self.ratio / margin, self.ratio * margin])
    }
}

fn ratio_of([old, new]: &Pair) -> f64 {
    new / old
}

/// Uses Yuen's standard error. A busy machine makes some runs far slower, and these must not skew the mean.
fn trimmed_mean(mut values: Vec<f64>) -> Mean {
    values.sort_by(f64::total_cmp);
    let (count, cut) = (values.len(), values.len() / ENOUGH_TO_TRIM);
    let middle = &values[cut..count - cut];
    let kept = middle.len() as f64;
    let winsorized = values.iter().map(|value| value.clamp(middle[0], middle[middle.len() - 1]));
    let centre = winsorized.clone().sum::<f64>() / count as f64;
    let scatter: f64 = winsorized.map(|value| (value - centre).powi(2)).sum();
    // Timings can be equal to the last digit, but never known exactly.
    let variance = (scatter / (kept * (kept - 1.0))).max(1e-12);
    Mean { value: middle.iter().sum::<f64>() / kept, variance, freedom: kept - 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts how many of 1,000 intervals hold the true ratio, under long-tailed noise and a shared drift.
    fn coverage(cases: &[(f64, f64)], pairs: usize) -> usize {
        let mut rng = fastrand::Rng::with_seed(7);
        let truth = cases.iter().map(|(old, ratio)| old * ratio).sum::<f64>()
            / cases.iter().map(|(old, _)| old).sum::<f64>();
        let mut holds = || {
            let mut pair = |(old, ratio): (f64, f64)| {
                let drift = 1.0 + 0.3 * rng.f64();
                [old, old * ratio].map(|time| {
                    time * drift * (1.0 + 0.1 * rng.f64() + if rng.u8(..10) == 0 { rng.f64() } else { 0.0 })
                })
            };
            let all: Vec<Vec<Pair>> =
                cases.iter().map(|&case| (0..pairs).map(|_| pair(case)).collect()).collect();
            let [low, high] =
                Estimate::of(&all.iter().map(Vec::as_slice).collect::<Vec<_>>()).interval(0.95).unwrap();
            (low..=high).contains(&truth)
        };
        (0..1000).filter(|_| holds()).count()
    }

    #[test]
    fn the_interval_holds_the_truth_as_often_as_it_says() {
        let mixed = [(1.0, 1.0), (0.5, 2.0), (0.01, 0.5), (0.2, 1.1)];
        for (cases, pairs) in [(&mixed[..1], 6), (&mixed[..1], 30), (&mixed, 6), (&mixed, 20)] {
            let covered = coverage(cases, pairs);
            assert!((930..=985).contains(&covered), "{cases:?} {pairs}: {covered}");
        }
        assert!(
            coverage(&mixed, 2) >= 900 && coverage(&mixed, 3) >= 920 && coverage(&[(1.0, 1.1); 20], 1) >= 950
        );
    }

    #[test]
    fn the_ratio_is_that_of_the_totals_and_one_pair_has_no_interval() {
        let estimate =
            Estimate::of(&[&[[3.0, 3.0]; 5], &[[1.0, 2.0], [1.0, 2.0], [1.0, 2.0], [1.0, 2.0], [1.0, 90.0]]]);
        assert!((estimate.ratio - 1.25).abs() < 1e-9 && (estimate.old_seconds - 4.0).abs() < 1e-9);
        let one_slower =
            Estimate::of(&[&[[1.0, 1.02], [1.0, 0.97], [1.0, 1.0]], &[[0.1, 0.9], [0.1, 0.87], [0.1, 0.92]]]);
        assert!(one_slower.interval(0.99).unwrap()[0] > 1.5);
        assert_eq!(Estimate::of(&[&[[1.0, 2.0]]]).interval(0.95), None);
    }
}
