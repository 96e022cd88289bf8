//! Tests programs that take paths and give other exit codes, as SAT solvers do.

use crate::support::*;

const ADD: &str = "read a b < \"${1#--in=}\"; echo $((a + b)) > \"$2\"; echo chatter";

#[test]
fn a_command_gets_paths_for_its_input_and_output() {
    let scratch = Scratch::sums();
    scratch.case("a b; touch x", "2 2\n", "4\n").write("add.sh", ADD);
    for isolation in ["--no-sandbox", "--sandbox"] {
        scratch.judge(&format!("--cmd 'sh add.sh --in={{input}} {{output}}' {isolation}")).gives("AC AC");
    }
    scratch.judge("--cmd 'true {output}'").gives("WA WA").says("{output}");
}

#[test]
fn a_projects_start_gets_them_too() {
    let scratch = Scratch::sums();
    scratch.write("project/add.sh", ADD);
    scratch.judge("-s project --build true --start 'sh add.sh {input} {output}'").gives("AC");
}

#[test]
fn a_command_cannot_change_the_suite_through_its_input() {
    let scratch = Scratch::sums();
    scratch.judge("--cmd \"sh -c 'echo 3; rm $0' {input}\"").gives("AC");
    assert_eq!(scratch.read("cases/1.in"), "1 2\n");
}

#[test]
fn an_input_keeps_its_extensions() {
    let scratch = Scratch::new();
    scratch.write("cases/a.cnf.gz", "").write("cases/a.out", "cnf.gz\n");
    let patterns = "--input-pattern '*.cnf.gz' --answer-pattern '*.out'";
    scratch.judge(&format!("{patterns} --cmd \"sh -c 'echo ${{0##*input.}}' {{input}}\"")).gives("AC");
}

#[test]
fn only_the_listed_exit_codes_are_taken() {
    let scratch = Scratch::sums();
    for (code, verdict) in [(10, "AC"), (20, "AC"), (0, "AC"), (11, "RE")] {
        scratch.judge(&format!("--cmd \"sh -c 'echo 3; exit {code}'\" --ok-exit 10,20")).gives(verdict);
    }
    scratch.judge("--cmd \"sh -c 'echo 4; exit 10'\" --ok-exit 10").gives("WA");
    scratch.judge("--cmd \"sh -c 'echo 3; kill -10 $$'\" --ok-exit 10,138").gives("RE");
}

#[test]
fn outputs_are_saved_by_case_and_strategy() {
    let scratch = Scratch::sums();
    scratch.case("deep/2", "2 2\n", "4\n");
    scratch.judge("--cmd cat --save-outputs one").gives("WA WA");
    assert_eq!([scratch.read("one/1.out"), scratch.read("one/deep/2.out")], ["1 2\n", "2 2\n"]);
    scratch.judge_c("not C", "--save-outputs one").gives("CE CE");
    scratch.judge("--outputs one --save-outputs one --output-limit 2B").gives("OLE OLE");
    assert_eq!(scratch.read("one/1.out"), "1 2\n");
    scratch.judge("--cmd cat --cmd rev --save-outputs two").exits(1);
    assert_eq!(scratch.read("two/rev/1.out"), "2 1\n");
    scratch.judge("--cmd cat --save-outputs cases").exits(2);
    assert_eq!(scratch.read("cases/1.out"), "3\n");
}

#[test]
fn a_shells_variable_is_no_placeholder() {
    Scratch::sums().judge("--cmd \"sh -c 'read input output; echo $((${input} + ${output}))'\"").gives("AC");
}
