//! Boards of any size. Few cameras have a real choice, and each shares cells with few others, so the
//! board is reduced to those choices, and these are searched under a bound that is nearly exact.
//!
//! | File | Technique |
//! |---|---|
//! | `puzzle` | Cameras become variables, and cells that the same turns see become one spot |
//! | `reduce` | Forced and dominated turns go |
//! | `parts` | What shares no spot is solved apart |
//! | `tree` | An order of variables in which a part keeps falling apart as they are set |
//! | `clusters`, `table` | Neighbouring spots are added up into tables over a few variables each |
//! | `bound` | Cost is moved between the tables until their least entries add up to a high bound |
//! | `search` | A search down the tree, which remembers what it has solved |

mod bound;
mod clusters;
mod parts;
mod puzzle;
mod reduce;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod tree;

use crate::model::{Budget, SolveError};
use crate::surveillance::Plan;
use crate::surveillance::board::Board;
use crate::surveillance::camera::Facing;
use clusters::Clusters;
use puzzle::{Part, Puzzle};
use tree::Tree;

const FIRST_TABLE_ENTRIES: usize = 64;
/// Tables stop growing once they hold this many entries between them, or once each may hold this many.
const ENOUGH_ENTRIES: usize = 1 << 22;

pub fn solve(board: &Board, budget: &mut Budget<'_>) -> Result<Plan, SolveError> {
    let mut facings = vec![Facing::default(); board.cameras.len()];
    let mut puzzle = Puzzle::of(board, budget)?;
    let mut blind_spots = reduce::reduce(&mut puzzle, &mut facings, budget)?;
    for mut part in parts::split(puzzle, budget)? {
        let tree = Tree::arrange(&mut part, budget)?;
        let solution = budget.scoped(|budget| solve_part(&part, &tree, budget))?;
        blind_spots += solution.blind_spots;
        part.vars.iter().zip(solution.turns).for_each(|(var, turn)| var.set(turn, &mut facings));
    }
    Ok(Plan { blind_spots, facings })
}

struct Solution {
    blind_spots: usize,
    turns: Vec<u8>,
}

/// Solves one part exactly. Larger tables give a better bound and take longer, and no one
/// size suits all parts. So each size gets a search a little longer than its bound took, before the next is tried.
fn solve_part(part: &Part, tree: &Tree, budget: &mut Budget<'_>) -> Result<Solution, SolveError> {
    let mut entries = FIRST_TABLE_ENTRIES;
    let mut at_least = 0;
    loop {
        let turns = budget.scoped(|budget| {
            let mut clusters = Clusters::of(part, entries, budget)?;
            let steps = bound::tighten(&mut clusters, budget)?;
            let is_last = clusters.is_exact() || clusters.entries().max(entries) >= ENOUGH_ENTRIES;
            let max_steps = if is_last { usize::MAX } else { 2 * steps };
            search::best(part, tree, &clusters, &mut at_least, max_steps, budget)
        })?;
        match turns {
            Some(turns) => return Ok(Solution { blind_spots: at_least, turns }),
            None => entries *= 4,
        }
    }
}
