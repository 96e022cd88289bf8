//! Measures every figure in `docs/performance.md` that compares docket with a baseline. The two sides run in
//! turn, and the median ratio is shown with its range.
//!
//! `cargo bench --bench speed` measures them all, and `-- NAME...` only the parts named below.

mod answers;
mod growth;
mod processes;
mod solver;
#[path = "../support/mod.rs"]
mod support;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::succeed;

type Part = fn(&Path);

const PARTS: [(&str, Part); 11] = [
    ("processes", processes::against_the_bare_loop),
    ("parts", processes::with_arguments),
    ("scored", processes::with_a_scorer),
    ("peers", processes::against_other_judges),
    ("bars", processes::progress_bars),
    ("built-in", growth::against_cat),
    ("start", growth::one_case),
    ("growth", growth::a_million_cases),
    ("answers", answers::against_cmp),
    ("small-boards", solver::against_backtracking),
    ("large-boards", solver::against_cp_sat),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names = PARTS.map(|(name, _)| name);
    assert!(wanted.iter().all(|word| names.contains(&word.as_str())), "the parts are {names:?}");
    for (name, measure) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            measure(tempfile::tempdir().unwrap().path());
        }
    }
}

fn row(work: &str, figure: impl Display) {
    println!("{work:<72} {figure}");
}

fn baseline(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/speed/baselines").join(name)
}

/// Builds a C or C++ source into `folder`.
fn native(source: &Path, folder: &Path) -> PathBuf {
    let program = folder.join(source.file_stem().unwrap());
    let compiler = if source.extension().is_some_and(|end| end == "c") { "cc" } else { "c++" };
    succeed(Command::new(compiler).args(["-O2", "-pthread", "-w"]).arg(source).arg("-o").arg(&program));
    program
}

/// Returns a command's peak memory in bytes. A small helper starts the command, since a child's peak
/// starts at its parent's size.
fn peak_memory(command: &Command) -> f64 {
    let folder = command.get_current_dir().unwrap();
    let mut meter = Command::new(native(&baseline("peak.c"), folder));
    meter.arg(command.get_program()).args(command.get_args()).current_dir(folder);
    let output =
        meter.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))).output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().last().unwrap().parse::<f64>().unwrap() * 1024.0
}
