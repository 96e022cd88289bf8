//! Boards of the contest's size, where the whole board is one word and each turn a mask of the cells that
//! it sees. The search is over sooner than anything cleverer could be set up.
//!
//! The cameras still open can add no more than the sum of what each would add by itself, and no
//! more than the cells that any of them can see. A branch ends once that cannot beat the best plan.

use multiversion::multiversion;

use crate::model::{Budget, SolveError};
use crate::surveillance::Plan;
use crate::surveillance::board::{Board, Cell, bits, mask_of};
use crate::surveillance::camera::{Camera, Direction};

const MAX_CAMERAS: usize = 12;

pub fn fits(board: &Board) -> bool {
    board.cells.len() <= u64::BITS as usize && board.cameras.len() <= MAX_CAMERAS
}

pub fn solve(board: &Board, budget: &mut Budget<'_>) -> Result<Plan, SolveError> {
    let empty = mask_of(&board.cells, |cell| cell == Cell::Blind);
    let walls = mask_of(&board.cells, |cell| cell == Cell::Wall);
    let mut search =
        Search { masks: [[0; 4]; MAX_CAMERAS], turns: [0; MAX_CAMERAS], fewest: u32::MAX, budget };
    let first_column = (0..board.rows).fold(0, |column, row| column | 1 << (row * board.columns));
    for (masks, camera) in search.masks.iter_mut().zip(&board.cameras) {
        *masks = turns(board, camera, walls, first_column);
    }
    explore(&mut search, (1 << board.cameras.len()) - 1, empty)?;
    let facings =
        board.cameras.iter().zip(search.turns).map(|(camera, turn)| camera.kind.facing(turn.into()));
    Ok(Plan { blind_spots: search.fewest as usize, facings: facings.collect() })
}

/// Returns the cells that a camera sees at each quarter-turn.
fn turns(board: &Board, camera: &Camera, walls: u64, first_column: u64) -> [u64; 4] {
    let place = 1u64 << board.position(camera);
    let row = (u64::MAX >> (64 - board.columns)) << (camera.row as usize * board.columns);
    let column = first_column << camera.column;
    let after = |line: u64| {
        let line = line & !(place - 1);
        line & (line & walls).wrapping_sub(1) & !walls
    };
    let before = |line: u64| {
        let line = line & (place - 1);
        line & !(u64::MAX >> (line & walls | 1).leading_zeros() & !u64::from(line & walls == 0))
    };
    let rays = [before(column), after(row), after(column), before(row)];
    let lenses = camera.kind.facing(0);
    let seen = |turn: usize, lens: Direction| {
        if lenses.contains(lens) { rays[lens.turned(turn) as usize] } else { 0 }
    };
    let mut masks = [0; 4];
    for (turn, mask) in masks.iter_mut().enumerate() {
        *mask = Direction::ALL.iter().fold(0, |mask, &lens| mask | seen(turn, lens));
    }
    masks
}

struct Search<'a, 'b> {
    masks: [[u64; 4]; MAX_CAMERAS],
    turns: [u8; MAX_CAMERAS],
    fewest: u32,
    budget: &'a mut Budget<'b>,
}

/// Returns whether it found a better plan. If so, `turns` holds that plan's turns for the `open` cameras.
/// It is nearly all counting of bits, so the instructions for that are picked at run time.
#[multiversion(targets("x86_64+avx2+bmi1+popcnt", "x86_64+popcnt"))]
fn explore(search: &mut Search<'_, '_>, open: u64, blind: u64) -> Result<bool, SolveError> {
    search.budget.spend(32)?;
    let (mut gain_sum, mut coverable, mut priority) = (0, 0, 0);
    for camera in bits(open) {
        let masks = search.masks[camera].map(|mask| mask & blind);
        let gains = masks.map(u64::count_ones);
        let best = gains.into_iter().fold(0, u32::max);
        gain_sum += best;
        coverable |= masks.iter().fold(0, |all, mask| all | mask);
        // The camera whose best turn is large and stands out goes first: good plans come early, and prune the rest.
        priority = priority.max((6 * best - gains.iter().sum::<u32>()) << 4 | camera as u32);
    }
    let (left, coverable) = (blind.count_ones(), coverable.count_ones());
    if left - gain_sum.min(coverable) >= search.fewest {
        return Ok(false);
    }
    if open == 0 {
        search.fewest = left;
        return Ok(true);
    }
    let camera = priority as usize & 15;
    let masks = search.masks[camera].map(|mask| mask & blind);
    // A rank packs a turn's gain and number, or is 0 once the turn is done, so the best is found without a branch.
    let mut ranks = [0, 1, 2, 3].map(|turn| masks[turn].count_ones() << 3 | 4 | turn as u32);
    let mut rank = ranks.into_iter().fold(0, u32::max);
    let (others, mut improved) = (gain_sum - (rank >> 3), false);
    loop {
        let turn = rank as usize & 3;
        if explore(search, open & !(1 << camera), blind & !masks[turn])? {
            (search.turns[camera], improved) = (turn as u8, true);
        }
        // A turn that sees nothing beyond this one cannot do better.
        ranks = [0, 1, 2, 3].map(|other| ranks[other] * u32::from(masks[other] & !masks[turn] != 0));
        rank = ranks.into_iter().fold(0, u32::max);
        if (rank == 0) | (left - coverable.min(others + (rank >> 3)) >= search.fewest) {
            return Ok(improved);
        }
    }
}
