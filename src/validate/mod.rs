//! Says whether a suite is correct, and whether it is strong. Each file holds a family of checks.

mod checker;
mod contest;
mod files;
mod inputs;
#[cfg(feature = "mutation")]
mod mutate;
mod package;
mod strategies;
mod submissions;

use std::path::Path;
use std::sync::Arc;

use crate::config::Settings;
use crate::judge::{Judging, Observe, Workspace};
use crate::kattis::Submission;
use crate::model::{
    Code, Finding, NotRun, Note, Purpose, Report, RunError, SharedSort, Status, Stop, Validation, Verdict,
    unless_stopped,
};
use crate::strategy::Strategy;
use crate::suite::Suite;
use crate::trial::Trials;
pub use contest::of_contest;

/// The mend for a strategy's `JE`.
const NOT_ITS_FAULT: &str = "this is not the strategy's fault; mend what the message names";

const JURY_IS_CONFINED: &str = "For mutation, the problem's own programs are confined too: give one that imports others as a folder, or use --no-sandbox.";

pub struct Plan<'a> {
    pub strategies: &'a [Strategy],
    /// The verdict that each should get.
    pub expected: Vec<Verdict>,
    pub strict: bool,
    pub mutation: Option<MutationPlan<'a>>,
}

pub struct MutationPlan<'a> {
    pub source: Strategy,
    /// Its own, since mutants are confined where the strategies need not be.
    pub settings: &'a Settings,
    pub strengthen: Option<Strengthen<'a>>,
}

pub struct Strengthen<'a> {
    pub folder: &'a Path,
    pub first_seed: u64,
    pub count: u64,
}

/// What the checks work with.
#[derive(Clone, Copy)]
struct Bench<'a> {
    settings: &'a Settings,
    suite: &'a Suite,
    judging: &'a Judging<'a>,
    /// For each run, what a package expects of it.
    submissions: &'a [Option<&'a Submission>],
    status: Status<'a>,
    stop: Stop<'a>,
}

/// What they have found so far.
struct Audit<'a> {
    suite: &'a Suite,
    findings: Vec<Finding>,
    notes: Vec<Note>,
    validation: Validation,
    /// For each case, whether it is sound enough to judge by.
    is_usable: Vec<bool>,
    /// No case was filtered out, and docket was not interrupted.
    is_whole: bool,
}

pub fn validate(
    settings: &Settings,
    suite: &Suite,
    plan: &Plan<'_>,
    (observe, status): (Observe<'_>, Status<'_>),
    stop: Stop<'_>,
) -> anyhow::Result<Report> {
    let workspace = Workspace::new(settings, suite, plan.strategies)?;
    let mut judging = Judging::prepare(&workspace, observe, stop)?;
    unless_stopped(judging.ensure_panel())?;
    let packaged = settings.package.as_deref();
    let submissions: Vec<_> = plan.strategies.iter().map(|strategy| packaged?.submission(strategy)).collect();
    let time_limit = packaged
        .filter(|_| settings.is_time_open)
        .map(|packaged| judging.find_time_limit(packaged, observe, stop));
    let is_limit_provisional = time_limit.is_some() && stop();
    for (run, submission) in submissions.iter().enumerate() {
        if let Some((submission, packaged)) = submission.zip(packaged) {
            submissions::pace(&mut judging, run, submission, &packaged.package);
        }
    }
    let report = judging.judge_suite(observe, stop);
    let trials = unless_stopped(Trials::prepare(&judging, settings, 0, stop))?;

    let expected = || submissions.iter().zip(&plan.expected);
    let in_words =
        expected().map(|(submission, verdict)| submission.map_or(verdict.to_string(), Submission::in_words));
    let validation = Validation {
        strict: plan.strict,
        cases: suite.cases.len(),
        expected: expected()
            .map(|(submission, verdict)| submission.map_or(*verdict, Submission::verdict))
            .collect(),
        expectations: in_words.filter(|_| packaged.is_some()).collect(),
        ..Validation::default()
    };
    let mut audit = Audit {
        suite,
        findings: Vec::new(),
        notes: Vec::from_iter(time_limit.map(|limit| limit.note)),
        validation,
        is_usable: vec![true; suite.cases.len()],
        is_whole: suite.size() == suite.cases.len() && !stop(),
    };
    let bench = Bench { settings, suite, judging: &judging, submissions: &submissions, status, stop };
    if let Some(trials) = trials {
        judging.pool.install(|| {
            files::check(bench, &mut audit);
            inputs::check(bench, &trials, &mut audit);
            checker::check(bench, &mut audit);
            strategies::check(bench, &report.runs, &mut audit);
            packaged.inspect(|packaged| package::check(bench, packaged, &trials, &mut audit));
        });
    }
    match &plan.mutation {
        #[cfg(feature = "mutation")]
        Some(mutation) if !stop() => {
            audit.validation.trouble = match mutate::check(bench, mutation, &mut audit) {
                Err(RunError::Jury(cause)) if mutation.settings.is_confined() => {
                    Some(format!("{cause}\n{JURY_IS_CONFINED}"))
                }
                outcome => outcome.err().and_then(RunError::cause),
            };
        }
        _ => audit.skip(&[Code::SurvivingMutant], "give a right program with --mutate"),
    }

    audit.findings.retain(|finding| !is_limit_provisional || finding.code != Code::TightLimit);
    audit.account_for_the_rest(stop());
    let Audit { mut findings, notes, mut validation, is_usable, .. } = audit;
    findings.order_by_key(|finding| finding.code);
    validation.checked.extend(findings.iter().map(|finding| finding.code));
    validation.checked.order();
    validation.checked.dedup();
    validation.unusable = suite
        .cases
        .iter()
        .zip(is_usable)
        .filter(|(_, is_usable)| !is_usable)
        .map(|(case, _)| case.name.clone())
        .collect();
    let notes = report.notes.into_iter().chain(notes).collect();
    Ok(Report {
        command: Purpose::Validate,
        complete: !stop(),
        notes,
        findings: Some(findings),
        validation: Some(validation),
        ..report
    })
}

