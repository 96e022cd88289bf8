//! Compares `branch-and-bound` with other solvers, by the CPU times in docket's report. The other solver
//! gives the answers, so every figure is also a check.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Ratios, docket, write};
use crate::{baseline, native, row};

/// Each pair gives a large board's side length and its number of cameras.
const LARGE: [(usize, usize); 8] =
    [(12, 14), (16, 24), (24, 40), (32, 60), (48, 120), (64, 200), (100, 400), (256, 4000)];

fn board(
    rng: &mut fastrand::Rng,
    side: usize,
    cameras: usize,
    kinds: &[&'static str],
    walls: usize,
) -> String {
    let mut cells = vec!["6"; walls];
    cells.extend((0..cameras).filter_map(|_| rng.choice(kinds)));
    cells.resize(side * side, "0");
    rng.shuffle(&mut cells);
    cells.chunks(side).fold(format!("{side} {side}\n"), |text, row| text + &row.join(" ") + "\n")
}

fn output_of(command: &mut Command, input: &Path) -> String {
    let output = command.stdin(File::open(input).unwrap()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Returns a strategy's total CPU time on the suite, in milliseconds. Panics unless every case passes.
fn cpu_millis(folder: &Path, strategy: impl AsRef<Path>) -> f64 {
    let output = docket(folder)
        .args(["run", "cases", "-j", "1", "--json", "-", "-s"])
        .arg(strategy.as_ref())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    report["runs"][0]["cases"].as_array().unwrap().iter().map(|case| case["cpu_ms"].as_f64().unwrap()).sum()
}

/// Times the solver against backtracking in C++. The variable `BACKTRACK` may name another baseline source.
pub fn against_backtracking(folder: &Path) {
    let program =
        native(&std::env::var_os("BACKTRACK").map_or(baseline("backtrack.cpp"), PathBuf::from), folder);
    let mut rng = fastrand::Rng::with_seed(15683);
    for case in 0..200 {
        let (input, walls) = (format!("cases/{case}.in"), rng.usize(..=4));
        write(folder, &input, board(&mut rng, 8, 8, &["1", "3", "4"], walls));
        write(
            folder,
            &format!("cases/{case}.out"),
            output_of(&mut Command::new(&program), &folder.join(input)),
        );
    }
    let ratios = Ratios::of(7, || cpu_millis(folder, &program) / cpu_millis(folder, "branch-and-bound"));
    row("Hard 8 by 8 boards: times as fast as backtracking in C++", ratios);
}

/// Times the solver against CP-SAT on large boards. The variable `BOARDS` may name a folder of other `.in` files.
pub fn against_cp_sat(folder: &Path) {
    if !Command::new("python3")
        .args(["-c", "import ortools"])
        .output()
        .is_ok_and(|python| python.status.success())
    {
        return row("Large boards: times as fast as CP-SAT", "not run: pip install ortools");
    }
    let mut ratios = Vec::new();
    for (name, text) in
        std::env::var_os("BOARDS").map_or_else(large_boards, |boards| boards_in(boards.as_ref()))
    {
        write(folder, "cases/1.in", text);
        let mut slowest = 0f64;
        let of_board = Ratios::of(3, || {
            let reply =
                output_of(Command::new("python3").arg(baseline("cp_sat.py")), &folder.join("cases/1.in"));
            let (answer, seconds) = reply.trim().split_once(' ').unwrap();
            write(folder, "cases/1.out", answer);
            let ours = cpu_millis(folder, "branch-and-bound");
            slowest = slowest.max(ours);
            1e3 * seconds.parse::<f64>().unwrap() / ours
        });
        row(
            &format!("{name}: times as fast as CP-SAT"),
            format_args!("{of_board}, in at most {slowest:.2} ms"),
        );
        ratios.push(of_board.median());
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let least = ratios.into_iter().fold(f64::INFINITY, f64::min);
    row(
        "Large boards: times as fast as CP-SAT",
        format_args!("{mean:.0} by geometric mean, and at least {least:.0}"),
    );
}

fn large_boards() -> Vec<(String, String)> {
    let mut rng = fastrand::Rng::with_seed(15683);
    let shapes = LARGE.into_iter().flat_map(|shape| [(shape, 5), (shape, 15)]);
    let named = |((side, cameras), percent)| {
        let text = board(&mut rng, side, cameras, &["1", "2", "3", "4", "5"], side * side * percent / 100);
        (format!("{side} by {side}, {cameras} cameras, {percent}% walls"), text)
    };
    shapes.map(named).collect()
}

fn boards_in(folder: &Path) -> Vec<(String, String)> {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let inputs = files.filter(|path| path.extension().is_some_and(|end| end == "in"));
    let mut boards: Vec<_> = inputs
        .map(|path| (path.file_stem().unwrap().display().to_string(), fs::read_to_string(&path).unwrap()))
        .collect();
    boards.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0));
    boards
}
