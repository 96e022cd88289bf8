use super::*;

#[test]
fn run_needs_no_settings_and_knows_the_submissions_by_name() {
    let scratch = package(CURRENT);
    scratch.write("sum/submissions/wrong_answer/three.py", THREE);
    scratch.shell("cd sum && $DOCKET --json -").exits(0).marks("accepted/add.c AC 100");
    let outcome = scratch.judge("sum -s wrong_answer/three.py");
    let again = outcome.exits(1).err.lines().find_map(|line| line.trim().strip_prefix("again: ")).unwrap();
    assert_eq!(scratch.shell(&format!("{again} --json -")).gives("WA").names(), ["secret/g2/1"]);
}

#[test]
fn grade_hides_the_secret_cases_and_keeps_no_result_past_a_change_of_flags() {
    let scratch = package(CURRENT);
    scratch.data("sample/1", "700 77", "777").data("secret/g1/1", "800 88", "888").data(
        "secret/g2/1",
        "900 99",
        "999",
    );
    scratch
        .write("sum/data/secret/g1/1.yaml", "full_feedback: true")
        .write("class/ann.py", SUM_PY)
        .write("class/bo.py", THREE);
    scratch.grade("class --cases sum --feedback pages").exits(0).marks("ann AC 100, bo WA 25");
    let page = scratch.read("pages/bo.html");
    assert_eq!(
        ["700 77", "800 88", "900 99", "999", "secret/g2"].map(|text| page.contains(text)),
        [true, true, false, false, false]
    );
    scratch
        .write("sum/data/secret/test_group.yaml", "output_validator_args: [float_absolute_tolerance, 1000]");
    scratch.grade("class --cases sum").marks("ann AC 100, bo WA 75");
}

#[test]
fn stress_and_gen_use_the_packages_validators_and_an_accepted_submission() {
    let scratch = package(CURRENT);
    scratch
        .write("gen.py", "import sys\nprint(int(sys.argv[1]) * 10, 7)")
        .write("junk.py", "import sys\nprint('x', sys.argv[1])");
    scratch.write("near.py", "a, b = map(int, input().split())\nprint(a + b + 0.25 + (a > 25))");
    scratch
        .write("sum/data/secret/test_group.yaml", "output_validator_args: [float_absolute_tolerance, 0.5]");
    let outcome = scratch.docket("stress near.py --cases sum --generator gen.py --json -");
    assert_eq!(outcome.exits(1).report()["stress"]["counterexample"]["input"], "26 0\n");
    scratch.docket("stress near.py --cases sum --generator junk.py").exits(2).prints("not legal");
    scratch.docket("gen --cases sum --generator gen.py --count 1 --out new").exits(0);
    assert_eq!(scratch.read("new/seed-1.out"), "17\n");
}

#[test]
fn a_contest_gets_one_table_and_one_broken_package_stops_no_other() {
    let scratch = package(CURRENT);
    scratch.shell("mkdir contest && cp -r sum contest/a && cp -r sum contest/b && python3 -m zipfile -c contest/c.kpp sum").exits(0);
    scratch
        .write("contest/README", "")
        .docket("validate contest")
        .exits(0)
        .prints("in 12 cases of 3 problems");
    scratch.docket("run contest -s sum.py").exits(2).says("give one of a, b, c.kpp");
    scratch.shell("python3 -m zipfile -c all.zip contest").exits(0);
    scratch.write("other.toml", "cases = 'sum'\n[check]\nchecker = 'three.py'");
    scratch.docket("validate all.zip --config other.toml").exits(0).prints("in 12 cases of 3 problems");

    scratch.write("contest/b/submissions/accepted/three.py", THREE);
    let outcome = scratch.validate("contest --html page.html --markdown table.md");
    outcome.exits(1).finds(&["unexpected-verdict b/secret/g2/1"]);
    let row = |name: &str| {
        outcome
            .err
            .lines()
            .find(|line| line.starts_with(name))
            .unwrap()
            .split_whitespace()
            .take(7)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!([row("a "), row("b ")], ["a Passed 4 1 of 1 5s", "b Failed 4 1 of 2 5s"]);
    assert!(scratch.read("page.html").contains("1 of 2") && scratch.read("table.md").contains("1 of 2"));
    scratch.write("saved.json", &outcome.out).docket("report saved.json").exits(1).prints("1 of 2");

    let outcome = scratch.write("contest/a/problem.yaml", "limits: 3").validate("contest");
    outcome
        .exits(2)
        .finds(&["unexpected-verdict b/secret/g2/1", "invalid-package"])
        .says("contest/a/problem.yaml, line 1");
}

#[test]
fn feedback_has_the_message_for_the_team_and_not_that_for_the_judges() {
    let scratch = package(CURRENT);
    let checker = "import sys\nfor to in ['judge', 'team']: open(f'{sys.argv[3]}{to}message.txt', 'w').write(f'dear {to}')\nsys.exit(43)";
    scratch.write("sum/output_validator/check.py", checker).write("class/ann.py", SUM_PY);
    for _ in ["judged", "remembered"] {
        assert_eq!(scratch.grade("class --cases sum --feedback pages").message(), "dear judge\ndear team");
        assert_eq!(
            ["dear team", "dear judge"].map(|text| scratch.read("pages/ann.html").contains(text)),
            [true, false]
        );
    }
}

#[test]
fn an_interrupted_validation_holds_nobody_to_a_limit_that_it_never_derived() {
    let scratch = package("limits: {time_multiplier: 1000}");
    let started = scratch.path("started");
    scratch.write("sum/submissions/accepted/add.c", c(&format!("burn(0.04); {SUM}")));
    scratch
        .write("sum/submissions/accepted/late.c", c(&format!("creat({started:?}, 0600); sleep(20); {SUM}")));
    let mut docket = scratch.start("validate sum -j 1 --json report.json");
    eventually(|| started.exists().then_some(()));
    scratch.shell(&format!("kill -INT {}", docket.0.id()));
    assert_eq!(docket.0.wait().unwrap().code(), Some(130));
    let report = scratch.shell("cat report.json");
    report.gives("AC SKIP SKIP SKIP").finds(&[]);
}
