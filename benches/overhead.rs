//! What docket adds to the bare cost of starting a program: 2,000 trivial cases at 2 jobs, against
//! a loop that only starts and reaps them. The two alternate, and the median ratio is shown.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

const CASES: usize = 2000;
const JOBS: usize = 2;
const ROUNDS: usize = 9;
const PROGRAM: &str = "#include <stdio.h>\nint main() { long n; return scanf(\"%ld\", &n) != 1 || printf(\"%ld\\n\", n + 1) < 0; }";

fn succeed(command: &mut Command) {
    assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?} failed");
}

fn bare_loop(folder: &Path) {
    let next = AtomicUsize::new(0);
    let work = || {
        for case in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&case| case < CASES) {
            let input = File::open(folder.join(format!("cases/{case}.in"))).unwrap();
            succeed(Command::new(folder.join("program")).env_clear().stdin(input));
        }
    };
    std::thread::scope(|scope| (0..JOBS).for_each(|_| drop(scope.spawn(work))));
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::create_dir(folder.join("cases")).unwrap();
    for case in 0..CASES {
        fs::write(folder.join(format!("cases/{case}.in")), format!("{case}\n")).unwrap();
        fs::write(folder.join(format!("cases/{case}.out")), format!("{}\n", case + 1)).unwrap();
    }
    fs::write(folder.join("program.c"), PROGRAM).unwrap();
    succeed(Command::new("cc").args(["-O2", "program.c", "-o", "program"]).current_dir(folder));

    for isolation in ["--no-sandbox", "--sandbox"] {
        let mut docket = Command::new(env!("CARGO_BIN_EXE_docket"));
        // Cargo's library path would send every program's loader through folders that the bare loop never sees.
        docket
            .args(["run", "-s", "program", "-j", &JOBS.to_string(), isolation])
            .current_dir(folder)
            .env_remove("LD_LIBRARY_PATH");
        let mut ratios: Vec<f64> =
            (0..ROUNDS).map(|_| seconds(|| succeed(&mut docket)) / seconds(|| bare_loop(folder))).collect();
        ratios.sort_by(f64::total_cmp);
        let (least, median, most) = (ratios[0], ratios[ROUNDS / 2], ratios[ROUNDS - 1]);
        println!("{isolation:<12}  {median:.2} times the bare loop (from {least:.2} to {most:.2})");
    }
}
