//! Tests Kattis problem packages.

mod checking;
mod commands;
mod expectations;
mod programs;
mod reading;
mod scores;

use crate::support::*;

const LEGACY: &str = "name: Sum\n";
const CURRENT: &str = "problem_format_version: 2025-09\nlimits:\n  time_limit: 5\n";
/// This program passes the sample, g1, and the second case of g2.
const THREE: &str = "print(3)\n";
const VALIDATOR: &str =
    "import re, sys\nsys.exit(42 if re.fullmatch(rb'\\d+ \\d+\\n', sys.stdin.buffer.read()) else 43)\n";

/// Creates a scratch folder that holds the package `sum` and the program `three.py`.
fn package(problem: &str) -> Scratch {
    let scratch = Scratch::new();
    for (name, input, answer) in [
        ("sample/1", "1 2", 3),
        ("secret/g1/1", "2 1", 3),
        ("secret/g2/1", "20 22", 42),
        ("secret/g2/2", "0 3", 3),
    ] {
        scratch.data(name, input, &answer.to_string());
    }
    scratch.write("sum/problem.yaml", problem).write("three.py", THREE).write("sum.py", SUM_PY);
    scratch.write("sum/input_validators/check.py", VALIDATOR).write("sum/submissions/accepted/add.c", c(SUM));
    scratch
}

impl Scratch {
    fn data(&self, name: &str, input: &str, answer: &str) -> &Self {
        self.write(format!("sum/data/{name}.in"), format!("{input}\n"))
            .write(format!("sum/data/{name}.ans"), format!("{answer}\n"))
    }

    pub fn validate(&self, arguments: &str) -> Outcome {
        self.docket(&format!("validate --json - {arguments}"))
    }
}

impl Outcome {
    #[track_caller]
    pub fn finds(&self, expected: &[&str]) -> &Self {
        assert_eq!(crate::validation::findings(self), expected, "{}", self.err);
        self
    }

    /// Asserts the first run's verdict as the package gives it, and its score.
    #[track_caller]
    fn scores(&self, expected: &str) -> &Self {
        let run = &self.report()["runs"][0];
        let found = format!("{} {}/{}", run["graded"].as_str().unwrap(), run["score"], run["max_score"]);
        assert_eq!(found.replace(".0", ""), expected, "{}", self.err);
        self
    }
}
