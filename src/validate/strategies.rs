//! Checks the strategies' results against the answers, their expected verdicts, and a second run.

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::time::Duration;

use super::{Audit, JUDGE_ERROR_FIX, Subject, grouped, solutions};
use crate::judge::Judged;
use crate::model::{CaseId, CaseResult, Code, Digest, Run, StrategyId, Time, Verdict, escaped, first_few};
use crate::parallel;
use crate::strategy::{Kind, Runner};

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
        return audit.skip(&checks, "there is no valid case to judge by");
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
    let is_right = |&id: &StrategyId| {
        expected[id] == Verdict::Accepted && subject.engine.build_failure(&runners[id]).is_none()
    };
    let right: Vec<StrategyId> = StrategyId::all(runs.len()).filter(is_right).collect();
    if right.is_empty() {
        let reason = "no strategy that runs is expected to pass";
        audit.skip(&[DisputedAnswer, UndefinedBehaviour, TightLimit], reason);
    } else {
        audit.ran(&[DisputedAnswer, TightLimit]);
        if right.iter().copied().any(is_sanitized) {
            audit.ran(&[UndefinedBehaviour]);
        } else {
            audit.skip(&[UndefinedBehaviour], "it needs --sanitize, and a right strategy in C or C++");
        }
    }
    let usable = audit.usable();
    disputes(subject, runs, &right, audit);
    for (id, run) in StrategyId::all(runs.len()).zip(runs) {
        // Of one program and an answer file that disagree, either may be the wrong one.
        let is_only_right =
            right == [id] && !matches!(subject.engine.workspace.strategies[id].kind, Kind::BuiltIn(_));
        let cases = if is_only_right { usable.clone() } else { audit.usable() };
        let (solution, before) = (subject.solutions[id], audit.findings.len());
        let cases =
            without_undefined(run, is_sanitized(id) && expected[id] == Verdict::Accepted, cases, audit);
        match solution {
            Some(solution) => solutions::check(run, solution, subject.problem, &cases, audit),
            None => expectation(run, expected[id], &cases, audit),
        }
        if repeats || solution.is_none() {
            (subject.status)(format!("Running {:.40} again", crate::model::printable(&run.name)));
            let reruns = repeat(subject, id, run, audit);
            if solution.is_none() {
                margin(run, expected[id], &reruns, audit);
            }
        }
        audit.findings[before..].iter_mut().for_each(|finding| finding.strategy = Some(run.name.clone()));
    }
}

fn disputes(subject: Subject<'_>, runs: &[Run], right: &[StrategyId], audit: &mut Audit<'_>) {
    let Some(&first) = right.first().filter(|_| !subject.problem.check.is_dialogue()) else { return };
    let dispute = |&id: &CaseId| {
        let disagrees = |&strategy: &StrategyId| match runs[strategy].cases[id].verdict {
            Verdict::PartialCredit => subject.problem.package.is_none(),
            verdict => verdict == Verdict::WrongAnswer,
        };
        right.iter().all(disagrees).then_some(())?;
        let mut case = subject.engine.cases.open(id).ok()?;
        let Judged { result, output, .. } = subject.attempt(first, &case);
        let output = output.filter(|_| result.verdict == runs[first].cases[id].verdict)?;
        let shown = escaped(output.slice(0, 40).ok()?.trim_ascii());
        subject.engine.cases.set_answer(&mut case, output).ok()?;
        let agrees =
            |&strategy: &StrategyId| subject.attempt(strategy, &case).result.verdict == Verdict::Accepted;
        right.iter().all(agrees).then_some((id, shown, result.message))
    };
    let names = first_few(right.iter().map(|&strategy| &runs[strategy].name));
    let (verb, fix) = match right {
        [_] => ("prints", "fix the answer if that is right; a second right strategy would tell"),
        _ => ("agree on", "work the case out, and fix the answer if they are right"),
    };
    for (id, shown, message) in parallel::filter_map(&audit.usable(), dispute) {
        let message = format!("{names} {verb} `{shown}`, against the answer file: {message}");
        audit.add_unusable(Code::DisputedAnswer, &[id], message, fix);
    }
}

