//! Raises the bound by moving cost between tables, which leaves the cost of every plan as it was.
//!
//! A table can give another, for each setting of the dials that they share, the least that it would
//! charge there anyway. Once enough meets in one table that all its entries are above zero, every plan
//! pays that much. This is coordinate ascent on the Lagrangian dual of the tables' agreeing with each other.
//! With tables over several cameras it is far tighter than the linear bound, which turns cameras by halves.

use super::clusters::Clusters;
use super::table::Cost;
use crate::model::{Budget, SolveError};

const MAX_ROUNDS: usize = 200;
/// Another round is not worth its time once this many would be needed to gain a cell.
const SLOWEST_GAIN: Cost = 50;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Up,
    Down,
}

/// Gives the steps that it took. It ends on the way up, so that each table is left with a turn of its
/// first dial that costs nothing, however the others are set.
pub fn tighten(clusters: &mut Clusters<'_>, budget: &mut Budget<'_>) -> Result<usize, SolveError> {
    let mut steps = sweep(clusters, Way::Up, budget)?;
    for _ in 0..if clusters.is_exact() { 0 } else { MAX_ROUNDS } {
        let before = clusters.floor;
        steps += sweep(clusters, Way::Down, budget)? + sweep(clusters, Way::Up, budget)?;
        if clusters.floor - before <= clusters.scale / SLOWEST_GAIN {
            break;
        }
    }
    Ok(steps)
}

/// Each table in turn shares out all that it can among the linked tables that are still to come.
fn sweep(clusters: &mut Clusters<'_>, way: Way, budget: &mut Budget<'_>) -> Result<usize, SolveError> {
    let Clusters { tables, links, floor, .. } = clusters;
    let (mut steps, mut gift) = (0, Vec::new());
    for turn in 0..tables.len() {
        let giver = if way == Way::Up { turn } else { tables.len() - 1 - turn };
        *floor += tables[giver].take_least();
        let (earlier, later) = links[giver].split_at(links[giver].partition_point(|link| link.other < giver));
        let ahead = if way == Way::Up { later } else { earlier };
        for (served, link) in ahead.iter().enumerate() {
            let work = 64 + 2 * tables[giver].costs.len() + tables[link.other].costs.len();
            budget.spend(work)?;
            steps += work;
            tables[giver].least_under(&link.ours, &mut gift);
            // A multiplication, since a division for each entry would cost more than all the rest.
            let share = (1 << Cost::BITS) / (ahead.len() - served) as u64;
            gift.iter_mut().for_each(|cost| *cost = ((u64::from(*cost) * share) >> Cost::BITS) as Cost);
            tables[giver].change(&link.ours, &gift, |cost, less| cost - less);
            tables[link.other].change(&link.theirs, &gift, |cost, more| cost + more);
        }
    }
    Ok(steps)
}
