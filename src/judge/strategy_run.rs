//! One strategy's results while the suite is being judged.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::case::{Conditions, Judged};
use super::cases::{Cases, OpenCase};
use super::notes::Topic;
use super::result_cache::{CachedResults, ResultCache, ResultFile, Terms};
use super::skipped::Skipped;
use super::{Engine, Setup, Workspace, verdict};
use crate::model::{
    BuildError, Case, CaseId, CaseResult, Digest, Failure, Limits, NoteKind, Run, RunError, Stop, StrategyId,
    Verdict,
};
use crate::program::{Builder, Identity};
use crate::strategy::{Built, Runner};

pub struct StrategyRun<'a> {
    id: StrategyId,
    pub transcripts: Option<PathBuf>,
    /// A strategy whose results are cached is known without being built.
    identity: Option<Identity>,
    cache: Option<ResultFile>,
    cached: CachedResults,
    results: Vec<OnceLock<CaseResult>>,
    /// Only the earliest case's remark is kept, so that the number of jobs changes nothing.
    remark: Mutex<Option<(CaseId, String)>>,
    skipped: Skipped,
    pub early_stop: Option<EarlyStop<'a>>,
    has_stopped: AtomicBool,
}

/// An early stop lets a strategy run for `time_factor` times its limit, until a result meets `stops_after`.
/// The cases that the problem does not count after that result are then skipped.
pub struct EarlyStop<'a> {
    /// If set, the strategy is meant to fail, and so to stop early.
    pub is_expected: bool,
    pub time_factor: f64,
    pub stops_after: Box<StopCondition<'a>>,
}

type StopCondition<'a> = dyn Fn(&CaseResult, &Limits) -> bool + Send + Sync + 'a;

/// A turn is one case at its place in the order of judging.
#[derive(Clone, Copy)]
pub struct Turn {
    pub place: usize,
    pub case: CaseId,
}

impl<'a> StrategyRun<'a> {
    /// Starts with the results that the cache has.
    pub fn start(
        workspace: &Workspace<'_>,
        id: StrategyId,
        builder: &Builder<'_>,
        cache: Option<&ResultCache>,
        stop: Stop<'_>,
    ) -> Self {
        let (Setup { options, suite, .. }, strategy) = (workspace.setup, &workspace.strategies[id]);
        let identity = cache.and_then(|_| workspace.identify(strategy, builder, stop));
        let cache = cache.zip(identity).map(|(cache, identity)| cache.file_of(identity.fingerprint));
        let transcripts = options.transcript.as_ref().map(|folder| match workspace.strategies {
            [_] => folder.clone(),
            _ => folder.join(format!("{}-{:.40}", id.0 + 1, strategy.name.replace('/', "_"))),
        });
        Self {
            id,
            transcripts,
            identity,
            cached: cache.as_ref().map(ResultFile::read).unwrap_or_default(),
            cache,
            results: suite.ids().map(|_| OnceLock::new()).collect(),
            remark: Mutex::default(),
            skipped: Skipped::among(suite.cases.len()),
            early_stop: None,
            has_stopped: false.into(),
        }
    }

