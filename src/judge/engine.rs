//! Programs that are built and ready to be tried on one case after another.

use std::path::PathBuf;
use std::time::Duration;

use rayon::ThreadPool;

use super::case::{CaseJudge, Conditions, Judged};
use super::cases::{Cases, OpenCase};
use super::checkers::Checkers;
use super::memo::Memo;
use super::remote::Client;
use super::saved_outputs::SavedOutputs;
use super::{NewAnswer, Setup, SuiteRun, Validators, Workspace, notes};
use crate::check::Judgement;
use crate::content::Content;
use crate::model::{
    Best, CaseId, CaseResult, Digest, Failure, Limits, Note, Report, Run, RunError, Score, Stop, StrategyId,
};
use crate::parallel;
use crate::process::inherited_limits_note;
use crate::program::Program;
use crate::strategy::{Built, Runner, Strategy};

pub struct Engine<'a> {
    pub workspace: &'a Workspace<'a>,
    /// Built-in strategies can run only on these threads, or on others from [`super::thread_pool`].
    pub pool: ThreadPool,
    pub cases: Cases<'a>,
    pub(super) validators: Result<Validators<'a>, RunError>,
    pub(super) judge: CaseJudge<'a>,
    pub runners: Vec<Built<'a>>,
    /// Each strategy has one of these, if outputs are kept.
    pub(super) saved_outputs: Vec<SavedOutputs>,
    /// These values were the best before this judging, if outputs have values.
    pub known_best: Option<Best>,
    /// These limits are reported for a strategy that did not build.
    pub(super) limits: Limits,
    /// The client is there if workers run the strategies.
    pub(super) client: Option<Client<'a>>,
    pub memo: Memo,
}

impl<'a> Engine<'a> {
    /// Builds everything on this machine, whether or not there are workers.
    pub fn build(workspace: &'a Workspace<'a>, stop: Stop<'_>) -> anyhow::Result<Self> {
        Ok(SuiteRun::of(workspace, workspace.strategies, None, &|_| {}, stop)?.engine)
    }

    /// Builds only the problem's own programs, for a caller that builds its runners itself.
    pub fn without_strategies(workspace: &'a Workspace<'a>, stop: Stop<'_>) -> anyhow::Result<Self> {
        Ok(SuiteRun::of(workspace, &[], None, &|_| {}, stop)?.engine)
    }

