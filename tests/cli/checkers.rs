use crate::support::*;

/// Returns a checker for `protocol` that verifies its files, then scores a tenth for each word of the output.
fn checker(protocol: &str) -> String {
    let (output, answer, reply) = match protocol {
        "testlib" => ("open(a[2])", 3, "print('points', share, 'so say I', file=sys.stderr); sys.exit(7)"),
        "kattis" => (
            "sys.stdin",
            2,
            "open(a[3] + 'score_multiplier.txt', 'w').write(str(share)); open(a[3] + 'judgemessage.txt', 'w').write('so say I'); sys.exit(42)",
        ),
        _ => ("open(a[3])", 2, "print(share); print('so say I', file=sys.stderr)"),
    };
    format!(
        "import sys\na = sys.argv\nassert (open(a[1]).read(), open(a[{answer}]).read(), open(a[5]).read(), a[4]) == ('1 2\\n', '3\\n', 'hint', '-x')\n\
         share = len({output}.read().split()) / 10\n{reply}\n"
    )
}

fn each_protocol_scores(options: &str) {
    let scratch = Scratch::new();
    scratch.case("1", "1 2\n", "\u{feff}3\r\n").write("extra.txt", "hint");
    for protocol in ["testlib", "kattis", "cms"] {
        scratch.write("jury/check.py", checker(protocol));
        let judged = |words: usize| {
            scratch.judge(&format!("--cmd 'seq {words}' --checker jury/check.py --protocol {protocol} --checker-args '-x extra.txt' {options}"))
        };
        judged(10).gives("AC").exits(0);
        judged(0).gives("WA");
        assert_eq!(judged(3).gives("PC").exits(1).says("so say I").report()["runs"][0]["score"], 30.0);
        judged(11).gives("JE").exits(2).says("the score `1.1`").says("so say I");
    }
}

#[test]
fn each_protocol_gives_scores_and_messages() {
    each_protocol_scores("");
}

#[test]
#[ignore = "needs Landlock"]
fn each_protocol_works_in_the_sandbox() {
    each_protocol_scores("--sandbox");
}

#[test]
fn a_broken_checker_is_a_judge_error_with_its_words() {
    let scratch = Scratch::sums();
    for (name, source, words) in [
        ("abort.c", c(r#"fputs("oh no", stderr); abort();"#), "killed by SIGABRT (aborted)\n    oh no"),
        ("fail.c", c(r#"fputs("FAIL bad answer", stderr); return 3;"#), "FAIL bad answer"),
        ("hang.c", c("sleep(60);"), "did not finish in 1s"),
        ("slip.c", c("never_declared();return x;"), "the checker slip.c does not compile"),
        ("raise.py", "1 / 0".to_owned(), "ZeroDivisionError"),
        ("late.py", "import sys; sys.stderr.write('reading'); [][0]".to_owned(), "IndexError"),
        ("cms.py", "print(0.0)".to_owned(), "--protocol cms"),
    ] {
        let outcome = scratch
            .write(name, source)
            .judge(&format!("--cmd 'echo 3' --checker {name} --checker-time-limit 1"));
        outcome.gives("JE").exits(2).says(words);
    }
}

#[test]
fn a_checker_is_not_asked_about_a_run_that_failed() {
    let scratch = Scratch::sums();
    scratch.executable("yes", "#!/bin/sh\n").write("config.toml", "[check]\nchecker = 'yes'");
    scratch.judge("--cmd true").gives("AC");
    scratch.judge("--cmd false").gives("RE");
    scratch.judge("--cmd true --compare tokens").gives("WA");
    scratch.judge("--cmd true --ignore-case").says("have no effect");
}

#[test]
fn testlibs_header_is_found_above_the_checker() {
    let scratch = Scratch::sums();
    scratch
        .write("jury/testlib.h", "#define WRONG 1")
        .write("jury/checkers/a.cpp", "#include <testlib.h>\nint main() { return WRONG; }");
    scratch.judge("--cmd 'echo 3' --checker jury/checkers/a.cpp").gives("WA");
}

#[test]
fn a_checker_under_the_wrong_protocol_cannot_write_over_the_answer() {
    let scratch = Scratch::sums();
    scratch
        .executable("writes", "#!/bin/sh\necho log > \"$2\"")
        .judge("--cmd cat --checker writes --protocol kattis")
        .gives("JE");
    assert_eq!(scratch.read("cases/1.out"), "3\n");
}

#[test]
fn a_quoted_output_is_not_taken_for_the_checkers_crash() {
    let scratch = Scratch::sums();
    scratch.write("check.py", "import sys\nsys.exit('found ' + open(sys.argv[2]).read())");
    for output in ["x: syntax error: y", "\nTraceback (most recent call last):\n", "\npartially correct (1)"]
    {
        scratch.write("said", output).judge("--cmd 'cat said' --checker check.py").gives("WA");
    }
    scratch
        .write("check.py", "print('Score = 0')")
        .judge("--cmd 'cat said' --checker check.py")
        .gives("JE")
        .says("exit with 1");
}

#[test]
fn a_testlib_checkers_report_never_overwrites_the_file_among_its_arguments() {
    let scratch = Scratch::sums();
    scratch.case("2", "1 2", "3").write("tol.txt", "0.5");
    scratch.write(
        "check.py",
        "import sys\nassert open(sys.argv[4]).read() == '0.5'\nopen(sys.argv[4], 'w').write('ok')",
    );
    scratch.judge("--cmd 'echo 3' --checker check.py --checker-args tol.txt -j 1").gives("AC AC");
    assert_eq!(scratch.read("tol.txt"), "0.5");
}

#[test]
fn a_checker_that_rejects_the_answers_too_is_pointed_out() {
    let scratch = Scratch::sums();
    scratch.write("class/a.py", "print(4)").write("never.py", "exit(1)");
    scratch.write("fair.py", "import sys\nexit(open(sys.argv[2]).read() != open(sys.argv[3]).read())");
    scratch
        .grade("class --checker never.py")
        .marks("a WA 0")
        .says("the checker rejects the answer files too");
    assert!(!scratch.grade("class --checker fair.py").marks("a WA 0").err.contains("rejects"));
}

const CMS: &str =
    "import sys\nsame = open(sys.argv[2]).read() == open(sys.argv[3]).read()\nprint(float(same))\n";

#[test]
fn validate_finds_a_cms_checker_that_is_called_as_testlibs() {
    let scratch = Scratch::sums();
    scratch.write("check.py", CMS).docket("validate --checker check.py").exits(1).prints("--protocol cms");
    scratch.docket("validate --checker check.py --protocol cms").exits(0);
}

#[test]
fn a_student_reads_only_the_first_line_of_a_cms_checker() {
    let scratch = Scratch::sums();
    scratch.write("check.py", format!("{CMS}print('translate:wrong\\nthe seed is SECRET', file=sys.stderr)"));
    let outcome = scratch
        .write("class/a.py", "print(4)")
        .grade("class --checker check.py --protocol cms --feedback pages");
    assert_eq!(outcome.message(), "output is not correct\nthe seed is SECRET");
    let page = scratch.read("pages/a.html");
    assert!(
        page.contains("output is not correct") && !page.contains("SECRET") && !page.contains("translate:")
    );
}

#[test]
fn a_large_file_that_is_both_the_output_and_the_answer_is_whole_twice() {
    let scratch = Scratch::new();
    scratch.case("1", "1\n", "7\n".repeat(50_000)).executable("same", "#!/bin/sh\ncmp -s \"$2\" \"$3\"\n");
    scratch.docket("validate --checker same").exits(0);
}
