//! Tests `docket accept`.

use crate::support::*;

const ADD: &str = "--cmd \"sh -c 'read a b; echo $((a + b))'\"";

#[test]
fn answers_are_shown_and_written_only_after_a_yes() {
    let scratch = Scratch::new();
    scratch.case("1", "1 2\n", " 3\r\n\r\n").case("2", "40 2\n", "41\n").write("cases/3.in", "4 4\n");
    scratch
        .docket(&format!("accept {ADD}"))
        .exits(1)
        .prints("1 - 41")
        .prints("1 + 42")
        .prints("Wrote nothing");
    assert_eq!(scratch.entries("cases").len(), 5);
    scratch.docket(&format!("accept {ADD} --yes")).exits(0).prints("Wrote 2 answers");
    assert_eq!(
        [1, 2, 3].map(|case| scratch.read(&format!("cases/{case}.out"))),
        [" 3\r\n\r\n", "42\n", "8\n"]
    );
    assert_eq!(scratch.entries("cases").len(), 6);
    scratch.docket(&format!("accept {ADD}")).exits(0);
}

#[test]
fn the_terminal_is_asked() {
    let scratch = Scratch::sums();
    for (reply, answer) in [("", "3\n"), ("no", "3\n"), ("Y", "1 2\n")] {
        let script = "import os, pty; pty.spawn([os.environ['DOCKET'], 'accept', '--cmd', 'cat'])";
        scratch.shell(&format!("echo {reply} | python3 -c \"{script}\"")).prints("Write 1 answer? [y/N]");
        assert_eq!(scratch.read("cases/1.out"), answer);
    }
}

#[test]
fn a_run_that_crashed_or_passed_a_limit_gives_no_answer() {
    let scratch = Scratch::new();
    for case in ["a", "e", "m", "o", "t", "y"] {
        scratch.write(format!("cases/{case}.in"), case);
    }
    let body = r#"puts("out"); fflush(stdout); switch (getchar()) {
        case 'a': abort(); case 'e': return 1; case 'm': touch(128); break; case 't': burn(5); break;
        case 'o': for (int i = 0; i < 1 << 20; i++) puts("more"); }"#;
    let limits = "--time-limit 300ms --memory-limit 32MiB --output-limit 1MiB";
    scratch.write("main.c", c(body)).docket(&format!("accept -s main.c -y {limits}")).exits(1);
    assert_eq!(scratch.entries("cases").join(" "), "a.in e.in m.in o.in t.in y.in y.out");
}

#[test]
fn a_new_answer_is_named_as_the_others_are() {
    for (inputs, answer, created) in [
        (["1.in", "2.in"], "1.ans", "2.ans"),
        (["input/input1.txt", "input/input2.txt"], "output/output1.txt", "output/output2.txt"),
        (["01", "02"], "01.a", "02.a"),
    ] {
        let scratch = Scratch::new();
        for input in inputs {
            scratch.write(format!("cases/{input}"), "1 2\n");
        }
        scratch.write(format!("cases/{answer}"), "3\n").docket(&format!("accept -y {ADD}")).exits(0);
        assert_eq!(scratch.read(&format!("cases/{created}")), "3\n");
        scratch.judge(ADD).gives("AC AC");
    }
}

#[test]
fn a_checker_decides_what_already_passes() {
    let scratch = Scratch::sums();
    scratch.executable("any", "#!/bin/sh\nexit 0\n").executable("none", "#!/bin/sh\nexit 1\n");
    scratch.docket("accept -y --cmd cat --checker any").exits(0).prints("already passed");
    scratch.docket("accept -y --cmd cat --checker none").exits(1).prints("even as its own answer");
    assert_eq!(scratch.read("cases/1.out"), "3\n");
}
