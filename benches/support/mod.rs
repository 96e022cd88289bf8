//! What the benchmarks of whole commands share.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

pub const JOBS: usize = 2;

pub fn docket(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_docket"));
    // Cargo's library path would send every program's loader through folders that a bare loop never sees.
    command.current_dir(folder).env_remove("LD_LIBRARY_PATH");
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

/// Alternates the two, and shows the median ratio of their wall times.
pub fn show_ratios<T>(label: &str, rounds: usize, mut ours: impl FnMut() -> T, mut floor: impl FnMut()) {
    let mut ratios: Vec<f64> = (0..rounds).map(|_| seconds(&mut ours) / seconds(&mut floor)).collect();
    ratios.sort_by(f64::total_cmp);
    println!("{label}: {:.2} times (from {:.2} to {:.2})", ratios[rounds / 2], ratios[0], ratios[rounds - 1]);
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    let _result = work();
    started.elapsed().as_secs_f64()
}
