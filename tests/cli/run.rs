//! Tests case selection, judging and the exit code.

use crate::support::*;

#[test]
fn cases_are_found_at_any_depth_in_natural_order() {
    let scratch = Scratch::new();
    for name in ["b/10", "b/2", "a.1", "b/deep/er/1", "b/1"] {
        scratch.case(name, EMPTY_BOARD, "4");
    }
    assert_eq!(scratch.judge("-s rotate").exits(0).names(), ["a.1", "b/1", "b/2", "b/10", "b/deep/er/1"]);
    assert_eq!(scratch.judge("-s rotate --filter 'b/1*' --filter 'a*'").names(), ["a.1", "b/1", "b/10"]);
}

#[test]
fn judging_nothing_is_never_a_success() {
    let scratch = Scratch::sums();
    scratch.write("empty/README", "");
    scratch.docket("run absent -s base4").exits(2).says("cannot open absent");
    scratch.docket("run empty -s base4").exits(2).says("empty holds no cases");
    scratch.docket("run --cmd cat --filter 1 --filter 'z*'").exits(2).says("`z*` selects no case");
    scratch.docket("run").exits(2).says("no strategy was given");
    scratch.docket("run -s backtrak").exits(2).says("did you mean `backtrack`?");
    scratch.docket("run -s base4 -j 0").exits(2).says("not a number of jobs");
}

#[test]
fn a_broken_case_is_a_judge_error_and_the_others_go_on() {
    let scratch = Scratch::new();
    scratch.case("1", "2 2\n0 0\n0 9\n", "4").write("cases/2.in", EMPTY_BOARD).case("3", EMPTY_BOARD, "5");
    scratch.case("4", EMPTY_BOARD, "4").write("cases/5.out", "4").write("cases/6.out", "4");
    scratch.shell("mkfifo cases/5.in && ln -s nowhere cases/6.in").exits(0);
    let outcome = scratch.judge("-s branch-and-bound");
    outcome.gives("JE JE WA AC JE JE").exits(2).says("line 3").says("2.in has no answer file");
    assert_eq!(outcome.report()["runs"][0]["verdict"], "JE");
}

#[test]
fn fail_fast_gives_the_same_results_at_any_number_of_jobs() {
    let scratch = Scratch::new();
    // The later failing case finishes first, and the last case would outlast the test if it ran to its end.
    for (name, seconds, answer) in
        [("1", "0.1", ""), ("2", "0.3", "x"), ("3", "0", "x"), ("4", "0", ""), ("5", "300", "")]
    {
        scratch.case(name, seconds, answer);
    }
    for jobs in [1, 2, 5] {
        scratch
            .judge(&format!("--cmd 'xargs sleep' --fail-fast --time-limit 600 -j {jobs}"))
            .gives("AC WA SKIP SKIP SKIP")
            .exits(1);
    }
}

#[test]
fn jobs_run_side_by_side() {
    let scratch = Scratch::new();
    scratch.case("1", "echo > meet", "").case("2", "read line < meet", "").shell("mkfifo meet").exits(0);
    scratch.judge("--cmd sh -j 2").gives("AC AC");
}

#[test]
fn the_case_that_was_slowest_starts_first() {
    let scratch = Scratch::new();
    for name in ["1", "2", "3"] {
        scratch.case(name, "for _ in $(seq 400); do test -e begun && exit; sleep 0.05; done; echo late", "");
    }
    scratch.case("4", "test -e begun && sleep 1; touch begun", "").write("begun", "");
    scratch.judge("--cmd sh -j 2 --time-limit 60").gives("AC AC AC AC");
    scratch.shell("rm begun").exits(0);
    scratch.judge("--cmd sh -j 2 --time-limit 60").gives("AC AC AC AC");
}

#[test]
fn every_kind_of_strategy_gets_a_run_named_as_it_was_given() {
    let scratch = Scratch::new();
    scratch.case("1", EMPTY_BOARD, "4").executable("four", "#!/bin/sh\necho 4\n");
    let outcome = scratch.judge("-s base4 -s ./four --cmd 'echo \"5\"'");
    let runs = outcome.exits(1).report()["runs"].clone();
    let facts =
        [0, 1, 2].map(|run| format!("{} {} {}", runs[run]["name"], runs[run]["verdict"], runs[run]["score"]));
    assert_eq!(facts, [r#""base4" "AC" 100.0"#, r#""./four" "AC" 100.0"#, r#""echo \"5\"" "WA" 0.0"#]);
}

#[test]
fn built_ins_obey_the_limits() {
    let scratch = Scratch::new();
    scratch.case("1", format!("20 20\n{}", "1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 0 0 0 0\n".repeat(20)), "0");
    for name in ["base4", "backtrack", "rotate"] {
        scratch.judge(&format!("-s {name} --time-limit 50ms")).gives("TLE").exits(1);
    }
    scratch.judge("-s rotate --memory-limit 1KiB").gives("MLE");
}

#[test]
fn the_command_shown_for_a_failure_runs_just_that_case_again() {
    let scratch = Scratch::new();
    scratch.write("my cases/-it's [*].in", "1").write("my cases/-it's [*].out", "2");
    scratch.write("my cases/ok.in", "1").write("my cases/ok.out", "1");
    let outcome = scratch.docket("run 'my cases' --cmd 'head -n 1' --cmd cat --time-limit 7 --json r.json");
    let again = outcome.out.lines().find_map(|line| line.trim().strip_prefix("again: ")).unwrap();
    let second = scratch.shell(&format!("{again} --json -"));
    assert_eq!(second.gives("WA").names(), ["-it's [*]"]);
    let runs = second.report()["runs"].clone();
    assert_eq!(
        (&runs[0]["name"], &runs[0]["limits"]["cpu_ms"], runs.get(1)),
        (&"head -n 1".into(), &7000.0.into(), None)
    );
}

#[test]
fn a_shell_operator_in_a_command_is_refused_unless_it_is_quoted() {
    let scratch = Scratch::new();
    scratch.case("1", "a|b", "a b").docket("run --cmd 'cat | sort'").exits(2).says("without a shell");
    scratch.judge(r#"--cmd "tr '|' ' '""#).gives("AC");
}

#[test]
fn a_program_is_not_blamed_for_a_malformed_board() {
    let scratch = Scratch::new();
    scratch.case("1", "1 1\n9\n", "1").write("other/1.in", "9\n").write("other/1.out", "9");
    scratch.judge("--cmd false").gives("RE");
    scratch.judge("--cmd false --problem surveillance").gives("JE").says("line 2");
    scratch.write("config.toml", "problem = 'surveillance'").judge("./cases --cmd false").gives("JE");
    scratch.judge("other --cmd cat").gives("AC");
}
