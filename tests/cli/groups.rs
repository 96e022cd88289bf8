use crate::support::*;
use crate::terminal::steady;

const GROUPS: &str = "[groups.g1]\ncases = 'small/*'\npoints = 20\n\
    [groups.g2]\ncases = ['small/*', 'large/*']\npoints = 30\nscoring = 'sum'\n\
    [groups.g10]\ncases = 'large/1'\npoints = 50\nrequires = 'g2'\n";

fn suite(settings: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .case("small/1", "1\n", "1")
        .case("large/1", "2\n", "2")
        .case("large/2", "3\n", "4")
        .case("spare", "5\n", "5");
    scratch.write("config.toml", settings);
    scratch
}

#[test]
fn points_are_shown_by_group_and_a_shared_case_runs_once() {
    let scratch = suite(GROUPS);
    let outcome = scratch.judge("--cmd 'tee -a log' -j 1");
    assert_eq!(scratch.read("log"), "2\n3\n1\n5\n");
    let run = outcome.exits(1).report()["runs"][0].clone();
    assert_eq!([&run["score"], &run["max_score"], &run["groups"][1]["score"]], [40.0, 100.0, 20.0]);
    insta::assert_snapshot!(steady(&outcome.err));
}

#[test]
fn cases_that_are_filtered_out_earn_nothing() {
    let report = suite(GROUPS).judge("--cmd cat --filter '*/1'").exits(0).report();
    assert_eq!([&report["runs"][0]["score"], &report["runs"][0]["groups"][2]["score"]], [40.0, 0.0]);
}

#[test]
fn a_group_that_cannot_be_right_is_refused() {
    for (from, to, words) in [
        ("'large/1'", "'huge/*'", "[groups.g10]: `huge/*` selects no case"),
        ("'large/1'", "[]", "`cases` is empty"),
        ("requires = 'g2'", "requires = 'g22'", "did you mean `g2`?"),
        ("scoring = 'sum'", "requires = ['g10']", "requires itself"),
        ("'sum'", "'summ'", "line 7: `summ` is not a way of scoring; did you mean `sum`?"),
        ("points = 50", "points = -1", "not a number of points"),
    ] {
        suite(&GROUPS.replace(from, to)).docket("run --cmd cat").exits(2).says(words);
    }
}
