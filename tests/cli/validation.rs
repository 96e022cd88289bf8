use crate::grading::two_sums;
use crate::support::*;
use crate::terminal::steady;

pub fn validate(scratch: &Scratch, arguments: &str) -> Outcome {
    scratch.docket(&format!("validate --json - {arguments}"))
}

/// Returns each finding as its code followed by its cases.
pub fn findings(outcome: &Outcome) -> Vec<String> {
    let shown = |finding: &serde_json::Value| {
        assert!(finding["message"] != "" && finding["mend"] != "", "{finding}");
        let cases = finding["cases"].as_array().unwrap().iter().map(|case| case.as_str().unwrap());
        [finding["code"].as_str().unwrap()].into_iter().chain(cases).collect::<Vec<_>>().join(" ")
    };
    outcome.report()["findings"].as_array().unwrap().iter().map(shown).collect()
}

#[test]
fn each_fault_of_the_files_is_named_once_and_errors_come_first() {
    let scratch = Scratch::new();
    scratch.case("a", "1 2\n0 0\n", "2\n").case("twin", "1 2 \n0 0\n\n", "2").case(
        "wrong",
        "1 3\n1 0 0\n",
        "2\n",
    );
    scratch.case("wide", "1 9\n0 0 0 0 0 0 0 0 0\n", "9\n").case("crlf", "\u{feff}1 1\r\n0\r\n", "1\n");
    scratch.case("x", "2 1\n0\n6\n", "1\n").case("y", "2 1\n0\n6\n", b"7 \xb0\xa1\n");
    scratch.write("cases/alone.in", "1 1\n6\n").write("cases/stray.out", "1\n");
    let outcome =
        validate(&scratch, "--problem surveillance --markdown r.md --junit r.xml --csv r.csv --html r.html");
    assert_eq!(
        findings(outcome.exits(1)),
        [
            "missing-answer alone",
            "missing-input stray",
            "invalid-input wide",
            "conflicting-answers x y",
            "disputed-answer wrong",
            "duplicate-input a twin",
            "encoding crlf",
            "encoding crlf",
            "encoding y",
            "bound-not-reached",
        ]
    );
    insta::assert_snapshot!([steady(&outcome.err), scratch.read("r.csv")].join("\n"));
    assert!(
        scratch.read("r.xml").contains(r#"tests="16" failures="5""#)
            && scratch.read("r.html").contains("conflicting-answers")
    );
    assert_eq!(
        scratch.write("r.json", &outcome.out).docket("report r.json --markdown -").exits(1).out,
        scratch.read("r.md")
    );
}

#[test]
fn a_clean_result_says_what_was_not_checked_and_only_strict_fails_on_warnings() {
    let scratch = two_sums();
    let outcome = validate(&scratch, "--strict --html r.html");
    outcome.exits(0).says("Not run: invalid-input, weak-validator, bound-not-reached: there is no validator");
    outcome.says("there is no strategy").says("0 errors and 0 warnings in 2 cases; 6 checks run, 10 not");
    scratch.write("r.json", &outcome.out).docket("report r.json").exits(0);
    assert_eq!(findings(validate(scratch.case("2", "2 1\n", "3"), "").exits(0)), ["constant-answers 1 2"]);
    validate(&scratch, "--strict").exits(1);
}

#[test]
fn strategies_are_held_to_what_is_expected_of_them() {
    let scratch = two_sums();
    let strategy = |name: &str, text: &str, expect: &str| {
        scratch.write(format!("{name}.py"), text);
        format!("[strategies.{name}]\nsource = '{name}.py'\nexpect = '{expect}'\n")
    };
    let sound = [
        strategy("good", SUM_PY, "AC"),
        strategy("three", "print(3)", "WA"),
        strategy("crash", "1 / 0", "RE"),
    ]
    .concat();
    let outcome = validate(scratch.write("config.toml", &sound), "--strict");
    assert!(
        steady(&outcome.exits(0).err).contains("Catches crash three\n1 RE ·\n2 RE WA\nIn all 2 1\n"),
        "{}",
        outcome.err
    );

    for (text, expect, found) in [
        (SUM_PY, "WA", "unexpected-verdict"),
        ("print(42)", "AC", "unexpected-verdict 1"),
        ("1 / 0", "WA", "unexpected-verdict 1 2"),
        ("print(3)", "TLE", "unexpected-verdict 2"),
    ] {
        assert_eq!(
            findings(
                validate(scratch.write("config.toml", sound.clone() + &strategy("odd", text, expect)), "")
                    .exits(1)
            ),
            [found]
        );
    }
    // A wrong answer file counts neither against the correct programs nor as catching the wrong one.
    scratch.case("2", "20 22\n", "41").write("config.toml", sound + &strategy("also", SUM_PY, "AC"));
    assert_eq!(
        findings(validate(&scratch, "").says("also, good agree on `42`")),
        ["disputed-answer 2", "unexpected-verdict"]
    );
}

#[test]
fn a_thin_margin_and_a_program_that_varies_get_warnings() {
    let scratch = Scratch::sums();
    scratch.write("near.c", c(&format!("burn(0.12); {SUM}")));
    assert_eq!(findings(validate(&scratch, "-s near.c --time-limit 200ms").exits(0)), ["tight-limit 1"]);
    scratch.write("config.toml", "[strategies.slow]\nsource = 'near.c'\nexpect = 'TLE'");
    assert_eq!(
        findings(validate(&scratch, "--time-limit 110ms").says("a faster machine will pass it")),
        ["tight-limit 1"]
    );
    assert!(findings(validate(&scratch, "--time-limit 50ms").exits(0)).is_empty());

    scratch.write("once.c", c(&format!("puts(fopen({:?}, \"wx\") ? \"3\" : \"4\");", scratch.path("ran"))));
    assert_eq!(
        findings(validate(&scratch, "-s once.c").says("AC on one run and WA on another")),
        ["flaky 1"]
    );
    scratch.write("noisy.c", c("printf(\"3.00000%d\", getpid());"));
    assert_eq!(
        findings(validate(&scratch, "-s noisy.c --tolerance 0.1").says("prints different outputs")),
        ["flaky 1"]
    );
}

#[test]
fn checkers_and_validators_are_tried_on_junk_in_each_protocol() {
    let scratch = two_sums();
    scratch
        .executable("yes", "#!/bin/sh\n")
        .executable("no", "#!/bin/sh\nexit 1")
        .executable("kattis", "#!/bin/sh\ngrep -qx '1 2' && exit 42");
    assert_eq!(
        findings(&validate(&scratch, "--checker ./yes --validator ./yes")),
        ["weak-checker 1 2", "weak-validator"]
    );
    assert_eq!(
        findings(validate(&scratch, "--checker ./no").says("the answer file itself WA")),
        ["weak-checker 1 2"]
    );
    assert_eq!(findings(&validate(&scratch, "--validator ./kattis --protocol kattis")), ["invalid-input 2"]);
    validate(&scratch, "--validator ./kattis").exits(1).says("valid only under --protocol kattis");
    validate(scratch.write("typo.c", "not C"), "--validator typo.c")
        .exits(2)
        .says("the validator typo.c does not compile");

    // Duplicate inputs do not conflict when the checker accepts both answers.
    scratch.case("3", "1 2\n", "three").executable("either", "#!/bin/sh\ngrep -qxE '3|42|three' \"$2\"");
    let outcome = validate(&scratch, "--checker ./either");
    assert_eq!(findings(outcome.says("accepts junk after the end")), ["duplicate-input 1 3"]);
}

#[test]
fn a_testlib_validator_says_which_bounds_are_not_reached() {
    let scratch = two_sums();
    let validator = r#"import sys
a, b = map(int, input().split())
if sys.argv[1] == "--testOverviewLogFileName":
    log = f'"a":{" min-value-hit" * (a == 1)}\n"b":{" max-value-hit" * (b == 22)}\nfeature "equal":\nconstant-bounds "a": 1 99\n'
    open(sys.argv[2], "w").write(log)"#;
    let outcome = validate(scratch.write("valid.py", validator), "--validator valid.py");
    outcome.exits(0).says("no legal case has a = 99; the least b; the feature equal\n");
}

#[test]
#[ignore = "needs the sanitizers' libraries"]
fn a_sanitizers_finding_is_undefined_behaviour() {
    let scratch = two_sums();
    scratch.write("a.c", c(&format!("volatile int most = 2147483647; most += argc; {SUM}")));
    assert_eq!(findings(validate(&scratch, "-s a.c --sanitize").exits(1)), ["undefined-behaviour 1 2"]);
    validate(&scratch, "-s a.c").exits(0).says("Not run: undefined-behaviour");
}

#[test]
fn checks_that_had_nothing_to_go_by_or_were_cut_short_are_not_run() {
    let scratch = two_sums();
    scratch
        .write("a.py", SUM_PY)
        .write("b.py", SUM_PY)
        .write("typo.c", "not C")
        .executable("no", "#!/bin/sh\nexit 1");
    validate(&scratch, "-s a.py --validator ./no").exits(1).says("flaky: there is no valid case");
    let outcome = validate(scratch.case("2", "20 22\n", "41"), "-s a.py -s b.py -s typo.c");
    assert_eq!(findings(&outcome), ["disputed-answer 2", "unexpected-verdict 1"]);

    let mut running = scratch.start(
        "validate --cmd 'sh -c \"touch started; sleep 60\"' --time-limit 60 --junit r.xml --json r.json",
    );
    eventually(|| scratch.path("started").exists().then_some(()));
    scratch.shell(&format!("kill -INT {}", running.0.id()));
    assert_eq!(running.0.wait().unwrap().code(), Some(130));
    scratch.docket("report r.json").exits(2).prints("0 checks run, 16 not");
    assert!(scratch.read("r.xml").contains(r#"errors="1""#));
}

#[test]
fn a_source_that_is_chosen_and_also_defined_runs_once() {
    let scratch = Scratch::sums();
    scratch.write("a.py", SUM_PY).write("b.py", "print(0)");
    scratch.write(
        "config.toml",
        "strategy = ['a.py', 'b.py']\n[strategies.wrong]\nsource = 'b.py'\nexpect = 'WA'",
    );
    scratch.docket("validate --json -").exits(0).marks("a.py AC 100, wrong WA 0");
}
