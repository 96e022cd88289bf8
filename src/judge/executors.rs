//! Hands a suite run's cases to this machine's threads, or to workers.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::case::Judged;
use super::remote::{Line, Recipient, Wanted};
use super::strategy_run::Turn;
use super::{Event, Observe, SuiteRun};
use crate::model::{CaseId, RunError, Stop, StrategyId};
use crate::strategy::Runner;

type IsWanted<'a> = &'a (dyn Fn(StrategyId, CaseId) -> bool + Sync);

impl SuiteRun<'_> {
    /// Judges the pairs of a strategy and a case that are wanted and have not been judged yet.
    pub(super) fn judge_where(
        &self,
        is_wanted: IsWanted<'_>,
        order: &[CaseId],
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) {
        let Self { engine, runs } = self;
        let Some(client) = &engine.client else { return self.judge_here(is_wanted, order, observe, stop) };
        let is_sent = |strategy: StrategyId, case| {
            let (run, runner) = (&runs[strategy], &engine.runners[strategy]);
            engine.is_remote(runner)
                && run.result(case).is_none()
                && run.cached(&engine.cases, case, engine.limits).is_none()
        };
        let line = |strategy| {
            let turns = order.iter().enumerate().map(|(place, &case)| Turn { place, case });
            Line {
                strategy,
                turns: turns
                    .filter(|turn| is_wanted(strategy, turn.case) && is_sent(strategy, turn.case))
                    .collect(),
            }
        };
        let lines = StrategyId::all(runs.len()).map(line).collect();
        self.judge_here(
            &|strategy, case| is_wanted(strategy, case) && !is_sent(strategy, case),
            order,
            observe,
            stop,
        );
        client.judge(engine, lines, &mut Results { suite_run: self, is_wanted, observe }, stop);
        // These are the cases of the strategies that did not build.
        let is_left = |strategy: StrategyId, case| {
            !engine.is_remote(&engine.runners[strategy]) && runs[strategy].result(case).is_none()
        };
        self.judge_here(
            &|strategy, case| is_wanted(strategy, case) && is_left(strategy, case),
            order,
            observe,
            stop,
        );
    }

    fn judge_here(&self, is_wanted: IsWanted<'_>, order: &[CaseId], observe: Observe<'_>, stop: Stop<'_>) {
        let Self { engine, runs } = self;
        // Each strategy's cases are handed out in order, so that every case before a failure has been started.
        let places = Vec::from_iter(runs.iter().map(|_| AtomicUsize::new(0)));
        let (next_run, next_turn) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let take = |counter: &AtomicUsize, end| {
            Some(counter.fetch_add(1, Relaxed)).filter(|&it| it < end && !stop())
        };
        let is_expected_to_stop =
            |id: StrategyId| runs[id].early_stop.as_ref().is_some_and(|it| it.is_expected);
        engine.pool.broadcast(|_| {
            let mut open = None;
            let mut judge_next = |strategy: StrategyId| {
                let place = take(&places[strategy], order.len())?;
                let id = order[place];
                if runs[strategy].result(id).is_none() && is_wanted(strategy, id) {
                    open.take_if(|(other, _)| *other != id);
                    let (_, case) =
                        open.get_or_insert_with(|| (id, engine.cases.open(id).map_err(RunError::from)));
                    let result = runs[strategy].judge(engine, Turn { place, case: id }, case, stop);
                    observe(Event::Judged { strategy, result });
                }
                Some(())
            };
            // A strategy that is expected to fail gets one thread, since a second would run cases that are then skipped.
            while let Some(strategy) = take(&next_run, runs.len()).map(StrategyId) {
                while is_expected_to_stop(strategy) && judge_next(strategy).is_some() {}
            }
            // The rest take turns, so that a thread can keep a case open from one strategy to the next.
            while let Some(turn) = take(&next_turn, order.len() * runs.len()) {
                judge_next(StrategyId(turn % runs.len()));
            }
        });
    }
}

/// The workers' results go into the same runs as this machine's do.
struct Results<'r, 'a> {
    suite_run: &'r SuiteRun<'a>,
    is_wanted: IsWanted<'r>,
    observe: Observe<'r>,
}

impl Recipient for Results<'_, '_> {
    fn wanted(&self, strategy: StrategyId) -> Wanted<'_> {
        let SuiteRun { engine, runs } = self.suite_run;
        let (run, outputs) = (&runs[strategy], !engine.saved_outputs.is_empty());
        Wanted { time_factor: run.time_factor(), transcripts: run.transcripts.as_deref(), outputs }
    }

    fn is_skipped(&self, strategy: StrategyId, turn: Turn) -> bool {
        self.suite_run.runs[strategy].is_skipped(turn) || !(self.is_wanted)(strategy, turn.case)
    }

    fn built(&mut self, strategy: StrategyId) {
        let SuiteRun { engine, runs } = self.suite_run;
        if let Ok(Runner::Remote(remote)) = &engine.runners[strategy] {
            remote.failure().into_iter().for_each(|error| runs[strategy].remember(error));
        }
        (self.observe)(Event::Built { strategy });
    }

    fn judged(&mut self, strategy: StrategyId, turn: Turn, judged: Judged) {
        let SuiteRun { engine, runs } = self.suite_run;
        (self.observe)(Event::Judged { strategy, result: runs[strategy].receive(engine, turn, judged) });
    }
}
