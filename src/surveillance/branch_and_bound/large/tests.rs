use super::*;
use crate::surveillance::{Shape, parse};

fn board(side: usize, cameras: usize, walls: usize, seed: u64) -> Board {
    let spans = [side, side, cameras, walls].map(|count| count.to_string().parse().ok());
    parse::board(&Shape::new(spans).unwrap().board(seed)).unwrap()
}

/// Small tables leave most of the work to the search, and large ones to the bound.
#[test]
fn the_size_of_the_tables_does_not_change_the_answer() {
    let (budget, mut searched) = (&mut Budget::new(u64::MAX, &|| false), 0);
    for seed in 0..60 {
        let board = board(26, 32, seed as usize % 12, seed);
        let mut puzzle = Puzzle::of(&board, budget).unwrap();
        reduce::reduce(&mut puzzle, &mut vec![Facing::default(); board.cameras.len()], budget).unwrap();
        for mut part in parts::split(puzzle, budget).unwrap() {
            let tree = Tree::arrange(&mut part, budget).unwrap();
            let answers = [4, 16, 256, 1 << 14].map(|entries| {
                let (mut clusters, mut blind) = (Clusters::of(&part, entries, budget).unwrap(), 0);
                searched += usize::from(!clusters.is_exact());
                bound::tighten(&mut clusters, budget).unwrap();
                let turns = search::best(&part, &tree, &clusters, &mut blind, usize::MAX, budget);
                let turns = turns.unwrap().unwrap();
                let sees = |watcher: &puzzle::Watcher| watcher.sees(turns[watcher.var]);
                let unseen = part.spots.iter().filter(|spot| !spot.watchers.iter().any(sees));
                assert_eq!(unseen.map(|spot| spot.cells as usize).sum::<usize>(), blind, "seed {seed}");
                blind
            });
            assert_eq!(answers, [answers[0]; 4], "seed {seed}");
        }
    }
    assert!(searched > 100, "only {searched} parts needed the search");
}

/// The answers are those of `benches/speed/baselines/cp_sat.py`.
#[test]
fn large_boards_have_the_answers_that_cp_sat_proves() {
    for (side, cameras, walls, expected) in [
        (24, 40, 0, 21),
        (32, 60, 50, 174),
        (48, 120, 115, 261),
        (48, 120, 345, 705),
        (64, 200, 200, 479),
        (100, 400, 1500, 3951),
        (256, 4000, 9800, 16275),
    ] {
        let plan = solve(&board(side, cameras, walls, 1), &mut Budget::new(u64::MAX, &|| false)).unwrap();
        assert_eq!(plan.blind_spots, expected, "{side} by {side} with {walls} walls");
    }
}
