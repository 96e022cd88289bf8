//! The board without its geometry: variables, and the cells that depend on them.

use crate::model::{Budget, SolveError};
use crate::surveillance::board::{Board, Cell};
use crate::surveillance::camera::Direction::{self, Down, Left, Right, Up};
use crate::surveillance::camera::{Facing, Kind};

/// Each bit stands for one turn of a variable.
pub type Turns = u8;

/// A variable takes one of at most four turns.
#[derive(Clone, Copy, Default)]
pub struct Variable {
    camera: u32,
    pub count: u8,
    pub facings: [Facing; 4],
}

impl Variable {
    pub fn set(&self, turn: u8, facings: &mut [Facing]) {
        let facing = &mut facings[self.camera as usize];
        *facing = self.facings[usize::from(turn)].directions().fold(*facing, Facing::with);
    }

    pub fn all(&self) -> Turns {
        (1 << self.count) - 1
    }
}

/// A sight lists the turns of a variable that see a cell.
#[derive(Clone, Copy)]
pub struct Sight {
    pub cell: u32,
    pub turns: Turns,
}

pub struct Choice {
    pub var: Variable,
    pub sights: Vec<Sight>,
}

pub struct Puzzle {
    pub choices: Vec<Choice>,
    /// A cell is true if it is empty, and not yet sure to be seen.
    pub is_open: Vec<bool>,
}

/// A part's variables share spots with each other, and with no other variable.
#[derive(Default)]
pub struct Part {
    pub vars: Vec<Variable>,
    pub spots: Vec<Spot>,
}

/// A spot's cells are blind unless one of their watchers sees them.
pub struct Spot {
    pub cells: u32,
    /// The watchers are in the order of their variables.
    pub watchers: Vec<Watcher>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watcher {
    pub var: usize,
    pub turns: Turns,
}

impl Puzzle {
    pub fn of(board: &Board, budget: &mut Budget<'_>) -> Result<Self, SolveError> {
        budget.reserve(8 * board.cells.len())?;
        let mut is_open: Vec<_> = board.cells.iter().map(|&cell| cell == Cell::Blind).collect();
        // What the cameras without a choice see is left out from the start: it is often half of the board.
        for camera in board.cameras.iter().filter(|camera| camera.kind == Kind::Four) {
            budget.spend(2 * board.steps_per_camera())?;
            let seen = Direction::ALL.iter().flat_map(|&way| board.ray(camera, way));
            seen.for_each(|cell| is_open[cell] = false);
        }
        let mut choices = Vec::new();
        let mut sights = Vec::new();
        for (index, camera) in board.cameras.iter().enumerate() {
            for domain in domains(camera.kind) {
                let mut var =
                    Variable { camera: index as u32, count: domain.len() as u8, ..Default::default() };
                var.facings[..domain.len()].copy_from_slice(domain);
                sights.clear();
                for direction in Direction::ALL {
                    let bit = |facing: &Facing| Turns::from(facing.contains(direction));
                    let turns = domain.iter().rfold(0, |turns, facing| turns << 1 | bit(facing));
                    if turns != 0 && domain.len() > 1 {
                        let open = board.ray(camera, direction).filter(|&cell| is_open[cell]);
                        open.for_each(|cell| sights.push(Sight { cell: cell as u32, turns }));
                    }
                }
                budget.spend(2 * board.steps_per_camera())?;
                budget.reserve(size_of::<Choice>() + sights.len() * size_of::<Sight>())?;
                choices.push(Choice { var, sights: sights.clone() });
            }
        }
        Ok(Self { choices, is_open })
    }
}

/// Lists the facings of each of a camera's variables. A corner camera chooses up or down, and left or right, and
/// neither choice binds the other: as two variables it no longer ties its row to its column.
fn domains(kind: Kind) -> impl Iterator<Item = &'static [Facing]> {
    const HALVES: [Facing; 4] =
        [Facing::of(&[Up]), Facing::of(&[Down]), Facing::of(&[Left]), Facing::of(&[Right])];
    if kind == Kind::Corner { HALVES.chunks(2) } else { kind.facings().chunks(4) }
}

impl Part {
    /// Returns the number of ways to set these variables.
    pub fn entries<'a>(&self, vars: impl IntoIterator<Item = &'a usize>) -> usize {
        vars.into_iter().fold(1, |entries, &var| entries.saturating_mul(self.vars[var].count.into()))
    }
}

impl Spot {
    pub fn vars(&self) -> Vec<usize> {
        self.watchers.iter().map(|watcher| watcher.var).collect()
    }
}

impl Watcher {
    pub fn sees(self, turn: u8) -> bool {
        self.turns >> turn & 1 == 1
    }
}
