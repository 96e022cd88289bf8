//! Smaller boards to try in place of one on which a program fails.

use fastrand::Rng;

use super::grid::{EMPTY, Grid};
use crate::model::{Candidates, chunks};

/// A board of this many cells can be worked by hand.
const SMALL_AREA: usize = 12;
const SMALL_BOARDS_TRIED: usize = 3000;

pub const PASSES: [fn(Grid) -> Candidates; 5] =
    [without_lines, with_fewer_pieces, with_lines_merged, with_plainer_cameras, small_random];

fn boards<T: Sync + 'static>(edits: Vec<T>, make: impl Fn(&T) -> Grid + Sync + 'static) -> Candidates {
    Candidates::of(edits, move |edit| make(edit).text())
}

/// Applies each edit to the rows, or to the columns.
fn edit_lines<T: Sync + 'static>(
    grid: Grid,
    edits: fn(usize) -> Vec<T>,
    apply: fn(&mut Vec<Vec<u8>>, &T),
) -> Candidates {
    let on_rows = edits(grid.rows()).into_iter().map(|edit| (false, edit));
    let edits = on_rows.chain(edits(grid.columns()).into_iter().map(|edit| (true, edit)));
    boards(edits.collect(), move |(on_columns, edit)| {
        let mut edited = if *on_columns { grid.transposed() } else { grid.clone() };
        apply(&mut edited.0, edit);
        if *on_columns { edited.transposed() } else { edited }
    })
}

fn without_lines(grid: Grid) -> Candidates {
    edit_lines(grid, |lines| chunks(lines, 1).collect(), |lines, chunk| drop(lines.drain(chunk.clone())))
}

/// Merges two neighbouring lines, which may work where every line holds something that matters.
fn with_lines_merged(grid: Grid) -> Candidates {
    let merge = |lines: &mut Vec<Vec<u8>>, &second: &usize| {
        let removed = lines.remove(second);
        let pairs = lines[second - 1].iter_mut().zip(removed);
        pairs.filter(|(cell, _)| **cell == EMPTY).for_each(|(cell, other)| *cell = other);
    };
    edit_lines(grid, |lines| (1..lines).collect(), merge)
}

fn with_fewer_pieces(grid: Grid) -> Candidates {
    let cells = grid.0.concat();
    let occupied: Vec<_> = (0..cells.len()).filter(|&place| cells[place] != EMPTY).collect();
    boards(chunks(occupied.len(), 0).collect(), move |chunk| {
        let mut edited = cells.clone();
        occupied[chunk.clone()].iter().for_each(|&place| edited[place] = EMPTY);
        Grid::new(grid.columns(), &edited)
    })
}

fn with_plainer_cameras(grid: Grid) -> Candidates {
    let cells = grid.0.concat();
    let edits = (0..cells.len()).flat_map(|place| (1..cells[place] % 6).map(move |kind| (place, kind)));
    boards(edits.collect(), move |&(place, kind)| {
        let mut edited = cells.clone();
        edited[place] = kind;
        Grid::new(grid.columns(), &edited)
    })
}

/// Generates small random boards, half of them with the same kinds of camera. A mistake may need every line of the
/// board that showed it, and still show on a small board of another shape.
fn small_random(grid: Grid) -> Candidates {
    let count = if grid.rows() * grid.columns() > SMALL_AREA { SMALL_BOARDS_TRIED } else { 0 };
    let kinds = [grid.cameras().collect(), vec![1, 2, 3, 4, 5]];
    boards((0..count).collect(), move |&seed| {
        let mut rng = Rng::with_seed(seed as u64);
        let sizes = [(3, 4), (4, 3), (3, 3), (2, 6), (6, 2), (2, 4), (1, 8), (8, 1)];
        let (rows, columns) = sizes[rng.usize(..8).min(rng.usize(..8))];
        Grid::scattered(&mut rng, rows, columns, &kinds[seed % 2])
    })
}
