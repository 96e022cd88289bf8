//! Chooses which commit of a line to try next. Everything here is pure.

use std::ops::RangeInclusive;

use crate::model::StepResult;

/// Noise that hid this many commits in a row would hide the rest too.
const MAX_UNCLEAR: usize = 5;

/// The range runs from the last commit that is known to be good to the first that is known to be bad.
pub struct Range {
    good: usize,
    bad: usize,
    is_tried: Vec<bool>,
    unclear_in_a_row: usize,
}

impl Range {
    pub fn over(commits: usize) -> Self {
        Self { good: 0, bad: commits - 1, is_tried: vec![false; commits], unclear_in_a_row: 0 }
    }

    /// Takes the middle of the longest stretch that has not been tried, which keeps away from commits that told nothing.
    pub fn next(&self) -> Option<usize> {
        let inside = Vec::from_iter(self.good + 1..self.bad);
        let longest = inside.split(|&index| self.is_tried[index]).max_by_key(|stretch| stretch.len())?;
        longest
            .get(longest.len().checked_sub(1)? / 2)
            .copied()
            .filter(|_| self.unclear_in_a_row < MAX_UNCLEAR)
    }

    pub fn record(&mut self, index: usize, result: StepResult) {
        self.is_tried[index] = true;
        match result {
            StepResult::Good => (self.good, self.unclear_in_a_row) = (index, 0),
            StepResult::Bad => (self.bad, self.unclear_in_a_row) = (index, 0),
            StepResult::Unclear => self.unclear_in_a_row += 1,
            StepResult::Skipped => {}
        }
    }

    /// The first bad commit is one of these.
    pub fn candidates(&self) -> RangeInclusive<usize> {
        self.good + 1..=self.bad
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_skipped_commits_just_before_the_first_bad_one_remain() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2000 {
            let (first_bad, mut range, mut steps) = (random.usize(1..65), Range::over(65), 0);
            let is_skipped =
                Vec::from_iter((0..65).map(|index| index % 64 > 0 && random.usize(..4) < round % 4));
            while let Some(index) = range.next() {
                let result = if index < first_bad { StepResult::Good } else { StepResult::Bad };
                range.record(index, if is_skipped[index] { StepResult::Skipped } else { result });
                steps += 1;
            }
            let good = (0..first_bad).rfind(|&index| !is_skipped[index]).unwrap();
            assert_eq!(
                range.candidates(),
                good + 1..=(first_bad..).find(|&index| !is_skipped[index]).unwrap()
            );
            assert!(round % 4 > 0 || steps == 6, "{steps}");
        }
    }
}
