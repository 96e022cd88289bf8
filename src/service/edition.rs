//! The settings and the cases that submissions are judged by. The server and each worker judge through this alone.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Context, ensure};

use crate::bundle::Entry;
use crate::grade::{Class, ensure_complete_groups, ensure_teachers_tests, own_values_warning};
use crate::judge::{Observe, Setup, SuiteRun, Workspace, derive_time_limit, find_suite, score};
use crate::model::{
    Best, BuildError, CaseResult, Digest, Isolation, Note, Report, ReportKind, Run, Stop, Submitted, Verdict,
    first_few, unless_stopped,
};
use crate::options::RunOptions;
use crate::problem::{Problem, identity};
use crate::process::{Launchers, Retries, Sandbox};
use crate::strategy::{Kind, Strategy};
use crate::suite::Suite;

/// One submission gets at most this many threads, since each costs a launcher and several are judged at once.
const MAX_THREADS: usize = 8;

pub struct Upload {
    /// This is the student's name.
    pub name: String,
    pub file_name: String,
    pub bytes: Vec<u8>,
}

pub struct Edition {
    pub(super) problem: Problem,
    pub(super) options: RunOptions,
    pub(super) suite: Suite,
    pub(super) submitted: Option<Submitted>,
    /// At most this many submissions are judged at a time.
    pub(super) jobs: usize,
    /// The edition is a digest of all that a mark depends on, apart from the machine.
    pub(super) edition: Digest,
    pub(super) hidden: HashSet<Arc<str>>,
    /// If scores are relative, these values are the best before any submission.
    pub(super) known_best: Option<Best>,
    /// This is the report of a student who submitted nothing.
    blank: Report,
}

impl Edition {
    /// Prepares the assignment, and fails on any error that every submission would meet.
    pub fn new(
        problem: &Problem,
        options: RunOptions,
        submitted: Option<Submitted>,
        stop: Stop<'_>,
    ) -> anyhow::Result<Self> {
        let isolation = ensure_sandbox()?;
        let options =
            RunOptions { sandbox: Some(true), fail_fast: false, transcript: None, digests: true, ..options };
        ensure_teachers_tests(problem)?;
        let suite = find_suite(problem, &options, stop)?;
        ensure_complete_groups(&suite.groups)?;
        let mut problem = derive_time_limit(problem, &options, &|text| tracing::debug!("{text}"), stop)?;

        let absent = Kind::Unusable(BuildError::Missing("nothing was handed in".to_owned()));
        let nobody = [Strategy { name: String::new(), kind: absent }];
        let mut blank = {
            let workspace =
                Workspace::new(Setup { problem: &problem, options: &options, suite: &suite }, &nobody)?;
            let run = SuiteRun::build(&workspace, &|_| {}, stop)?;
            unless_stopped(run.engine.ensure_checkers())?;
            run.judge(&|_| {}, stop).report
        };
        ensure!(blank.complete, "interrupted");
        (blank.command, blank.isolation) = (ReportKind::Grade, isolation);
        let known_best = Setup { problem: &problem, options: &options, suite: &suite }.known_best()?;
        // The file is read once, here, and workers have no use for it.
        problem.check.values.iter_mut().for_each(|values| values.best = None);
        blank.notes.extend(own_values_warning(&problem));
        Ok(Self {
            known_best: known_best.filter(|_| problem.check.relative().is_some()),
            edition: identity::of_assignment(&problem, blank.suite.as_ref(), submitted),
            hidden: blank.hidden_cases().into_iter().cloned().collect(),
            problem,
            jobs: options.jobs,
            options: RunOptions { jobs: options.jobs.min(MAX_THREADS), ..options },
            suite,
            submitted,
            blank,
        })
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let broken: Vec<_> = self.blank.results().filter(|case| !case.verdict.is_conclusive()).collect();
        let broken = broken.first().map(|first| {
            let names = first_few(broken.iter().map(|case| &case.name));
            format!("every submission will be JE on {names}: {}", first.message)
        });
        let none_hidden =
            "no case is hidden, so students see the input and the answer of each that they fail";
        let notes = self.blank.notes.iter().map(Note::to_string);
        notes.chain(broken).chain(self.hidden.is_empty().then(|| none_hidden.to_owned()))
    }

    /// Judges one upload. Returns `None` if stopped, and fails if the assignment's files have changed.
    /// `retries` is shared by all the judgings on this machine.
    pub(super) fn judge(
        &self,
        upload: Upload,
        retries: &Arc<Retries>,
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) -> anyhow::Result<Option<Report>> {
        let Upload { name, file_name, bytes } = upload;
        let judged = || {
            let setup = Setup { problem: &self.problem, options: &self.options, suite: &self.suite };
            let entry = Entry::uploaded(file_name, &bytes);
            drop(bytes);
            let class = Class::of_uploads(
                vec![crate::grade::NamedEntry { name: name.clone(), entry }],
                self.submitted,
                setup,
            );
            let workspace = Workspace::new(setup, &class.strategies)?.sharing(retries.clone());
            let mut report = SuiteRun::build(&workspace, observe, stop)?.judge(observe, stop).report;
            drop(workspace);
            class.annotate(&mut report);
            anyhow::Ok(report)
        };
        let report =
            catch_unwind(AssertUnwindSafe(judged)).ok().context("docket itself failed; please report this");
        let report = report.flatten().unwrap_or_else(|error| self.judge_error(&name, &format!("{error:#}")));
        if stop() {
            return Ok(None);
        }
        let edition = identity::of_assignment(&self.problem, report.suite.as_ref(), self.submitted);
        ensure!(edition == self.edition, "the cases or the checker have changed since they were read");
        Ok(Some(report))
    }

    pub(super) fn judge_error(&self, name: &str, cause: &str) -> Report {
        self.report(vec![self.unjudged(name, Verdict::JudgeError, cause)], Vec::new())
    }

    pub(super) fn unjudged(&self, name: &str, verdict: Verdict, cause: &str) -> Run {
        let result = |name| CaseResult::unmeasured(name, verdict, cause.to_owned());
        let mut cases: Vec<CaseResult> = self.blank.case_names().map(result).collect();
        let score = score(&mut cases, &self.suite.groups, None);
        Run::new(name.to_owned(), score, self.problem.limits(), cases)
    }

    pub(super) fn absent(&self, name: &str) -> Run {
        Run { name: name.to_owned(), ..self.blank.runs[0].clone() }
    }

    /// Returns whether the run has the current cases and groups, so that it can share a report with others.
    pub(super) fn has_current_cases(&self, run: &Run) -> bool {
        let groups = |run: &'_ Run| Vec::from_iter(run.score.groups.iter().map(|group| group.name.clone()));
        run.cases.iter().map(|case| &case.name).eq(self.blank.case_names())
            && groups(run) == groups(&self.blank.runs[0])
    }

    pub(super) fn report(&self, runs: Vec<Run>, notes: Vec<Note>) -> Report {
        let report = Report::new(runs, true, self.blank.isolation.clone(), notes);
        Report {
            command: ReportKind::Grade,
            objective: self.blank.objective,
            suite: self.blank.suite.clone(),
            ..report
        }
    }
}

pub fn ensure_sandbox() -> anyhow::Result<Isolation> {
    Launchers::confined(Sandbox::default()).map(|launchers| launchers.isolation()).context(
        "the service always confines programs, and cannot here; `docket doctor` shows what is missing",
    )
}
