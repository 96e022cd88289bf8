//! Depth-first search over the table of each camera's distinct turns, on one board that is saved
//! before a turn and restored after it.

use super::Plan;
use super::board::{Board, Cell, blind_spots};
use super::camera::Facing;
use crate::model::{Budget, SolveError};

pub fn solve(board: &Board, budget: &mut Budget<'_>) -> Result<Plan, SolveError> {
    budget.recurse(board.cameras.len())?;
    budget.reserve(board.cameras.len() * board.cells.len())?;
    let mut best = Plan::NONE;
    search(board, &mut board.cells.clone(), &mut Vec::new(), &mut best, budget)?;
    Ok(best)
}

fn search(
    board: &Board,
    cells: &mut [Cell],
    chosen: &mut Vec<Facing>,
    best: &mut Plan,
    budget: &mut Budget<'_>,
) -> Result<(), SolveError> {
    budget.spend(cells.len())?;
    let Some(camera) = board.cameras.get(chosen.len()) else {
        best.improve(blind_spots(cells), chosen);
        return Ok(());
    };
    let saved = cells.to_vec();
    for &facing in camera.kind.facings() {
        facing.directions().for_each(|direction| board.watch(cells, camera, direction));
        chosen.push(facing);
        search(board, cells, chosen, best, budget)?;
        chosen.pop();
        cells.copy_from_slice(&saved);
    }
    Ok(())
}