    /// Builds nothing for a strategy whose results are all cached.
    pub fn build(
        &self,
        setup: Setup<'_>,
        cases: &Cases<'_>,
        build: &dyn Fn() -> Built<'a>,
        stop: Stop<'_>,
    ) -> Built<'a> {
        let is_cached = |case| self.cached(cases, case, setup.problem.limits()).is_some();
        if let Some(message) = &self.cached.compile_error {
            return Err(BuildError::Compile(message.clone()));
        } else if stop() || (self.cache.is_some() && setup.suite.ids().all(is_cached)) {
            return Err(RunError::Stopped.into());
        }
        build().inspect_err(|error| self.remember(error))
    }

    /// Loads the results of a program that is known only once it has been built.
    pub fn load_results(&mut self, cache: &ResultCache, program: Digest) {
        self.cached = self.cache.insert(cache.file_of(program)).read();
    }

    fn terms(&self, cases: &Cases<'_>, case: CaseId, limits: Limits, time_factor: f64) -> Option<Terms> {
        self.cache.as_ref()?;
        Some(Terms { case: cases.cache_key(case)?, time_limit: limits.time, time_factor })
    }

    /// `limits` are the problem's own.
    pub fn cached(&self, cases: &Cases<'_>, case: CaseId, limits: Limits) -> Option<CaseResult> {
        self.cached.get(self.terms(cases, case, limits, self.time_factor())?)
    }

    /// Caches a failure to build, if it is the source's fault.
    pub fn remember(&self, error: &BuildError) {
        if let (Some(cache), BuildError::Compile(message)) = (&self.cache, error) {
            cache.add_compile_error(message);
        }
    }

    pub fn result(&self, case: CaseId) -> Option<&CaseResult> {
        self.results[case].get()
    }

    pub fn is_skipped(&self, turn: Turn) -> bool {
        self.skipped.has(turn.place)
    }

    pub fn time_factor(&self) -> f64 {
        let early_stop = self.early_stop.as_ref().filter(|_| !self.has_stopped.load(Relaxed));
        early_stop.map_or(1.0, |early_stop| early_stop.time_factor)
    }

    /// Forgets the results that might not have ended within a new wall-clock limit.
    pub fn forget_results_past(&mut self, wall: Duration) {
        let is_late = |result: &CaseResult| result.verdict != Verdict::TimeLimit && result.wall > Some(wall);
        for result in self.results.iter_mut().filter(|result| result.get().is_some_and(is_late)) {
            result.take();
        }
    }

    pub fn judge(
        &self,
        engine: &Engine<'_>,
        turn: Turn,
        case: &Result<OpenCase, RunError>,
        stop: Stop<'_>,
    ) -> &CaseResult {
        let result = self.results[turn.case].get_or_init(|| match case {
            Ok(case) => self.cached(&engine.cases, turn.case, engine.limits).unwrap_or_else(|| {
                let (time_factor, stop) = (self.time_factor(), &|| stop() || self.is_skipped(turn));
                let conditions = Conditions { transcripts: self.transcripts.as_deref(), time_factor, stop };
                let judged = engine.judge.judge(&engine.runners[self.id], case, conditions);
                self.keep(engine, turn.case, time_factor, judged)
            }),
            Err(error) => CaseResult::failed(&engine.setup().suite.cases[turn.case].name, error.clone()),
        });
        if let Ok(case) = case {
            engine.judge.take_notes(case, result);
        }
        self.skip_after(engine, turn, result);
        result
    }

    /// Takes a result that a worker has sent.
    pub fn receive(&self, engine: &Engine<'_>, turn: Turn, judged: Judged) -> &CaseResult {
        let result = self.results[turn.case].get_or_init(|| self.keep(engine, turn.case, 1.0, judged));
        self.skip_after(engine, turn, result);
        result
    }

    /// Marks the cases that this result makes needless.
    fn skip_after(&self, engine: &Engine<'_>, Turn { place, case: id }: Turn, result: &CaseResult) {
        let (Setup { options, suite, .. }, runner) = (engine.setup(), &engine.runners[self.id]);
        if options.fail_fast && result.verdict.is_failure() {
            self.skipped.add_all_after(place);
        }
        if self
            .early_stop
            .as_ref()
            .is_some_and(|early_stop| (early_stop.stops_after)(result, &engine.limits(runner)))
        {
            self.has_stopped.store(true, Relaxed);
            let ends = suite.spec(&suite.cases[id]).and_then(|spec| spec.ends.as_deref());
            let is_ended = |case: &&Case| ends.is_some_and(|start| case.name.starts_with(start));
            self.skipped
                .add(place + 1..place + 1 + suite.cases[id.0 + 1..].iter().take_while(is_ended).count());
        }
    }

    /// Saves and caches what a new result brings.
    fn keep(&self, engine: &Engine<'_>, id: CaseId, time_factor: f64, judged: Judged) -> CaseResult {
        let (case, runner) = (&engine.setup().suite.cases[id], &engine.runners[self.id]);
        let Judged { mut result, output, is_plain, remark, .. } = judged;
        let has_answered = result.verdict.is_conclusive() && (output.is_some() || result.cpu.is_some());
        if let Some(folder) = engine.saved_outputs.get(self.id.0).filter(|_| has_answered)
            && let Err(error) = folder.save(&case.name, output.as_ref())
        {
            return CaseResult::failed(&case.name, RunError::from(error));
        }
        if let Some(remark) = remark {
            let mut kept = self.remark.lock().unwrap_or_else(PoisonError::into_inner);
            *kept = kept.take().into_iter().chain([(id, remark)]).min();
        }
        result.reused = self.cached.compile_error.is_some() && result.verdict == Verdict::CompileError;
        // A result that came with a note is not cached, since the note would be lost.
        if let Some((cache, terms)) =
            self.cache.as_ref().zip(self.terms(&engine.cases, id, engine.limits, time_factor))
            && (is_plain && engine.judge.ready(runner).is_ok() && result.verdict.is_conclusive())
        {
            cache.add_result(terms, &result);
        }
        result
    }

    /// `order` is the order in which the cases were judged.
    pub fn finish(mut self, engine: &Engine<'_>, order: &[CaseId], stop: Stop<'_>) -> Run {
        let (name, runner) = (&engine.workspace.strategies[self.id].name, &engine.runners[self.id]);
        // An interruption loses none of the results that were cached.
        for case in order.iter().copied().filter(|_| stop()) {
            if let Some(result) = self.cached(&engine.cases, case, engine.limits) {
                self.results[case].get_or_init(|| result);
            }
        }
        // Later cases that happened to finish are dropped, so that the number of jobs changes nothing.
        for (_, &case) in order.iter().enumerate().filter(|(place, _)| self.skipped.has(*place)) {
            self.results[case].take();
        }
        let settled = |(result, case): (OnceLock<CaseResult>, &Case)| {
            let result =
                result.into_inner().unwrap_or_else(|| CaseResult::failed(&case.name, RunError::Stopped));
            let description = engine.setup().suite.parts(case).and_then(|parts| parts.description.clone());
            CaseResult { description, ..result }
        };
        let mut results =
            Vec::from_iter(self.results.into_iter().zip(&engine.setup().suite.cases).map(settled));
        // A compiler's output can be long, so only the first case carries all of it.
        if let Some(Failure { verdict, message }) = engine.build_failure(runner) {
            let brief = verdict::brief(&message);
            if let Some(first) =
                results.iter_mut().find(|result| result.verdict == verdict && result.message == brief)
            {
                first.message = message;
            }
            let builder = runner.iter().find_map(|runner| runner.remote()?.build.get()?.worker.clone());
            for result in results.iter_mut().filter(|result| result.verdict == verdict) {
                result.worker = result.worker.take().or(builder.clone());
            }
        }
        if let Ok(Some((_, remark))) = self.remark.get_mut() {
            engine.judge.notes.add(Topic(NoteKind::Info, remark), &name.as_str().into());
        }
        let facts = runner.as_ref().map(Runner::facts).unwrap_or_default();
        for note in &facts.notes {
            engine.judge.notes.add(Topic(NoteKind::Info, note), &name.as_str().into());
        }
        let limits = self.identity.map_or(engine.limits(runner), |identity| identity.limits);
        Run {
            source_digest: self.identity.map_or(facts.source_digest, |identity| identity.source_digest),
            ..Run::new(name.clone(), engine.score(&mut results, stop), limits, results)
        }
    }
}
