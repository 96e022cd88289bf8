//! Tests whether paired measurements differ.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

/// This is a summary of the differences within some pairs.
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

    /// Returns how many differences are not 0, if there are any and all have one sign.
    pub fn one_way(&self) -> Option<usize> {
        Some(self.with_mean).filter(|&count| count > 0 && self.against_mean == 0)
    }
}
