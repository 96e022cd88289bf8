//! The board without its geometry: choices, and the cells that hang on them.

use crate::model::{Budget, SolveError};
use crate::surveillance::board::{Board, Cell};
use crate::surveillance::camera::Direction::{self, Down, Left, Right, Up};
use crate::surveillance::camera::{Facing, Kind};

/// A set of one dial's turns, as bits.
pub type Turns = u8;

/// One choice among at most four turns.
#[derive(Clone, Copy)]
pub struct Dial {
    camera: u32,
    pub count: u8,
    pub facings: [Facing; 4],
}

impl Dial {
    pub fn set(&self, turn: u8, facings: &mut [Facing]) {
        let facing = &mut facings[self.camera as usize];
        *facing = self.facings[usize::from(turn)].directions().fold(*facing, Facing::with);
    }

    pub fn all(&self) -> Turns {
        (1 << self.count) - 1
    }
}

/// The turns of a dial that see a cell.
#[derive(Clone, Copy)]
pub struct Sight {
    pub cell: u32,
    pub turns: Turns,
}

pub struct Puzzle {
    pub dials: Vec<(Dial, Vec<Sight>)>,
    /// For each of the board's cells: whether it is empty, and not yet sure to be seen.
    pub is_open: Vec<bool>,
}

/// Dials that share spots with each other, and with no other dial.
#[derive(Default)]
pub struct Part {
    pub dials: Vec<Dial>,
    pub spots: Vec<Spot>,
}

/// Cells that are blind unless one of their watchers sees them.
pub struct Spot {
    pub cells: u32,
    /// In the order of the dials.
    pub watchers: Vec<Watcher>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watcher {
    pub dial: usize,
    pub turns: Turns,
}

impl Puzzle {
    pub fn of(board: &Board, budget: &mut Budget<'_>) -> Result<Self, SolveError> {
        budget.reserve(8 * board.cells.len())?;
        let mut is_open: Vec<_> = board.cells.iter().map(|&cell| cell == Cell::Blind).collect();
        // What the cameras without a choice see is left out from the start: it is often half of the board.
        for camera in board.cameras.iter().filter(|camera| camera.kind == Kind::Four) {
            budget.spend(2 * board.steps_per_camera())?;
            Direction::ALL
                .iter()
                .flat_map(|&way| board.ray(camera, way))
                .for_each(|cell| is_open[cell] = false);
        }
        let (mut dials, mut sights) = (Vec::new(), Vec::new());
        for (index, camera) in board.cameras.iter().enumerate() {
            for choices in choices(camera.kind) {
                let mut dial =
                    Dial { camera: index as u32, count: choices.len() as u8, facings: Default::default() };
                dial.facings[..choices.len()].copy_from_slice(choices);
                sights.clear();
                for direction in Direction::ALL {
                    let turns = choices
                        .iter()
                        .rfold(0, |turns, facing| turns << 1 | Turns::from(facing.contains(direction)));
                    if turns != 0 && choices.len() > 1 {
                        let open = board.ray(camera, direction).filter(|&cell| is_open[cell]);
                        open.for_each(|cell| sights.push(Sight { cell: cell as u32, turns }));
                    }
                }
                budget.spend(2 * board.steps_per_camera())?;
                budget.reserve(size_of::<(Dial, Vec<Sight>)>() + sights.len() * size_of::<Sight>())?;
                dials.push((dial, sights.clone()));
            }
        }
        Ok(Self { dials, is_open })
    }
}

/// The facings of each of a camera's dials. A corner camera chooses up or down, and left or right, and
/// neither choice binds the other: as two dials it no longer ties its row to its column.
fn choices(kind: Kind) -> impl Iterator<Item = &'static [Facing]> {
    const HALVES: [Facing; 4] =
        [Facing::of(&[Up]), Facing::of(&[Down]), Facing::of(&[Left]), Facing::of(&[Right])];
    if kind == Kind::Corner { HALVES.chunks(2) } else { kind.facings().chunks(4) }
}

impl Watcher {
    pub fn sees(self, turn: u8) -> bool {
        self.turns >> turn & 1 == 1
    }
}
