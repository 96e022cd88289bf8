//! Tests outputs that are better or worse, not right or wrong.

use serde_json::{Value, json};

use crate::support::*;

/// It prints the output as the score, and 0 for one that is no number, as AtCoder's scorers do.
const SCORER: &str = r#"read -r said < "$2"
case $said in
crash) echo 'no such city'; exit 3;;
silent) ;;
nan) echo 'Score = nan';;
junk) echo 'not a number'; echo 'Score = 0';;
*) echo 'Score = 1'; echo "Score = $said" >&2;;
esac
"#;
const SCORED: &str = "[score]\nobjective = 'min'\nscorer = 'score'\n";

/// Creates inputs that hold these words, and a scorer. `cat` is then a solver whose values are the words.
pub fn scored(inputs: &str) -> Scratch {
    let scratch = Scratch::new();
    for (index, input) in inputs.split(' ').enumerate() {
        scratch.write(format!("in/{index:04}.txt"), format!("{input}\n"));
    }
    scratch.executable("score", &format!("#!/bin/sh\n{SCORER}"));
    scratch.write("config.toml", format!("cases = 'in'\n{SCORED}"));
    scratch
}

/// Returns the option for a solver that prints a shell expression of its input `n`.
fn solver(expression: &str) -> String {
    format!("--cmd \"sh -c 'read n; echo $(({expression}))'\"")
}