    pub fn setup(&self) -> Setup<'a> {
        self.workspace.setup
    }

    pub fn ensure_checkers(&self) -> Result<(), RunError> {
        self.judge.checkers.as_ref().map(drop).map_err(Clone::clone)
    }

    pub fn validators(&self) -> Result<&Validators<'a>, RunError> {
        self.validators.as_ref().map_err(Clone::clone)
    }

    /// Returns a digest of the text of the programs that check outputs.
    pub fn checkers_key(&self) -> Digest {
        let programs = self.judge.checkers.iter().flat_map(Checkers::programs);
        Digest::cache_key(&Vec::from_iter(programs.map(Program::content_key)))
    }

    /// Returns a key for what one of the strategies does on a case, if that may be reused.
    pub fn keys_of(&self, strategy: StrategyId) -> impl Fn(CaseId) -> Option<Digest> {
        let runner = &self.runners[strategy];
        let (identity, limits) =
            (identity_of(&self.workspace.strategies[strategy], runner), self.limits(runner));
        move |case| Some(Digest::cache_key(&(identity?, limits, self.cases.cache_key(case)?)))
    }

    /// Says why a strategy cannot be tried at all, if it or a checker did not build.
    pub fn build_failure(&self, runner: &Built<'_>) -> Option<Failure> {
        self.judge.ready(runner).err()
    }

    pub fn limits(&self, runner: &Built<'_>) -> Limits {
        runner.as_ref().map_or(self.limits, Runner::limits)
    }

    /// Changes the time limit. Each strategy keeps the allowance for its language.
    pub(super) fn set_time_limit(&mut self, time: Duration) {
        if time == self.limits.time {
            return;
        }
        for limits in self.runners.iter_mut().flatten().map(Runner::limits_mut) {
            limits.time = time.mul_f64(limits.time.div_duration_f64(self.limits.time));
        }
        self.limits.time = time;
    }

    /// Returns whether a strategy is for workers to run, and has not failed to build.
    pub(super) fn is_remote(&self, runner: &Built<'_>) -> bool {
        runner.as_ref().is_ok_and(|runner| runner.remote().is_some()) && self.judge.ready(runner).is_ok()
    }

    /// Runs a strategy on this machine.
    pub fn attempt(&self, runner: &Built<'_>, case: &OpenCase, stop: Stop<'_>) -> Judged {
        self.judge.judge(runner, case, Conditions::plain(stop))
    }

    /// Runs one of the engine's strategies once more, where the suite was judged.
    pub fn repeat(&self, strategy: StrategyId, case: &OpenCase, stop: Stop<'_>) -> Judged {
        match self.client.as_ref().filter(|_| self.is_remote(&self.runners[strategy])) {
            Some(client) => client.attempt(self, strategy, case, stop),
            None => self.attempt(&self.runners[strategy], case, stop),
        }
    }

    /// Does as `repeat` for many of the suite's cases at once. `each` gets a case's place in `cases`.
    pub fn repeat_all(
        &self,
        strategy: StrategyId,
        cases: &[CaseId],
        each: &(dyn Fn(usize, Judged) + Sync),
        stop: Stop<'_>,
    ) {
        match self.client.as_ref().filter(|_| self.is_remote(&self.runners[strategy])) {
            Some(client) => client.attempt_all(self, strategy, cases, each, stop),
            None => parallel::for_each_index(cases.len(), &|place| {
                if let Ok(case) = self.cases.open(cases[place]) {
                    each(place, self.attempt(&self.runners[strategy], &case, stop));
                }
            }),
        }
    }

    /// Returns what a strategy prints for an input, unchecked.
    pub fn solve(&self, runner: &Built<'_>, case: &OpenCase, stop: Stop<'_>) -> Result<Content, Failure> {
        self.judge.solve(self.judge.ready(runner)?, case.task(), stop)
    }

    pub fn new_answers(
        &self,
        runner: &Built<'_>,
        case: &OpenCase,
        stop: Stop<'_>,
    ) -> Result<Vec<NewAnswer>, Failure> {
        self.judge.new_answers(self.judge.ready(runner)?, case.task(), stop)
    }

    /// Judges an output, by the checker, the scorer or the comparison.
    pub fn check(&self, case: &OpenCase, output: &Content, stop: Stop<'_>) -> Result<Judgement, RunError> {
        let judgement = self.judge.check(case.task(), output, stop)?;
        match self.setup().problem.check.relative().and_then(|values| values.scorer.as_ref()) {
            Some(_) => self.judge.with_value(judgement, case.task(), output, None, stop),
            None => Ok(judgement),
        }
    }

    /// Returns whether a checker that is called as testlib's prints only a score for this output, as CMS's do.
    pub fn checker_prints_a_score(&self, case: &OpenCase, output: &Content, stop: Stop<'_>) -> bool {
        let mut checkers = self.judge.checkers.iter().flat_map(|built| &built.checkers);
        checkers.any(|checker| checker.prints_a_score(case.task(), output, stop))
    }

    pub fn score(&self, cases: &mut [CaseResult], stop: Stop<'_>) -> Score {
        let groups = &self.setup().suite.groups;
        match self.judge.checkers.as_ref().ok().and_then(|built| built.grader.as_ref()) {
            Some(grader) => {
                super::score(cases, groups, Some(&|flags, parts| grader.grade(flags, parts, stop)))
            }
            None => super::score(cases, groups, None),
        }
    }

    /// Scores runs again, against the best values that are known or that they have.
    pub fn relate(&self, runs: &mut [&mut Run], stop: Stop<'_>) {
        let Some(mut best) = self.known_best.clone() else { return };
        best.add_results(runs.iter().flat_map(|run| &run.cases));
        for run in runs {
            best.relate(&mut run.cases);
            if self.setup().problem.check.relative().is_some() {
                for case in run.cases.iter().filter(|case| case.value.is_some() && case.score == 0.0) {
                    self.judge.notes.add(notes::NO_RATIO, &case.name);
                }
                run.score = self.score(&mut run.cases, stop);
            }
        }
    }

    pub fn report(&self, runs: Vec<Run>, stop: Stop<'_>) -> Report {
        let Workspace { setup: Setup { problem, options, suite }, strategies, launchers, .. } =
            self.workspace;
        let runs_programs =
            self.client.is_none() && strategies.iter().any(|strategy| strategy.origin().is_some());
        let inherited = inherited_limits_note().filter(|_| runs_programs);
        let of_run = options.notes.iter().filter(|note| !problem.notes.contains(note));
        let notes =
            suite.notes.iter().chain(&problem.notes).chain(of_run).cloned().chain(self.judge.notes.lines());
        let notes =
            notes.chain(inherited.map(Note::info)).chain(self.client.iter().flat_map(Client::speed_warning));
        let isolation =
            self.client.as_ref().and_then(Client::isolation).unwrap_or_else(|| launchers.isolation());
        Report {
            objective: problem.check.objective(),
            ..Report::new(runs, !stop(), isolation, notes.collect())
        }
    }

    /// Lists the users' files that went into any of the builds, as far as the compilers have said.
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        let jury =
            self.judge.checkers.iter().flat_map(Checkers::programs).flat_map(|program| &program.sources);
        StrategyId::all(self.runners.len()).flat_map(|strategy| self.sources_of(strategy)).chain(jury)
    }

    pub fn sources_of(&self, strategy: StrategyId) -> &[PathBuf] {
        self.runners[strategy].as_ref().map_or(&[], Runner::sources)
    }
}

/// Identifies a source or an executable that has been built here. Nothing says what a command line depends on.
pub(super) fn identity_of(strategy: &Strategy, runner: &Built<'_>) -> Option<Digest> {
    strategy.origin()?.path()?;
    runner.as_ref().ok()?.program()?.identity()
}