impl Audit<'_> {
    fn ran(&mut self, checks: &[Code]) {
        self.validation.checked.extend(checks);
    }

    fn skip(&mut self, checks: &[Code], reason: &str) {
        self.validation.not_run.push(NotRun { checks: checks.into(), reason: reason.to_owned() });
    }

    /// A check that was cut short and found nothing has shown nothing.
    fn account_for_the_rest(&mut self, is_interrupted: bool) {
        let Validation { checked, not_run, .. } = &mut self.validation;
        checked.retain(|code| !is_interrupted || self.findings.iter().any(|finding| finding.code == *code));
        let is_listed = |code: &Code| {
            checked.contains(code) || not_run.iter().any(|skipped| skipped.checks.contains(code))
        };
        let rest: Vec<Code> = Code::ALL.into_iter().filter(|code| !is_listed(code)).collect();
        if !rest.is_empty() {
            self.skip(&rest, if is_interrupted { "docket was interrupted" } else { "it could not be done" });
        }
    }

    /// `cases` are indexes into the suite.
    fn add(&mut self, code: Code, cases: &[usize], message: String, mend: &str) {
        self.add_named(
            code,
            cases.iter().map(|&index| self.suite.cases[index].name.clone()).collect(),
            message,
            mend,
        );
    }

    fn add_named(&mut self, code: Code, cases: Vec<Arc<str>>, message: String, mend: &str) {
        self.findings.push(Finding {
            code,
            severity: code.severity(),
            cases,
            message,
            mend: mend.to_owned(),
        });
    }

    /// For a fault of the cases themselves, for which no strategy is to be blamed.
    fn condemn(&mut self, code: Code, cases: &[usize], message: String, mend: &str) {
        cases.iter().for_each(|&index| self.is_usable[index] = false);
        self.add(code, cases, message, mend);
    }

    fn usable(&self) -> Vec<usize> {
        (0..self.is_usable.len()).filter(|&index| self.is_usable[index]).collect()
    }
}

/// Gathers the cases that have the same thing said of them, in the order in which it was first said.
fn by_cause<T: std::hash::Hash + Eq + Clone>(
    said: impl IntoIterator<Item = (usize, T)>,
) -> Vec<(T, Vec<usize>)> {
    let (mut causes, mut places) = (Vec::<(T, Vec<usize>)>::new(), std::collections::HashMap::new());
    for (index, cause) in said {
        let place = *places.entry(cause.clone()).or_insert(causes.len());
        causes.extend((place == causes.len()).then(|| (cause, Vec::new())));
        causes[place].1.push(index);
    }
    causes
}
