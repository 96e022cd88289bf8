//! Chooses a turn for each camera so that the most cells are seen.
//!
//! The cameras still open can add no more than the sum of what each would add by itself, and no
//! more than the cells that any of them can see. A branch ends once that cannot beat the best plan.

use std::cmp::Reverse;

use super::mask::Mask;
use super::turns::Turns;
use crate::model::{Budget, Unsolved};
use crate::surveillance::camera::Facing;

/// Writes the best turns into `facings`, and counts the cells that they add to `seen`.
pub fn most_covered<M: Mask>(
    cameras: &mut [Turns<M>],
    seen: &mut M::Seen,
    facings: &mut [Facing],
    budget: &mut Budget<'_>,
) -> Result<u32, Unsolved> {
    budget.recurse(cameras.len())?;
    let steps_per_node = cameras.iter().map(Turns::words).sum();
    let mut search = Search { seen, facings, budget, steps_per_node, best: None };
    search.explore(cameras, 0)?;
    Ok(search.best.unwrap_or(0))
}

struct Search<'a, 'b, M: Mask> {
    seen: &'a mut M::Seen,
    facings: &'a mut [Facing],
    budget: &'a mut Budget<'b>,
    steps_per_node: usize,
    best: Option<u32>,
}

impl<M: Mask> Search<'_, '_, M> {
    /// Answers whether it found a better plan. If so, `facings` holds that plan's turns for `open`.
    fn explore(&mut self, open: &mut [Turns<M>], covered: u32) -> Result<bool, Unsolved> {
        self.budget.spend(self.steps_per_node)?;
        let mut one_by_one = covered;
        let (mut strongest, mut its_gains, mut its_best) = (0, [0; 4], 0);
        for (index, turns) in open.iter().enumerate() {
            let gains = turns.masks.each_ref().map(|mask| mask.gain(self.seen));
            let best = gains.into_iter().fold(0, u32::max);
            one_by_one += best;
            if best > its_best {
                (strongest, its_gains, its_best) = (index, gains, best);
            }
        }
        if !self.beats_best(one_by_one) {
            return Ok(false);
        }
        if open.is_empty() {
            self.best = Some(covered);
            return Ok(true);
        }
        let together = covered + M::union(open.iter().flat_map(|turns| &turns.masks)).gain(self.seen);

        // The camera that adds most goes first, best turn first: good plans come early, and prune the rest.
        open.swap(0, strongest);
        let (next, rest) = open.split_at_mut(1);
        let turns = &next[0];
        let mut order = [0, 1, 2, 3];
        order[..turns.count].sort_unstable_by_key(|&turn| Reverse(its_gains[turn]));
        let mut improved = false;
        for &turn in &order[..turns.count] {
            if !self.beats_best(together.min(one_by_one - its_best + its_gains[turn])) {
                break;
            }
            let added = turns.masks[turn].unseen(self.seen);
            added.toggle(self.seen);
            if self.explore(rest, covered + its_gains[turn])? {
                self.facings[turns.camera] = turns.facings[turn];
                improved = true;
            }
            added.toggle(self.seen);
        }
        Ok(improved)
    }

    fn beats_best(&self, covered: u32) -> bool {
        Some(covered) > self.best
    }
}
