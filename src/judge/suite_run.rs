//! Builds every strategy, has each judged on every case, and makes the report.

use std::cmp::Reverse;

use super::case::CaseJudge;
use super::cases::Cases;
use super::checkers::Checkers;
use super::engine::identity_of;
use super::memo::Memo;
use super::remote::Client;
use super::result_cache::ResultCache;
use super::saved_outputs::SavedOutputs;
use super::slow_cases::SlowCases;
use super::strategy_run::{EarlyStop, StrategyRun};
use super::{Engine, Event, Observe, Setup, Validators, Workspace, notes, thread_pool};
use crate::model::{CaseId, Report, Run, Stop, StrategyId, Verdict};
use crate::options::Reuse;
use crate::parallel;
use crate::strategy::{Runner, Strategy};

/// A suite run has its programs built, and is ready to be judged.
pub struct SuiteRun<'a> {
    pub engine: Engine<'a>,
    pub(super) runs: Vec<StrategyRun<'a>>,
}

pub struct JudgedSuite<'a> {
    pub engine: Engine<'a>,
    pub report: Report,
}

impl<'a> SuiteRun<'a> {
    pub fn build(workspace: &'a Workspace<'a>, observe: Observe<'_>, stop: Stop<'_>) -> anyhow::Result<Self> {
        let client =
            workspace.setup.options.workers.as_deref().map(|workers| Client::new(workers, workspace, stop));
        Self::of(workspace, workspace.strategies, client.transpose()?, observe, stop)
    }

    pub(super) fn of(
        workspace: &'a Workspace<'a>,
        strategies: &'a [Strategy],
        client: Option<Client<'a>>,
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) -> anyhow::Result<Self> {
        let setup @ Setup { problem, options, suite } = workspace.setup;
        let (builder, cases) = (workspace.builder(), Cases::new(setup));
        let known_best = setup.known_best()?;
        let saved_outputs = SavedOutputs::prepare(workspace)?;
        // Two more threads build the problem's own programs beside the strategies.
        let count = suite.cases.len() * strategies.len();
        let pool = thread_pool(if count == 0 { options.jobs } else { options.jobs.min(count + 2) })?;

        let checkers = || Checkers::build(&problem.check, &builder, stop);
        let validators = || match options.validates_inputs {
            true => Validators::build(problem, &builder, stop),
            false => Ok(Validators::default()),
        };
        let build_all = |cache: Option<&ResultCache>| {
            parallel::map(StrategyId::all(strategies.len()), |strategy| {
                let mut run = StrategyRun::start(workspace, strategy, &builder, cache, stop);
                let build = || {
                    let sent =
                        client.as_ref().and_then(|client| client.send(&strategies[strategy], &builder));
                    sent.unwrap_or_else(|| workspace.build(&strategies[strategy], &builder, stop))
                };
                let runner = run.build(setup, &cases, &build, stop);
                let identity = cache.and_then(|_| identity_of(&strategies[strategy], &runner));
                cache
                    .zip(identity)
                    .into_iter()
                    .for_each(|(cache, identity)| run.load_results(cache, identity));
                if !matches!(runner, Ok(Runner::Remote(_))) {
                    observe(Event::Built { strategy });
                }
                (run, runner)
            })
        };
        let programs = || {
            if options.reuse == Reuse::Never {
                let (checkers, built) = rayon::join(checkers, || build_all(None));
                return (checkers, built, None);
            }
            // The cache's keys depend on the checker and the cases, so those come first.
            let (checkers, ()) = rayon::join(checkers, || cases.digest_all(stop));
            let cache =
                checkers.as_ref().ok().and_then(|built| ResultCache::open(setup, built.cache_key(setup)?));
            (checkers, build_all(cache.as_ref()), cache)
        };
        let (validators, (checkers, built, cache)) = pool.join(validators, programs);
        let memo = cache.zip(validators.as_ref().ok()).filter(|_| options.validates_inputs);
        let memo = memo
            .and_then(|(cache, validators)| Some(Memo::in_file(cache.file_of(validators.cache_key()?))))
            .unwrap_or_default();
        let (runs, mut runners): (_, Vec<_>) = built.into_iter().unzip();
        if let Ok(Checkers { tester: Some(tester), .. }) = &checkers {
            runners.iter_mut().flatten().for_each(|runner| runner.start_through(&tester.program.command));
        }
        let judge = CaseJudge { setup, retries: &workspace.retries, checkers, notes: Default::default() };
        for (runner, strategy) in runners.iter().zip(strategies) {
            if options.sanitize
                && runner.as_ref().is_ok_and(|runner| runner.remote().is_none() && !runner.is_sanitized())
            {
                judge.notes.add(notes::NOT_SANITIZED, &strategy.name.as_str().into());
            }
        }
        Ok(Self {
            engine: Engine {
                workspace,
                pool,
                cases,
                validators,
                judge,
                runners,
                saved_outputs,
                known_best,
                limits: problem.limits(),
                client,
                memo,
            },
            runs,
        })
    }

