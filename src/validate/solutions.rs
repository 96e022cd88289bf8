//! Checks a package's submissions against what it expects of them, and against its time limit's margins.

use std::collections::HashSet;
use std::time::Duration;

use super::{Audit, JUDGE_ERROR_FIX, grouped};
use crate::judge::EarlyStop;
use crate::model::{CaseId, CaseResult, Code, Limits, Run, Time, Verdict};
use crate::problem::{Check, Expectation, Margins, PartialScore, Problem, Protocol, Solution, VerdictClass};

const FIX: &str = "fix the solution, or what the package expects of it";
const FIX_EITHER: &str =
    "fix the solution, or the main one, which gives the answers, or what the package expects";
const EPSILON: f64 = 1e-6;

/// Skips the cases that the package does not count, once the solution has failed as expected.
pub fn early_stop(solution: &Solution, margins: Margins) -> EarlyStop<'_> {
    let must_be_slow = solution.expectations.iter().any(|expectation| expectation.bounds_from_above);
    let margin = if must_be_slow { margins.margin } else { 1.0 };
    let stops_after = move |result: &CaseResult, limits: &Limits| match result.verdict {
        _ if solution.expectations.len() > 1 => false,
        Verdict::TimeLimit => is_slow_by(margin, result, limits),
        verdict if !verdict.is_conclusive() || VerdictClass::Accepted.holds(verdict) => false,
        verdict => solution.partial.is_some() || solution.failures().iter().any(|class| class.holds(verdict)),
    };
    EarlyStop {
        time_factor: margin,
        is_expected: !solution.is_accepted(),
        stops_after: Box::new(stops_after),
    }
}

/// Returns whether a run exceeded the limit by `margin`. One that the wall clock stopped might never end.
fn is_slow_by(margin: f64, result: &CaseResult, limits: &Limits) -> bool {
    let is_well_over = |cpu| cpu <= limits.time || cpu >= limits.time.mul_f64(margin);
    result.verdict == Verdict::TimeLimit && result.cpu.is_some_and(is_well_over)
}

/// Checks a run on `cases` against the solution's expectations.
pub fn check(run: &Run, solution: &Solution, problem: &Problem, cases: &[CaseId], audit: &mut Audit<'_>) {
    let (name, before) = (&run.name, audit.findings.len());
    let whole = run.score.graded.unwrap_or(run.verdict);
    let is_as_a_whole = solution.overall.is_some_and(|class| class.holds(whole));
    // A case that was not judged may be the one that would have met an expectation.
    let is_whole = audit.is_whole && run.verdict != Verdict::Skipped;
    let blocked = blocked(run, audit);
    for expectation in &solution.expectations {
        let place = expectation.cases.as_ref().map_or(String::new(), |subset| format!(" on {subset}"));
        let covered = cases.iter().copied().filter(|&id| expectation.covers(&run.cases[id].name));
        let (unrun, covered): (Vec<_>, Vec<_>) = covered.partition(|id| blocked.contains(id));
        let results = || covered.iter().map(|&id| &run.cases[id]);
        let is_unexpected = |verdict: Verdict| {
            let is_permitted =
                is_as_a_whole || expectation.permitted.iter().any(|class| class.holds(verdict));
            verdict == Verdict::JudgeError || (verdict != Verdict::Skipped && !is_permitted)
        };
        let verdicts = covered.iter().map(|&id| (id, run.cases[id].verdict));
        let unexpected = grouped(verdicts.filter(|(_, verdict)| is_unexpected(*verdict)));
        for (verdict, cases) in &unexpected {
            let fullest =
                cases.iter().map(|&id| &run.cases[id].message).find(|message| message.contains('\n'));
            let allowed = if expectation.permitted.len() == VerdictClass::ALL.len() {
                solution.in_words()
            } else {
                format!("only {}", VerdictClass::list(&expectation.permitted))
            };
            let details = fullest.unwrap_or(&run.cases[cases[0]].message);
            let message = format!("{name} should get {allowed}{place}, and got {verdict}: {details}");
            let fix = match verdict {
                Verdict::JudgeError => JUDGE_ERROR_FIX,
                Verdict::WrongAnswer if problem.cases.description.solution.is_some() => FIX_EITHER,
                _ => FIX,
            };
            audit.add(Code::UnexpectedVerdict, cases, message, fix);
        }
        // A submission that did not build would get the same finding for each expectation.
        if unexpected
            .iter()
            .any(|(verdict, _)| matches!(verdict, Verdict::CompileError | Verdict::JudgeError))
        {
            return;
        }
        let lacks = |classes: &[VerdictClass]| {
            let is_met = results().any(|result| classes.iter().any(|class| class.holds(result.verdict)));
            (!classes.is_empty() && !is_met && unexpected.is_empty())
                .then(|| format!("get {}{place}, and does so on no valid case", VerdictClass::list(classes)))
        };
        // A Kattis validator's message to the judges may be longer than the result's, so it was searched as it came.
        let Check { protocol, checkers, interactor, .. } = &problem.check;
        let was_searched = *protocol == Protocol::Kattis && (!checkers.is_empty() || interactor.is_some());
        let is_printed = |text: &&String| {
            results().any(|result| match &result.checker {
                remarks if was_searched => {
                    remarks.as_ref().is_some_and(|remarks| remarks.found.contains(text))
                }
                _ => result.message.contains(*text),
            })
        };
        let must_pass = expectation.must_pass() && unexpected.is_empty();
        let is_overruled = run.verdict == Verdict::Accepted && whole != Verdict::Accepted;
        let unprinted = expectation.message.as_ref().filter(|text| !is_printed(text));
        let unmet = [
            lacks(&expectation.required)
                .or_else(|| lacks(&[VerdictClass::Slow]).filter(|_| expectation.bounds_from_above)),
            (must_pass && !unrun.is_empty())
                .then(|| format!("get only AC{place}, and fails a group that those cases require")),
            (must_pass && expectation.cases.is_none() && is_overruled)
                .then(|| format!("get AC, and the grader gives it {whole}")),
            unprinted.map(|text| format!("make the validator say `{text}`{place}, and does not")),
            wrong_score(run, expectation),
        ];
        for text in unmet.into_iter().flatten().filter(|_| is_whole) {
            let fix = "add a case that catches it, or change what is expected of it";
            audit.add(Code::UnexpectedVerdict, &[], format!("{name} should {text}"), fix);
        }
        if let Some(package) = &problem.package {
            margins(run, expectation, package.margins, &covered, audit);
        }
    }
    let has_finding = audit.findings[before..].iter().any(|finding| finding.code == Code::UnexpectedVerdict);
    if let Some(PartialScore { best, must_be_accepted }) =
        solution.partial.filter(|_| is_whole && !has_finding)
    {
        let score = run.score.score;
        let earns = whole == Verdict::Accepted || (!must_be_accepted && score > 0.0);
        if !earns || best.is_some_and(|best| (score - best).abs() <= EPSILON) {
            let message =
                format!("{name} should be accepted with a part of the score, and got {whole} with {score}");
            audit.add(Code::UnexpectedVerdict, &[], message, FIX);
        }
    }
}

