//! One strategy's results while the suite is being judged.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::case::{Conditions, Judged};
use super::cases::{Cases, OpenCase};
use super::notes::Topic;
use super::result_cache::{CachedResults, ResultCache, ResultFile};
use super::skipped::Skipped;
use super::{Engine, Setup, Workspace, verdict};
use crate::model::{
    BuildError, Case, CaseId, CaseResult, Failure, Limits, NoteKind, Run, RunError, Stop, StrategyId, Verdict,
};
use crate::program::{Builder, Identity};
use crate::strategy::{Built, Runner};

pub struct StrategyRun<'a> {
    id: StrategyId,
    pub transcripts: Option<PathBuf>,
    /// A strategy whose results are cached is known without being built.
    identity: Option<Identity>,
    cache: Option<ResultFile>,
    cached_compile_error: Option<String>,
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
        cases: &Cases<'_>,
        cache: Option<&ResultCache>,
        stop: Stop<'_>,
    ) -> Self {
        let (Setup { options, suite, .. }, strategy) = (workspace.setup, &workspace.strategies[id]);
        let identity = cache.and_then(|_| workspace.identify(strategy, builder, stop));
        let cache = cache.zip(identity).map(|(cache, identity)| cache.file_of(identity.fingerprint));
        let CachedResults { compile_error, mut results } =
            cache.as_ref().map(ResultFile::read).unwrap_or_default();
        let cached = |case: CaseId| {
            let result = cases
                .known_digest(case)
                .and_then(|digest| results.remove(&(suite.cases[case].name.clone(), digest)));
            result.map_or_else(OnceLock::new, |result| CaseResult { reused: true, ..result }.into())
        };
        let transcripts = options.transcript.as_ref().map(|folder| match workspace.strategies {
            [_] => folder.clone(),
            _ => folder.join(format!("{}-{:.40}", id.0 + 1, strategy.name.replace('/', "_"))),
        });
        Self {
            id,
            transcripts,
            identity,
            cache,
            cached_compile_error: compile_error,
            results: suite.ids().map(cached).collect(),
            remark: Mutex::default(),
            skipped: Skipped::among(suite.cases.len()),
            early_stop: None,
            has_stopped: false.into(),
        }
    }

    /// Builds nothing for a strategy whose results are all cached.
    pub fn build(&self, build: &dyn Fn() -> Built<'a>, stop: Stop<'_>) -> Built<'a> {
        if let Some(message) = &self.cached_compile_error {
            return Err(BuildError::Compile(message.clone()));
        } else if stop() || (self.cache.is_some() && self.results.iter().all(|result| result.get().is_some()))
        {
            return Err(RunError::Stopped.into());
        }
        build().inspect_err(|error| self.remember(error))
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

    /// Returns a case's result if it was judged in this run, and not taken from the cache.
    pub fn fresh_result(&self, case: CaseId) -> Option<&CaseResult> {
        self.result(case).filter(|result| !result.reused)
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
            Ok(case) => {
                let stop = &|| stop() || self.is_skipped(turn);
                let conditions = Conditions {
                    transcripts: self.transcripts.as_deref(),
                    time_factor: self.time_factor(),
                    stop,
                };
                self.keep(engine, turn.case, engine.judge.judge(&engine.runners[self.id], case, conditions))
            }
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
        let result = self.results[turn.case].get_or_init(|| self.keep(engine, turn.case, judged));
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
    fn keep(&self, engine: &Engine<'_>, id: CaseId, judged: Judged) -> CaseResult {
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
        result.reused = self.cached_compile_error.is_some() && result.verdict == Verdict::CompileError;
        // A result that came with a note is not cached, since the note would be lost.
        if let Some((cache, digest)) = self.cache.as_ref().zip(engine.cases.known_digest(id))
            && (is_plain && engine.judge.ready(runner).is_ok() && result.verdict.is_conclusive())
        {
            cache.add_result(digest, &result);
        }
        result
    }

    /// `order` is the order in which the cases were judged.
    pub fn finish(mut self, engine: &Engine<'_>, order: &[CaseId], stop: Stop<'_>) -> Run {
        let (name, runner) = (&engine.workspace.strategies[self.id].name, &engine.runners[self.id]);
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
