//! Measures how often `compare`, at its default settings, misses a loss of 2% in values or misjudges an unchanged solver.
//! There are 100 cases, whose values scatter by 3% from run to run.

mod support;

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Instant;

use support::{docket, succeed, write};

const COMPARISONS: usize = 100;
const CASES: usize = 100;
const PROGRAM: &str = r#"
#include <cstdio>
#include <random>
int main() {
    double size;
    if (scanf("%lf", &size) != 1) return 1;
    std::random_device chance;
    fprintf(stderr, "Score = %.0f\n", size * FACTOR * std::normal_distribution<>(1, 0.03)(chance));
}
"#;

#[derive(Default)]
struct Tally {
    qualities: BTreeMap<String, usize>,
    /// This many intervals held the true ratio.
    covered: usize,
    seconds: f64,
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    write(folder, "solver.cpp", PROGRAM);
    for (name, factor) in [("old", 1.0), ("copy", 1.0), ("worse", 0.98)] {
        let define = format!("-DFACTOR={factor}");
        succeed(
            Command::new("c++")
                .args(["-O2", "-static", &define, "solver.cpp", "-o", name])
                .current_dir(folder),
        );
    }
    (1..=CASES).for_each(|case| write(folder, &format!("cases/{case}.txt"), (case * 10_000).to_string()));

    for (new, true_ratio) in [("./copy", 1.0), ("./worse", 0.98)] {
        let mut tally = Tally::default();
        for _ in 0..COMPARISONS {
            let started = Instant::now();
            let words = ["compare", "./old", new, "--objective", "max", "--json", "-"];
            let output = docket(folder).args(words).output().unwrap();
            tally.seconds += started.elapsed().as_secs_f64();
            let found = &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["comparison"];
            assert_eq!(output.status.code(), Some(i32::from(found["quality"] == "worse")));
            *tally.qualities.entry(found["quality"].as_str().unwrap().to_owned()).or_default() += 1;
            let [low, high] = [0, 1].map(|end| found["quality_interval"][end].as_f64().unwrap());
            tally.covered += usize::from((low..=high).contains(&true_ratio));
        }
        let Tally { qualities, covered, seconds } = tally;
        let each = seconds / COMPARISONS as f64;
        println!("old against {new}: {qualities:?}; {covered} intervals held {true_ratio}; {each:.1} s each");
    }
}
