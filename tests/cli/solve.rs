use crate::support::*;

const BOARD: &str = "4 6\n0 0 0 0 6 0\n0 3 0 0 0 0\n0 0 6 0 0 2\n0 0 0 0 0 0\n";

#[test]
fn answers_one_board_with_any_strategy() {
    let scratch = Scratch::new();
    scratch.write("board", BOARD).write("nine.py", "print(9)");
    for (options, answer) in [("", "12\n"), ("-s base4", "12\n"), ("-s nine.py", "9\n")] {
        assert_eq!(scratch.shell(&format!("$DOCKET solve {options} < board")).exits(0).out, answer);
    }
}

#[test]
fn draws_the_best_turns() {
    let outcome = Scratch::new().write("board", BOARD).shell("$DOCKET solve --show < board");
    insta::assert_snapshot!(outcome.exits(0).out);
}

#[test]
fn refuses_what_it_cannot_answer() {
    let scratch = Scratch::new();
    scratch.shell("printf '1 2\\n0 8' | $DOCKET solve").exits(2).says("line 2");
    scratch.shell("echo 4097 4096 | $DOCKET solve").exits(2).says("4096");
    scratch
        .write("board", BOARD)
        .shell("$DOCKET solve --show --cmd cat < board")
        .exits(2)
        .says("needs a built-in");
    scratch.write("board", format!("8 8\n{}", "1 0 1 0 1 0 1 0\n".repeat(8)));
    let outcome = scratch.shell("$DOCKET solve -s base4 --time-limit 20ms < board");
    assert_eq!(outcome.exits(1).says("TLE").out, "");
}
