//! Surveillance (Baekjoon 15683): turn the cameras in an office so that the fewest cells stay unseen.

mod backtrack;
mod base4;
mod board;
mod branch_and_bound;
mod camera;
mod drawing;
mod grid;
mod parse;
mod rotate;
mod shape;
mod shrink;
#[cfg(test)]
mod tests;

use std::time::Duration;

use include_dir::{Dir, include_dir};

use crate::model::{Bound, Budget, BuiltInProblem, Candidates, Limits, MIB, SolveError, Solver};
use board::Board;
use camera::Facing;
pub use drawing::{Drawing, Tile};
use grid::Grid;
pub use shape::{Shape, Span};

#[derive(Debug)]
struct Plan {
    blind_spots: usize,
    /// The facings are in the order of [`Board::cameras`].
    facings: Vec<Facing>,
}

impl Plan {
    /// A search starts from this plan, which is worse than any real one.
    const NONE: Self = Self { blind_spots: usize::MAX, facings: Vec::new() };

    fn improve(&mut self, blind_spots: usize, facings: &[Facing]) {
        if blind_spots < self.blind_spots {
            *self = Self { blind_spots, facings: facings.to_vec() };
        }
    }
}

type Method = fn(&Board, &mut Budget<'_>) -> Result<Plan, SolveError>;

const METHODS: [(&str, Method); 4] = [
    ("branch-and-bound", branch_and_bound::solve),
    ("base4", base4::solve),
    ("backtrack", backtrack::solve),
    ("rotate", rotate::solve),
];

const fn solver<const METHOD: usize>() -> Solver {
    Solver {
        name: METHODS[METHOD].0,
        solve: |input, budget| Ok(METHODS[METHOD].1(&parse::board(input)?, budget)?.blind_spots.to_string()),
    }
}

pub struct Surveillance;

impl BuiltInProblem for Surveillance {
    fn name(&self) -> &'static str {
        "surveillance"
    }

    fn limits(&self) -> Limits {
        Limits { time: Duration::from_secs(1), memory: 512 * MIB, output: None }
    }

    fn suite(&self) -> &'static Dir<'static> {
        static SUITE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/cases");
        &SUITE
    }

    fn solvers(&self) -> &'static [Solver] {
        &const { [solver::<0>(), solver::<1>(), solver::<2>(), solver::<3>()] }
    }

    fn parse_error(&self, input: &[u8]) -> Option<String> {
        match parse::board(input) {
            Err(SolveError::BadInput(cause)) => Some(cause),
            _ => None,
        }
    }

    fn violation(&self, input: &[u8]) -> Option<String> {
        self.parse_error(input).or_else(|| Grid::read(input)?.excess())
    }

    fn bounds(&self, input: &[u8]) -> Vec<Bound> {
        Grid::read(input).map(|grid| grid.bounds()).unwrap_or_default()
    }

    fn generate(&self, seed: u64) -> Vec<u8> {
        Grid::random(&mut fastrand::Rng::with_seed(seed)).text()
    }

    fn smaller(&self, input: &[u8], pass: usize) -> Option<Candidates> {
        Some(shrink::PASSES.get(pass)?(Grid::read(input)?))
    }
}

/// Solves a board with one of this problem's solvers, and draws the plan that it found.
pub fn draw(solver: &Solver, input: &[u8], budget: &mut Budget<'_>) -> Result<Drawing, SolveError> {
    let unknown = || SolveError::BadInput(format!("{} does not solve Surveillance", solver.name));
    let (_, method) = METHODS.iter().find(|(name, _)| *name == solver.name).ok_or_else(unknown)?;
    let board = parse::board(input)?;
    let plan = method(&board, budget)?;
    Ok(Drawing::new(&board, &plan.facings))
}
