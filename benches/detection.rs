//! Measures how often `compare`, at its default settings, raises a false alarm or misses a slowdown of 10%.
//! The old program repeats its work 20 times, and the slower one 22 times.

mod support;

use std::collections::BTreeMap;
use std::time::Instant;

use support::{docket, workload};

const COMPARISONS: usize = 100;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    // The copy is a separate file, as another build of the same source would be.
    for (name, passes) in [("old", 20), ("copy", 20), ("slower", 22)] {
        workload::build(folder, name, passes);
    }
    workload::write_cases(folder);

    let mut found =
        ["./copy", "./slower"].map(|new| (new, BTreeMap::<String, usize>::new(), Vec::new(), 0.0));
    for _ in 0..COMPARISONS {
        for (new, speeds, ratios, seconds) in &mut found {
            let started = Instant::now();
            let output = docket(folder).args(["compare", "./old", new, "--json", "-"]).output().unwrap();
            *seconds += started.elapsed().as_secs_f64();
            let comparison =
                &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["comparison"];
            assert_eq!(output.status.code(), Some(i32::from(comparison["speed"] == "slower")));
            *speeds.entry(comparison["speed"].as_str().unwrap().to_owned()).or_default() += 1;
            ratios.push(comparison["ratio"].as_f64().unwrap());
        }
    }
    for (new, speeds, mut ratios, seconds) in found {
        ratios.sort_by(f64::total_cmp);
        let (least, median, most) = (ratios[0], ratios[COMPARISONS / 2], ratios[COMPARISONS - 1]);
        let each = seconds / COMPARISONS as f64;
        println!(
            "old against {new}: {speeds:?}; ratio {median:.3} (from {least:.3} to {most:.3}); {each:.1} s each"
        );
    }
}
