//! Checks that a suite is correct and strong. Each file holds a family of checks.

mod checker;
mod contest;
mod files;
mod inputs;
#[cfg(feature = "mutation")]
mod mutate;
mod package;
mod solutions;
mod strategies;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::check::{Inspection, Judgement, Task};
use crate::content::Content;
use crate::judge::{Engine, Judged, JudgedSuite, Observe, OpenCase, Setup, SuiteRun, Validators, Workspace};
use crate::model::{
    Bound, CaseId, Code, Finding, NotRun, Note, NoteKind, Report, ReportKind, RunError, SharedSort, Status,
    Stop, StrategyId, Validation, Verdict, unless_stopped,
};
use crate::options::RunOptions;
use crate::problem::{Cases, InputOrigin, Problem, Recipe, Solution};
use crate::strategy::Strategy;
use crate::suite::Suite;
pub use contest::{ProblemOutcome, contest_report};

const JUDGE_ERROR_FIX: &str = "this is not the strategy's fault; fix what the message names";

const JURY_IS_CONFINED: &str = "For mutation, the problem's own programs are confined too: give one that imports others as a folder, or use --no-sandbox.";

pub struct Plan<'a> {
    pub strategies: &'a [Strategy],
    /// Each strategy has one expected verdict, at its own index.
    pub expected: Vec<Verdict>,
    pub strict: bool,
    pub mutation: Option<MutationPlan<'a>>,
}

pub struct MutationPlan<'a> {
    pub source: Strategy,
    /// Mutants have their own options, since they are confined where the strategies need not be.
    pub options: RunOptions,
    pub strengthen: Option<Strengthen<'a>>,
}

pub struct Strengthen<'a> {
    pub folder: &'a Path,
    pub first_seed: u64,
    pub count: u64,
}

/// The subject is what the checks examine, and what they examine it with.
#[derive(Clone, Copy)]
struct Subject<'a> {
    problem: &'a Problem,
    suite: &'a Suite,
    engine: &'a Engine<'a>,
    /// A strategy that is one of a package's solutions has it here.
    solutions: &'a [Option<&'a Solution>],
    status: Status<'a>,
    stop: Stop<'a>,
}

/// The audit collects what the checks have found so far.
struct Audit<'a> {
    suite: &'a Suite,
    findings: Vec<Finding>,
    notes: Vec<Note>,
    validation: Validation,
    /// The validators reported these on the legal inputs.
    bounds: Vec<Bound>,
    /// A case is usable if it has no fault that keeps it from being judged.
    is_usable: Vec<bool>,
    /// No case was filtered out, and docket was not interrupted.
    is_whole: bool,
}