/// Returns the cases that a tree of groups would not run, because a group that their own requires has failed.
fn blocked(run: &Run, audit: &Audit<'_>) -> HashSet<CaseId> {
    let groups = audit.suite.groups.iter().zip(&run.score.groups);
    let blocked = groups.filter(|(group, result)| {
        group.grading.is_some() && !group.requires.is_empty() && !result.unmet.is_empty()
    });
    blocked.flat_map(|(group, _)| group.members.iter().copied()).collect()
}

fn wrong_score(run: &Run, expectation: &Expectation) -> Option<String> {
    let [least, most] = expectation.score?;
    let wanted = if least == most { least.to_string() } else { format!("from {least} to {most}") };
    let is_off = |score: f64| !(least - EPSILON..=most + EPSILON).contains(&score);
    let Some(subset) = &expectation.cases else {
        return is_off(run.score.score).then(|| format!("score {wanted}, and scores {}", run.score.score));
    };
    let mut groups = run.score.groups.iter().filter(|group| subset.names(&group.name)).peekable();
    if groups.peek().is_none() {
        return Some(format!("score {wanted} on {subset}, which is no scored group"));
    }
    groups
        .find(|group| is_off(group.score))
        .map(|group| format!("score {wanted} on {}, and scores {}", group.name, group.score))
}

fn margins(run: &Run, expectation: &Expectation, timing: Margins, covered: &[CaseId], audit: &mut Audit<'_>) {
    let limit = run.limits.time;
    let slowest = |too_slow: bool| {
        let fitting = covered.iter().filter(|&&id| (run.cases[id].verdict == Verdict::TimeLimit) == too_slow);
        fitting.filter_map(|&id| Some((run.cases[id].cpu?, id))).max()
    };
    let is_well_over = covered.iter().any(|&id| is_slow_by(timing.margin, &run.cases[id], &run.limits));
    let mut report = |cpu: Duration, id: CaseId, wanted: String, fix: &str| {
        let (name, share) = (&run.name, 100.0 * cpu.div_duration_f64(limit));
        let message = format!(
            "{name} takes {share:.0}% of the limit of {}, and the package wants {wanted}",
            Time(limit)
        );
        audit.add(Code::TightLimit, &[id], message, fix);
    };
    if let Some((cpu, id)) = slowest(false)
        && expectation.bounds_from_below
        && cpu.mul_f64(timing.headroom) > limit
    {
        let fix = "raise the limit, or a slower machine will fail it";
        report(cpu, id, format!("at most {:.0}%", 100.0 / timing.headroom), fix);
    }
    if let Some((cpu, id)) = slowest(true).filter(|_| expectation.bounds_from_above && !is_well_over) {
        let fix = "lower the limit or add a larger case, or a faster machine will pass it";
        report(cpu, id, format!("at least {:.0}%", 100.0 * timing.margin), fix);
    }
}
