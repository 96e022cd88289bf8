//! Comparisons for coursework, where programs print prompts and sentences around their results.

use crate::support::Scratch;

const ASKS: &str = "a = int(input('First number (a)? '))\nprint(a + int(input('Second: ')))";

fn sums() -> Scratch {
    let scratch = Scratch::new();
    scratch.case("1", "1\n2\n", "3\n").case("2", "20\n22\n", "42\n").write("class/asks.py", ASKS);
    scratch
}

#[test]
fn what_a_pattern_matches_is_cut_from_both_sides() {
    let scratch = sums();
    scratch.judge("-s class/asks.py --ignore 'Second: '").gives("WA WA");
    scratch.judge(r"-s class/asks.py --compare exact --ignore '^.*\? ' --ignore 'Second: '").gives("AC AC");
    scratch.write("cases/2.out", "Sum: 42\r\n").write("config.toml", "[check]\nignore = '^.*: '");
    scratch.judge("-s class/asks.py").gives("AC AC");
    scratch
        .judge("-s class/asks.py --ignore '('")
        .exits(2)
        .says("`(` is not a regular expression (unclosed group)");
}

#[test]
fn a_pattern_cuts_a_line_break_only_if_it_ends_in_one() {
    let scratch = Scratch::new();
    scratch.case("1", "", "1\n2\n");
    let judge = |printed: &str, pattern: &str| {
        scratch.judge(&format!("--cmd \"printf '{printed}'\" --compare trailing --ignore '{pattern}'"))
    };
    judge("12", r"\s+").gives("WA");
    judge(r"1\r\nAgain:\r\n2", "^Again:$").gives("WA");
    judge(r"1\r\nAgain:\r\n2", r"^Again:\n").gives("AC");
}

#[test]
fn a_checker_is_given_what_is_left() {
    let scratch = sums();
    scratch.write("same.py", "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())");
    scratch.judge("-s class/asks.py --checker same.py --ignore '^.*: '").gives("AC AC");
}

#[test]
fn a_comparison_that_leaves_nothing_of_an_answer_is_warned_of() {
    let scratch = Scratch::new();
    scratch.case("words", "", "yes\n").case("blank", "", "\n");
    for options in ["--compare numbers", "--ignore '[a-z]'"] {
        scratch.judge(&format!("--cmd true {options}")).prints("so even an empty output passes: words\"");
    }
}

#[test]
fn the_teacher_is_told_who_fails_only_by_a_prompt() {
    let scratch = sums();
    scratch.write("class/lines.py", "print('Enter two numbers')\nprint('Sum:', int(input()) + int(input()))");
    scratch.write("class/wrong.py", "print('Sum:', 7)");
    scratch
        .docket("grade class")
        .prints("only by a prompt or a label")
        .prints("would accept it: asks, lines");
    let hinted = r"--ignore 'First number \(a\)\? ' --ignore 'Second: '";
    scratch.docket("run -s class/asks.py").prints(&format!("({hinted} would accept it)"));
    scratch.judge(&format!("-s class/asks.py {hinted}")).gives("AC AC");
}

#[test]
fn no_hint_would_pass_a_wrongly_indented_picture() {
    let scratch = Scratch::new();
    scratch.case("1", "", " #\n##\n");
    let is_hinted = |printed: &str| {
        let run = scratch.judge(&format!("--cmd \"printf '{printed}'\" --compare trailing"));
        run.gives("WA").message().contains("would accept it")
    };
    assert!(is_hinted(r"Height:  #\n##\n"));
    assert!(!is_hinted(r"Height: #\n##\n") && !is_hinted(r"#\n##\n"));
}
