//! Tests the packages of Polygon, Library Checker and TPS, and the formats that are only recognised.

mod library_checker;
mod polygon;
mod tps;

use crate::support::*;

impl Scratch {
    /// Replaces a text that the file must hold.
    #[track_caller]
    fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old:?}");
        self.write(name, text.replacen(old, new, 1))
    }

    /// Asserts that the package `sum` is refused after an edit, which is then undone.
    #[track_caller]
    fn refuses(&self, name: &str, old: &str, new: &str, cause: &str) {
        let text = self.read(name);
        self.edit(name, old, new).docket("run sum --cmd true").exits(2).says(cause);
        self.write(name, text);
    }
}

#[test]
fn a_format_that_is_not_read_is_named() {
    for (manifest, judge) in [("task.yaml", "CMS"), ("cases/init.yml", "DMOJ"), ("problem.xml", "PCMS")] {
        let scratch = Scratch::sums();
        let outcome = scratch.write(manifest, "time_limit: 1\n").judge("--cmd 'echo 3'");
        outcome.gives("AC").says(&format!("{judge}'s {manifest}, so its limits and checker were not used"));
    }
    assert!(!Scratch::sums().judge("--cmd 'echo 3'").err.contains("warning"));
}

#[test]
fn a_suite_whose_answers_are_all_empty_gets_a_warning() {
    let scratch = Scratch::new();
    scratch
        .case("1", "1\n", "")
        .case("2", "2\n", "\n")
        .judge("--cmd true")
        .gives("AC AC")
        .says("every answer is empty");
    assert!(!scratch.case("3", "3\n", "3\n").judge("--cmd true").err.contains("every answer is empty"));
}
