use crate::support::*;

/// This interactor asks for double the input's number, thanks the solver, and exits by the testlib protocol.
const INTERACTOR: &str = r#"int n, got; fscanf(fopen(argv[1], "r"), "%d", &n); printf("%d\n", n); fflush(stdout);
    if (scanf("%d", &got) != 1) { fputs("no reply", stderr); return 8; }
    if (got != 2 * n) { fputs("not doubled", stderr); return 1; }
    usleep(20000); puts("thanks"); fflush(stdout);"#;
const RIGHT: &str = r#"int n; scanf("%d", &n); printf("%d\n", 2 * n); fflush(stdout);"#;
const WRONG: &str = r#"int n; scanf("%d", &n); puts("0"); fflush(stdout);"#;

fn played(interactor: &str, solver: &str, options: &str) -> (Scratch, Outcome) {
    let scratch = Scratch::new();
    scratch.write("cases/g/1.in", "21\n").write("jury/talk.c", c(interactor));
    let outcome = scratch.judge_c(
        solver,
        &format!("--interactor jury/talk.c --time-limit 200ms --checker-time-limit 1 {options}"),
    );
    (scratch, outcome)
}

fn the_side_that_failed_first_decides(options: &str) {
    let until_closed = "while (getchar() != EOF);";
    for (solver, verdict, words) in [
        (RIGHT.to_owned(), "AC", ""),
        (format!("{RIGHT} {until_closed}"), "AC", ""),
        (format!("{RIGHT} {until_closed} return 5;"), "RE", "exit code 5"),
        (format!("{WRONG} {until_closed} abort();"), "WA", "not doubled"),
        (
            format!("{WRONG} {until_closed} for (int i = 0; i < 1e9; i++) puts(\"more\");"),
            "WA",
            "not doubled",
        ),
        (format!("{WRONG} sleep(60);"), "WA", "not doubled"),
        (String::new(), "WA", "no reply"),
        ("abort();".to_owned(), "RE", "SIGABRT"),
        ("burn(20);".to_owned(), "TLE", "CPU time"),
        (until_closed.to_owned(), "TLE", "flushing"),
    ] {
        played(INTERACTOR, &solver, options).1.gives(verdict).says(words);
    }
}

#[test]
fn the_side_that_failed_first_decides_the_verdict() {
    the_side_that_failed_first_decides("");
}

#[test]
#[ignore = "needs Landlock"]
fn and_so_it_does_in_the_sandbox_with_a_transcript() {
    the_side_that_failed_first_decides("--sandbox --transcript said");
}

#[test]
fn a_broken_interactor_is_not_the_solvers_fault() {
    let needy = r#"int n; if (scanf("%d", &n) != 1) return 1;"#;
    played("abort();", needy, "").1.gives("JE").says("the interactor was killed by SIGABRT");
    played("sleep(60);", needy, "").1.gives("JE").says("the interactor did not finish");
    played("burn(20);", needy, "").1.gives("JE").says("the interactor did not finish");
    played("sleep(60);", "", "").1.gives("JE").says("the interactor did not finish");
}

#[test]
fn an_interactor_may_close_its_output_and_go_on_reading() {
    let interactor = r#"puts("20 22"); fclose(stdout); int sum; return scanf("%d", &sum) != 1 || sum != 42;"#;
    played(interactor, r#"int n, sum = 0; while (scanf("%d", &n) == 1) sum += n; printf("%d", sum);"#, "")
        .1
        .gives("AC");
}

#[test]
fn a_transcript_can_be_kept() {
    let (scratch, outcome) = played(INTERACTOR, RIGHT, "--transcript said");
    outcome.gives("AC");
    assert_eq!(scratch.read("said/g/1.interaction"), "<21\n>42\n<thanks\n");
}

#[test]
fn a_kattis_interactor_can_give_partial_credit() {
    let interactor = r#"int got; scanf("%d", &got); chdir(argv[3]); fprintf(fopen("score.txt", "w"), "0.%d", got); return 42;"#;
    let (_, outcome) = played(interactor, r#"puts("25");"#, "--protocol kattis");
    assert_eq!(outcome.gives("PC").figure("score"), 0.25);
}

#[test]
fn what_a_testlib_interactor_takes_down_is_checked() {
    let scratch = Scratch::sums();
    scratch.write("talk.c", c(r#"int got; scanf("%d", &got); fprintf(fopen(argv[2], "w"), "%d", got);"#));
    scratch.judge("--interactor talk.c --cmd 'echo 3'").gives("AC");
    scratch.judge("--interactor talk.c --cmd 'echo 4'").gives("WA").says("expected 3, got 4");
    scratch
        .executable("four", "#!/bin/sh\ngrep -q 4 \"$2\"")
        .judge("--interactor talk.c --checker four --cmd 'echo 4'")
        .gives("AC");
    scratch
        .write("cases/1.out", "")
        .judge("--interactor talk.c --cmd 'echo 4'")
        .says("nothing checked the interactor's output");
}

#[test]
fn a_solver_that_quits_when_told_that_it_is_wrong_gets_wa() {
    let interactor = r#"int got; scanf("%d", &got); puts("-1"); fflush(stdout); usleep(5000); fputs("wrong guess", stderr); return 1;"#;
    played(interactor, r#"puts("0"); fflush(stdout); getchar(); return 1;"#, "")
        .1
        .gives("WA")
        .says("wrong guess");
}

#[test]
fn an_interactor_that_runs_out_of_input_blames_the_solver_only_if_that_has_ended() {
    let scratch = Scratch::sums();
    scratch.write("talk.py", "input()").judge("--interactor talk.py --cmd true").gives("WA");
    scratch.write("talk.py", "raise EOFError").judge("--interactor talk.py --cmd cat").gives("JE");
}
