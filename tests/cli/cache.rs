use serde_json::Value;

use crate::support::*;

#[test]
fn the_cache_is_shown_kept_within_its_limit_and_cleared() {
    let scratch = Scratch::sums();
    let build = |number: usize| {
        let program = format!("char weight[400000] = {{{number}}};\n{}", c(SUM));
        scratch.write(format!("{number}.c"), program).judge(&format!("-s {number}.c")).gives("AC");
    };
    let builds = || scratch.entries("cache/docket/builds");
    scratch.docket("cache --limit 1MiB").prints("holds 0 B, and its limit is 1MiB");
    build(1);
    let first = builds();
    build(2);
    build(1);
    build(3);
    assert!(builds().len() == 2 && builds().contains(&first[0]));
    scratch.docket("cache").prints("Programs and precompiled headers");
    scratch.docket("cache --clear").prints("holds 0 B, and its limit is 1MiB");
    assert!(builds().is_empty());
}

#[test]
fn clearing_the_cache_leaves_what_a_run_is_using() {
    let scratch = Scratch::sums();
    let [started, cleared] = ["started", "cleared"].map(|name| scratch.path(name));
    let waits = format!(
        "creat({started:?}, 0600); for (int i = 0; i < 3000 && access({cleared:?}, F_OK); i++) usleep(10000);"
    );
    scratch
        .case("2", "1 2\n", "3\n")
        .write("a.c", format!("#include <fcntl.h>\n{}", c(&format!("{waits} {SUM}"))));
    let mut run = scratch.start("run -s a.c -j 1 --time-limit 60");
    eventually(|| started.exists().then_some(()));
    scratch.docket("cache --clear").prints("in use by a docket that is running");
    scratch.write("cleared", "");
    assert!(run.0.wait().unwrap().success());
}

#[test]
fn a_validation_reuses_only_what_has_not_changed() {
    let scratch = Scratch::sums();
    let validator = |most| c(&format!(r#"long a, b; return scanf("%ld %ld", &a, &b) != 2 || a > {most};"#));
    scratch.case("2", "2 2\n", "4\n").files(&[
        ("valid.c", &validator(9)),
        (
            "sum.c",
            &format!(
                "#include \"lib/add.h\"\n{}",
                c(r#"long a, b; scanf("%ld %ld", &a, &b); printf("%ld\n", ADD);"#)
            ),
        ),
        ("lib/add.h", "#define ADD a + b"),
    ]);
    let validate =
        |options: &str| scratch.docket(&format!("validate -s sum.c --validator valid.c --json - {options}"));
    let reused = |outcome: &Outcome| {
        let report = outcome.report();
        let cases = report["runs"][0]["cases"].as_array().unwrap().iter();
        (Vec::from_iter(cases.map(|case| case["reused"] == true)), report["validation"]["reused"].clone())
    };
    assert_eq!(reused(validate("").exits(0)), (vec![false; 2], Value::from(0)));
    // Each case has a result, two more tries and a validator's run, and the validator is tried on four kinds of junk.
    assert_eq!(reused(validate("").says("--fresh runs them again")), (vec![true; 2], Value::from(12)));
    assert_eq!(reused(&validate("--fresh")).1, 0);
    assert_eq!(reused(&validate("--time-limit 3")).0, [false; 2]);

    scratch.case("3", "3 2\n", "5\n").case("1", "1 2\n", "4\n");
    assert_eq!(reused(validate("").exits(1).gives("WA AC AC")).0, [false, true, false]);
    scratch.write("valid.c", validator(2));
    validate("").says("invalid-input");
    scratch.write("lib/add.h", "#define ADD a * b");
    validate("").gives("WA AC WA");
    let compared = scratch.docket("compare sum.c sum.c --json -");
    assert!(compared.report()["comparison"].is_object() && !compared.out.contains("reused"));
}

#[test]
fn a_wrong_strategy_is_not_blamed_for_the_cases_that_a_filter_leaves_out() {
    let scratch = Scratch::sums();
    scratch
        .case("2", "2 2\n", "4\n")
        .write("config.toml", "[strategies.three]\ncommand = 'echo 3'\nexpect = 'WA'");
    scratch.docket("validate --filter 1").exits(0);
}

#[test]
fn a_validation_notices_a_change_to_whatever_a_script_loads() {
    const ADD: &str = "def add(): return sum(map(int, input().split()))";
    let appended = "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/../lib')\nfrom m import add\nprint(add())";
    let rows = [
        ("lib/nested.py", "from p.n import add\nprint(add())", "lib/p/m.py"),
        ("lib/package.py", "import p.n\nprint(p.add())", "lib/p/__init__.py"),
        ("links/a.py", "", "lib/m.py"),
        ("other/appended.py", appended, "lib/m.py"),
        (
            "other/given.py --args --with=$PWD/lib/m.py",
            "import sys\nexec(open(sys.argv[1][7:]).read())\nprint(add())",
            "lib/m.py",
        ),
    ];
    for (strategy, text, loaded) in rows {
        let scratch = Scratch::sums();
        scratch.write(strategy.split(' ').next().unwrap(), text).files(&[
            ("lib/a.py", "from m import add\nprint(add())"),
            ("lib/m.py", ADD),
            ("lib/p/__init__.py", ADD),
            ("lib/p/m.py", ADD),
            ("lib/p/n.py", "from p.m import add"),
        ]);
        let validate = format!("mkdir -p links; ln -sf ../lib/a.py links; $DOCKET validate -s {strategy}");
        scratch.shell(&validate).exits(0);
        scratch.write(loaded, "def add(): return 0").shell(&validate).exits(1);
    }
}
