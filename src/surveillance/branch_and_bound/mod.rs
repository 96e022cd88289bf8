//! The tuned solver: one exact search for boards of the contest's size, and another for all the rest.

mod large;
mod small;

use super::Plan;
use super::board::Board;
use crate::model::{Budget, SolveError};

pub fn solve(board: &Board, budget: &mut Budget<'_>) -> Result<Plan, SolveError> {
    if small::fits(board) { small::solve(board, budget) } else { large::solve(board, budget) }
}
