//! Variables that can see no cell in common do not affect each other. Solving such groups one at a time
//! adds their costs instead of multiplying them.

use std::collections::BTreeMap;

use super::puzzle::{Choice, Part, Puzzle, Spot, Watcher};
use crate::model::{Budget, SolveError};

pub fn split(puzzle: Puzzle, budget: &mut Budget<'_>) -> Result<Vec<Part>, SolveError> {
    let spots = spots(&puzzle, budget)?;
    let mut parents: Vec<usize> = (0..puzzle.choices.len()).collect();
    for pair in spots.iter().flat_map(|spot| spot.watchers.windows(2)) {
        let first = find(&mut parents, pair[0].var);
        parents[first] = find(&mut parents, pair[1].var);
    }
    let mut parts = BTreeMap::<usize, Part>::new();
    let mut places = Vec::new();
    for (index, Choice { var, .. }) in puzzle.choices.iter().enumerate() {
        let part = parts.entry(find(&mut parents, index)).or_default();
        places.push(part.vars.len());
        part.vars.push(*var);
    }
    for mut spot in spots {
        let part = parts.entry(find(&mut parents, spot.watchers[0].var)).or_default();
        spot.watchers.iter_mut().for_each(|watcher| watcher.var = places[watcher.var]);
        part.spots.push(spot);
    }
    Ok(parts.into_values().collect())
}

/// Merges the cells that the same turns see, which are blind together, into one spot with a weight.
fn spots(puzzle: &Puzzle, budget: &mut Budget<'_>) -> Result<Vec<Spot>, SolveError> {
    let mut cells = BTreeMap::<u32, Vec<Watcher>>::new();
    for (var, Choice { sights, .. }) in puzzle.choices.iter().enumerate() {
        budget.spend(64 * sights.len())?;
        budget.reserve(4 * size_of::<Watcher>() * sights.len())?;
        for sight in sights {
            cells.entry(sight.cell).or_default().push(Watcher { var, turns: sight.turns });
        }
    }
    let mut spots = BTreeMap::new();
    for watchers in cells.into_values() {
        budget.spend(128)?;
        *spots.entry(watchers).or_default() += 1;
    }
    Ok(spots.into_iter().map(|(watchers, cells)| Spot { cells, watchers }).collect())
}

/// Finds the root of a set in a union-find, with path halving.
fn find(parents: &mut [usize], mut var: usize) -> usize {
    while parents[var] != var {
        parents[var] = parents[parents[var]];
        var = parents[var];
    }
    var
}
