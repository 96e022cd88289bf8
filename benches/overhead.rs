//! What docket adds to the bare cost of starting a program: 2,000 trivial cases at 2 jobs, against
//! a loop that only starts and reaps them. The two alternate, and the median ratio is shown.

mod support;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use support::{JOBS, docket, in_parallel, show_ratios, succeed};

const CASES: usize = 2000;
const ROUNDS: usize = 9;
const PROGRAM: &str = "#include <stdio.h>\nint main() { long n; return scanf(\"%ld\", &n) != 1 || printf(\"%ld\\n\", n + 1) < 0; }";

fn bare_loop(folder: &Path) {
    in_parallel(CASES, |case| {
        let input = File::open(folder.join(format!("cases/{case}.in"))).unwrap();
        succeed(Command::new(folder.join("program")).env_clear().stdin(input));
    });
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
        let judge =
            || succeed(docket(folder).args(["run", "-s", "program", "-j", &JOBS.to_string(), isolation]));
        show_ratios(&format!("{isolation}, against the bare loop"), ROUNDS, judge, || bare_loop(folder));
    }
}
