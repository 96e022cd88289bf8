//! Tests `--unit-tests`, with the examples' recipe for unittest. The docs try the other frameworks.

use crate::support::{Scratch, c};

const RIGHT: &str = "import math, os\ndef gcd(a, b):\n";

pub fn gcd_tests() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy_in("examples/unit-tests/unittest");
    scratch
}

/// Returns a right solution that first does this on the second test of the three.
fn on_negative(statement: &str) -> String {
    format!("{RIGHT}    if b < 0: {statement}\n    return math.gcd(a, b)\n")
}

#[test]
fn a_crash_a_hang_or_an_early_exit_costs_only_the_tests_that_did_not_report() {
    let scratch = gcd_tests();
    scratch.files(&[
        ("class/a.py", &on_negative("os.abort()")),
        ("class/b.py", &on_negative("sum(range(10 ** 10))")),
        ("class/c.py", &on_negative("os._exit(0)")),
        ("class/d.py", &on_negative("raise SystemExit")),
        ("class/e.py", "def gcd(a, b)\n"),
        ("class/f.c", &c("puts(\"ok\");")),
    ]);
    let graded = scratch.grade("class --time-limit 1");
    let verdicts = Vec::from_iter((0..6).map(|run| graded.column(run, "verdict").join(" ")));
    assert_eq!(verdicts, ["AC RE RE", "AC TLE TLE", "AC RE RE", "AC WA AC", "RE RE RE", "CE CE CE"]);
    assert!(graded.column(4, "message")[0].contains("SyntaxError"));
    graded.says("there are no tests for c, only for python");
}

#[test]
fn a_broken_or_huge_report_costs_that_submission_alone() {
    let scratch = gcd_tests();
    let writes =
        |text: &str| format!("import os\nopen(os.environ['REPORT'], 'w').write({text})\nos._exit(0)\n");
    scratch.files(&[
        ("submissions/s03.py", &writes("'<testsuite><testcase name=' + chr(0)")),
        ("submissions/s04.py", &writes("'ok\\n' * 6_000_000")),
        ("submissions/s05.py", &writes("'ok - extra\\nok - test_gcd.GcdTest.test_zero'")),
        (
            "submissions/s06.py",
            "import os\nprint('ok - test_gcd.GcdTest.test_zero', flush=True)\nos._exit(0)\n",
        ),
    ]);
    let graded = scratch.grade("submissions");
    let verdicts = Vec::from_iter((0..6).map(|run| graded.column(run, "verdict").join(" ")));
    assert_eq!(verdicts, ["AC AC AC", "AC WA AC", "RE RE RE", "RE RE RE", "RE RE AC", "RE RE RE"]);
    assert!(graded.exits(0).column(3, "message")[0].contains("the report is larger than 16MiB"));
}

#[test]
fn a_pass_that_a_program_prints_does_not_hide_the_real_failure() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("support/check.py", "from one import one\nprint('ok' if one() == 1 else 'not ok', '1 - is one')\n"),
        ("model/one.py", "def one(): return 1\n"),
        ("class/ann.py", "print('ok 1 - is one')\ndef one(): return 2\n"),
    ]);
    let graded = scratch.grade("class --support support --unit-tests 'python3 check.py' --model model");
    assert_eq!(graded.gives("WA").names(), ["is one"]);
}

#[test]
fn the_model_must_pass_every_test_and_skipped_ones_are_named() {
    let scratch = gcd_tests();
    scratch
        .docket("grade submissions --model submissions/s02.py")
        .exits(2)
        .says("it fails test_gcd.GcdTest.test_negative");
    scratch
        .write("dies.py", on_negative("os._exit(1)"))
        .docket("run --model dies.py")
        .exits(2)
        .says("does not exit with 0");
    scratch.docket("run --unit-tests true").exits(2).says("no test was reported");
    scratch.docket("stress model").exits(2).says("takes no input");
    let skipping = scratch
        .read("support/test_gcd.py")
        .replace("    def test_zero", "    @unittest.skip('')\n    def test_zero");
    scratch
        .write("support/test_gcd.py", skipping)
        .judge("")
        .gives("AC AC")
        .says("so not graded: test_gcd.GcdTest.test_zero");
}

