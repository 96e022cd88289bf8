//! Dials that can see no cell in common do not affect each other. Solving such groups one at a time
//! adds their costs instead of multiplying them.

use std::collections::BTreeMap;

use super::puzzle::{Part, Puzzle, Spot, Watcher};
use crate::model::{Budget, SolveError};

pub fn split(puzzle: Puzzle, budget: &mut Budget<'_>) -> Result<Vec<Part>, SolveError> {
    let spots = spots(&puzzle, budget)?;
    let mut leaders: Vec<usize> = (0..puzzle.dials.len()).collect();
    for pair in spots.iter().flat_map(|spot| spot.watchers.windows(2)) {
        let first = leader(&mut leaders, pair[0].dial);
        leaders[first] = leader(&mut leaders, pair[1].dial);
    }
    let (mut parts, mut places) = (BTreeMap::<usize, Part>::new(), Vec::new());
    for (index, (dial, _)) in puzzle.dials.iter().enumerate() {
        let part = parts.entry(leader(&mut leaders, index)).or_default();
        places.push(part.dials.len());
        part.dials.push(*dial);
    }
    for mut spot in spots {
        let part = parts.entry(leader(&mut leaders, spot.watchers[0].dial)).or_default();
        spot.watchers.iter_mut().for_each(|watcher| watcher.dial = places[watcher.dial]);
        part.spots.push(spot);
    }
    Ok(parts.into_values().collect())
}

/// Cells that the same turns see are blind together, so they count as one spot with a weight.
fn spots(puzzle: &Puzzle, budget: &mut Budget<'_>) -> Result<Vec<Spot>, SolveError> {
    let mut cells = BTreeMap::<u32, Vec<Watcher>>::new();
    for (dial, (_, sights)) in puzzle.dials.iter().enumerate() {
        budget.spend(64 * sights.len())?;
        budget.reserve(4 * size_of::<Watcher>() * sights.len())?;
        for sight in sights {
            cells.entry(sight.cell).or_default().push(Watcher { dial, turns: sight.turns });
        }
    }
    let mut spots = BTreeMap::new();
    for watchers in cells.into_values() {
        budget.spend(128)?;
        *spots.entry(watchers).or_default() += 1;
    }
    Ok(spots.into_iter().map(|(watchers, cells)| Spot { cells, watchers }).collect())
}

/// The find of a union-find, with path halving.
fn leader(leaders: &mut [usize], mut dial: usize) -> usize {
    while leaders[dial] != dial {
        leaders[dial] = leaders[leaders[dial]];
        dial = leaders[dial];
    }
    dial
}
