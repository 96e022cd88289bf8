//! Measures how often `bisect`, at its default settings, finds a slowdown of 20% among 64 commits.

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use support::{docket, workload, write};

const SEARCHES: usize = 20;
const COMMITS: usize = 64;

fn git(folder: &Path, words: &str) -> String {
    let identity = "-c user.name=bench -c user.email=bench@example.org -c commit.gpgsign=false";
    let words = identity.split(' ').chain(words.split(' '));
    let output = Command::new("git").args(words).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Starts a new history, in which every commit changes the source, and returns the hashes.
fn history(folder: &Path, first_slow: usize) -> Vec<String> {
    let _ = fs::remove_dir_all(folder.join(".git"));
    git(folder, "init -q");
    let commit = |number| {
        let source = workload::source(if number < first_slow { 20 } else { 24 });
        write(folder, "main.cpp", format!("{source}int version = {number};\n"));
        git(folder, "add main.cpp");
        git(folder, "commit -qm Change");
        git(folder, "rev-parse HEAD")
    };
    (0..COMMITS).map(commit).collect()
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    workload::write_cases(folder);
    let (mut chance, mut right, mut wrong, mut seconds) = (fastrand::Rng::with_seed(1), 0, 0, 0.0);
    for _ in 0..SEARCHES {
        let first_slow = chance.usize(1..COMMITS);
        let commits = history(folder, first_slow);
        let started = Instant::now();
        let output = docket(folder).args(["bisect", &commits[0], "HEAD", "main.cpp", "--json", "-"]).output();
        seconds += started.elapsed().as_secs_f64();
        let report: serde_json::Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        match report["bisect"]["commit"].as_str() {
            Some(found) if found == commits[first_slow] => right += 1,
            Some(_) => wrong += 1,
            None => {}
        }
    }
    let (open, each) = (SEARCHES - right - wrong, seconds / SEARCHES as f64);
    println!("{right} found, {wrong} wrong, {open} left open; {each:.0} s each");
}
