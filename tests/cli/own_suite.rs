//! Tests the cases that ship with docket.

use crate::support::*;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn a_bare_docket_passes_them_in_the_checkout() {
    let outcome = Outcome::of(Scratch::new().command(DOCKET).current_dir(PROJECT));
    outcome.exits(0).prints("branch-and-bound").prints("Passed");
}

#[test]
fn every_built_in_passes_every_group() {
    let outcome = Scratch::new()
        .judge(&format!("'{PROJECT}/cases' -s branch-and-bound -s base4 -s backtrack -s rotate"));
    let names = outcome.exits(0).names();
    assert!(names.len() >= 40);
    for group in ["small/", "edges/", "traps/", "largest/", "random/"] {
        assert!(names.iter().any(|name| name.starts_with(group)), "{group}");
    }
}

#[test]
fn the_traps_catch_each_common_mistake() {
    let scratch = Scratch::new();
    for (mistake, verdict) in [("NONE", "AC"), ("ORDER", "WA"), ("MODULO", "WA"), ("GREEDY", "WA")] {
        let outcome = scratch
            .write("a.c", mistaken(mistake))
            .judge(&format!("'{PROJECT}/cases' --filter 'traps/*' -s a.c"));
        assert_eq!(outcome.report()["runs"][0]["verdict"], verdict, "{mistake}");
    }
}

#[test]
fn they_pass_a_strict_validation() {
    let outcome =
        Outcome::of(Scratch::new().command(DOCKET).args(["validate", "--strict"]).current_dir(PROJECT));
    outcome.exits(0).prints("0 errors and 0 warnings");
}
