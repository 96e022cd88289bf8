//! The benchmarks of whole commands share these helpers.

#![allow(dead_code, reason = "each benchmark uses a part of it")]

pub mod workload;

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;
use std::{fmt, fs};

pub const JOBS: usize = 2;

/// Runs the parts that the command line names, or all of them.
pub fn run_chosen(parts: &[(&str, fn())]) {
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let names = Vec::from_iter(parts.iter().map(|(name, _)| *name));
    assert!(chosen.iter().all(|word| names.contains(&word.as_str())), "the parts are {names:?}");
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|word| word == name);
    parts.iter().filter(|(name, _)| is_chosen(name)).for_each(|(_, part)| part());
}

pub fn docket(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_docket"));
    // Cargo's library path would make every program's loader search folders that the baseline loop does not.
    command.current_dir(folder).env_remove("LD_LIBRARY_PATH").env("XDG_CACHE_HOME", folder.join(".cache"));
    command
}

pub fn succeed(command: &mut Command) {
    assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?} failed");
}

pub fn in_parallel(count: usize, work: impl Fn(usize) + Sync) {
    let next = AtomicUsize::new(0);
    let take = || {
        std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&index| index < count)
            .for_each(&work)
    };
    std::thread::scope(|scope| (0..JOBS).for_each(|_| drop(scope.spawn(take))));
}

/// Holds the sorted ratios of two alternating measurements, one for each round.
pub struct Ratios(Vec<f64>);

impl Ratios {
    pub fn of(rounds: usize, ratio: impl FnMut() -> f64) -> Self {
        let mut ratios: Vec<f64> = std::iter::repeat_with(ratio).take(rounds).collect();
        ratios.sort_by(f64::total_cmp);
        Self(ratios)
    }

    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }
}

impl fmt::Display for Ratios {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = [10.0, 100.0].iter().filter(|&&step| self.median() < step).count();
        write!(
            f,
            "{:.places$} ({:.places$} to {:.places$})",
            self.median(),
            self.0[0],
            self.0[self.0.len() - 1]
        )
    }
}

/// Runs `first` and `second` alternately, and returns the ratios of their wall times.
pub fn alternate<T>(rounds: usize, mut first: impl FnMut() -> T, mut second: impl FnMut()) -> Ratios {
    Ratios::of(rounds, || seconds(&mut first) / seconds(&mut second))
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    let _result = work();
    started.elapsed().as_secs_f64()
}

/// Writes a file, creating its parent folders.
pub fn write(folder: &Path, path: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    fs::write(folder.join(path), text).unwrap();
}

/// Reads every file in a folder with `cat`, as a baseline for the cost of reading them.
pub fn cat_all(folder: &Path) {
    let line = format!("find . -type f -print0 | xargs -0 -P{JOBS} -n5000 cat");
    succeed(Command::new("sh").args(["-c", &line]).current_dir(folder));
}
