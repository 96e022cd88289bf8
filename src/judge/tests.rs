//! Tests the engine on strategies that only report an ending, so that no process is started.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use super::*;
use crate::content::Content;
use crate::model::RunError;
use crate::process::{Ending, Exit};
use crate::strategy::{Attempt, Function, Kind};

/// Each input is a word that says how the strategy ends on it. Each answer is `ok`.
fn judged(inputs: &str, options: RunOptions) -> Report {
    let folder = tempfile::tempdir().unwrap();
    for (number, input) in inputs.split(' ').enumerate() {
        std::fs::write(folder.path().join(format!("{number}.in")), input).unwrap();
        std::fs::write(folder.path().join(format!("{number}.out")), "ok").unwrap();
    }
    let near_misses = AtomicU64::new(0);
    let function = Function(Arc::new(move |input, _, _, _| {
        let word = input.readable_start(20).unwrap().trim().to_owned();
        let (ending, cpu) = match &*word {
            "broken" => return Err(RunError::Judge("no launcher".into())),
            "crash" => (Ending::Signalled(11), 1),
            "starved" => (Ending::Starved, 1),
            "slow" => (Ending::Exited(0), 2100),
            "unlucky" => (Ending::Exited(0), 2100 - 200 * near_misses.fetch_add(1, SeqCst)),
            _ => (Ending::Exited(0), 1),
        };
        let (cpu, output) = (Duration::from_millis(cpu), if word == "wrong" { "no" } else { "ok" });
        Ok(Attempt {
            effects: Default::default(),
            exit: Exit::timed(ending, cpu, cpu),
            output: Ok(Content::Bytes(output.into())),
        })
    }));
    let (problem, strategy) = (
        &Problem::of_suite(folder.path().into()),
        Strategy { name: "s".into(), kind: Kind::Function(function) },
    );
    let suite = &Suite::find(problem, &options.selection, &|| false).unwrap();
    judge(Setup { problem, options: &options, suite }, &[strategy], &|_| {}, &|| false).unwrap()
}

/// Marks each result that is from a second try with `*`.
fn verdicts(report: &Report) -> String {
    let shown = |case: &CaseResult| format!("{}{}", case.verdict, if case.retried { "*" } else { "" });
    Vec::from_iter(report.results().map(shown)).join(" ")
}

#[test]
fn a_right_output_passes_only_after_a_clean_end_in_time() {
    let report = judged("right wrong crash slow unlucky", RunOptions::default());
    assert_eq!((&*verdicts(&report), report.runs[0].score.score), ("AC WA RE TLE* AC*", 40.0));
}

#[test]
fn a_judge_error_outranks_every_verdict_and_leaves_no_mark() {
    let report = judged("wrong starved broken", RunOptions::default());
    assert_eq!((&*verdicts(&report), report.runs[0].is_conclusive()), ("WA JE* JE", false));
    assert_eq!(report.outcome(), crate::model::Outcome::Undecided);
}

#[test]
fn failing_fast_gives_the_same_results_for_any_number_of_jobs() {
    for jobs in [1, 2, 8] {
        let report = judged(
            "right right wrong crash right",
            RunOptions { jobs, fail_fast: true, ..RunOptions::default() },
        );
        assert_eq!(verdicts(&report), "AC AC WA SKIP SKIP");
    }
}
