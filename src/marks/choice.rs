//! Which of a student's submissions counts.

use jiff::Timestamp;

use super::{Adjustment, Policy, Rules, Sent};

/// An attempt is one submission, as far as the choice needs to know it.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub sent: Timestamp,
    /// There is no score while the attempt waits, or if it could not be judged.
    pub score: Option<f64>,
    pub max_score: f64,
    pub is_passed: bool,
    /// The attempt held nothing that could be tried.
    pub is_unusable: bool,
}

#[derive(Clone, Copy)]
struct Candidate {
    index: usize,
    attempt: Attempt,
    /// This share of the score is left after any late penalty.
    share: f64,
}

impl Rules {
    /// Returns the index of the attempt that decides a student's mark, which may have no score yet.
    /// The attempts are in the order in which they were sent.
    pub fn choose(
        &self,
        attempts: &[Attempt],
        adjustment: &Adjustment,
        is_minimizing: bool,
    ) -> Option<usize> {
        let candidate = |(index, &attempt): (usize, &Attempt)| {
            let lost = self.lateness(Sent::At(attempt.sent), adjustment).map_or(0.0, |late| late.percent());
            (lost < 100.0).then_some(Candidate { index, attempt, share: 1.0 - lost / 100.0 })
        };
        let in_time = attempts.iter().enumerate().filter_map(candidate);
        let usable = in_time.clone().filter(|one| !one.attempt.is_unusable);
        let unjudged = usable.clone().filter(|one| one.attempt.score.is_none());
        let mut settled = usable.filter(|one| one.attempt.score.is_some());
        let by_hand: f64 = adjustment.groups.values().map(|points| points.value).sum();
        let worth = |one: &Candidate, score: f64| (score + by_hand) * one.share;
        let rank = |one: &Candidate| {
            let Attempt { score, is_passed, .. } = one.attempt;
            let worth = worth(one, score.unwrap_or_default());
            (is_passed || !is_minimizing, if is_minimizing { -worth } else { worth }, one.share, is_passed)
        };
        let chosen = match self.mark {
            Policy::Latest => settled.next_back(),
            Policy::Best => settled.reduce(|best, one| if rank(&one) >= rank(&best) { one } else { best }),
        };
        // Work in a language that is not installed may be right. It takes no points away, but it withholds a zero.
        let uninstalled =
            in_time.clone().filter(|one| one.attempt.is_unusable && one.attempt.score.is_none());
        let Some(chosen) = chosen else {
            // Without any score, what may yet get one comes before what held nothing to judge.
            return in_time.chain(uninstalled).chain(unjudged).next_back().map(|one| one.index);
        };
        let Attempt { score, max_score, .. } = chosen.attempt;
        let may_change_it = |other: &Candidate| match self.mark {
            Policy::Latest => other.index > chosen.index,
            Policy::Best => {
                is_minimizing || worth(other, max_score) > worth(&chosen, score.unwrap_or_default())
            }
        };
        let withholding = uninstalled.filter(|_| score == Some(0.0)).chain(unjudged).rfind(may_change_it);
        Some(withholding.filter(|_| !self.skip_unjudged).unwrap_or(chosen).index)
    }
}
