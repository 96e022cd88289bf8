//! Tests whether paired measurements differ.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

/// These sum up one difference for each pair.
#[derive(Clone, Copy)]
pub struct Differences {
    pub count: usize,
    pub mean: f64,
    standard_error: f64,
    /// This many differences have the sign of the mean.
    with_mean: usize,
    against_mean: usize,
}

impl Differences {
    /// Returns `None` if there are no differences.
    pub fn of(differences: &[f64]) -> Option<Self> {
        let count = Some(differences.len()).filter(|&count| count > 0)?;
        let mean = differences.iter().sum::<f64>() / count as f64;
        let scatter: f64 = differences.iter().map(|difference| (difference - mean).powi(2)).sum();
        let with_sign = |sign: f64| differences.iter().filter(|&difference| difference * sign > 0.0).count();
        Some(Self {
            count,
            mean,
            standard_error: (scatter / (count * (count - 1)) as f64).sqrt(),
            with_mean: with_sign(mean),
            against_mean: with_sign(-mean),
        })
    }

    /// Returns Student's interval for the mean, which needs two differences.
    pub fn interval(&self, confidence: f64) -> Option<[f64; 2]> {
        let distribution = StudentsT::new(0.0, 1.0, (self.count - 1).min(1000) as f64).ok()?;
        let margin = distribution.inverse_cdf(0.5 + confidence / 2.0) * self.standard_error;
        Some([self.mean - margin, self.mean + margin])
    }

    /// One huge difference widens the interval until it hides all the others, so the sign test is asked too.
    pub fn is_significant(&self, confidence: f64) -> bool {
        let tosses = Binomial::new(0.5, (self.with_mean + self.against_mean) as u64);
        self.interval(confidence).is_some_and(|[low, high]| low > 0.0 || high < 0.0)
            || tosses.is_ok_and(|tosses| 2.0 * tosses.cdf(self.against_mean as u64) < 1.0 - confidence)
    }

    /// Returns whether there are several differences, and all go the same way.
    pub fn are_unanimous(&self) -> bool {
        self.count > 1 && self.with_mean == self.count
    }
}

#[cfg(test)]
mod tests {
    use super::Differences;

    #[test]
    fn the_interval_is_students() {
        let [low, high] = Differences::of(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap().interval(0.95).unwrap();
        assert!((low - 1.0368).abs() < 1e-3 && (high - 4.9632).abs() < 1e-3, "{low} {high}");
        assert_eq!(Differences::of(&[1.0]).unwrap().interval(0.95), None);
    }

    #[test]
    fn one_huge_difference_neither_makes_nor_hides_a_result() {
        let with_outlier = |usual| Differences::of(&[vec![usual; 99], vec![1e6]].concat()).unwrap();
        assert_eq!(
            [0.0, -0.01, 0.01].map(|usual| with_outlier(usual).is_significant(0.99)),
            [false, false, true]
        );
        assert!(!Differences::of(&[0.0; 9]).unwrap().is_significant(0.5));
    }
}