pub fn validate(
    setup: Setup<'_>,
    plan: &Plan<'_>,
    observe: Observe<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Report> {
    let (Setup { problem, suite, .. }, workspace) = (setup, Workspace::new(setup, plan.strategies)?);
    let suite_run = SuiteRun::build(&workspace, observe, stop)?;
    unless_stopped(suite_run.engine.ensure_checkers())?;
    let solutions = Vec::from_iter(plan.strategies.iter().map(|strategy| strategy.solution(problem)));
    let package = problem.package.as_ref();
    let early_stop =
        |strategy: StrategyId| Some(solutions::early_stop(solutions[strategy]?, package?.margins));
    let JudgedSuite { engine, report } = suite_run.judge_until(&early_stop, observe, stop);
    let may_be_provisional = !problem.has_time_limit() && stop();
    let validators = unless_stopped(engine.validators())?;

    let expected = || solutions.iter().zip(&plan.expected);
    let in_words =
        expected().map(|(solution, verdict)| solution.map_or(verdict.to_string(), Solution::in_words));
    let validation = Validation {
        strict: plan.strict,
        cases: suite.cases.len(),
        expected: expected()
            .map(|(solution, verdict)| solution.map_or(*verdict, Solution::verdict))
            .collect(),
        expectations: in_words.filter(|_| package.is_some()).collect(),
        ..Validation::default()
    };
    let mut audit = Audit {
        suite,
        findings: Vec::new(),
        notes: Vec::new(),
        validation,
        bounds: Vec::new(),
        is_usable: vec![true; suite.cases.len()],
        is_whole: suite.size() == suite.cases.len() && !stop(),
    };
    let subject = Subject { problem, suite, engine: &engine, solutions: &solutions, status, stop };
    if let Some(validators) = validators {
        engine.pool.install(|| {
            files::check(subject, &mut audit);
            inputs::check(subject, validators, &mut audit);
            checker::check(subject, &mut audit);
            strategies::check(subject, &report.runs, &mut audit);
            package.inspect(|package| package::check(subject, package, validators, &mut audit));
        });
    }
    match &plan.mutation {
        #[cfg(feature = "mutation")]
        Some(mutation) if !stop() => {
            audit.validation.error = match mutate::check(subject, mutation, &mut audit) {
                Err(RunError::Jury(cause)) if mutation.options.is_confined() => {
                    Some(format!("{cause}\n{JURY_IS_CONFINED}"))
                }
                outcome => outcome.err().and_then(RunError::cause),
            };
        }
        _ => audit.skip(&[Code::SurvivingMutant], "give a right program with --mutate"),
    }

    audit.validation.reused = report.results().filter(|result| result.reused).count() + engine.memo.reused();
    audit.notes.extend(unmade_note(&problem.cases).into_iter().chain(reuse_note(&audit.validation)));
    audit.findings.retain(|finding| !may_be_provisional || finding.code != Code::TightLimit);
    audit.skip_remaining(stop());
    let Audit { mut findings, notes, mut validation, is_usable, .. } = audit;
    findings.order_by_key(|finding| finding.code);
    validation.checked.extend(findings.iter().map(|finding| finding.code));
    validation.checked.order();
    validation.checked.dedup();
    let unusable = suite.ids().filter(|&id| !is_usable[id]);
    validation.unusable = unusable.map(|id| suite.cases[id].name.clone()).collect();
    let notes = report.notes.into_iter().chain(notes).collect();
    let (findings, validation) = (Some(findings), Some(validation));
    Ok(Report { command: ReportKind::Validate, complete: !stop(), notes, findings, validation, ..report })
}

fn reuse_note(Validation { reused, .. }: &Validation) -> Option<Note> {
    let text = format!(
        "reused earlier results for {reused} of the runs, whose programs and files have not changed; --fresh runs them again"
    );
    (*reused > 0).then_some(Note { kind: NoteKind::Reuse, text })
}

/// Files that are on disk are taken as they are, so nothing has shown that their generators still give them.
fn unmade_note(cases: &Cases) -> Option<Note> {
    let is_on_disk = |recipe: &Recipe| {
        matches!(recipe.origin, InputOrigin::Generated { .. }) && cases.folder().join(&recipe.input).exists()
    };
    (cases.description.trusts_files && cases.description.recipes.iter().any(is_on_disk))
        .then(|| Note::info("generated inputs were taken from their files; `docket build --check` makes them again, and compares"))
}

/// This is what the checker made of an output.
#[derive(Serialize, Deserialize)]
struct Checked {
    verdict: Verdict,
    score: f64,
    message: String,
}

impl Subject<'_> {
    fn inspect(&self, validators: &Validators<'_>, task: Task<'_>) -> Result<Inspection, RunError> {
        let memo = &self.engine.memo;
        // The built-in problem's own validator is quicker than the memo.
        let key = (!validators.is_built_in()).then(|| memo.key("validator", task, None)).flatten();
        memo.get_or_run(key, || validators.inspect(task, self.stop))
    }

    fn check(&self, case: &OpenCase, output: &Content) -> Result<Checked, RunError> {
        let memo = &self.engine.memo;
        let key = self
            .problem
            .check
            .has_programs()
            .then(|| memo.key("checker", case.task(), Some(output)))
            .flatten();
        memo.get_or_run(key, || {
            let Judgement { verdict, score, message, .. } = self.engine.check(case, output, self.stop)?;
            Ok(Checked { verdict, score, message })
        })
    }

    fn attempt(&self, strategy: StrategyId, case: &OpenCase) -> Judged {
        self.engine.repeat(strategy, case, self.stop)
    }
}

impl Audit<'_> {
    fn ran(&mut self, checks: &[Code]) {
        self.validation.checked.extend(checks);
    }

    fn skip(&mut self, checks: &[Code], reason: &str) {
        self.validation.not_run.push(NotRun { checks: checks.into(), reason: reason.to_owned() });
    }

    /// Lists the remaining checks as not run. A check that was cut short and found nothing counts as one.
    fn skip_remaining(&mut self, is_interrupted: bool) {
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

    fn add(&mut self, code: Code, cases: &[CaseId], message: String, fix: &str) {
        let names = cases.iter().map(|&id| self.suite.cases[id].name.clone()).collect();
        self.add_named(code, names, message, fix);
    }

    fn add_named(&mut self, code: Code, cases: Vec<Arc<str>>, message: String, fix: &str) {
        self.findings.push(Finding::new(code, cases, message, fix));
    }

    /// Reports a fault of the cases themselves, for which no strategy is to be blamed.
    fn add_unusable(&mut self, code: Code, cases: &[CaseId], message: String, fix: &str) {
        cases.iter().for_each(|&id| self.is_usable[id] = false);
        self.add(code, cases, message, fix);
    }

    fn usable(&self) -> Vec<CaseId> {
        self.suite.ids().filter(|&id| self.is_usable[id]).collect()
    }
}

/// Gathers the items that have the same key, in the order in which the keys first come.
fn grouped<T, K: std::hash::Hash + Eq + Clone>(items: impl IntoIterator<Item = (T, K)>) -> Vec<(K, Vec<T>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<T>)>::new(), std::collections::HashMap::new());
    for (item, key) in items {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        groups.extend((place == groups.len()).then(|| (key, Vec::new())));
        groups[place].1.push(item);
    }
    groups
}
