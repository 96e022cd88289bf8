//! Raises the bound by moving cost between tables, which leaves the cost of every plan as it was.
//!
//! A table can give another, for each setting of the variables that they share, the least that it would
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
enum Sweep {
    Up,
    Down,
}

/// Returns the number of steps that it took. It ends with an upward sweep, so that each table is left with a turn of
/// its first variable that costs nothing, however the others are set.
pub fn tighten(clusters: &mut Clusters<'_>, budget: &mut Budget<'_>) -> Result<usize, SolveError> {
    let mut steps = sweep(clusters, Sweep::Up, budget)?;
    for _ in 0..if clusters.is_exact() { 0 } else { MAX_ROUNDS } {
        let before = clusters.floor;
        steps += sweep(clusters, Sweep::Down, budget)? + sweep(clusters, Sweep::Up, budget)?;
        if clusters.floor - before <= clusters.scale / SLOWEST_GAIN {
            break;
        }
    }
    Ok(steps)
}

/// Lets each table in turn share out all that it can among the linked tables that are still to come.
fn sweep(clusters: &mut Clusters<'_>, way: Sweep, budget: &mut Budget<'_>) -> Result<usize, SolveError> {
    let Clusters { tables, links, floor, .. } = clusters;
    let mut steps = 0;
    let mut moved = Vec::new();
    for turn in 0..tables.len() {
        let source = if way == Sweep::Up { turn } else { tables.len() - 1 - turn };
        *floor += tables[source].take_least();
        let split = links[source].partition_point(|link| link.other < source);
        let (earlier, later) = links[source].split_at(split);
        let ahead = if way == Sweep::Up { later } else { earlier };
        for (served, link) in ahead.iter().enumerate() {
            let work = 64 + 2 * tables[source].costs.len() + tables[link.other].costs.len();
            budget.spend(work)?;
            steps += work;
            tables[source].least_under(&link.ours, &mut moved);
            // This multiplies, since a division for each entry would cost more than all the rest.
            let share = (1 << Cost::BITS) / (ahead.len() - served) as u64;
            moved.iter_mut().for_each(|cost| *cost = ((u64::from(*cost) * share) >> Cost::BITS) as Cost);
            tables[source].change(&link.ours, &moved, |cost, less| cost - less);
            tables[link.other].change(&link.theirs, &moved, |cost, more| cost + more);
        }
    }
    Ok(steps)
}
