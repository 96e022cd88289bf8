//! Tests `docket compare`. Where speed matters, the programs burn a fixed CPU time, which machine load cannot change.

use serde_json::{Value, json};

use crate::grading::two_sums;
use crate::support::*;
use crate::terminal::steady;

fn compare(scratch: &Scratch, arguments: &str) -> Outcome {
    scratch.docket(&format!("compare --json - {arguments}"))
}

/// Returns the comparison's non-empty lists of cases.
fn lists(outcome: &Outcome) -> Value {
    let mut all = outcome.report()["comparison"].as_object().unwrap().clone();
    all.retain(|_, list| list.get(0).is_some_and(Value::is_string));
    all.into()
}

/// These options keep the timing short, and stop speed from affecting the result.
const UNTIMED: &str = "--duration 1ms --threshold 100000%";

#[test]
fn cases_are_sorted_by_what_became_of_them() {
    let scratch = Scratch::new();
    for (name, answer) in
        [("broken", "old"), ("fixed", "new"), ("never", "x"), ("edited", "old"), ("gone", "old")]
    {
        scratch.case(name, "", answer);
    }
    scratch.docket("run --cmd 'echo old' --json base.json").exits(1);
    scratch.case("edited", "", "new").case("added", "", "new").shell("rm cases/gone.*");
    let outcome = compare(
        scratch.write("new.py", "print('new')"),
        "base.json new.py --markdown r.md --junit r.xml --html r.html",
    );
    assert_eq!(
        lists(outcome.exits(1)),
        json!({"newly_failing": ["broken"], "fixed": ["fixed"], "still_failing": ["never"], "added": ["added"], "removed": ["gone"], "edited": ["edited"]})
    );
    insta::assert_snapshot!([steady(&outcome.err), scratch.read("r.md")].join("\n"));
    assert!(
        scratch.read("r.xml").contains(r#"failures="1""#)
            && scratch.read("r.html").contains("Newly failing: 1")
    );
    assert_eq!(
        scratch.write("saved.json", &outcome.out).docket("report saved.json --markdown -").exits(1).out,
        scratch.read("r.md")
    );

    // A filtered-out case does not count as removed, and a case that failed before is not a regression.
    let outcome = compare(&scratch, "base.json new.py --filter never --filter fixed");
    assert_eq!(lists(outcome.exits(0)), json!({"fixed": ["fixed"], "still_failing": ["never"]}));
}

#[test]
fn a_failure_that_no_old_result_excuses_fails() {
    let scratch = two_sums();
    scratch
        .write("a.py", "print(42)")
        .write("typo.py", "print(")
        .docket("run -s a.py --fail-fast --json base.json");
    scratch.case("3", "", "3").case("2", "20 22\n", "42\n").write("a.py", "print(3)");
    let outcome = compare(&scratch, "base.json a.py");
    assert_eq!(
        lists(outcome.exits(1)),
        json!({"fixed": ["1"], "added": ["3"], "unjudged_before": ["2"], "failing_without_baseline": ["2"]})
    );
    assert_eq!(
        lists(compare(&scratch, "typo.py a.py").exits(1).says("the old side gets only CE"))["failing_without_baseline"],
        json!(["2"])
    );
    assert_eq!(lists(compare(&scratch, "a.py typo.py").exits(1))["newly_failing"], json!(["1", "2", "3"]));
    compare(scratch.write("lacks.py", "import absent"), "lacks.py a.py").exits(1).says("No module named");
    scratch.shell("rm cases/1.out");
    assert_eq!(lists(compare(&scratch, &format!("a.py a.py {UNTIMED}")).exits(2))["undecided"], json!(["1"]));
}

#[test]
fn less_credit_is_a_regression() {
    let scratch = Scratch::sums();
    scratch
        .executable("check", "#!/bin/sh\ncat \"$3\"")
        .write("half.py", "print(0.5)")
        .write("third.py", "print(0.3)");
    let graded =
        |sides: &str| compare(&scratch, &format!("{sides} --checker ./check --protocol cms {UNTIMED}"));
    assert_eq!(lists(graded("half.py third.py").exits(1)), json!({"newly_failing": ["1"]}));
    assert_eq!(lists(graded("third.py half.py").exits(0)), json!({"still_failing": ["1"]}));
}

#[test]
fn saved_timings_decide_nothing_and_two_reports_need_no_suite() {
    let scratch = Scratch::sums();
    scratch
        .write("fast.c", c(SUM))
        .write("slow.c", c(&format!("burn(0.1); {SUM}")))
        .docket("run -s fast.c -s slow.c --json both.json");
    compare(&scratch, "both.json a.c").exits(2).says("choose one, as in 'both.json#fast.c'");
    for sides in ["both.json#fast.c slow.c", "both.json#fast.c both.json#slow.c --cases absent"] {
        let comparison = &compare(&scratch, sides).exits(0).report()["comparison"];
        assert!(
            comparison["speed"] == "inconclusive"
                && comparison["interval"].is_null()
                && comparison["ratio"].as_f64() > Some(2.0)
        );
    }
}

#[test]
fn a_slowdown_fails_from_the_threshold_on_and_memory_is_compared() {
    let scratch = two_sums();
    scratch
        .write("old.c", c(&format!("burn(0.03); {SUM}")))
        .write("new.c", c(&format!("touch(14); burn(0.09); {SUM}")));
    let speed =
        |arguments: &str, code| compare(&scratch, arguments).exits(code).report()["comparison"].take();
    let slower = speed("old.c new.c", 1);
    let figure = |pointer: &str| slower.pointer(pointer).unwrap().as_f64().unwrap();
    assert!(
        slower["speed"] == "slower"
            && figure("/interval/0") <= figure("/ratio")
            && figure("/ratio") <= figure("/interval/1")
    );
    assert!(
        figure("/moved/1/ratio") > 1.05 && figure("/new_memory_kib") > figure("/old_memory_kib") + 4096.0
    );
    assert_eq!(speed("new.c old.c", 0)["speed"], "faster");
    assert_eq!(speed("old.c new.c --threshold 900%", 0)["speed"], "same");
    assert_eq!(speed("old.c new.c --filter 1 --duration 1ms", 0)["speed"], "inconclusive");
}

#[test]
fn a_failure_on_a_later_try_is_a_regression() {
    let scratch = Scratch::sums();
    let once = format!("open({:?}, 'x')\nprint(3)", scratch.path("ran"));
    let outcome = compare(scratch.write("old.py", SUM_PY).write("new.py", once), "old.py new.py");
    assert_eq!(lists(outcome.exits(1).says("on a later try")), json!({"newly_failing": ["1"]}));
    assert_eq!(outcome.report()["runs"][1]["score"], 0.0);
    let hangs = c(&format!("if (!fopen({:?}, \"wx\")) burn(9); {SUM}", scratch.path("ran again")));
    compare(scratch.write("new.c", hangs), "old.py new.c --time-limit 1s").exits(1).says("AC → TLE");
}

#[test]
fn a_comparison_is_the_next_ones_old_side() {
    let scratch = two_sums();
    scratch
        .write("a.py", SUM_PY)
        .write("b.py", "print(3)")
        .docket(&format!("compare a.py b.py --json last.json {UNTIMED}"))
        .exits(1);
    assert_eq!(lists(compare(&scratch, "last.json b.py").exits(0)), json!({"still_failing": ["2"]}));
    assert_eq!(
        lists(compare(scratch.case("2", "1 1", "2"), "last.json b.py").exits(1))["edited"],
        json!(["2"])
    );
}

#[test]
#[ignore = "needs git"]
fn a_revision_brings_what_it_included_then_and_nothing_is_touched() {
    let scratch = two_sums();
    scratch
        .write("src/main.c", "#include \"../lib/sum.h\"")
        .write("lib/sum.h", c(SUM))
        .write("src/config.toml", "cases = '../cases'\n[strategies.mine]\nsource = 'main.c'");
    let git = "git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false";
    scratch
        .shell(&format!(
            "git init -q && ln -s main.c src/link.c && git add src lib cases && {git} commit -qm first"
        ))
        .exits(0);
    scratch.write("lib/sum.h", c("puts(\"3\");"));
    let state = || {
        scratch
            .shell(
                "cat .git/index lib/sum.h | cksum; git --no-optional-locks status --short -- src lib; ls tmp",
            )
            .out
    };
    let before = state();
    for command in [
        "compare HEAD:src/main.c src/main.c",
        "compare HEAD:src/link.c src/main.c",
        "compare HEAD:main.c main.c",
        "compare HEAD:mine mine",
    ] {
        let folder = if command.contains("src/") { "." } else { "src" };
        let outcome = scratch.shell(&format!("cd {folder} && $DOCKET {command} --json - {UNTIMED}"));
        assert_eq!(lists(outcome.exits(1)), json!({"newly_failing": ["2"]}), "{command}");
    }
    assert_eq!(state(), before);
    scratch
        .shell(&format!("echo '#include <sum.h>' > src/far.c && git add src/far.c && {git} commit -qm far"));
    scratch
        .shell("CPATH=$PWD/lib $DOCKET compare HEAD:src/far.c src/far.c")
        .exits(2)
        .says("its build read today's");
    compare(&scratch, "v9:src/main.c src/main.c").exits(2).says("there is no revision `v9`");
    compare(&scratch, "HEAD:other.c src/main.c").exits(2).says("HEAD has no other.c");
}

#[test]
fn a_filtered_comparison_scores_a_saved_sides_groups_as_it_does_the_others() {
    let scratch = Scratch::sums();
    scratch
        .case("2", "1 2\n", "3\n")
        .write("config.toml", "[groups.a]\ncases = '1'\npoints = 30\n[groups.b]\ncases = '2'\npoints = 70");
    scratch.write("sum.py", SUM_PY).docket("run -s sum.py --json old.json").exits(0);
    let runs = &scratch.docket("compare old.json sum.py --filter 1 --json -").report()["runs"];
    assert_eq!([&runs[0]["score"], &runs[1]["score"]], [30.0; 2]);
}
