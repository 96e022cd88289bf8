//! The benchmarks of slowdowns share a program whose amount of work is known without reading any clock.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use super::{succeed, write};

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

/// Returns a C++ program that sorts, hashes and walks memory, `passes` times over.
pub fn source(passes: usize) -> String {
    format!("#define PASSES {passes}{PROGRAM}")
}

pub fn build(folder: &Path, name: &str, passes: usize) {
    write(folder, "work.cpp", source(passes));
    succeed(Command::new("c++").args(["-O2", "work.cpp", "-o", name]).current_dir(folder));
}

pub fn write_cases(folder: &Path) {
    build(folder, "answer", 1);
    for size in SIZES {
        write(folder, &format!("cases/{size}.in"), format!("{size}\n"));
        let input = folder.join(format!("cases/{size}.in"));
        let answer = Command::new(folder.join("answer")).stdin(File::open(&input).unwrap()).output().unwrap();
        fs::write(input.with_extension("out"), answer.stdout).unwrap();
    }
}
