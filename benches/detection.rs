//! Measures how often `compare`, at its default settings, raises a false alarm or misses a slowdown of 10%.
//!
//! The programs sort, hash and walk memory. The old program repeats that work 20 times
//! and the slower one 22 times, so the slowdown is known without reading any clock.

#[allow(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::time::Instant;

use support::{docket, succeed};

const COMPARISONS: usize = 100;
const SIZES: [usize; 3] = [4_000, 8_000, 16_000];
const PROGRAM: &str = r#"
#include <algorithm>
#include <cstdio>
#include <random>
#include <unordered_map>
#include <vector>
int main() {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    long long first = 0;
    volatile long long sink;
    for (int pass = 0; pass < PASSES; pass++) {
        std::mt19937 random(pass);
        std::vector<unsigned> numbers(n);
        for (auto &number : numbers) number = random() % (4 * n);
        std::unordered_map<unsigned, int> counts;
        for (auto number : numbers) counts[number]++;
        std::sort(numbers.begin(), numbers.end());
        long long sum = 0;
        for (int i = 0; i < n; i++) sum += 1LL * i * counts[numbers[i]];
        sink = sum;
        if (pass == 0) first = sink;
    }
    printf("%lld\n", first);
}
"#;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    // The copy is a separate file, as another build of the same source would be.
    for (name, passes) in [("old", 20), ("copy", 20), ("slower", 22)] {
        fs::write(folder.join("work.cpp"), PROGRAM).unwrap();
        succeed(
            Command::new("c++")
                .args(["-O2", &format!("-DPASSES={passes}"), "work.cpp", "-o", name])
                .current_dir(folder),
        );
    }
    fs::create_dir(folder.join("cases")).unwrap();
    for size in SIZES {
        let input = folder.join(format!("cases/{size}.in"));
        fs::write(&input, format!("{size}\n")).unwrap();
        let answer =
            Command::new(folder.join("old")).stdin(fs::File::open(&input).unwrap()).output().unwrap().stdout;
        fs::write(input.with_extension("out"), answer).unwrap();
    }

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
