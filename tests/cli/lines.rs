//! Tests cases that are a line for `sh`.

use crate::parts::counter;
use crate::support::Scratch;

const CAT_PY: &str = "import sys\nfor name in sys.argv[1:]: print(open(name).read(), end='')\n";

#[test]
fn a_line_starts_a_program_of_any_name_and_language() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/1.run", "./count cases/1.in | tr 4 x\r\n"),
        ("cases/1.in", "abc\n"),
        ("cases/1.out", "x\n"),
        ("cases/2.run", "cd cases && \"$PROGRAM\" 2.in"),
        ("cases/2.in", "abc"),
        ("cases/2.out", "3\n"),
        ("class/ann/count.c", &counter()),
        ("class/bo/main.py", "import sys\nprint(len(open(sys.argv[1]).read()))\n"),
        ("class/cy/count.py", "print(4)\n"),
    ]);
    scratch.grade("class").marks("ann AC 100, bo AC 100, cy WA 50");
}

#[test]
fn the_working_folder_holds_no_answer_and_nothing_of_another_case() {
    let scratch = Scratch::new();
    let listing = "cases/1.in cases/2.in cases/data/words.txt cases/notes.txt";
    scratch.files(&[
        ("cases/1.run", "$PROGRAM cases/2.in cases/2.out cases/*.rc"),
        ("cases/1.in", ""),
        ("cases/1.out", listing),
        ("cases/1.binary", ""),
        ("cases/2.in", ""),
        ("cases/2.out", ""),
        ("cases/2.rc", "0"),
        ("cases/3.in", ""),
        ("cases/3.out", ""),
        ("cases/notes.txt", ""),
        ("cases/data/words.txt", ""),
        ("cases/solution.py", ""),
        ("cases/class/ann/main.c", ""),
        ("cases/class/ann/essay.txt", ""),
        ("cases/hidden/4.run", "$PROGRAM"),
        ("cases/hidden/4.out", ""),
        ("cases/hidden/secret.txt", ""),
    ]);
    scratch.executable("list.sh", "#!/bin/sh\nfind cases -type f | LC_ALL=C sort");
    scratch
        .judge("-s list.sh --filter 1")
        .gives("AC")
        .says("names an answer, which no working folder holds: 1.run");
}

#[test]
fn inputs_that_lines_name_are_no_cases_and_a_named_input_is_not_also_standard_input() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/1.run", "./cat cases/1?.in"),
        ("cases/1a.in", "a\n"),
        ("cases/1b.in", "b\n"),
        ("cases/1.out", "a b"),
        ("cases/2.run", "./cat cases/2.in /dev/stdin"),
        ("cases/2.in", "once\n"),
        ("cases/2.out", "once"),
        ("cases/3.run", "./cat /dev/stdin"),
        ("cases/3.in", "given\n"),
        ("cases/3.out", "given"),
        ("main.py", CAT_PY),
    ]);
    assert!(!scratch.judge("-s main.py").gives("AC AC AC").err.contains("not judged"));
}

#[test]
fn the_suite_keeps_its_name_in_a_zip_in_an_outer_folder_and_when_renamed() {
    let scratch = Scratch::new();
    scratch.files(&[("a/tests/1.run", "./cat tests/1.in"), ("a/tests/1.in", "x"), ("a/tests/1.out", "x")]);
    scratch
        .write("main.py", CAT_PY)
        .shell("cp -R a/tests other && cd a && python3 -m zipfile -c ../z.zip tests");
    for suite in ["a", "a/tests", "other", "z.zip"] {
        scratch.judge(&format!("-s main.py {suite}")).gives("AC");
    }
}

#[test]
fn a_line_may_be_prepared_and_may_expect_a_file_as_in_ostep() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/1.pre", "echo noise; ln cases/1.in cases-out/link"),
        ("cases/1.run", "./copy cases-out/link cases-out/1.other"),
        ("cases/1.in", "text\n"),
        ("cases/1.out", ""),
        ("cases/1.other", "text\n"),
    ]);
    scratch.executable("right.sh", "#!/bin/sh\ncp $1 $2").executable("wrong.sh", "#!/bin/sh\n");
    scratch.judge("-s right.sh -s wrong.sh").marks("right.sh AC 100, wrong.sh WA 0");
}

#[test]
fn a_crash_behind_the_shell_is_re_and_a_line_must_start_the_program() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/1.run", "$PROGRAM && echo never"),
        ("cases/1.rc", "1"),
        ("cases/2.run", "echo yes"),
        ("cases/2.out", "yes"),
    ]);
    let run = scratch.judge_c("abort();", "");
    run.gives("RE JE").says("2.run: it does not start the program");
    assert!(run.message().starts_with("killed by SIGABRT"), "{}", run.message());
    assert!(run.message().ends_with("command: $PROGRAM && echo never"));
}

#[test]
fn only_a_command_stands_for_the_program_and_a_system_tool_never_does() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/1.run", "echo hi > ./o.txt; timeout 9 ./cat o.txt"),
        ("cases/1.out", "hi"),
        ("cases/2.run", "cat data.txt"),
        ("cases/2.files/data.txt", "hi"),
        ("cases/2.out", "hi"),
        ("cases/3.run", "sh try.sh"),
        ("cases/3.files/try.sh", "$PROGRAM try.sh | wc -w"),
        ("cases/3.out", "5"),
        ("main.py", CAT_PY),
    ]);
    scratch.judge("-s main.py").gives("AC JE AC");
}

#[test]
fn a_file_that_a_line_names_goes_to_no_other_case() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/1.run", "mkdir d; cd d; touch a; cd ..; $PROGRAM * cases/data/one.txt"),
        ("cases/1.out", "cases/data/one.txt"),
        ("cases/2.run", "$PROGRAM cases/data/two.txt"),
        ("cases/2.in", ""),
        ("cases/2.out", "cases/2.in cases/data/two.txt"),
        ("cases/data/one.txt", ""),
        ("cases/data/two.txt", ""),
        ("cases/golden/1.txt", ""),
    ]);
    scratch
        .executable("list.sh", "#!/bin/sh\nfind cases -type f | LC_ALL=C sort")
        .judge("-s list.sh")
        .gives("AC AC");
}

#[test]
fn a_line_reads_back_only_what_the_program_wrote_or_the_teacher_gave() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/1.run", "$PROGRAM o.txt && cat given.txt o.txt"),
        ("cases/1.out", "given written"),
        ("support/given.txt", "given\n"),
        ("class/ann.py", "open('o.txt', 'w').write('written')"),
        ("class/bo/main.py", "print(end='')"),
        ("class/bo/o.txt", "written"),
    ]);
    for options in ["", "--start 'python3 main.py' --build 'mv *.py main.py || true'"] {
        scratch.grade(&format!("class --support support {options}")).marks("ann AC 100, bo RE 0");
    }
}
