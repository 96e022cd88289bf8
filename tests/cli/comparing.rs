//! Tests the options and settings that choose a comparison. The rules themselves are tested beside their code.

use crate::support::*;

#[test]
fn options_override_the_settings_way_to_compare() {
    let scratch = Scratch::new();
    scratch.case("1", "YES\n100.4\n", "Yes 100.0\n");
    for (settings, options, verdict) in [
        ("", "", "WA"),
        ("", "--ignore-case --abs-tolerance 0.4", "AC"),
        ("", "--ignore-case --abs-tolerance 0.01", "WA"),
        ("", "--ignore-case --rel-tolerance 0.01", "AC"),
        ("ignore_case = true\ntolerance = 1", "", "AC"),
        ("ignore_case = true\ntolerance = 1", "--tolerance 0", "WA"),
        ("ignore_case = true\ntolerance = 1", "--abs-tolerance 0.01", "WA"),
        ("compare = 'kattis'\nchecker_args = 'float_tolerance 0.5'", "--tolerance 1e-9", "WA"),
        ("ignore_case = true\ntolerance = 1", "--compare lines", "WA"),
        ("compare = 'kattis'\nchecker_args = 'float_tolerance 0.5'", "", "AC"),
        ("compare = 'kattis'\nchecker_args = 'float_tolerance 0.5'", "--compare tokens", "WA"),
        ("compare = 'kattis'", "--checker-args 'float_tolerance 0.5 case_sensitive'", "WA"),
    ] {
        scratch
            .write("config.toml", format!("[check]\n{settings}"))
            .judge(&format!("--cmd cat {options}"))
            .gives(verdict);
    }
}

#[test]
fn a_rule_that_makes_no_sense_is_refused() {
    let scratch = Scratch::sums();
    for (options, words) in [
        ("--compare token", "did you mean `tokens`?"),
        ("--tolerance nan", "not a tolerance"),
        ("--tolerance=-1", "not a tolerance"),
        ("--compare kattis --checker-args case_sensitve", "did you mean `case_sensitive`?"),
        ("--compare kattis --checker-args float_tolerance", "needs a number"),
        ("--checker-args x", "needs --checker"),
        ("--checker absent.cpp", "the checker absent.cpp does not exist"),
    ] {
        scratch.docket(&format!("run --cmd cat {options}")).exits(2).says(words);
    }
}

#[test]
fn one_huge_token_is_compared_in_little_memory() {
    let run = "[os.environ['DOCKET'], 'run', '--cmd', 'cat said', '--json', '-']";
    let script = format!(
        "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, {run}[0], {run}), 0)[2].ru_maxrss, file=sys.stderr)"
    );
    // Most of the peak memory is docket's own code, whose size depends on the build.
    let [small, huge] = [1 << 10, 24 << 20].map(|length| {
        let (scratch, digits) = (Scratch::new(), "7".repeat(length));
        scratch.case("1", "", format!("{digits}1")).write("said", format!("{digits}2"));
        let outcome = Outcome::of(scratch.command("python3").args(["-c", &script]));
        outcome.gives("WA").says("7771, got …777");
        outcome.err.lines().last().unwrap().parse::<usize>().unwrap()
    });
    assert!(huge < small + (16 << 10), "{huge} KiB against {small} KiB");
}

#[test]
fn an_empty_answer_file_is_pointed_out() {
    Scratch::new().case("1", "3\n", "").judge("--cmd cat").gives("WA").says("the answer file is empty");
}

#[test]
fn exact_means_bytes_whatever_else_is_set() {
    Scratch::new()
        .case("1", "1.04\n", "1.00\n")
        .judge("--cmd cat --compare exact --tolerance 0.1")
        .gives("WA")
        .says("have no effect");
}

#[test]
fn a_huge_tolerance_and_an_output_limit_below_the_answer_are_warned_of() {
    let scratch = Scratch::new();
    scratch.case("1", "", "0.5 ".repeat(1000));
    for (options, warning) in [
        ("--tolerance 6", "Warning: a tolerance of 6"),
        ("--compare kattis --checker-args 'float_relative_tolerance 1'", "Warning: a tolerance of 1"),
        ("--output-limit 1KiB", "Warning: the answer is larger than the output limit"),
    ] {
        scratch.judge(&format!("--cmd 'cat cases/1.out' {options}")).says(warning);
    }
    assert!(
        !scratch.judge("--cmd 'cat cases/1.out' --tolerance 0.9 --output-limit 4KiB").err.contains("Warning")
    );
}
