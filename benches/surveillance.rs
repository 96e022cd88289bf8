//! Times the four built-in strategies, parsing included, on the hardest boards that the contest allows.

// The solvers are not part of the library's interface, so their source is compiled in here.
#[allow(unused)]
#[path = "../src/model/mod.rs"]
mod model;
#[allow(unused)]
#[path = "../src/surveillance/mod.rs"]
mod surveillance;

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use model::{Budget, BuiltInProblem};

/// Returns a random 8 by 8 board with up to four walls and eight cameras, each with four distinct orientations.
fn hard_board(random: &mut fastrand::Rng) -> String {
    let mut cells = ["0"; 64];
    cells[..8].fill_with(|| ["1", "3", "4"][random.usize(..3)]);
    cells[8..8 + random.usize(..=4)].fill("6");
    random.shuffle(&mut cells);
    cells.chunks(8).fold("8 8\n".to_owned(), |text, row| text + &row.join(" ") + "\n")
}

fn hard_boards(criterion: &mut Criterion) {
    let mut random = fastrand::Rng::with_seed(15683);
    // There are enough boards that the branch predictor cannot learn them.
    let boards: Vec<String> = (0..5000).map(|_| hard_board(&mut random)).collect();
    let mut group = criterion.benchmark_group("hard 8x8 board");
    group.sample_size(20);
    for solver in surveillance::Surveillance.solvers() {
        let mut boards = boards.iter().cycle();
        group.bench_function(solver.name, |bencher| {
            bencher.iter(|| {
                let board = black_box(boards.next().unwrap().as_bytes());
                (solver.solve)(board, &mut Budget::new(u64::MAX, &|| false)).unwrap()
            })
        });
    }
    group.finish();
}

criterion_group!(benches, hard_boards);
criterion_main!(benches);
