use serde_json::Value;

use crate::support::*;

fn settings(scratch: &Scratch) -> Value {
    scratch.docket("init").exits(0);
    toml::from_str(&scratch.read("config.toml")).unwrap()
}

#[test]
fn the_built_in_problem_runs_in_an_empty_folder() {
    let scratch = Scratch::new();
    scratch.docket("init --problem surveillance").exits(0).prints("63 in cases").prints("Next: docket run\n");
    scratch.docket("run").exits(0).prints("63 of 63");
    scratch.shell(concat!("diff -r cases '", env!("CARGO_MANIFEST_DIR"), "/cases'")).exits(0);
}

#[test]
fn nothing_is_overwritten() {
    let scratch = Scratch::new();
    scratch.case("own", EMPTY_BOARD, "4").docket("init --problem surveillance").exits(0).prints("1 in cases");
    assert_eq!(scratch.entries("cases"), ["own.in", "own.out"]);
    scratch.write("config.toml", "# mine").docket("init").exits(2).says("config.toml is already here");
    assert_eq!(scratch.read("config.toml"), "# mine");
    Scratch::new()
        .shell("ln -s elsewhere config.toml; $DOCKET init; test ! -e elsewhere")
        .exits(0)
        .says("already here");
}

#[test]
fn each_program_is_given_its_role() {
    let scratch = Scratch::new();
    for name in ["sample/1", "secret/1"] {
        scratch.write(format!("tests/{name}.in"), "1 2\n").write(format!("tests/{name}.ans"), "3\n");
    }
    scratch
        .zip("old tests.zip", "add('1.in', '1 1'); add('1.out', '2')")
        .write("notes/plan.txt", "")
        .write("check.py", "import sys\nsys.exit(open(sys.argv[2]).read() != '3\\n')");
    scratch
        .write("check_sum.py", "import util")
        .write("util.py", SUM_PY)
        .write("test_sum.py", "")
        .write("solutions/wa_1.py", "print(0)");
    scratch
        .write("gen_big.py", "")
        .write("Validator.py", "")
        .write("solutions/a \"b\".py", SUM_PY)
        .write("interval.py", SUM_PY);
    insta::assert_snapshot!(scratch.docket("init").exits(0).out.clone() + &scratch.read("config.toml"));
    scratch.judge("").exits(0).marks("check_sum.py AC 100, interval.py AC 100, solutions/a \"b\".py AC 100");
}

#[test]
fn the_suite_is_found_wherever_it_lies() {
    let pair = |scratch: &Scratch, name: &str| {
        scratch.write(format!("{name}.in"), "1 2").write(format!("{name}.out"), "3");
    };
    for (names, suite) in [
        (&["1"][..], "."),
        (&["sample/1", "secret/1"], "."),
        (&["mine/1"], "mine"),
        (&["a/1", "a/2", "cases/1"], "cases"),
    ] {
        let scratch = Scratch::new();
        names.iter().for_each(|name| pair(&scratch, name));
        assert_eq!(settings(scratch.write("src/main.py", SUM_PY))["cases"], suite, "{names:?}");
        scratch.judge("").exits(0).marks("src AC 100");
    }
    let scratch = Scratch::new();
    scratch
        .write("problem.yaml", "name: Sum")
        .write("data/secret/1.in", "1 2")
        .write("data/secret/1.ans", "3");
    assert_eq!(
        settings(scratch.write("submissions/accepted/a.py", SUM_PY)),
        serde_json::json!({"cases": "."})
    );
    scratch.judge("").exits(0).marks("accepted/a.py AC 100");
}

#[test]
fn an_empty_folder_is_told_what_it_lacks() {
    let scratch = Scratch::new();
    scratch.docket("init").exits(0).prints("put pairs such as 1.in and 1.out");
    scratch.case("1", "1 2", "3").write("a.py", SUM_PY).judge("-s a.py").exits(0);
}

#[test]
fn the_schema_takes_what_docket_takes() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("schema.json", Scratch::new().docket("init --schema").exits(0).report()).unwrap();
    let schema = compiler.compile("schema.json", &mut schemas).unwrap();
    let is_valid = |text: &str| schemas.validate(&toml::from_str(text).unwrap(), schema).is_ok();
    assert!(
        is_valid(include_str!("fixtures/0.1/config.toml")) && is_valid(include_str!("../../config.toml"))
    );
    for wrong in [
        "stratgy = 'a'",
        "jobs = 0",
        "[check]\ncompare = 'words'",
        "[groups.a]\ncases = '*'",
        "[strategies.a]\nexpect = 'OK'",
    ] {
        assert!(!is_valid(wrong), "{wrong}");
        Scratch::sums().write("config.toml", wrong).docket("doctor").exits(2);
    }
}

#[test]
fn two_problems_are_not_made_one() {
    let scratch = Scratch::new();
    for problem in ["a", "b"] {
        scratch
            .write(format!("{problem}/1.in"), "")
            .write(format!("{problem}/1.out"), "")
            .write(format!("{problem}/main.py"), "");
    }
    assert_eq!(settings(&scratch)["cases"], "a");
}

#[test]
fn a_checker_or_a_verifier_is_no_solution() {
    let scratch = Scratch::sums();
    scratch.files(&[
        ("checker.py", ""),
        ("verifier.py", ""),
        ("verify.py", ""),
        ("chk.py", ""),
        ("sum.py", SUM_PY),
    ]);
    assert_eq!(settings(&scratch)["strategy"], "sum.py");
}
