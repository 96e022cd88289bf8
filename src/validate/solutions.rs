//! A package's submissions against what it expects of them, and against the margins of its time limit.

use std::collections::HashSet;

use super::{Audit, NOT_ITS_FAULT, grouped};
use crate::judge::Pace;
use crate::model::{CaseId, CaseResult, Code, Limits, Run, Time, Verdict};
use crate::problem::{Expectation, Margins, PartialScore, Problem, Solution, VerdictClass};

const FIX: &str = "fix the submission, or move it to the folder for what it does";
const SLACK: f64 = 1e-6;

/// Spares a run the cases that the package does not count, once it has failed as it should.
pub fn pace(solution: &Solution, margins: Margins) -> Pace<'_> {
    let must_be_slow = solution.expectations.iter().any(|expectation| expectation.bounds_from_above);
    let margin = if must_be_slow { margins.margin } else { 1.0 };
    let shows_enough = move |result: &CaseResult, limits: &Limits| match result.verdict {
        _ if solution.expectations.len() > 1 => false,
        Verdict::TimeLimit => is_slow_by(margin, result, limits),
        verdict if !verdict.is_conclusive() || VerdictClass::Accepted.holds(verdict) => false,
        verdict => solution.partial.is_some() || solution.failures().iter().any(|class| class.holds(verdict)),
    };
    Pace { patience: margin, shows_enough: Box::new(shows_enough) }
}

/// One that was stopped by the wall clock might never have ended.
fn is_slow_by(margin: f64, result: &CaseResult, limits: &Limits) -> bool {
    let is_far_out = |cpu| cpu <= limits.time || cpu >= limits.time.mul_f64(margin);
    result.verdict == Verdict::TimeLimit && result.cpu.is_some_and(is_far_out)
}

/// `cases` are those to judge it by.
pub fn check(run: &Run, solution: &Solution, problem: &Problem, cases: &[CaseId], audit: &mut Audit<'_>) {
    let (name, before) = (&run.name, audit.findings.len());
    let whole = run.score.graded.unwrap_or(run.verdict);
    let is_as_a_whole = solution.overall.is_some_and(|class| class.holds(whole));
    // What was not judged may be where it would have done as it should.
    let is_whole = audit.is_whole && run.verdict != Verdict::Skipped;
    let barred = barred(run, audit);
    for expectation in &solution.expectations {
        let place = expectation.cases.as_ref().map_or(String::new(), |subset| format!(" on {}", subset.name));
        let covered: Vec<CaseId> =
            cases.iter().copied().filter(|&index| expectation.covers(&run.cases[index].name)).collect();
        let (unrun, covered): (Vec<CaseId>, Vec<CaseId>) =
            covered.into_iter().partition(|index| barred.contains(index));
        let results = || covered.iter().map(|&index| &run.cases[index]);
        let is_amiss = |verdict: Verdict| {
            let is_permitted =
                is_as_a_whole || expectation.permitted.iter().any(|class| class.holds(verdict));
            verdict == Verdict::JudgeError || (verdict != Verdict::Skipped && !is_permitted)
        };
        let amiss = covered
            .iter()
            .map(|&index| (index, run.cases[index].verdict))
            .filter(|(_, verdict)| is_amiss(*verdict));
        let amiss = grouped(amiss);
        for (verdict, cases) in &amiss {
            let fullest =
                cases.iter().map(|&index| &run.cases[index].message).find(|message| message.contains('\n'));
            let allowed = if expectation.permitted.len() == VerdictClass::ALL.len() {
                solution.in_words()
            } else {
                format!("only {}", VerdictClass::list(&expectation.permitted))
            };
            let message = format!(
                "{name} should get {allowed}{place}, and got {verdict}: {}",
                fullest.unwrap_or(&run.cases[cases[0]].message)
            );
            let fix = if *verdict == Verdict::JudgeError { NOT_ITS_FAULT } else { FIX };
            audit.add(Code::UnexpectedVerdict, cases, message, fix);
        }
        // One that did not build would say the same for each expectation.
        if amiss.iter().any(|(verdict, _)| matches!(verdict, Verdict::CompileError | Verdict::JudgeError)) {
            return;
        }
        let lacks = |classes: &[VerdictClass]| {
            let is_met = results().any(|result| classes.iter().any(|class| class.holds(result.verdict)));
            (!classes.is_empty() && !is_met && amiss.is_empty())
                .then(|| format!("get {}{place}, and does so on no sound case", VerdictClass::list(classes)))
        };
        // The default validator has no other words than the message.
        let is_said = |words: &&String| {
            results().any(|result| match &result.checker {
                _ if problem.check.checkers.is_empty() && problem.check.interactor.is_none() => {
                    result.message.contains(*words)
                }
                remarks => remarks.as_ref().is_some_and(|remarks| remarks.found.contains(words)),
            })
        };
        let must_pass = expectation.permitted == [VerdictClass::Accepted] && amiss.is_empty();
        let unmet = [
            lacks(&expectation.required)
                .or_else(|| lacks(&[VerdictClass::Slow]).filter(|_| expectation.bounds_from_above)),
            (must_pass && !unrun.is_empty())
                .then(|| format!("get only AC{place}, and fails a group that those cases require")),
            (must_pass
                && expectation.cases.is_none()
                && run.verdict == Verdict::Accepted
                && whole != Verdict::Accepted)
                .then(|| format!("get AC, and the grader gives it {whole}")),
            expectation
                .message
                .as_ref()
                .filter(|words| !is_said(words))
                .map(|words| format!("make the validator say `{words}`{place}, and does not")),
            wrong_score(run, expectation),
        ];
        for words in unmet.into_iter().flatten().filter(|_| is_whole) {
            audit.add(
                Code::UnexpectedVerdict,
                &[],
                format!("{name} should {words}"),
                "add a case that catches it, or change what is expected of it",
            );
        }
        problem
            .package
            .iter()
            .for_each(|package| margins(run, expectation, package.margins, &covered, audit));
    }
    if let Some(PartialScore { best, must_be_accepted }) = solution.partial.filter(|_| {
        is_whole && audit.findings[before..].iter().all(|finding| finding.code != Code::UnexpectedVerdict)
    }) {
        let earns = whole == Verdict::Accepted || (!must_be_accepted && run.score.score > 0.0);
        if !earns || best.is_some_and(|best| (run.score.score - best).abs() <= SLACK) {
            let message = format!(
                "{name} should be accepted with a part of the score, and got {whole} with {}",
                run.score.score
            );
            audit.add(Code::UnexpectedVerdict, &[], message, FIX);
        }
    }
}