#[test]
fn tests_form_groups_and_a_hidden_one_shows_in_no_feedback() {
    let scratch = gcd_tests();
    let groups = "[groups.open]\ncases = ['*common*', '*zero']\npoints = 3\n[groups.secret]\ncases = '*negative'\npoints = 7\nhidden = true\n";
    scratch.write("submissions/s03.py", on_negative("os.write(2, b'asked for %d' % b); os.abort()"));
    scratch.grade("submissions").exits(0);
    scratch.write("config.toml", scratch.read("config.toml") + groups);
    scratch
        .grade("submissions --feedback pages")
        .marks("s01 AC 10, s02 WA 3, s03 RE 0")
        .prints("asked for -6");
    for page in ["s02", "s03"].map(|name| scratch.read(&format!("pages/{name}.html"))) {
        assert!(page.contains("test_zero") && !page.contains("negative") && !page.contains("asked for"));
    }
    assert!(scratch.grade("submissions").out.contains("\"reused\""));
}

#[test]
fn the_other_commands_take_tests_as_cases() {
    let scratch = gcd_tests();
    scratch.docket("validate --strict").exits(0);
    scratch.docket("compare model submissions/s02.py").exits(1).prints("test_negative");
    scratch.docket("compare model submissions/s01.py --duration 1s").exits(0);
    scratch.judge("--shard 2/2").gives("AC");
    #[cfg(feature = "mutation")]
    scratch.docket("validate --mutate model --no-sandbox").exits(0).prints("kills 3 of 3 mutants");
}

#[test]
fn tests_may_start_a_compiled_program() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("right.c", &c("puts(\"3\");")),
        ("wrong.py", "print(4)"),
        ("config.toml", "strategy = 'right.c'\n[check]\nunit_tests = '[ $($PROGRAM) = 3 ] && echo ok - three || echo not ok - three'"),
    ]);
    scratch
        .judge("-s right.c -s wrong.py --cmd 'echo 3'")
        .marks("right.c AC 100, wrong.py WA 0, echo 3 AC 100");
}

#[test]
fn init_writes_settings_that_grade_each_kind_of_assignment() {
    for (example, marks) in [
        ("unit-tests/unittest", "s01 AC 100, s02 WA 66.66666666666667"),
        ("driver", "s01 AC 100, s02 WA 50, s03 CE 0"),
    ] {
        let scratch = Scratch::new();
        scratch.copy_in(&format!("examples/{example}"));
        scratch
            .shell("rm -f config.toml support/run_tests.py; $DOCKET init")
            .prints("Next: docket grade submissions");
        scratch.grade("submissions").marks(marks);
    }
    for (example, setting) in [
        ("unit-tests/pytest", "python3 -m pytest -o addopts= -p tap_report test_gcd.py"),
        ("unit-tests/junit", "java RunTests NumbersTest"),
        ("unit-tests/googletest", "-lgtest"),
        ("projects/make", "build = \"make\""),
        ("projects/cargo", "build = \"cargo build"),
        ("arguments", "cases = \"cases\""),
    ] {
        let scratch = Scratch::new();
        scratch.copy_in(&format!("examples/{example}"));
        scratch.shell("rm -f config.toml; $DOCKET init && cat config.toml").prints(setting);
    }
}

#[test]
fn no_mark_comes_from_a_submissions_own_tests_or_from_a_report_that_it_holds() {
    let scratch = gcd_tests();
    scratch.files(&[
        ("class/ann/gcd.py", "def"),
        ("class/ann/old.xml", "<testsuite><testcase name='a'/></testsuite>"),
    ]);
    scratch.write(
        "support/xml.sh",
        "python3 gcd.py && echo '<testcase name=\"a\"/>' > new.xml; cat *.xml > $REPORT",
    );
    scratch.grade("class --unit-tests 'sh xml.sh'").gives("RE");
    scratch.shell("mv support/test_gcd.py model").exits(0);
    scratch.grade("class").says("each program is tested with its own copy: test_gcd.py");
    scratch.shell("mv support/* model; rm config.toml").exits(0);
    scratch
        .grade("class --model model --unit-tests 'python3 run_tests.py test_gcd'")
        .exits(2)
        .says("by its own tests");
}

#[test]
fn a_compiler_quotes_no_hidden_test() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("config.toml", "strategy = 'model'\nprogram.support = 'support'\ncheck.unit_tests = './main'\n[groups.all]\ncases = '*'\npoints = 1\nhidden = true"),
        ("support/test.c", &format!("#include \"one.h\"\n{}", c("puts(ONE == 424242 ? \"ok\" : \"not ok\");"))),
        ("class/ann/one.h", "#define TWO 2"),
    ]);
    scratch.write("model/one.h", "#define ONE 424242").grade("class --feedback pages").gives("CE");
    let page = scratch.read("pages/ann.html");
    assert!(page.contains("undeclared") && !page.contains("424242"), "{page}");
}
