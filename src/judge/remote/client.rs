//! The side of a batch that the user started. It offers the problem, the strategies and the cases to the workers.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::Context;

use super::case::SentCase;
use super::commands::ensure_portable;
use super::messages::Reply;
use super::session::Session;
use super::strategy::SentStrategy;
use super::{Line, Manifest, speed};
use crate::judge::strategy_run::Turn;
use crate::judge::{Engine, Judged, OpenCase, Setup, Workspace};
use crate::model::{CaseId, Isolation, Note, RunError, Stop, StrategyId};
use crate::program::{Builder, Origin};
use crate::strategy::{Built, Kind, RemoteRunner, Runner, Strategy};
use crate::transfer::{Blob, Offer, Workers};

pub type OfferedCase = Result<Arc<SentCase>, RunError>;

pub struct Client<'a> {
    workers: &'a dyn Workers,
    setup: Setup<'a>,
    offer: Arc<Offer>,
    pub(super) manifest: Blob,
    /// Each case is opened and hashed once, however many strategies there are.
    cases: Vec<OnceLock<OfferedCase>>,
    machines: Mutex<Machines>,
}

/// This is what the workers that replied have said of themselves.
#[derive(Default)]
struct Machines {
    paces: BTreeMap<Arc<str>, Duration>,
    weakest_isolation: Option<Isolation>,
}

/// A recipient says what it wants of the workers, and takes what they send.
pub trait Recipient {
    fn wanted(&self, _: StrategyId) -> Wanted<'_> {
        Wanted { time_factor: 1.0, transcripts: None, outputs: true }
    }

    fn is_skipped(&self, _: StrategyId, _: Turn) -> bool {
        false
    }

    fn built(&mut self, _: StrategyId) {}

    fn judged(&mut self, strategy: StrategyId, turn: Turn, judged: Judged);
}

impl<F: FnMut(Turn, Judged)> Recipient for F {
    fn judged(&mut self, _: StrategyId, turn: Turn, judged: Judged) {
        self(turn, judged);
    }
}

pub struct Wanted<'a> {
    pub time_factor: f64,
    pub transcripts: Option<&'a Path>,
    pub outputs: bool,
}

impl<'a> Client<'a> {
    /// Fails if a strategy cannot run on another machine.
    pub fn new(workers: &'a dyn Workers, workspace: &Workspace<'a>, stop: Stop<'_>) -> anyhow::Result<Self> {
        let (setup @ Setup { problem, suite, .. }, strategies) = (workspace.setup, workspace.strategies);
        for Strategy { name, kind } in strategies {
            match kind {
                Kind::Program(Origin::Command { words, folder }) => {
                    ensure_portable(name, words, folder, setup)?
                }
                Kind::Program(Origin::Path { arguments, .. }) => {
                    ensure_portable(name, &[&[String::new()], &arguments[..]].concat(), ".".as_ref(), setup)?
                }
                _ => {}
            }
        }
        let has_outputs = strategies.iter().any(|strategy| matches!(strategy.kind, Kind::Outputs(_)));
        let (outline, offer) = (suite.outline(has_outputs || problem.model().is_some()), Offer::new()?);
        let manifest = match Manifest::of(setup, Some(outline), None, &offer, stop) {
            // No job is sent after an interruption, and the report is still to be written.
            Err(_) if stop() => Blob::Text(String::new()),
            manifest => offer.add_value(&manifest?).context("cannot send the problem to the workers")?,
        };
        let cases = vec![OnceLock::new(); suite.cases.len()];
        Ok(Self { workers, setup, offer: offer.into(), manifest, cases, machines: Mutex::default() })
    }

    /// Offers a strategy in place of building it. Returns `None` for one that stays here.
    pub fn send(&self, strategy: &Strategy, builder: &Builder<'_>) -> Option<Built<'a>> {
        let sent = SentStrategy::of(strategy, self.setup.problem, builder, &self.offer).transpose()?;
        let runner = sent.and_then(|strategy| {
            let (sent, limits) = (self.offer.add_value(&strategy)?, self.setup.problem.limits());
            Ok(Runner::Remote(
                RemoteRunner { sent, sources: strategy.sources, limits, build: OnceLock::new() }.into(),
            ))
        });
        Some(runner.map_err(Into::into))
    }

    /// Has the lines' turns judged. Those of a strategy that fails to build are left to the caller.
    pub fn judge(
        &self,
        engine: &Engine<'_>,
        lines: Vec<Line>,
        recipient: &mut dyn Recipient,
        stop: Stop<'_>,
    ) {
        let offered = |turns: &[Turn]| {
            let new = Vec::from_iter(turns.iter().filter(|turn| self.cases[turn.case].get().is_none()));
            let work = |index: usize| drop(self.offered(engine, new[index].case));
            if !new.is_empty() {
                engine.pool.install(|| crate::parallel::for_each_index(new.len(), &work));
            }
            turns.iter().map(|turn| self.offered(engine, turn.case)).collect()
        };
        self.run(Session::new(self, engine, lines, &offered, recipient), stop);
    }

    pub fn attempt_all(
        &self,
        engine: &Engine<'_>,
        strategy: StrategyId,
        cases: &[CaseId],
        each: &dyn Fn(usize, Judged),
        stop: Stop<'_>,
    ) {
        let turns = cases.iter().enumerate().map(|(place, &case)| Turn { place, case }).collect();
        self.judge(
            engine,
            vec![Line { strategy, turns }],
            &mut |turn: Turn, judged| each(turn.place, judged),
            stop,
        );
    }

    /// Judges a case that need not be as the suite has it.
    pub fn attempt(
        &self,
        engine: &Engine<'_>,
        strategy: StrategyId,
        case: &OpenCase,
        stop: Stop<'_>,
    ) -> Judged {
        let mut last = Judged::failed(&case.name, RunError::Stopped);
        let lines = vec![Line { strategy, turns: [Turn { place: 0, case: CaseId(0) }].into() }];
        let offered = |_: &[Turn]| vec![self.offer_case(case, &[])];
        self.run(Session::new(self, engine, lines, &offered, &mut |_, judged| last = judged), stop);
        last
    }

    fn run(&self, mut session: Session<'_, '_>, stop: Stop<'_>) {
        if !session.is_empty() && !stop() {
            self.workers.run(&mut session, &self.offer, stop);
        }
    }

    fn offered(&self, engine: &Engine<'_>, id: CaseId) -> OfferedCase {
        let suite = self.setup.suite;
        let offer = || self.offer_case(&engine.cases.open(id)?, &suite.paths_of(&suite.cases[id]));
        self.cases[id].get_or_init(offer).clone()
    }

    fn offer_case(&self, case: &OpenCase, paths: &[std::path::PathBuf]) -> OfferedCase {
        let sent = SentCase::of(case, paths, &self.offer);
        Ok(sent.with_context(|| format!("cannot send {} to the workers", case.name))?.into())
    }

    pub(super) fn heard_from(&self, reply: &Reply) {
        let Machines { paces, weakest_isolation } = &mut *self.machines();
        paces.insert(reply.worker.clone(), reply.pace);
        let both = weakest_isolation.take().into_iter().chain(reply.isolation.clone());
        *weakest_isolation = both.min_by_key(|isolation| isolation.mechanisms.len());
    }

    pub fn speed_warning(&self) -> Option<Note> {
        speed::warning(&self.machines().paces)
    }

    pub fn isolation(&self) -> Option<Isolation> {
        self.machines().weakest_isolation.clone()
    }

    fn machines(&self) -> MutexGuard<'_, Machines> {
        self.machines.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
