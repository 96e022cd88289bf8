use super::*;

const SCORING: &str = "type: scoring\nlimits: {time_limit: 5}\n";

/// Creates a package, and writes `texts` to the settings files of `data`, `secret`, `g1` and `g2`, in that order.
fn grouped(problem: &str, file: &str, texts: [&str; 4]) -> Scratch {
    let scratch = package(problem);
    for (folder, text) in ["", "secret/", "secret/g1/", "secret/g2/"].iter().zip(texts) {
        scratch.write(format!("sum/data/{folder}{file}"), format!("{{{text}}}"));
    }
    scratch
}

fn current(texts: [&str; 3]) -> Scratch {
    grouped(&format!("{CURRENT}type: scoring\n"), "test_group.yaml", ["", texts[0], texts[1], texts[2]])
}

#[test]
fn the_default_grader_follows_its_flags() {
    let (root, any) =
        ("on_reject: continue, grader_flags: ignore_sample", "grader_flags: accept_if_any_accepted");
    for (texts, expected) in [
        (["", "", "", ""], "WA 0/4"),
        (["on_reject: continue", "", "", ""], "WA 0/4"),
        (
            [root, any, "accept_score: 30, grader_flags: min", "accept_score: 70, grader_flags: min"],
            "AC 30/100",
        ),
        ([root, "grader_flags: always_accept avg, accept_score: 10", "", ""], "AC 7.5/10"),
        ([root, "grader_flags: min max, reject_score: 8", "", ""], "WA 0/1"),
        ([root, "grader_flags: sum", "", "on_reject: break, grader_flags: always_accept"], "AC 1/3"),
        (["range: 0 3", "", "", "accept_score: 0.5"], "WA 0/3"),
        (["grader_flags: always_accept", "grader_flags: sum", "", ""], "AC 2/4"),
        (["on_reject: continue, grader_flags: always_accept", "grader_flags: sum", "", ""], "AC 3/4"),
    ] {
        grouped(SCORING, "testdata.yaml", texts)
            .judge("sum -s three.py")
            .gives("AC AC WA AC")
            .scores(expected);
    }
}

#[test]
fn the_worst_or_the_first_error_is_the_groups_verdict() {
    for (flags, expected) in [("", "RE 0/4"), ("first_error", "WA 0/4")] {
        let scratch = grouped(
            SCORING,
            "testdata.yaml",
            [&format!("on_reject: continue, grader_flags: '{flags}'"), "", "", ""],
        );
        scratch.write("two.py", "print(3 // bool(int(input()[0])))");
        scratch.judge("sum -s two.py").gives("AC AC WA RE").scores(expected);
    }
}

#[test]
fn a_group_after_a_rejection_earns_nothing_under_break() {
    let scratch = grouped(SCORING, "testdata.yaml", ["", "", "", ""]);
    scratch.data("secret/g1/1", "5 5", "10");
    scratch.write("late.py", "n = sum(map(int, input().split())); print(n + (n == 10))");
    scratch.judge("sum -s late.py").gives("AC WA AC AC").scores("WA 0/4").says("needs secret/g1");
}

#[test]
fn a_score_out_of_its_range_is_the_packages_fault() {
    let scratch = grouped(SCORING, "testdata.yaml", ["", "", "", "range: 0 1"]);
    scratch.judge("sum -s sum.py").gives("AC AC AC JE").exits(2).says("secret/g2 cannot be scored");
    current(["", "max_score: 60", "max_score: 70"]).judge("sum -s sum.py").exits(2).says("it scores 130");
}

/// This validator writes a score to the file that its first argument names. The score is its second argument,
/// or else the program's output.
const SCORER: &str = "import sys\nopen(sys.argv[3] + sys.argv[4], 'w').write(sys.argv[5] if sys.argv[5:] else input())\nsys.exit(42)";

#[test]
fn a_legacy_validator_gives_points_and_a_custom_grader_adds_them_up() {
    let problem = format!("{SCORING}validation: custom score\nvalidator_flags: score.txt\n");
    let scratch = grouped(&problem, "testdata.yaml", ["", "", "", ""]);
    scratch
        .write("sum/output_validators/score.py", SCORER)
        .judge("sum -s sum.py")
        .exits(0)
        .scores("AC 51/null");

    scratch.write("sum/data/secret/g2/testdata.yaml", "grading: custom\ngrader_flags: 100\n");
    let product = "import sys\n(_, a), (_, b) = map(str.split, sys.stdin)\nprint('AC', float(a) * float(b) + int(sys.argv[1]))";
    scratch.write("sum/graders/product.py", product).judge("sum -s sum.py").scores("AC 232/null");
    scratch.docket("run sum -s sum.py --shard 1/2").exits(2).says("grader");
    scratch.write("sum/graders/product.py", "print('fine')");
    scratch.judge("sum -s sum.py").gives("AC AC AC JE").exits(2).says("the grader printed `fine`");
}