/// The cases that are not to be run, for a group that their own requires.
fn barred(run: &Run, audit: &Audit<'_>) -> HashSet<CaseId> {
    let groups = audit.suite.groups.iter().zip(&run.score.groups);
    let barred = groups.filter(|(group, result)| !group.requires.is_empty() && !result.unmet.is_empty());
    barred.flat_map(|(group, _)| group.members.iter().copied()).collect()
}

fn wrong_score(run: &Run, expectation: &Expectation) -> Option<String> {
    let [least, most] = expectation.score?;
    let wanted = if least == most { least.to_string() } else { format!("from {least} to {most}") };
    let is_off = |score: f64| !(least - SLACK..=most + SLACK).contains(&score);
    let Some(subset) = &expectation.cases else {
        return is_off(run.score.score).then(|| format!("score {wanted}, and scores {}", run.score.score));
    };
    let mut groups = run.score.groups.iter().filter(|group| subset.groups.contains(&group.name)).peekable();
    if groups.peek().is_none() {
        return Some(format!("score {wanted} on {}, which is no scored group", subset.name));
    }
    groups
        .find(|group| is_off(group.score))
        .map(|group| format!("score {wanted} on {}, and scores {}", group.name, group.score))
}

fn margins(run: &Run, expectation: &Expectation, timing: Margins, covered: &[CaseId], audit: &mut Audit<'_>) {
    let limit = run.limits.time;
    let slowest = |too_slow: bool| {
        let fitting =
            covered.iter().filter(|&&index| (run.cases[index].verdict == Verdict::TimeLimit) == too_slow);
        fitting.filter_map(|&index| Some((run.cases[index].cpu?, index))).max()
    };
    let is_far_out = covered.iter().any(|&index| is_slow_by(timing.margin, &run.cases[index], &run.limits));
    let close = [
        slowest(false)
            .filter(|(cpu, _)| expectation.bounds_from_below && cpu.mul_f64(timing.headroom) > limit),
        slowest(true).filter(|_| expectation.bounds_from_above && !is_far_out),
    ];
    let wants = [
        (
            format!("at most {:.0}%", 100.0 / timing.headroom),
            "raise the limit, or a slower machine will fail it",
        ),
        (
            format!("at least {:.0}%", 100.0 * timing.margin),
            "lower the limit or add a larger case, or a faster machine will pass it",
        ),
    ];
    for (close, (wanted, fix)) in close.into_iter().zip(wants) {
        if let Some((cpu, index)) = close {
            let share = 100.0 * cpu.div_duration_f64(limit);
            let message = format!(
                "{} takes {share:.0}% of the limit of {}, and the package wants {wanted}",
                run.name,
                Time(limit)
            );
            audit.add(Code::TightLimit, &[index], message, fix);
        }
    }
}
