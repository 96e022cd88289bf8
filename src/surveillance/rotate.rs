//! Depth-first search over all four quarter-turns of every camera, alike or not, with directions
//! taken modulo 4 and a copy of the board for each level.

use super::Plan;
use super::board::{Board, Cell, blind_spots};
use super::camera::Facing;
use crate::model::{Budget, SolveError};

pub fn solve(board: &Board, budget: &mut Budget<'_>) -> Result<Plan, SolveError> {
    budget.recurse(board.cameras.len())?;
    budget.reserve(board.cameras.len() * board.cells.len())?;
    let facings = vec![Facing::default(); board.cameras.len()];
    let mut search = Search { board, facings, best: Plan::NONE };
    search.turn(0, &board.cells, budget)?;
    Ok(search.best)
}

struct Search<'a> {
    board: &'a Board,
    facings: Vec<Facing>,
    best: Plan,
}

impl Search<'_> {
    fn turn(&mut self, level: usize, before: &[Cell], budget: &mut Budget<'_>) -> Result<(), SolveError> {
        budget.spend(before.len())?;
        let Some(camera) = self.board.cameras.get(level) else {
            self.best.improve(blind_spots(before), &self.facings);
            return Ok(());
        };
        let mut copy = before.to_vec();
        for quarters in 0..4 {
            let directions = camera.kind.lenses().iter().map(|lens| lens.turned(quarters));
            directions.clone().for_each(|direction| self.board.watch(&mut copy, camera, direction));
            self.facings[level] = directions.fold(Facing::default(), Facing::with);
            self.turn(level + 1, &copy, budget)?;
            copy.copy_from_slice(before);
        }
        Ok(())
    }
}
