//! Strategies that are built and ready: to be judged on the whole suite, or tried on one input after another.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::ThreadPool;

use super::case::{CaseJudge, Judged};
use super::cases::{Cases, OpenCase};
use super::entrant::{Entrant, IsEnough};
use super::memory::Memory;
use super::panel::{self, Panel};
use super::slow_cases::SlowCases;
use super::workspace::{Workspace, thread_pool};
use super::{Event, Observe, notes};
use crate::check::{Judgement, Jury};
use crate::config::{Reuse, Validator};
use crate::content::Content;
use crate::model::{
    BuildError, CaseResult, Failure, Limits, Note, Report, Run, RunError, Score, Stop, Verdict,
};
use crate::parallel;
use crate::process::inherited_limits_note;
use crate::program::{Builder, Program};
use crate::strategy::{Runner, Strategy};

pub struct Judging<'a> {
    pub(super) workspace: &'a Workspace<'a>,
    builder: Builder<'a>,
    /// Built-in strategies can run only on these threads, or on others from [`thread_pool`].
    pub pool: ThreadPool,
    pub cases: Cases<'a>,
    /// Empty unless the command checks inputs.
    pub validators: Result<Vec<Jury<'a>>, RunError>,
    judge: CaseJudge<'a>,
    pub(super) entrants: Vec<Entrant<'a>>,
    /// Programs that were built elsewhere. Their runs follow the entrants'.
    guests: Vec<Result<Runner<'a>, BuildError>>,
}

impl<'a> Judging<'a> {
    pub fn prepare(
        workspace: &'a Workspace<'a>,
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) -> anyhow::Result<Self> {
        Self::of(workspace, workspace.strategies, observe, stop)
    }

    /// With no strategy until some [enter](Self::enter).
    pub fn for_variants(workspace: &'a Workspace<'a>, stop: Stop<'_>) -> anyhow::Result<Self> {
        Self::of(workspace, &[], &|_| {}, stop)
    }

    fn of(
        workspace: &'a Workspace<'a>,
        strategies: &'a [Strategy],
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) -> anyhow::Result<Self> {
        let Workspace { settings, suite, .. } = *workspace;
        let (builder, cases) = (workspace.builder(), Cases::new(settings, suite));
        // The problem's own programs are built beside the strategies.
        let count = suite.cases.len() * strategies.len();
        let pool = thread_pool(if count == 0 { settings.jobs } else { settings.jobs.min(count + 2) })?;

        let panel = || Panel::prepare(&settings.check, &builder, stop);
        let entrants = |memory: Option<&Memory>| {
            let prepare = |(run, strategy): (usize, _)| {
                let mut entrant = Entrant::prepare(strategy, workspace, &builder, &cases, memory, stop);
                entrant.transcripts = settings.check.transcript.as_ref().map(|folder| match strategies {
                    [_] => folder.clone(),
                    _ => folder.join(format!("{}-{:.40}", run + 1, strategy.name.replace('/', "_"))),
                });
                observe(Event::Prepared { run });
                entrant
            };
            parallel::map(strategies.iter().enumerate(), prepare)
        };
        let validator = |Validator { path, protocol }: &Validator| {
            let jury = panel::jury("validator", path, &[], &settings.check, &builder, stop)?;
            Ok(Jury { protocol: *protocol, ..jury })
        };
        let wanted = settings.inputs.validators.iter().filter(|_| settings.inputs.are_checked);
        let programs = || {
            if settings.reuse == Reuse::Never {
                return rayon::join(panel, || entrants(None));
            }
            // What is remembered hangs on the checker and the cases, so they come first.
            let (panel, ()) = rayon::join(panel, || cases.digest_all(stop));
            let memory =
                panel.as_ref().ok().and_then(|panel| Memory::open(settings, panel.fingerprint(settings)));
            let entrants = entrants(memory.as_ref());
            (panel, entrants)
        };
        let (validators, (panel, entrants)) = pool.join(|| parallel::try_map(wanted, validator), programs);
        let judge = CaseJudge { settings, panel, notes: Default::default() };
        for (entrant, strategy) in entrants.iter().zip(strategies) {
            if settings.sanitize && entrant.runner.as_ref().is_ok_and(|runner| !runner.is_sanitized()) {
                judge.notes.add(notes::NOT_SANITIZED, &strategy.name.as_str().into());
            }
        }
        Ok(Self { workspace, builder, pool, cases, validators, judge, entrants, guests: Vec::new() })
    }

