//! Measures the engine alone, on suites of one to a million built-in cases.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use crate::support::{JOBS, Ratios, alternate, cat_all, docket, seconds, succeed, write};
use crate::{peak_memory, row};

/// Writes copies of the project's own cases, a thousand to a folder.
pub fn write_boards(folder: &Path, inside: &str, numbers: Range<usize>) {
    let own =
        walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).into_iter().flatten();
    let inputs = own.filter(|file| file.path().extension().is_some_and(|end| end == "in"));
    let pairs: Vec<_> = inputs
        .map(|file| ["in", "out"].map(|end| fs::read(file.path().with_extension(end)).unwrap()))
        .collect();
    for case in numbers {
        for (end, text) in ["in", "out"].iter().zip(&pairs[case % pairs.len()]) {
            write(folder, &format!("{inside}/{}/{case}.{end}", case / 1000), text);
        }
    }
}

fn built_in(folder: &Path, cases: &str) -> Command {
    let mut command = docket(folder);
    command.args(["run", cases, "-s", "branch-and-bound", "-j", &JOBS.to_string()]);
    command
}

pub fn against_cat(folder: &Path) {
    write_boards(folder, "cases", 0..50_000);
    let ratios = alternate(11, || succeed(&mut built_in(folder, "cases")), || cat_all(&folder.join("cases")));
    row("50,000 built-in cases: times `cat` of the files", ratios);
}

pub fn one_case(folder: &Path) {
    write_boards(folder, "cases", 0..1);
    write(folder, "empty.rs", "fn main() {}");
    succeed(Command::new("rustc").arg("-O").arg(folder.join("empty.rs")).arg("--out-dir").arg(folder));
    let mut empty = Command::new(folder.join("empty"));
    empty.env_remove("LD_LIBRARY_PATH");
    let mut millis = Vec::new();
    let ratios = Ratios::of(201, || {
        let [ours, floor] =
            [&mut built_in(folder, "cases"), &mut empty].map(|command| 1e3 * seconds(|| succeed(command)));
        millis.push(ours);
        ours / (2.0 * floor + 5.0)
    });
    millis.sort_by(f64::total_cmp);
    row(
        "One built-in case: times (twice an empty Rust program, plus 5 ms)",
        format_args!("{ratios}, {:.1} ms", millis[100]),
    );
}

pub fn a_million_cases(folder: &Path) {
    // The cases are hard links, since two million separate files would take 8 GB.
    write_boards(folder, "originals", 0..1000);
    for part in 0..1000 {
        let into = folder.join(format!("cases/{}/{part}", if part < 100 { "first" } else { "rest" }));
        fs::create_dir_all(&into).unwrap();
        for file in fs::read_dir(folder.join("originals/0")).unwrap().flatten() {
            fs::hard_link(file.path(), into.join(file.file_name())).unwrap();
        }
    }
    let judge = |cases| succeed(&mut built_in(folder, cases));
    row("1,000,000 cases: times 100,000", alternate(3, || judge("cases"), || judge("cases/first")));
    for (cases, count, work) in [("cases/first", 1e5, "100,000"), ("cases", 1e6, "1,000,000")] {
        let bytes = |options: &[&str]| peak_memory(built_in(folder, cases).args(options)) / count;
        let (plain, with_report) = (bytes(&[]), bytes(&["--json", "/dev/null"]));
        row(
            &format!("{work} cases: bytes of memory a case"),
            format_args!("{plain:.0}, or {with_report:.0} with --json"),
        );
    }
}