#[test]
fn compare_minds_points_in_the_direction_of_the_objective() {
    for (objective, code) in [("max", 1), ("min", 0)] {
        let scratch = package(&format!(
            "{SCORING}validation: custom score\nvalidator_flags: score.txt\ngrading: {{objective: {objective}}}"
        ));
        scratch
            .write("sum/output_validators/score.py", SCORER)
            .docket("run sum -s sum.py --json old.json")
            .exits(0);
        scratch.docket("compare old.json three.py --cases sum").exits(code);
        let ranking = &scratch.judge("sum -s sum.py -s three.py").report()["ranking"];
        assert_eq!(ranking[0]["name"], ["three.py", "sum.py"][code as usize]);
        scratch.write("config.toml", "cases = 'sum'\n[groups.all]\ncases = '*'\npoints = 1");
        scratch.docket("compare sum.py three.py --duration 10ms --threshold 900%").exits(code);
    }
}

#[test]
fn current_groups_aggregate_and_require_one_another() {
    for (texts, expected) in [
        (["", "max_score: 30", "max_score: 70"], "WA 30/100"),
        (["", "max_score: 30", "max_score: 70, score_aggregation: sum"], "WA 65/100"),
        (["", "max_score: 30", "max_score: 70, score_aggregation: min"], "WA 30/100"),
        (
            [
                "max_score: 40, score_aggregation: min",
                "max_score: 40",
                "max_score: 40, score_aggregation: sum",
            ],
            "WA 20/40",
        ),
        (["score_aggregation: pass-fail", "", ""], "WA 0/100"),
        (
            [
                "require_pass: sample",
                "max_score: 30",
                "max_score: 70, score_aggregation: sum, require_pass: [secret/g1]",
            ],
            "WA 65/100",
        ),
    ] {
        current(texts).judge("sum -s three.py").scores(expected);
    }
    let scratch =
        current(["", "max_score: 30, require_pass: sample", "max_score: 70, require_pass: secret/g1"]);
    scratch
        .data("sample/1", "1 2", "4")
        .judge("sum -s sum.py")
        .gives("WA AC AC AC")
        .scores("WA 0/100")
        .says("needs sample");
    package(&format!("{CURRENT}type: scoring")).judge("sum -s three.py").scores("WA 66.666666667/100");

    current(["", "max_score: 30", ""])
        .docket("run sum -s sum.py")
        .exits(2)
        .says("secret/g2: it needs a `max_score`");
    let ahead = current(["", "max_score: 30, require_pass: secret/g2", "max_score: 70"]);
    ahead.docket("run sum -s sum.py").exits(2).says("no earlier group");
}

#[test]
fn a_current_validator_gives_points_or_a_share_of_them() {
    let scored = |texts, arguments: &str| {
        let scratch = current(texts);
        scratch.write("sum/data/test_group.yaml", format!("output_validator_args: [{arguments}]"));
        scratch.write("sum/output_validator/score.py", SCORER).judge("sum -s sum.py")
    };
    let bounded = ["", "max_score: 10, score_aggregation: min", "max_score: 90, score_aggregation: sum"];
    scored(bounded, "score.txt").gives("AC PC PC PC").scores("AC 48/100");
    scored(bounded, "score_multiplier.txt, 0.5").scores("AC 50/100");
    scored(bounded, "score.txt, 11").gives("AC JE PC PC");
    scored(["", "max_score: 10", "max_score: 90"], "score.txt").gives("AC JE JE JE");
    let open = ["max_score: unbounded", "score_aggregation: sum", "score_aggregation: min"];
    scored(open, "score.txt").gives("AC AC AC AC").scores("AC 6/null");
    scored(open, "judgemessage.txt").gives("AC JE JE JE");
}

#[test]
fn the_draft_is_scored_in_whichever_way_its_files_are_written() {
    let draft = format!("{SCORING}problem_format_version: 2023-07-draft\n");
    for (texts, expected) in [
        (["on_reject: continue", "", "", ""], "WA 0/4"),
        (["", "", "scoring: {score: 20}", "scoring: {aggregation: sum}"], "WA 60/100"),
    ] {
        grouped(&draft, "testdata.yaml", texts).judge("sum -s three.py").scores(expected);
    }
    grouped(&draft, "testdata.yaml", ["", "", "accept_score: 1", "max_score: 1"])
        .docket("run sum")
        .exits(2)
        .says("keep to one");
}

#[test]
fn shards_of_a_package_merge_to_its_score() {
    let scratch =
        current(["", "max_score: 30", "max_score: 70, score_aggregation: sum, require_pass: secret/g1"]);
    for part in 1..=3 {
        scratch.docket(&format!("run sum -s three.py --shard {part}/3 --json {part}.json"));
    }
    let (merged, whole) =
        (scratch.docket("report 1.json 2.json 3.json --json -"), scratch.judge("sum -s three.py"));
    assert_eq!(merged.scores("WA 65/100").report()["suite"], whole.report()["suite"]);
    scratch.judge("sum -s sum.py --filter 'secret/g1/*'").exits(0).scores("SKIP 30/100");
}

#[test]
fn the_oldest_packages_grading_keys_hold_for_every_group() {
    for (keys, expected) in [
        ("on_reject: grade, accept_score: 5, reject_score: 1, range: 0 18", "AC 16/18"),
        ("on_reject: first_error, accept_score: 5", "AC 10/20"),
        ("on_reject: worst_error", "AC 6/8"),
    ] {
        let root = "grader_flags: always_accept, on_reject: continue, accept_score: 2";
        let scratch = grouped(&format!("{SCORING}grading: {{{keys}}}"), "testdata.yaml", [root, "", "", ""]);
        scratch.judge("sum -s three.py").scores(expected);
    }
}
