//! The strategies' results against the answers, against what was expected of them, and against a second run.

use std::time::Duration;

use super::{Audit, NOT_ITS_FAULT, Subject, grouped, solutions};
use crate::judge::Judged;
use crate::model::{CaseId, CaseResult, Code, Run, StrategyId, Time, Verdict, escaped, first_few};
use crate::parallel;
use crate::strategy::Runner;

/// A right program should have this much to spare, for a slower machine.
const SPARE_FACTOR: u32 = 2;
const MORE_TRIES: usize = 2;
const SANITIZER_SIGNS: [&str; 3] = ["Sanitizer", "runtime error:", "Assertion '"];

pub fn check(subject: Subject<'_>, runs: &[Run], audit: &mut Audit<'_>) {
    use Code::*;
    let expected = audit.validation.expected.clone();
    let checks = [DisputedAnswer, UnexpectedVerdict, UndefinedBehaviour, TightLimit, Flaky];
    if runs.is_empty() {
        return audit.skip(&checks, "there is no strategy; give -s, or list some under [strategies]");
    } else if audit.usable().is_empty() {
        return audit.skip(&checks, "no case is sound enough to judge by");
    }
    audit.ran(&[UnexpectedVerdict]);
    // A contest has many submissions, and some are slow.
    let repeats = subject.problem.package.is_none() || audit.validation.strict;
    match repeats {
        true => audit.ran(&[Flaky]),
        false => audit.skip(&[Flaky], "a package's submissions are run again only under --strict"),
    }
    let runners = &subject.engine.runners;
    let is_sanitized = |strategy: StrategyId| runners[strategy].as_ref().is_ok_and(Runner::is_sanitized);
    let right: Vec<StrategyId> = StrategyId::all(runs.len())
        .filter(|&run| {
            expected[run] == Verdict::Accepted && subject.engine.build_failure(&runners[run]).is_none()
        })
        .collect();
    if right.is_empty() {
        audit.skip(
            &[DisputedAnswer, UndefinedBehaviour, TightLimit],
            "no strategy that runs is expected to pass",
        );
    } else {
        audit.ran(&[DisputedAnswer, TightLimit]);
        match right.iter().any(|&run| is_sanitized(run)) {
            true => audit.ran(&[UndefinedBehaviour]),
            false => {
                audit.skip(&[UndefinedBehaviour], "it needs --sanitize, and a right strategy in C or C++")
            }
        }
    }
    let usable = audit.usable();
    disputes(subject, runs, &right, audit);
    for (index, run) in StrategyId::all(runs.len()).zip(runs) {
        // Of one program and an answer file that disagree, either may be the wrong one.
        let is_sole_witness = right == [index] && !matches!(runners[index], Ok(Runner::BuiltIn(..)));
        let cases = if is_sole_witness { usable.clone() } else { audit.usable() };
        let cases =
            without_undefined(run, is_sanitized(index) && expected[index] == Verdict::Accepted, cases, audit);
        let solution = subject.solutions[index];
        match solution {
            Some(solution) => solutions::check(run, solution, subject.problem, &cases, audit),
            None => expectation(run, expected[index], &cases, audit),
        }
        if repeats || solution.is_none() {
            (subject.status)(format!("Running {:.40} again", crate::model::printable(&run.name)));
            let fastest = repeat(subject, index, run, expected[index], audit);
            if solution.is_none() {
                margin(run, expected[index], &fastest, audit);
            }
        }
    }
}

fn disputes(subject: Subject<'_>, runs: &[Run], right: &[StrategyId], audit: &mut Audit<'_>) {
    let Some((&first, others)) = right.split_first().filter(|_| !subject.problem.check.is_dialogue()) else {
        return;
    };
    let dispute = |&index: &CaseId| {
        right
            .iter()
            .all(|&run| match runs[run].cases[index].verdict {
                Verdict::PartialCredit => subject.problem.package.is_none(),
                verdict => verdict == Verdict::WrongAnswer,
            })
            .then_some(())?;
        let mut case = subject.engine.cases.open(index).ok()?;
        let Judged { result, output, .. } =
            subject.engine.attempt(&subject.engine.runners[first], &case, subject.stop);
        let output = output.filter(|_| result.verdict == runs[first].cases[index].verdict)?;
        let shown = escaped(output.slice(0, 40).ok()?.trim_ascii());
        subject.engine.cases.set_answer(&mut case, output).ok()?;
        let agrees = |&run: &StrategyId| {
            subject.engine.attempt(&subject.engine.runners[run], &case, subject.stop).result.verdict
                == Verdict::Accepted
        };
        [first].iter().chain(others).all(agrees).then_some((index, shown, result.message))
    };
    let names = first_few(right.iter().map(|&run| &runs[run].name));
    let (verb, fix) = match right {
        [_] => ("prints", "fix the answer if that is right; a second right strategy would tell"),
        _ => ("agree on", "work the case out, and fix the answer if they are right"),
    };
    for (index, shown, message) in parallel::filter_map(&audit.usable(), dispute) {
        audit.add_unusable(
            Code::DisputedAnswer,
            &[index],
            format!("{names} {verb} `{shown}`, against the answer file: {message}"),
            fix,
        );
    }
}

/// Reports the cases on which a sanitizer stopped it, and gives the rest.
fn without_undefined(run: &Run, is_watched: bool, cases: Vec<CaseId>, audit: &mut Audit<'_>) -> Vec<CaseId> {
    let (undefined, rest): (Vec<CaseId>, Vec<CaseId>) = cases.into_iter().partition(|&index| {
        let CaseResult { verdict, message, .. } = &run.cases[index];
        is_watched
            && *verdict == Verdict::RuntimeError
            && SANITIZER_SIGNS.iter().any(|sign| message.contains(sign))
    });
    if let Some(&first) = undefined.first() {
        let message = format!("a sanitizer stopped {}: {}", run.name, run.cases[first].message);
        let fix = "fix the program: another compiler may make it give other answers";
        audit.add(Code::UndefinedBehaviour, &undefined, message, fix);
    }
    rest
}