    /// Judges the suite, after deriving its time limit if it has none yet.
    pub fn judge(self, observe: Observe<'_>, stop: Stop<'_>) -> JudgedSuite<'a> {
        self.judge_until(&|_| None, observe, stop)
    }

    /// Does as `judge`, but lets some strategies run past the limit and end early.
    pub fn judge_until(
        mut self,
        early_stop: &dyn Fn(StrategyId) -> Option<EarlyStop<'a>>,
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) -> JudgedSuite<'a> {
        let setup @ Setup { options, suite, .. } = self.engine.setup();
        let derived = self.derive_time_limit(observe, stop);
        self.runs.iter_mut().zip(0..).for_each(|(run, id)| run.early_stop = early_stop(StrategyId(id)));
        let slow_cases = if options.keeps_times { SlowCases::of(suite) } else { SlowCases::default() };
        // Where the order decides what is judged, it must not depend on earlier runs' times.
        let may_end_early = options.fail_fast || self.runs.iter().any(|run| run.early_stop.is_some());
        let slowest_first = options.jobs > 1 && !may_end_early;
        let mut order = Vec::from_iter(suite.ids());
        order.sort_by_key(|&case| {
            let name = &suite.cases[case].name;
            (!options.first_cases.contains(name), Reverse(slowest_first.then(|| slow_cases.time(name))))
        });
        self.judge_where(&|_, _| true, &order, observe, stop);

        let Self { engine, runs } = self;
        let check_digest = Checkers::digest(engine.judge.checkers.as_ref().ok(), setup);
        let record = options.digests.then(|| engine.pool.install(|| engine.cases.record(check_digest, stop)));
        let mut runs = Vec::from_iter(runs.into_iter().map(|run| run.finish(&engine, &order, stop)));
        engine.relate(&mut Vec::from_iter(&mut runs), stop);
        slow_cases.update(&runs);
        try_checker_if_nothing_passed(&engine, &runs, stop);
        let mut report = Report { suite: record, ..engine.report(runs, stop) };
        report.notes.extend(derived.map(|limit| limit.note));
        let best_file = setup.best_file().filter(|_| !options.adds_to_best && !suite.cases.is_empty());
        report
            .notes
            .extend(best_file.zip(engine.known_best.as_ref()).and_then(|(file, known)| file.warning(known)));
        JudgedSuite { engine, report }
    }
}

/// A checker that rejects everything would otherwise look like a class that has failed.
fn try_checker_if_nothing_passed(engine: &Engine<'_>, runs: &[Run], stop: Stop<'_>) {
    const MAX_TRIED: usize = 3;
    let (check, suite) = (&engine.setup().problem.check, engine.setup().suite);
    let has_credit = runs.iter().flat_map(|run| &run.cases).any(|case| case.score > 0.0);
    if has_credit || check.checkers.is_empty() || check.is_dialogue() || !check.answers_are_outputs {
        return;
    }
    let is_rejected = |&id: &CaseId| runs.iter().any(|run| run.cases[id].verdict == Verdict::WrongAnswer);
    for case in suite.ids().filter(is_rejected).take(MAX_TRIED).flat_map(|id| engine.cases.open(id)) {
        let judgement = case.answer.as_ref().and_then(|answer| engine.check(&case, answer, stop).ok());
        if judgement.is_some_and(|judgement| judgement.verdict == Verdict::WrongAnswer) {
            engine.judge.notes.add(notes::ANSWERS_REJECTED, &case.name);
        }
    }
}
