use std::collections::HashSet;

use crate::support::*;

fn inputs(scratch: &Scratch, folder: &str) -> Vec<String> {
    let names = scratch.entries(folder).into_iter().filter(|name| name.ends_with(".in"));
    names.map(|name| scratch.read(&format!("{folder}/{name}"))).collect()
}

#[test]
fn boards_repeat_at_any_number_of_jobs_and_are_legal_distinct_and_right() {
    let scratch = Scratch::new();
    for (folder, jobs) in [("a", 1), ("b", 5)] {
        scratch
            .docket(&format!("gen --problem surveillance --count 300 --seed 7 --out {folder} -j {jobs}"))
            .exits(0)
            .prints("Wrote 300 cases");
    }
    assert_eq!(inputs(&scratch, "a"), inputs(&scratch, "b"));
    assert_eq!(
        (scratch.entries("a").len(), HashSet::<_>::from_iter(inputs(&scratch, "a")).len()),
        (600, 300)
    );
    scratch
        .write("right.c", mistaken("NONE"))
        .docket("validate a --problem surveillance -s right.c --strict")
        .exits(0);
}

#[test]
fn a_board_has_the_size_cameras_and_walls_that_were_asked_for() {
    let scratch = Scratch::new();
    let made = |options: &str, out: &str| {
        scratch.docket(&format!("gen --problem surveillance --count 20 --out {out} {options}"))
    };
    made("--rows 2..3 --columns 12 --cameras 9 --walls 4-5", "a")
        .exits(0)
        .prints("may pass the contest's limits");
    for input in inputs(&scratch, "a") {
        let numbers: Vec<u8> = input.split_whitespace().map(|word| word.parse().unwrap()).collect();
        let having = |cells: std::ops::RangeInclusive<u8>| {
            numbers[2..].iter().filter(|cell| cells.contains(cell)).count()
        };
        assert!(
            [2, 3].contains(&numbers[0])
                && numbers[1] == 12
                && having(1..=5) == 9
                && [4, 5].contains(&having(6..=6)),
            "{input}"
        );
    }
    made("--cameras 8 --walls 56", "full").exits(0);
    made("--size 2 --cameras 5", "b").exits(2).says("do not fit");
    made("--size 1 --cameras 0", "b").exits(2).says("only 1 different inputs");
}

#[test]
fn nothing_is_overwritten_unasked_and_a_failure_writes_nothing() {
    let scratch = Scratch::new();
    scratch
        .write("gen.py", "import sys\nprint(sys.argv[1], sys.argv[2])")
        .write("sum.py", SUM_PY)
        .write("cases/seed-3.ans", "mine");
    let made = |options: &str| {
        scratch.docket(&format!("gen --generator gen.py --generator-args 10 --count 3 --out cases {options}"))
    };
    made("").exits(2).says("name a right program");
    made("-s sum.py").exits(2).says("cases/seed-3.ans is there already");
    scratch.write("odd.py", "exit(input()[0] == '2')");
    made("-s sum.py --overwrite --validator odd.py")
        .exits(2)
        .says("seed 2 failed: the generator's input is not legal");
    made("-s odd.py --overwrite").exits(2).says("the reference failed, with RE");
    scratch.write("both.toml", "[strategies.a]\ncommand = 'echo 11'\n[strategies.b]\nsource = 'sum.py'");
    made("--config both.toml --overwrite").exits(2).says("seed 2 failed: a and b should both be right");
    assert_eq!(scratch.entries("cases"), ["seed-3.ans"]);

    made("-s sum.py --overwrite").exits(0).prints("the inputs were not checked");
    assert_eq!(
        (scratch.entries("cases").len(), scratch.read("cases/seed-3.in"), scratch.read("cases/seed-3.out")),
        (6, "3 10\n".into(), "13\n".into())
    );
}
