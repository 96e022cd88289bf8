use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

type Grid = Vec<Vec<u8>>;

fn text(grid: &Grid) -> String {
    let row = |row: &Vec<u8>| row.iter().map(u8::to_string).collect::<Vec<_>>().join(" ") + "\n";
    format!("{} {}\n{}", grid.len(), grid[0].len(), grid.iter().map(row).collect::<String>())
}

/// Returns a solver's answer, after checking it against the solver's own plan.
fn answer(solver: &Solver, grid: &Grid) -> usize {
    let (input, budget) = (text(grid), &mut Budget::new(u64::MAX, &|| false));
    let blind_spots = (solver.solve)(input.as_bytes(), budget).unwrap().parse().unwrap();
    let drawing = draw(solver, input.as_bytes(), budget).unwrap();
    assert_eq!(drawing.blind_spots(), blind_spots, "{}'s plan does not give its answer", solver.name);
    for tile in drawing.rows().flatten() {
        if let Tile::Camera(kind, glyph) = *tile {
            assert!(["↑→↓←", "↕↔", "└┌┐┘", "├┬┤┴", "┼"][usize::from(kind) - 1].contains(glyph));
        }
    }
    blind_spots
}

fn tuned(grid: &Grid) -> usize {
    answer(&Surveillance.solvers()[0], grid)
}

/// Applies the rules as the problem states them, sharing nothing with the solvers.
fn naive(grid: &Grid) -> usize {
    let at = |(row, column): (i32, i32)| grid.get(row as usize)?.get(column as usize).copied();
    let places =
        (0..grid.len() as i32).flat_map(|row| (0..grid[0].len() as i32).map(move |column| (row, column)));
    let mut outcomes: Vec<HashSet<(i32, i32)>> =
        vec![places.clone().filter(|&place| at(place) == Some(0)).collect()];
    for place in places {
        let mut looks = match at(place) {
            Some(1) => vec![(0, 1)],
            Some(2) => vec![(0, 1), (0, -1)],
            Some(3) => vec![(0, 1), (-1, 0)],
            Some(4) => vec![(0, 1), (-1, 0), (0, -1)],
            Some(5) => vec![(0, 1), (-1, 0), (0, -1), (1, 0)],
            _ => continue,
        };
        let mut next = Vec::new();
        for _ in 0..4 {
            looks = looks.iter().map(|&(down, right)| (right, -down)).collect();
            let sight = |&(down, right): &(i32, i32)| {
                (1..)
                    .map(move |step| (place.0 + down * step, place.1 + right * step))
                    .take_while(|&cell| at(cell).is_some_and(|cell| cell != 6))
            };
            let seen: HashSet<_> = looks.iter().flat_map(sight).collect();
            next.extend(outcomes.iter().map(|blind| blind - &seen));
        }
        outcomes = next;
    }
    outcomes.iter().map(HashSet::len).min().unwrap()
}

fn grids(longest_side: usize, most_cameras: usize) -> impl Strategy<Value = Grid> {
    let pieces = |kinds, most| prop::collection::vec((0..1000usize, 0..1000usize, kinds), 0..=most);
    (1..=longest_side, 1..=longest_side, pieces(6..=6u8, 2 * longest_side), pieces(1..=5u8, most_cameras))
        .prop_map(|(rows, columns, walls, cameras)| {
            let mut grid = vec![vec![0; columns]; rows];
            for (row, column, piece) in walls.into_iter().chain(cameras) {
                grid[row % rows][column % columns] = piece;
            }
            grid
        })
}

fn mirrored(grid: &Grid) -> Grid {
    grid.iter().map(|row| row.iter().rev().copied().collect()).collect()
}

fn turned(grid: &Grid) -> Grid {
    (0..grid[0].len()).map(|column| grid.iter().rev().map(|row| row[column]).collect()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15683), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_method_agrees_with_the_naive_model(grid in grids(11, 4)) {
        let expected = naive(&grid);
        for solver in Surveillance.solvers() {
            prop_assert_eq!(answer(solver, &grid), expected, "{}", solver.name);
        }
    }

    #[test]
    fn the_methods_agree_with_each_other_at_contest_size(grid in grids(8, 7)) {
        for solver in &Surveillance.solvers()[1..] {
            prop_assert_eq!(answer(solver, &grid), tuned(&grid), "{}", solver.name);
        }
    }

    #[test]
    fn the_tuned_method_is_exact_past_one_word(grid in grids(24, 9)) {
        prop_assert_eq!(tuned(&grid), answer(&Surveillance.solvers()[2], &grid));
    }

    #[test]
    fn the_tuned_method_is_exact_where_cameras_crowd(grid in grids(4, 16)) {
        // A ring of walls changes nothing, but takes the board to the search for large ones.
        let mut ringed = vec![vec![6; 12]; 12];
        grid.iter().zip(&mut ringed[1..]).for_each(|(row, ringed)| ringed[1..=row.len()].copy_from_slice(row));
        prop_assert_eq!(tuned(&ringed), tuned(&grid));
    }

    #[test]
    fn turning_or_mirroring_a_board_keeps_its_answer(grid in grids(14, 16)) {
        prop_assert_eq!(tuned(&turned(&grid)), tuned(&grid));
        prop_assert_eq!(tuned(&mirrored(&grid)), tuned(&grid));
    }

    #[test]
    fn any_text_is_solved_or_refused(input in "[0-3] [0-3]\n[0-7 \n-]{0,24}") {
        let result = (Surveillance.solvers()[0].solve)(input.as_bytes(), &mut Budget::new(u64::MAX, &|| false));
        prop_assert!(matches!(result, Ok(_) | Err(SolveError::BadInput(_))));
    }
}

#[test]
fn separate_rooms_are_solved_one_at_a_time() {
    // The board has 2,500 rooms of 3 by 3, each with a camera in the middle that sees two of its eight cells.
    let cell = |row: usize, column: usize| match (row % 4, column % 4) {
        (3, _) | (_, 3) => 6,
        (1, 1) => 3,
        _ => 0,
    };
    let grid = (0..200).map(|row| (0..200).map(|column| cell(row, column)).collect()).collect();
    assert_eq!(tuned(&grid), 2500 * 6);
}

#[test]
fn the_exhaustive_methods_stop_when_told() {
    let input = text(&vec![vec![1, 0, 1, 0, 1, 0, 1, 0]; 10]);
    for solver in &Surveillance.solvers()[1..] {
        let result = (solver.solve)(input.as_bytes(), &mut Budget::new(u64::MAX, &|| true));
        assert_eq!(result, Err(SolveError::Stopped), "{}", solver.name);
    }
}

#[test]
fn a_search_too_deep_for_the_stack_is_refused() {
    let input = text(&vec![vec![1; 300]; 300]);
    for solver in &Surveillance.solvers()[2..] {
        let result = (solver.solve)(input.as_bytes(), &mut Budget::new(u64::MAX, &|| false));
        assert_eq!(result, Err(SolveError::OutOfMemory), "{}", solver.name);
    }
}
