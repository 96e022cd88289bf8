//! Reads what a unit-test framework reported, as JUnit XML or as TAP. The report may be cut short, or be anything at all.

mod junit;
mod tap;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use crate::model::escaped;

const MAX_TESTS: usize = 100_000;
const LONGEST_NAME: usize = 300;
const LONGEST_MESSAGE: usize = 2000;
const MESSAGE_LINES: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestStatus {
    Passed,
    Skipped,
    Failed,
    /// The test ended with an error that was no failed assertion.
    Crashed,
}

#[derive(Clone, Debug)]
pub struct TestResult {
    pub name: String,
    pub status: TestStatus,
    pub message: String,
}

#[derive(Default)]
pub struct TestReport {
    /// The results are in the report's order. Several may have one name.
    pub results: Vec<TestResult>,
    /// The report cannot be read to its end, for this reason.
    pub damage: Option<String>,
}

impl TestReport {
    pub fn read(text: &str) -> Self {
        let mut report = if text.trim_start().starts_with('<') { junit::read(text) } else { tap::read(text) };
        report.results.iter_mut().for_each(TestResult::shorten);
        report
    }

    /// Reads a program's standard output, which has more than the report in it.
    pub fn read_printed(text: &str) -> Self {
        let mut report = tap::read(text);
        report.results.iter_mut().for_each(TestResult::shorten);
        report
    }

    /// Lists each result with a name of its own: the second `adds` is `adds (2)`, unless another test is called that.
    pub fn numbered(&self) -> impl Iterator<Item = (String, &TestResult)> {
        let mut counts = HashMap::<&str, usize>::new();
        let taken: HashSet<&str> = self.results.iter().map(|result| &*result.name).collect();
        self.results.iter().map(move |result| {
            let count = counts.entry(&result.name).or_default();
            loop {
                *count += 1;
                let name =
                    if *count == 1 { result.name.clone() } else { format!("{} ({count})", result.name) };
                if *count == 1 || !taken.contains(&*name) {
                    return (name, result);
                }
            }
        })
    }
}

impl TestResult {
    fn new(name: String, status: TestStatus) -> Self {
        Self { name, status, message: String::new() }
    }

    fn add_line(&mut self, line: &str) {
        if self.message.len() <= 4 * LONGEST_MESSAGE {
            self.message.extend(line.chars().take(4 * LONGEST_MESSAGE).chain(['\n']));
        }
    }

    fn shorten(&mut self) {
        self.name = escaped(self.name.trim().as_bytes());
        // Two long names may differ only at their ends.
        if let Some((cut, _)) = self.name.char_indices().nth(LONGEST_NAME) {
            self.name = format!("{}…{:.8}", &self.name[..cut], blake3::hash(self.name.as_bytes()).to_hex());
        }
        let lines = self.message.lines().map(str::trim_end).filter(|line| !line.is_empty());
        self.message =
            Vec::from_iter(lines.take(MESSAGE_LINES)).join("\n").chars().take(LONGEST_MESSAGE).collect();
    }
}
