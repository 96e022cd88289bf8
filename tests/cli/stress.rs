use serde_json::Value;

use crate::support::*;
use crate::terminal::steady;

const READ: &str =
    r#"int n, x, sum = 0; if (scanf("%d", &n) != 1) return 9; while (n-- && scanf("%d", &x) == 1)"#;

/// Creates a problem whose task is to add up a list of numbers from 1 to 1000.
fn lists() -> Scratch {
    let scratch = Scratch::new();
    let generate = r#"srand(atoi(argv[1])); int n = 5 + rand() % 5; printf("%d\n", n); while (n--) printf("%d ", 1 + rand() % 1000);"#;
    let validate = r#"int n, x; if (scanf("%d", &n) != 1 || n < 1) return 3;
        while (n--) if (scanf("%d", &x) != 1 || x < 1) return 3; return scanf("%d", &x) != EOF;"#;
    scratch.write("gen.c", c(generate)).write("valid.c", c(validate)).write("good.c", adding("sum += x;"));
    scratch
}

fn adding(step: &str) -> String {
    c(&format!(r#"{READ} {{ {step} }} printf("%d", sum);"#))
}

fn stress(scratch: &Scratch, arguments: &str) -> Outcome {
    scratch.docket(&format!("stress bad.c --against good.c --generator gen.c --json - {arguments}"))
}

fn found(outcome: &Outcome) -> Value {
    outcome.report()["stress"]["counterexample"].take()
}

#[test]
fn a_counterexample_is_the_same_at_any_number_of_jobs() {
    let scratch = lists();
    scratch.write("bad.c", adding("sum += x > 990 ? 0 : x;"));
    let [alone, together] = [1, 7].map(|jobs| stress(&scratch, &format!("--validator valid.c -j {jobs}")));
    assert_eq!(found(alone.exits(1)), found(&together));
    assert_eq!(
        ["input", "answer", "output"].map(|text| found(&alone)[text].take()),
        ["1\n991\n", "991", "0"]
    );
    assert!(!alone.err.contains("outside the problem's rules"));

    let unchecked = stress(&scratch, &format!("--seed {} --count 1", found(&alone)["seed"]));
    assert_eq!(found(unchecked.says("may be outside the problem's rules")), found(&alone));
}

#[test]
fn shrinking_keeps_to_the_kind_of_failure() {
    let scratch = lists();
    let options = "--validator valid.c --time-limit 100ms";
    scratch.write("bad.c", adding("if (x > 100) abort();"));
    assert_eq!(found(stress(&scratch, options).gives("RE"))["input"], "1\n101\n");
    scratch.write("bad.c", adding("if (x > 2) burn(5);"));
    assert_eq!(found(stress(&scratch, options).gives("TLE"))["input"], "1\n3\n");
    assert!(
        stress(&scratch, "--time-limit 100ms --shrink-time 1ms")
            .exits(1)
            .err
            .contains("shrinking stopped after 1ms")
    );
}

#[test]
fn the_three_common_mistakes_shrink_to_a_small_board() {
    for (mistake, seed) in [("ORDER", 1), ("MODULO", 2000), ("GREEDY", 3000)] {
        let scratch = Scratch::new();
        scratch.write("bad.c", mistaken(mistake));
        let outcome = scratch
            .docket(&format!("stress bad.c --problem surveillance --seed {seed} --save found --json -"));
        let input = found(outcome.exits(1).says("a camera and where it looks"))["input"].take();
        assert!(input.as_str().unwrap().split_whitespace().count() <= 2 + 12, "{input}");
        scratch.judge("found -s bad.c").gives("WA");
        scratch.judge("found -s base4").gives("AC");
    }
    let scratch = Scratch::new();
    scratch
        .write("right.c", mistaken("NONE"))
        .docket("stress right.c --problem surveillance --count 200")
        .exits(0);
}

#[test]
fn the_summary_has_the_seed_the_board_and_both_outputs() {
    let scratch = Scratch::new();
    let outcome = scratch
        .write("zero.py", "print(0)")
        .docket("stress zero.py --problem surveillance --save cases --markdown r.md");
    insta::assert_snapshot!([steady(&outcome.exits(1).out), scratch.read("r.md")].join("\n"));
}

#[test]
fn saving_overwrites_nothing() {
    let scratch = lists();
    scratch.write("bad.c", adding("")).write("cases/seed-1.ans", "kept").write("cases/seed-1-2.in", "kept");
    stress(&scratch, "--save cases").exits(1).says("Saved as cases/seed-1-3.in");
    assert_eq!(
        ["seed-1.ans", "seed-1-2.in", "seed-1-3.in", "seed-1-3.out"]
            .map(|file| scratch.read(&format!("cases/{file}"))),
        ["kept", "kept", "1\n1\n", "1\n"]
    );
    stress(&scratch, "--save good.c/inside").exits(2).says("cannot save a case");
}

#[test]
fn agreement_is_by_the_configured_check_and_ends_with_the_count_or_the_time() {
    let scratch = lists();
    scratch.write("bad.c", adding("sum += x;").replace(r#""%d", sum"#, r#""%d.001", sum"#));
    stress(&scratch, "--tolerance 0.01 --count 20 --seed 5").exits(0).says("20 inputs, from seeds 5 to 24");
    stress(&scratch, "--tolerance 0.01 --duration 200ms").exits(0).gives("AC");
    stress(&scratch, "").exits(1).gives("WA");
    stress(scratch.executable("yes", "#!/bin/sh\n"), "--checker ./yes --count 5").exits(0);
    stress(scratch.executable("no", "#!/bin/sh\nexit 1"), "--checker ./no")
        .exits(2)
        .says("rejects the reference's own output");
}

#[test]
fn what_is_not_the_strategys_fault_is_a_judge_error() {
    for (file, text, cause) in [
        ("gen.c", c("return 7;"), "the generator exited with code 7"),
        ("gen.c", c(""), "the generator printed nothing"),
        ("gen.c", "not C".to_owned(), "the generator gen.c does not compile"),
        ("gen.c", c("puts(\"2 1\");"), "the generator's input is not legal"),
        ("good.c", c("abort();"), "the reference failed, with RE"),
        ("good.c", "not C".to_owned(), "the reference failed, with CE"),
        ("valid.c", c("raise(SIGSEGV);"), "the validator was killed"),
    ] {
        let scratch = lists();
        stress(scratch.write("bad.c", c("return 1;")).write(file, text), "--validator valid.c --save found")
            .exits(2)
            .gives("JE")
            .says(cause);
        assert!(!scratch.path("found").exists());
    }
    stress(lists().write("bad.c", c("")).write("good.c", c(";")), "--count 10")
        .exits(2)
        .says("neither program printed anything");
    stress(lists().write("bad.c", "not C"), "").exits(1).gives("CE");
}

#[test]
fn a_generator_that_ignores_its_seed_gets_a_warning() {
    let scratch = lists();
    scratch.write("bad.c", adding("sum += x;"));
    assert!(!stress(&scratch, "--count 3").exits(0).err.contains("Warning"));
    stress(scratch.write("gen.c", c("puts(\"1 1\");")), "--count 3")
        .exits(0)
        .says("every seed gives the same input");
    stress(scratch.write("gen.c", c("printf(\"1 %d\", getpid());")), "--count 3")
        .says("one seed gave different inputs");
}
