//! The tuned solver. Each turn of each camera becomes a bit mask of the cells that it sees, turns
//! that cannot help are dropped, and a bounded search chooses among the rest.

mod mask;
mod parts;
mod search;
mod turns;

use super::Plan;
use super::board::{Board, blind_spots};
use super::camera::Facing;
use crate::model::{Budget, Unsolved};
use mask::{Mask, Wide};
use turns::Turns;

pub fn solve(board: &Board, budget: &mut Budget<'_>) -> Result<Plan, Unsolved> {
    if board.cells.len() <= u64::BITS as usize {
        // Searching a board this small takes less time than splitting it.
        solve_in_parts::<u64, _>(board, budget, |cameras, _| Ok([cameras]))
    } else {
        solve_in_parts::<Wide, _>(board, budget, |cameras, budget| {
            parts::split(cameras, board.cells.len(), budget)
        })
    }
}

fn solve_in_parts<M: Mask, Parts: IntoIterator<Item = Vec<Turns<M>>>>(
    board: &Board,
    budget: &mut Budget<'_>,
    split: impl FnOnce(Vec<Turns<M>>, &mut Budget<'_>) -> Result<Parts, Unsolved>,
) -> Result<Plan, Unsolved> {
    let mut cameras = Vec::with_capacity(board.cameras.len());
    for index in 0..board.cameras.len() {
        budget.spend(4 * board.steps_per_camera())?;
        let turns = Turns::<M>::of(board, index);
        budget.reserve(size_of::<Turns<M>>() + 16 * turns.words())?;
        cameras.push(turns);
    }
    let mut facings = vec![Facing::default(); cameras.len()];
    let mut seen = M::nothing_seen(board.cells.len());
    let mut covered = turns::settle_forced(&mut cameras, &mut seen, &mut facings, budget)?;
    for mut part in split(cameras, budget)? {
        covered += search::most_covered(&mut part, &mut seen, &mut facings, budget)?;
    }
    Ok(Plan { blind_spots: blind_spots(&board.cells) - covered as usize, facings })
}