fn expectation(run: &Run, expected: Verdict, cases: &[CaseId], audit: &mut Audit<'_>) {
    let name = &run.name;
    let having = |is_so: &dyn Fn(&CaseResult) -> bool| -> Vec<CaseId> {
        cases.iter().copied().filter(|&index| is_so(&run.cases[index])).collect()
    };
    let is_met = !having(&|case| case.verdict == expected).is_empty();
    // A program that is meant to be slow must still be right, and a judge error proves nothing.
    let is_amiss = |case: &CaseResult| match (expected, case.verdict) {
        (_, verdict) if verdict == expected || !verdict.is_failure() => false,
        (Verdict::Accepted, _)
        | (_, Verdict::JudgeError)
        | (Verdict::TimeLimit | Verdict::MemoryLimit, Verdict::WrongAnswer) => true,
        _ => !is_met,
    };
    let amiss = having(&is_amiss);
    for (verdict, cases) in grouped(amiss.iter().map(|&index| (index, run.cases[index].verdict))) {
        let first = cases
            .iter()
            .map(|&index| &run.cases[index])
            .max_by_key(|case| (case.message.contains('\n'), std::cmp::Reverse(case.name.len())));
        let fix = match verdict {
            Verdict::JudgeError => NOT_ITS_FAULT,
            _ => "fix the strategy, or give it the right `expect` under [strategies] in the settings",
        };
        let message = format!(
            "{name} should get {expected}, and got {verdict}: {}",
            first.map_or("", |case| &case.message)
        );
        audit.add(Code::UnexpectedVerdict, &cases, message, fix);
    }
    if amiss.is_empty()
        && !is_met
        && expected != Verdict::Accepted
        && having(&|case| case.verdict == Verdict::Skipped).is_empty()
    {
        let fix = "add a case that catches it: `docket stress` can find one";
        audit.add(
            Code::UnexpectedVerdict,
            &[],
            format!("{name} should get {expected}, and passes every sound case"),
            fix,
        );
    }
}

/// Runs it again, and gives each usable case's least CPU time.
fn repeat(
    subject: Subject<'_>,
    index: StrategyId,
    run: &Run,
    expected: Verdict,
    audit: &mut Audit<'_>,
) -> Vec<(CaseId, Duration)> {
    let again = |&at: &CaseId| {
        let first = &run.cases[at];
        let (mut fastest, mut outputs, mut change) = (first.cpu?, Vec::new(), None);
        // What was stopped far past the limit would only be stopped again.
        let is_hopeless = first.verdict == Verdict::TimeLimit
            && (fastest >= run.limits.cutoff() || fastest < run.limits.time);
        let case = subject.engine.cases.open(at).ok()?;
        for _ in 0..if is_hopeless { 0 } else { MORE_TRIES } {
            let Judged { result, output, .. } =
                subject.engine.attempt(&subject.engine.runners[index], &case, subject.stop);
            fastest = fastest.min(result.cpu?);
            if (result.verdict, result.score) != (first.verdict, first.score) {
                change = Some(format!("gets {} on one run and {} on another", first.verdict, result.verdict));
            }
            outputs.push(
                output
                    .filter(|_| expected == Verdict::Accepted && result.verdict == Verdict::Accepted)
                    .and_then(|output| output.digest().ok()),
            );
        }
        let varies = outputs
            .windows(2)
            .any(|two| two[0] != two[1])
            .then(|| "prints different outputs on different runs".to_owned());
        Some((at, fastest, change.or(varies)))
    };
    let tried: Vec<_> = parallel::filter_map(&audit.usable(), again);
    for (change, cases) in grouped(tried.iter().filter_map(|(at, _, change)| Some((*at, change.as_ref()?)))) {
        let fix = "look for an unseeded random number, a clock, memory that was never set, or a time near the limit";
        audit.add(Code::Flaky, &cases, format!("{} {change}", run.name), fix);
    }
    tried.into_iter().map(|(at, fastest, _)| (at, fastest)).collect()
}

fn margin(run: &Run, expected: Verdict, fastest: &[(CaseId, Duration)], audit: &mut Audit<'_>) {
    let (limit, name) = (run.limits.time, &run.name);
    let having = |verdict: Verdict| fastest.iter().filter(move |(at, _)| run.cases[*at].verdict == verdict);
    let close: Vec<&(CaseId, Duration)> = match expected {
        Verdict::Accepted => {
            having(Verdict::Accepted).filter(|(_, time)| *time * SPARE_FACTOR > limit).collect()
        }
        Verdict::TimeLimit
            if having(expected).all(|(at, _)| {
                run.cases[*at].cpu.is_some_and(|cpu| (limit..run.limits.cutoff()).contains(&cpu))
            }) =>
        {
            having(expected).collect()
        }
        _ => Vec::new(),
    };
    let Some(worst) = close.iter().map(|(_, time)| *time).max() else { return };
    let message = format!(
        "{name}, which should get {expected}, takes {:.0}% of the limit of {}",
        100.0 * worst.div_duration_f64(limit),
        Time(limit)
    );
    let fix = match expected {
        Verdict::Accepted => "raise the limit to twice its time or more, or a slower machine will fail it",
        _ => "lower the limit or add a larger case, or a faster machine will pass it",
    };
    audit.add(Code::TightLimit, &close.iter().map(|(at, _)| *at).collect::<Vec<_>>(), message, fix);
}