    /// Gives its run. It can be tried on cases, but is in no report.
    pub fn enter(&mut self, program: Program) -> usize {
        self.guests.push(Ok(self.workspace.runner_of(program)));
        self.entrants.len() + self.guests.len() - 1
    }

    fn runner(&self, run: usize) -> &Result<Runner<'a>, BuildError> {
        self.entrants
            .get(run)
            .map_or_else(|| &self.guests[run - self.entrants.len()], |entrant| &entrant.runner)
    }

    pub fn strategy(&self, run: usize) -> &Strategy {
        &self.workspace.strategies[run]
    }

    pub fn is_built_in(&self, run: usize) -> bool {
        matches!(self.runner(run), Ok(Runner::BuiltIn(..)))
    }

    pub fn is_sanitized(&self, run: usize) -> bool {
        self.runner(run).as_ref().is_ok_and(Runner::is_sanitized)
    }

    pub fn ensure_panel(&self) -> Result<(), RunError> {
        self.judge.panel.as_ref().map(drop).map_err(Clone::clone)
    }

    /// To be called once.
    pub fn judge_suite(&mut self, observe: Observe<'_>, stop: Stop<'_>) -> Report {
        let Workspace { settings, suite, .. } = *self.workspace;
        let mut order: Vec<usize> = (0..suite.cases.len()).collect();
        // Where the order decides what is judged, it must not hang on earlier runs' times.
        let slow_cases = if settings.keeps_times { SlowCases::of(suite) } else { SlowCases::default() };
        let may_end_early =
            settings.fail_fast || self.entrants.iter().any(|entrant| entrant.is_enough.is_some());
        let slowest_first = settings.jobs > 1 && !may_end_early;
        order.sort_by_key(|&index| {
            let name = &suite.cases[index].name;
            (!settings.first_cases.contains(name), Reverse(slowest_first.then(|| slow_cases.time(name))))
        });
        self.judge_where(&|_, _| true, &order, observe, stop);

        let Self { pool, cases, judge, entrants, .. } = self;
        let check_digest = Panel::digest(judge.panel.as_ref().ok(), settings);
        let record = settings.digests.then(|| pool.install(|| cases.record(check_digest, stop)));
        let runs: Vec<_> =
            entrants.iter_mut().map(|entrant| entrant.take_run(judge, cases, &order, stop)).collect();
        slow_cases.update(&runs);
        self.try_checker_if_nothing_passed(&runs, stop);
        Report { suite: record, ..self.report(runs, stop) }
    }

    /// A checker that rejects everything would otherwise look like a class that has failed.
    fn try_checker_if_nothing_passed(&self, runs: &[Run], stop: Stop<'_>) {
        const MOST_TRIED: usize = 3;
        let Workspace { settings, suite, .. } = *self.workspace;
        let has_credit = runs.iter().flat_map(|run| &run.cases).any(|case| case.score > 0.0);
        if has_credit || !settings.has_checker_that_takes_answers() {
            return;
        }
        let is_rejected =
            |&index: &usize| runs.iter().any(|run| run.cases[index].verdict == Verdict::WrongAnswer);
        for index in (0..suite.cases.len()).filter(is_rejected).take(MOST_TRIED) {
            let Ok(case) = self.cases.open(index) else { continue };
            let judgement = case.answer.as_ref().and_then(|answer| self.check(&case, answer, stop).ok());
            if judgement.is_some_and(|judgement| judgement.verdict == Verdict::WrongAnswer) {
                self.judge.notes.add(notes::ANSWERS_REJECTED, &case.name);
            }
        }
    }

    /// Judges what is wanted, by the run and the case's index, and has not been judged yet.
    pub(super) fn judge_where(
        &self,
        is_wanted: &(dyn Fn(usize, usize) -> bool + Sync),
        order: &[usize],
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) {
        let Self { pool, cases, judge, entrants, .. } = self;
        // Work is handed out in order, so that every case before a failure has been started, and so that
        // a thread can keep a case open from one strategy to the next.
        let (next, count) = (AtomicUsize::new(0), order.len() * entrants.len());
        pool.broadcast(|_| {
            let mut open = None;
            while let Some(work) = Some(next.fetch_add(1, Relaxed)).filter(|&work| work < count && !stop()) {
                let (turn, run) = (work / entrants.len(), work % entrants.len());
                if entrants[run].result(order[turn]).is_some() || !is_wanted(run, order[turn]) {
                    continue;
                }
                open.take_if(|(other, _)| *other != turn);
                let (_, case) =
                    open.get_or_insert_with(|| (turn, cases.open(order[turn]).map_err(RunError::from)));
                let result = entrants[run].judge(judge, cases, (turn, order[turn]), case, stop);
                observe(Event::Judged { run, result });
            }
        });
    }

    /// Lets a run go on for `patience` times its limit, until one result is enough. It then leaves out
    /// what the package does not count after that.
    pub fn pace(&mut self, run: usize, patience: f64, is_enough: IsEnough<'a>) {
        let entrant = &mut self.entrants[run];
        entrant.is_enough = Some(is_enough);
        entrant.set_patience(patience);
    }

    pub fn score(&self, cases: &mut [CaseResult], stop: Stop<'_>) -> Score {
        self.judge.score(cases, &self.cases.suite.groups, stop)
    }

    pub fn report(&self, runs: Vec<Run>, stop: Stop<'_>) -> Report {
        let Workspace { settings, suite, strategies, launchers, .. } = self.workspace;
        let inherited =
            inherited_limits_note().filter(|_| strategies.iter().any(|strategy| strategy.origin().is_some()));
        let notes = suite.notes.iter().chain(settings.notes()).cloned().chain(self.judge.notes.lines());
        Report::new(runs, !stop(), launchers.isolation(), notes.chain(inherited.map(Note::info)).collect())
    }

    /// Why this run's strategy cannot be tried at all, if it cannot.
    pub fn build_failure(&self, run: usize) -> Option<Failure> {
        self.judge.prepared(self.runner(run)).err()
    }

    pub fn limits(&self, run: usize) -> Limits {
        self.runner(run).as_ref().map_or(self.workspace.settings.limits, Runner::limits)
    }

    pub fn attempt(&self, run: usize, case: &OpenCase, stop: Stop<'_>) -> Judged {
        self.judge.judge(self.runner(run), case, None, stop)
    }

    /// What a strategy prints for an input, or the verdict that it earns instead.
    pub fn solve(&self, run: usize, case: &OpenCase, stop: Stop<'_>) -> Result<Content, Failure> {
        let (_, runner) = self.judge.prepared(self.runner(run))?;
        self.judge.solve(runner, case.task(), stop)
    }

    /// What an output is worth, by the checker or the comparison.
    pub fn check(&self, case: &OpenCase, output: &Content, stop: Stop<'_>) -> Result<Judgement, RunError> {
        self.judge.check(case.task(), output, stop)
    }

    /// Whether a checker that is called as testlib's prints only a score for this output, as CMS's do.
    pub fn checker_prints_a_score(&self, case: &OpenCase, output: &Content, stop: Stop<'_>) -> bool {
        let mut checkers = self.judge.panel.iter().flat_map(|panel| &panel.checkers);
        checkers.any(|checker| checker.prints_a_score(case.task(), output, stop))
    }

    /// Builds one more of the problem's own programs.
    pub fn jury(&self, role: &'static str, path: &Path, stop: Stop<'_>) -> Result<Jury<'a>, RunError> {
        panel::jury(role, path, &[], &self.workspace.settings.check, &self.builder, stop)
    }

    /// The users' files that went into the builds, as far as compilers have said.
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        let jury = self.judge.panel.iter().flat_map(Panel::programs).flat_map(|program| &program.sources);
        (0..self.entrants.len()).flat_map(|run| self.sources_of(run)).chain(jury)
    }

    pub fn sources_of(&self, run: usize) -> &[PathBuf] {
        self.runner(run).as_ref().ok().and_then(Runner::program).map_or(&[], |program| &program.sources)
    }
}
