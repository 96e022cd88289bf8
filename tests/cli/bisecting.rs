//! Tests `docket bisect`.

use serde_json::{Value, json};

use crate::support::*;
use crate::values::scored;

const GIT: &str = "git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false";
const RIGHT: &str = "#include <stdio.h>\nint main() { puts(\"3\"); }";
const WRONG: &str = "#include <stdio.h>\nint main() { puts(\"4\"); }";

impl Scratch {
    fn git(&self, words: &str) -> String {
        self.shell(&format!("{GIT} {words}")).exits(0).out.trim().to_owned()
    }

    /// Commits each source in turn as `main.c`, and returns the hashes.
    fn history(&self, sources: &[&str]) -> Vec<String> {
        self.git("init -q");
        let commit = |source: &&str| {
            self.write("main.c", source).git(&format!("add main.c && {GIT} commit -q --allow-empty -m step"));
            self.git("rev-parse HEAD")
        };
        sources.iter().map(commit).collect()
    }

    #[track_caller]
    fn bisect(&self, good: &str, code: i32) -> Value {
        self.docket(&format!("bisect {good} HEAD main.c --json -")).exits(code).report()["bisect"].clone()
    }
}

#[test]
#[ignore = "needs git"]
fn the_commit_that_broke_a_case_is_found_and_nothing_is_touched() {
    let scratch = Scratch::sums();
    let commits = scratch.history(&[RIGHT, RIGHT, RIGHT, "not C", RIGHT, WRONG, WRONG]);
    scratch.write("main.c", "unsaved work");
    let state = || scratch.shell("cat .git/index .git/HEAD main.c | cksum; ls tmp .git").out;
    let before = state();
    let found = scratch.bisect(&commits[0], 0);
    assert_eq!((&found["commit"], &found["skipped"]), (&json!(commits[5]), &json!([commits[3]])));
    assert_eq!(state(), before);
    scratch.docket(&format!("bisect HEAD {} main.c", commits[0])).exits(2).says("older, good commit first");
    scratch.docket("bisect HEAD~ HEAD main.c").exits(2).says("passes no case");
    scratch.docket(&format!("bisect {} {} main.c", commits[0], commits[2])).exits(1);
}

#[test]
#[ignore = "needs git"]
fn commits_that_do_not_build_can_leave_a_range() {
    let scratch = Scratch::sums();
    let commits = scratch.history(&[RIGHT, "not C", WRONG]);
    let found = scratch.bisect(&commits[0], 1);
    let candidates = found["candidates"].as_array().unwrap().iter().map(|it| it["hash"].as_str().unwrap());
    assert_eq!(Vec::from_iter(candidates), commits[1..]);
    assert_eq!(found["commit"], Value::Null);
}

#[test]
#[ignore = "needs git"]
fn the_search_goes_on_in_a_merged_branch() {
    let scratch = Scratch::sums();
    let good = scratch.history(&[RIGHT]).remove(0);
    scratch.git("checkout -qb side");
    let side = scratch.history(&[RIGHT, WRONG, WRONG]);
    scratch.git("checkout -q -");
    scratch.git(&format!("commit -q --allow-empty -m other && {GIT} merge -q --no-edit side"));
    assert_eq!(scratch.bisect(&good, 0)["commit"], side[1]);
}

#[test]
#[ignore = "needs git"]
fn the_commit_that_worsened_the_values_is_found() {
    let scratch = scored("100 200 300 400 500");
    let times = |factor| c(&format!(r#"long n; scanf("%ld", &n); printf("%ld\n", n * {factor} / 10);"#));
    let sources = [10, 9, 9, 12, 12].map(times);
    let commits = scratch.history(&sources.each_ref().map(String::as_str));
    let found = scratch.bisect(&commits[0], 0);
    assert_eq!((&found["commit"], &found["symptom"]), (&json!(commits[3]), &json!("worse")));
}

#[test]
#[ignore = "needs git"]
fn another_failure_is_blamed_only_if_it_was_never_mended() {
    const CRASH: &str = "int main() { return 1; }";
    for (sources, first) in
        [([RIGHT, RIGHT, CRASH, RIGHT, WRONG], 4), ([RIGHT, CRASH, CRASH, WRONG, WRONG], 1)]
    {
        let scratch = Scratch::sums();
        let commits = scratch.history(&sources);
        assert_eq!(scratch.bisect(&commits[0], 0)["commit"], commits[first]);
    }
}

#[test]
#[ignore = "needs git"]
fn every_commit_is_tried_on_the_generated_case_that_fails() {
    let scratch = scored("1000");
    scratch.executable("gen", "#!/bin/sh\necho $((1000 + $1))\n");
    let printing = |value| c(&format!(r#"long n; scanf("%ld", &n); printf("%ld\n", {value});"#));
    let sources = ["n", "n == 1040 ? 0 : n", "n == 1040 ? 0 : n + (n % 2 ? 200 : -170)"].map(printing);
    let commits = scratch.history(&sources.each_ref().map(String::as_str));
    let outcome = scratch.docket("bisect HEAD~2 HEAD main.c --generator gen --json -");
    assert_eq!(outcome.exits(0).report()["bisect"]["commit"], commits[1]);
}

#[test]
#[ignore = "needs git"]
fn a_renamed_source_is_followed() {
    let scratch = Scratch::sums();
    let commits = scratch.history(&[&c(SUM), &c(""), &c("")]);
    scratch.git(&format!("mv main.c new.c && {GIT} commit -qm rename"));
    let outcome = scratch.docket(&format!("bisect {} HEAD new.c --json -", commits[0]));
    assert_eq!(outcome.exits(0).report()["bisect"]["commit"], commits[1]);
}