/// Reports the cases on which a sanitizer stopped the program, and returns the rest.
fn without_undefined(
    run: &Run,
    is_sanitized: bool,
    cases: Vec<CaseId>,
    audit: &mut Audit<'_>,
) -> Vec<CaseId> {
    let (undefined, rest): (Vec<CaseId>, Vec<CaseId>) = cases.into_iter().partition(|&id| {
        let CaseResult { verdict, message, .. } = &run.cases[id];
        let has_sign = || SANITIZER_SIGNS.iter().any(|sign| message.contains(sign));
        is_sanitized && *verdict == Verdict::RuntimeError && has_sign()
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
    let having = |matches: &dyn Fn(&CaseResult) -> bool| -> Vec<CaseId> {
        cases.iter().copied().filter(|&id| matches(&run.cases[id])).collect()
    };
    let is_met = !having(&|case| case.verdict == expected).is_empty();
    // A program that is meant to be slow must still be right, and a judge error proves nothing.
    let is_unexpected = |case: &CaseResult| match (expected, case.verdict) {
        (_, verdict) if verdict == expected || !verdict.is_failure() => false,
        (Verdict::Accepted, _)
        | (_, Verdict::JudgeError)
        | (Verdict::TimeLimit | Verdict::MemoryLimit, Verdict::WrongAnswer) => true,
        _ => !is_met,
    };
    let unexpected = having(&is_unexpected);
    for (verdict, cases) in grouped(unexpected.iter().map(|&id| (id, run.cases[id].verdict))) {
        let results = cases.iter().map(|&id| &run.cases[id]);
        let first = results.max_by_key(|case| (case.message.contains('\n'), Reverse(case.name.len())));
        let fix = match verdict {
            Verdict::JudgeError => JUDGE_ERROR_FIX,
            _ => "fix the strategy, or give it the right `expect` under [strategies] in the settings",
        };
        let details = first.map_or("", |case| &case.message);
        let message = format!("{name} should get {expected}, and got {verdict}: {details}");
        audit.add(Code::UnexpectedVerdict, &cases, message, fix);
    }
    let has_skipped = !having(&|case| case.verdict == Verdict::Skipped).is_empty();
    // A case that was left out may be the one that catches it.
    if unexpected.is_empty() && !is_met && expected != Verdict::Accepted && !has_skipped && audit.is_whole {
        let message = format!("{name} should get {expected}, and passes every valid case");
        let fix = "add a case that catches it: `docket stress` can find one";
        audit.add(Code::UnexpectedVerdict, &[], message, fix);
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Try {
    result: CaseResult,
    /// The output is kept only if it is right.
    output: Option<Digest>,
}

struct Rerun {
    case: CaseId,
    fastest: Duration,
    change: Option<String>,
}

/// Runs a strategy again on each usable case, and reports results that vary.
fn repeat(subject: Subject<'_>, strategy: StrategyId, run: &Run, audit: &mut Audit<'_>) -> Vec<Rerun> {
    let expected = audit.validation.expected[strategy];
    // A run that was stopped far past the limit would only be stopped again.
    let is_hopeless = |first: &CaseResult| {
        let may_pass = first.cpu.is_some_and(|cpu| (run.limits.time..run.limits.cutoff()).contains(&cpu));
        first.verdict == Verdict::TimeLimit && !may_pass
    };
    let timed = audit.usable().into_iter().filter(|&id| run.cases[id].cpu.is_some());
    let (hopeless, cases): (Vec<_>, Vec<_>) = timed.partition(|&id| is_hopeless(&run.cases[id]));
    let tries = try_again(subject, strategy, &cases, expected == Verdict::Accepted);
    let rerun = |(id, tries): (CaseId, &[OnceLock<Try>])| {
        let (first, tries) = (&run.cases[id], tries.iter().map(OnceLock::get).collect::<Option<Vec<_>>>()?);
        let results = || tries.iter().map(|one| &one.result);
        let fastest = results().try_fold(first.cpu?, |fastest, result| Some(fastest.min(result.cpu?)))?;
        let other = results().rfind(|result| (result.verdict, result.score) != (first.verdict, first.score));
        let change =
            other.map(|other| format!("gets {} on one run and {} on another", first.verdict, other.verdict));
        let varies = tries.windows(2).any(|two| two[0].output != two[1].output);
        let change = change.or(varies.then(|| "prints different outputs on different runs".to_owned()));
        Some(Rerun { case: id, fastest, change })
    };
    let untried = hopeless.into_iter().map(|id| (id, &[][..]));
    let mut reruns =
        Vec::from_iter(cases.into_iter().zip(tries.chunks(MORE_TRIES)).chain(untried).filter_map(rerun));
    reruns.sort_unstable_by_key(|rerun| rerun.case);
    let changes = reruns.iter().filter_map(|rerun| Some((rerun.case, rerun.change.as_ref()?)));
    for (change, cases) in grouped(changes) {
        let fix = "look for an unseeded random number, a clock, memory that was never set, or a time near the limit";
        audit.add(Code::Flaky, &cases, format!("{} {change}", run.name), fix);
    }
    reruns
}

/// Returns each case's further tries, one case after another. A try that was not made is empty.
fn try_again(
    subject: Subject<'_>,
    strategy: StrategyId,
    cases: &[CaseId],
    keeps_outputs: bool,
) -> Vec<OnceLock<Try>> {
    let (memo, key_of) = (&subject.engine.memo, subject.engine.keys_of(strategy));
    let case_at = |place: usize| cases[place / MORE_TRIES];
    let key =
        |place: usize| Some(Digest::cache_key(&(key_of(case_at(place))?, place % MORE_TRIES, keeps_outputs)));
    let known = |place| memo.get::<Try>(key(place)).map_or_else(OnceLock::new, OnceLock::from);
    let tries = Vec::from_iter((0..cases.len() * MORE_TRIES).map(known));
    let missing = Vec::from_iter((0..tries.len()).filter(|&place| tries[place].get().is_none()));
    let keep = |index: usize, Judged { result, output, .. }| {
        let output = output.filter(|_| keeps_outputs && result.verdict == Verdict::Accepted);
        let key = key(missing[index]).filter(|_| result.verdict.is_conclusive());
        let made = Try {
            output: output.and_then(|output| output.digest().ok()),
            result: CaseResult { excerpts: None, ..result },
        };
        memo.add(key, tries[missing[index]].get_or_init(|| made));
    };
    subject.engine.repeat_all(
        strategy,
        &Vec::from_iter(missing.iter().copied().map(case_at)),
        &keep,
        subject.stop,
    );
    tries
}

fn margin(run: &Run, expected: Verdict, reruns: &[Rerun], audit: &mut Audit<'_>) {
    let (limit, name) = (run.limits.time, &run.name);
    let having =
        |verdict: Verdict| reruns.iter().filter(move |rerun| run.cases[rerun.case].verdict == verdict);
    let is_barely_over = |rerun: &Rerun| {
        run.cases[rerun.case].cpu.is_some_and(|cpu| (limit..run.limits.cutoff()).contains(&cpu))
    };
    let close: Vec<&Rerun> = match expected {
        Verdict::Accepted => having(expected).filter(|rerun| rerun.fastest * SPARE_FACTOR > limit).collect(),
        Verdict::TimeLimit if having(expected).all(is_barely_over) => having(expected).collect(),
        _ => return,
    };
    let Some(worst) = close.iter().map(|rerun| rerun.fastest).max() else { return };
    let share = 100.0 * worst.div_duration_f64(limit);
    let message =
        format!("{name}, which should get {expected}, takes {share:.0}% of the limit of {}", Time(limit));
    let fix = match expected {
        Verdict::Accepted => "raise the limit to twice its time or more, or a slower machine will fail it",
        _ => "lower the limit or add a larger case, or a faster machine will pass it",
    };
    audit.add(Code::TightLimit, &close.iter().map(|rerun| rerun.case).collect::<Vec<_>>(), message, fix);
}
