//! Counts from 0 to 4^k − 1 and reads each base-4 digit as one camera's turn.

use super::Plan;
use super::board::{Board, blind_spots};
use super::camera::Facing;
use crate::model::{Budget, SolveError};

pub fn solve(board: &Board, budget: &mut Budget<'_>) -> Result<Plan, SolveError> {
    // The counter is kept as digits, since no integer holds 4^k for every k.
    let mut digits = vec![0; board.cameras.len()];
    let mut facings = vec![Facing::default(); digits.len()];
    let mut cells = board.cells.clone();
    let mut best = Plan::NONE;
    loop {
        budget.spend(cells.len())?;
        cells.copy_from_slice(&board.cells);
        for ((camera, &digit), facing) in board.cameras.iter().zip(&digits).zip(&mut facings) {
            budget.spend(board.steps_per_camera())?;
            *facing = Facing::default();
            for lens in camera.kind.lenses() {
                let direction = lens.turned(digit.into());
                board.watch(&mut cells, camera, direction);
                *facing = facing.with(direction);
            }
        }
        best.improve(blind_spots(&cells), &facings);
        if !increment(&mut digits) {
            return Ok(best);
        }
    }
}

/// Adds one, and returns false if that carried out of the last digit.
fn increment(digits: &mut [u8]) -> bool {
    digits.iter_mut().any(|digit| {
        *digit = (*digit + 1) % 4;
        *digit != 0
    })
}
