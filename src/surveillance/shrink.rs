//! Smaller boards to try in place of one on which a program fails.

use fastrand::Rng;

use super::grid::{EMPTY, Grid};
use crate::model::{Candidates, chunks};

/// A board of this many cells can be worked by hand.
const SMALL_AREA: usize = 12;
const SMALL_BOARDS_TRIED: usize = 3000;

pub const PASSES: [fn(Grid) -> Candidates; 5] =
    [without_lines, emptier, with_lines_merged, with_plainer_cameras, small_and_alike];

fn boards<T: Sync + 'static>(edits: Vec<T>, make: impl Fn(&T) -> Grid + Sync + 'static) -> Candidates {
    Candidates::of(edits, move |edit| make(edit).text())
}

/// Applies each edit to the rows, or to the columns.
fn either_way<T: Sync + 'static>(
    grid: Grid,
    edits: fn(usize) -> Vec<T>,
    apply: fn(&mut Vec<Vec<u8>>, &T),
) -> Candidates {
    let ways = [(false, grid.rows()), (true, grid.columns())];
    let edits =
        ways.into_iter().flat_map(|(across, lines)| edits(lines).into_iter().map(move |edit| (across, edit)));
    boards(edits.collect(), move |(across, edit)| {
        let mut edited = if *across { grid.transposed() } else { grid.clone() };
        apply(&mut edited.0, edit);
        if *across { edited.transposed() } else { edited }
    })
}

fn without_lines(grid: Grid) -> Candidates {
    either_way(grid, |lines| chunks(lines, 1).collect(), |lines, chunk| drop(lines.drain(chunk.clone())))
}

/// Where every line holds something that matters, two neighbours may still fit into one.
fn with_lines_merged(grid: Grid) -> Candidates {
    either_way(
        grid,
        |lines| (1..lines).collect(),
        |lines, &second| {
            let gone = lines.remove(second);
            lines[second - 1]
                .iter_mut()
                .zip(gone)
                .filter(|(cell, _)| **cell == EMPTY)
                .for_each(|(cell, other)| *cell = other);
        },
    )
}

fn occupied(grid: &Grid) -> Vec<(usize, usize)> {
    let places = (0..grid.rows()).flat_map(|row| (0..grid.columns()).map(move |column| (row, column)));
    places.filter(|&(row, column)| grid.0[row][column] != EMPTY).collect()
}

/// Without some of its cameras and walls.
fn emptier(grid: Grid) -> Candidates {
    let places = occupied(&grid);
    boards(chunks(places.len(), 0).collect(), move |chunk| {
        let mut edited = grid.clone();
        places[chunk.clone()].iter().for_each(|&(row, column)| edited.0[row][column] = EMPTY);
        edited
    })
}

fn with_plainer_cameras(grid: Grid) -> Candidates {
    let plainer =
        |(row, column): (usize, usize)| (1..grid.0[row][column] % 6).map(move |kind| (row, column, kind));
    let edits = occupied(&grid).into_iter().flat_map(plainer).collect();
    boards(edits, move |&(row, column, kind)| {
        let mut edited = grid.clone();
        edited.0[row][column] = kind;
        edited
    })
}

/// A mistake may need every line of the board that showed it, and still show on a small board of
/// another shape. Half of these keep to the same kinds of camera.
fn small_and_alike(grid: Grid) -> Candidates {
    let count = if grid.rows() * grid.columns() > SMALL_AREA { SMALL_BOARDS_TRIED } else { 0 };
    let kinds = [grid.cameras().collect(), vec![1, 2, 3, 4, 5]];
    boards((0..count).collect(), move |&seed| {
        let mut rng = Rng::with_seed(seed as u64);
        let (rows, columns) = [(3, 4), (4, 3), (3, 3), (2, 6), (6, 2), (2, 4), (1, 8), (8, 1)]
            [rng.usize(..8).min(rng.usize(..8))];
        Grid::scattered(&mut rng, rows, columns, &kinds[seed % 2])
    })
}