fn figures(outcome: &Outcome, run: usize, field: &str) -> Value {
    outcome.report()["runs"][run]["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case[field].clone())
        .collect()
}

#[test]
fn only_a_legal_output_has_a_value() {
    let scratch = scored("12 junk crash 0 -2.5");
    let outcome = scratch.judge("--cmd cat");
    outcome.exits(1).gives("AC WA WA WA AC").says("not a number").says("no such city");
    assert_eq!(figures(&outcome, 0, "value"), json!([12.0, null, null, null, -2.5]));
    assert_eq!(figures(&outcome, 0, "best"), json!([12.0, null, null, null, -2.5]));
    scratch.judge("--cmd cat --allow-zero").gives("AC AC WA AC AC");
    scratch.judge("--cmd \"sh -c 'echo 5; exit 1'\"").gives("RE RE RE RE RE");
}

#[test]
fn a_missing_or_infinite_score_is_a_judge_error_and_spares_the_best_values() {
    let scratch = scored("5 silent nan inf 1e999");
    let outcome = scratch.write("best.csv", "case,value\n0000,9\n").judge("--cmd cat --best best.csv");
    outcome.exits(2).gives("AC JE JE JE JE").says("printed no line `Score = N`").says("not a finite number");
    assert_eq!(scratch.read("best.csv"), "case,value\n0000,9\n");
}

#[test]
fn scores_are_relative_to_the_best_of_the_runs_and_the_file() {
    let scratch = scored("10 20");
    scratch.write("best.csv", "case,value\n0001,5\nother,1\n");
    let outcome = scratch.judge(&format!("--cmd cat {} --best best.csv", solver("n * 2")));
    assert_eq!(figures(outcome.exits(0), 1, "best"), json!([10.0, 5.0]));
    assert_eq!(figures(&outcome, 1, "score"), json!([0.5, 0.125]));
    assert_eq!(outcome.report()["runs"][0]["score"], 62.5);
    assert_eq!(scratch.read("best.csv"), "case,value\n0001,5\nother,1\n0000,10\n");
    let highest = scratch.judge(&format!("--cmd cat {} --objective max", solver("n * 2")));
    assert_eq!(figures(&highest, 0, "score"), json!([0.5, 0.5]));
}

#[test]
fn a_damaged_file_of_best_values_is_refused_and_left_as_it_was() {
    let scratch = scored("10");
    for (text, cause) in [
        ("case,value\n0000,ten\n", "line 2: `ten` is not a finite number"),
        ("case,value\nother,inf\n", "line 2: `inf` is not a finite number"),
        ("case,value\n0000,0\n", "--allow-zero"),
        ("case,value\n0000\n", "line 2 does not have one case and one value"),
        ("case;value\n0000;4.748\n", "may mark thousands"),
        ("name,points\n0000,3\n", "the headings `case` and `value`"),
    ] {
        scratch.write("best.csv", text).docket("run --cmd cat --best best.csv").exits(2).says(cause);
        assert_eq!(scratch.read("best.csv"), text);
    }
}

#[test]
fn dockets_that_share_a_file_lose_no_value() {
    let scratch = scored("1 2 3 4 5 6");
    scratch.shell("for n in 0 1 2 3 4 5; do $DOCKET run --cmd cat --best b.csv --filter 000$n & done; wait");
    let sheet = scratch.read("b.csv");
    let mut rows = Vec::from_iter(sheet.lines());
    rows.sort();
    assert_eq!(rows.join(" "), "0000,1 0001,2 0002,3 0003,4 0004,5 0005,6 case,value");
}

#[test]
fn without_a_scorer_the_value_and_the_data_come_from_standard_error() {
    let scratch = scored("7 8");
    let noisy =
        r#"read n; exec >&2; echo "Score = 1"; echo "[DATA] n = $n"; seq 9000; echo "Score = $n"; seq 9000"#;
    scratch.write("config.toml", "").write("solver.sh", noisy);
    let outcome = scratch.judge("in --objective max --cmd 'sh solver.sh' --csv out.csv");
    assert_eq!(figures(outcome.exits(0), 0, "value"), json!([7.0, 8.0]));
    assert_eq!(figures(&outcome, 0, "data"), json!([{"n": 7.0}, {"n": 8.0}]));
    let sheet = scratch.read("out.csv");
    let rows = Vec::from_iter(sheet.lines());
    assert!(rows[0].ends_with(",value,best,run_total,n") && rows[2].ends_with(",8,8,15,8"), "{sheet}");
    scratch.judge("in --objective max --cmd cat").exits(2).gives("JE JE").says("give --scorer");
}

#[test]
fn a_tester_starts_the_solver_and_gives_the_value() {
    let scratch = scored("7 8");
    scratch.write("config.toml", "");
    scratch.executable("tester", "#!/bin/sh\necho \"Score = $(\"$@\")\" >&2\n");
    let outcome = scratch.judge(&format!("in --objective max --tester tester {}", solver("n - 7")));
    assert_eq!(figures(outcome.gives("WA AC"), 0, "value"), json!([null, 1.0]));
}

#[test]
fn a_checkers_points_are_values() {
    let scratch = scored("250 0.5");
    scratch.write("config.toml", "");
    scratch.executable("check", "#!/bin/sh\necho \"points $(cat \"$2\")\" >&2; exit 7\n");
    let outcome = scratch.judge("in --objective max --checker check --cmd cat");
    assert_eq!(figures(outcome.gives("AC AC"), 0, "value"), json!([250.0, 0.5]));
}

#[test]
fn every_report_shows_values_and_totals() {
    let scratch = scored("1234 4321");
    let arguments =
        format!("run -v --cmd cat {} --json r.json --junit r.xml --markdown r.md", solver("n * 2"));
    scratch.docket(&arguments).exits(0).prints("5,555").prints("11,110").prints("8,642");
    assert!(scratch.read("r.md").contains("11,110") && scratch.read("r.xml").contains("value = 8642"));
    scratch.docket("report r.json").exits(0).prints("11,110");
}

#[test]
fn shards_merge_into_the_scores_of_the_whole() {
    let scratch = scored("10 20 30");
    let strategies = format!("--cmd cat {}", solver("20"));
    for shard in 1..=2 {
        scratch.docket(&format!("run {strategies} --shard {shard}/2 --json {shard}.json")).exits(0);
    }
    let (merged, whole) = (scratch.docket("report 1.json 2.json --json -"), scratch.judge(&strategies));
    assert_eq!(figures(&merged, 1, "score"), json!([0.5, 1.0, 1.0]));
    assert_eq!(merged.report()["runs"][0]["score"], whole.report()["runs"][0]["score"]);
    assert_eq!(merged.report()["ranking"][0]["name"], "cat");
}

#[test]
fn a_sweep_is_ranked_and_says_what_is_noise() {
    let scratch = scored("100 101 102 103 104 105 106 107 108 109");
    let outcome =
        scratch.judge(&format!("{} --param k=1,2 --param j=0,1", solver("n * {k} + (n + {j}) % 2")));
    let report = outcome.exits(0).report();
    let ranks = report["ranking"].as_array().unwrap();
    let places =
        ranks.iter().map(|rank| format!("{:.3} {}", rank["name"].as_str().unwrap(), rank["within_noise_of"]));
    assert_eq!(Vec::from_iter(places), ["k=1 null", "k=1 1", "k=2 null", "k=2 3"]);
    scratch.judge("--cmd cat --param k=1,2").exits(2).says("no command has {k}");
}

#[test]
fn timeouts_give_the_number_solved_and_par_2() {
    let scratch = Scratch::sums();
    scratch.case("2", "2 2\n", "4\n");
    let body = r#"if (getchar() == '2') burn(5); puts("3");"#;
    let outcome = scratch.judge_c(body, "--time-limit 100ms");
    let rank = &outcome.gives("AC TLE").says("PAR-2").report()["ranking"][0];
    assert!(rank["solved"] == 1 && (100.0..150.0).contains(&rank["par2_ms"].as_f64().unwrap()), "{rank}");
}

#[test]
fn a_class_is_marked_against_its_best_legal_output() {
    let scratch = scored("10 20");
    scratch.files(&[
        ("class/ann/0000.out", "10"),
        ("class/ann/0001.out", "40"),
        ("class/bo/0000.out", "junk"),
        ("class/bo/0001.out", "\u{feff}20"),
        ("class/cy.py", "print(int(input()) * 4)"),
        ("best.csv", "case,value\n0000,5\n"),
    ]);
    scratch.grade("class").exits(0).marks("ann AC 75, bo WA 50, cy AC 25");
    scratch.grade("class --best best.csv").exits(0).marks("ann AC 50, bo WA 50, cy AC 18.75");
    assert_eq!(scratch.read("best.csv"), "case,value\n0000,5\n");
}

#[test]
fn compare_fails_only_on_worse_values_or_a_new_failure() {
    let scratch = scored("100 101 102 103 104 105 106 107 108 109 110 111");
    scratch.executable("old", "#!/bin/sh\nread n; echo $n\n");
    for (new, quality, code) in [
        ("echo $((n == 100 ? 101 : n / 2))", "better", 0),
        ("echo $((n == 100 ? 99 : n * 2))", "worse", 1),
        ("sleep 0.02; echo $n", "same", 0),
        ("echo $((n % 2 ? n + 20 : n - 20))", "inconclusive", 0),
        ("echo $((n == 100 ? 0 : n / 2))", "better", 1),
    ] {
        scratch.executable("new", &format!("#!/bin/sh\nread n; {new}\n"));
        let outcome = scratch.docket("compare ./old ./new --json -");
        assert_eq!(outcome.exits(code).report()["comparison"]["quality"], quality, "{new}");
    }
    scratch.executable("new", "#!/bin/sh\nread n; echo $((n * 2))\n");
    scratch.docket("run -s ./old --json old.json").exits(0);
    let outcome = scratch.docket("compare old.json ./new --json -");
    let found = &outcome.exits(1).says("111  222").report()["comparison"];
    assert!((found["quality_ratio"].as_f64().unwrap() - 2.0).abs() < 1e-9, "{found}");
}

#[test]
fn compare_adds_generated_cases_until_the_answer_is_clear() {
    let scratch = scored("100");
    scratch.executable("gen", "#!/bin/sh\necho $((1000 + $1))\n");
    scratch.executable("old", "#!/bin/sh\nread n; echo $n\n");
    scratch.executable("new", "#!/bin/sh\nread n; echo $((n % 3 ? n + 50 : n - 40))\n");
    let report = scratch.docket("compare ./old ./new --generator gen --json -").exits(1).report();
    let found = &report["comparison"];
    assert!(found["quality"] == "worse" && found["generated_cases"].as_u64().unwrap() >= 19, "{found}");
}

#[test]
fn validate_finds_a_scorer_that_takes_junk() {
    let scratch = scored("10 20");
    scratch.executable("score", "#!/bin/sh\necho 'Score = 5'\n");
    scratch.docket("validate --cmd cat").exits(1).prints("weak-checker");
}

#[test]
fn a_checkers_zero_rejects_an_output_whatever_the_scorer_says() {
    let scratch = scored("5");
    scratch
        .executable("cms", "#!/bin/sh\necho 0\n")
        .judge("--cmd cat --checker cms --protocol cms")
        .gives("WA");
}

#[test]
fn a_solvers_own_score_does_not_stand_for_the_testers() {
    let scratch = scored("7");
    scratch.write("config.toml", "").executable("tester", "#!/bin/sh\necho 'Score = 0' >&2; \"$@\"\n");
    let tested =
        |script| scratch.judge(&format!("in --objective max --tester tester --cmd \"sh -c '{script}'\""));
    let outcome = tested("exec >&2; echo Score = 9; echo [DATA] n = 3");
    assert_eq!(figures(outcome.gives("WA"), 0, "data"), json!([{"n": 3.0}]));
    tested("echo out of luck >&2; exit 1").gives("RE").says("out of luck");
}

#[test]
fn generated_cases_join_the_inputs_that_have_no_answers() {
    let scratch = scored("10");
    scratch
        .executable("gen", "#!/bin/sh\necho $1\n")
        .docket("gen --generator gen -s /bin/cat --count 1 --out in")
        .exits(0);
    assert_eq!(scratch.judge("--cmd cat").exits(0).names(), ["0000", "seed-1"]);
}
