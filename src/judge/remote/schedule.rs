//! Cuts the work that is left into jobs.
//!
//! A job is one strategy on some cases, so that few workers build each program. It takes about [`JOB_TIME`] by the
//! cost that was last measured, and at most half of a worker's share of all that is left. So jobs shrink towards the
//! end, and workers finish together.

use std::collections::VecDeque;
use std::time::Duration;

use crate::judge::strategy_run::Turn;
use crate::model::StrategyId;
use crate::transfer::{Declines, Roster};

/// A worker starts no more of a job's cases after this long, so a bad guess at their cost holds nothing up.
pub const JOB_TIME: Duration = Duration::from_secs(1);
/// A shorter job would spend too much of its time on messages.
const MIN_JOB_TIME: Duration = Duration::from_millis(50);
const MAX_CASES: usize = 4096;
/// After every worker has declined a strategy, another has this long to appear.
const PATIENCE: Duration = Duration::from_secs(5);

/// A line is one strategy's turns, in the order of judging.
pub struct Line {
    pub strategy: StrategyId,
    pub turns: VecDeque<Turn>,
}

#[derive(Default)]
struct Progress {
    waiting: VecDeque<Turn>,
    case_time: Option<Duration>,
    declines: Declines,
    /// The last worker to decline said this.
    cause: String,
    /// Workers have died on a job, so the cases go one by one until the one that does it is found.
    is_suspect: bool,
}

pub struct Schedule {
    strategies: Vec<Progress>,
    /// The strategies that have turns waiting get jobs in this order, round and round.
    order: VecDeque<StrategyId>,
    waiting: usize,
    /// Unit tests all run at once, so one job takes them all.
    pub keeps_lines_whole: bool,
}

/// Every worker has declined this line, for this cause.
pub struct Refused {
    pub line: Line,
    pub cause: String,
}

impl Schedule {
    pub fn new(strategies: usize, lines: Vec<Line>) -> Self {
        let strategies = (0..strategies).map(|_| Progress::default()).collect();
        let mut schedule = Self { strategies, order: VecDeque::new(), waiting: 0, keeps_lines_whole: false };
        lines.into_iter().for_each(|line| schedule.put_back(line));
        schedule
    }

    pub fn is_empty(&self) -> bool {
        self.waiting == 0
    }

    pub fn next(&mut self, roster: &Roster) -> Option<Line> {
        let has_a_taker = |&id: &StrategyId| self.strategies[id].declines.unanimous_for(roster).is_none();
        let strategy = self.order.remove(self.order.iter().position(has_a_taker)?)?;
        let progress = &mut self.strategies[strategy];
        let share = self.waiting.div_ceil(2 * roster.slots().max(1));
        let within = |time: Duration| progress.case_time.map(|each| time.div_duration_f64(each) as usize);
        let size = share.min(within(JOB_TIME).unwrap_or(usize::MAX)).max(within(MIN_JOB_TIME).unwrap_or(0));
        let size = match () {
            () if self.keeps_lines_whole => progress.waiting.len(),
            () if progress.is_suspect => 1,
            () => size.clamp(1, MAX_CASES).min(progress.waiting.len()),
        };
        let turns = progress.waiting.drain(..size).collect();
        self.waiting -= size;
        self.order.extend((!progress.waiting.is_empty()).then_some(strategy));
        Some(Line { strategy, turns })
    }

    /// Returns turns to the front of their line.
    pub fn put_back(&mut self, Line { strategy, turns }: Line) {
        let waiting = &mut self.strategies[strategy].waiting;
        self.order.extend((waiting.is_empty() && !turns.is_empty()).then_some(strategy));
        self.waiting += turns.len();
        turns.into_iter().rev().for_each(|turn| waiting.push_front(turn));
    }

    /// Takes all of a strategy's turns out of the schedule.
    fn remove(&mut self, strategy: StrategyId) -> Line {
        let turns = std::mem::take(&mut self.strategies[strategy].waiting);
        self.order.retain(|&other| other != strategy);
        self.waiting -= turns.len();
        Line { strategy, turns }
    }

    pub fn measured(&mut self, strategy: StrategyId, case_time: Duration) {
        self.strategies[strategy].case_time = Some(case_time);
    }

    pub fn declined(&mut self, strategy: StrategyId, worker: String, cause: String) {
        self.strategies[strategy].cause = format!("{worker} says: {cause}");
        self.strategies[strategy].declines.add(worker);
    }

    pub fn suspect(&mut self, strategy: StrategyId) {
        self.strategies[strategy].is_suspect = true;
    }

    /// Removes a line that no worker will take, if there is one.
    pub fn refused(&mut self, roster: &Roster) -> Option<Refused> {
        let is_refused =
            |&id: &StrategyId| self.strategies[id].declines.unanimous_for(roster) >= Some(PATIENCE);
        let strategy = self.order.iter().copied().find(is_refused)?;
        Some(Refused { cause: self.strategies[strategy].cause.clone(), line: self.remove(strategy) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::CaseId;

    const FIRST: StrategyId = StrategyId(0);

    fn schedule(strategies: usize, cases: usize) -> Schedule {
        let turns = || CaseId::all(cases).map(|case| Turn { place: case.0, case }).collect();
        Schedule::new(
            strategies,
            StrategyId::all(strategies).map(|strategy| Line { strategy, turns: turns() }).collect(),
        )
    }

    fn workers(names: &[&str]) -> Roster {
        Roster(names.iter().map(|&name| (name.to_owned(), 1)).collect())
    }

    #[test]
    fn jobs_are_sized_by_their_cost_and_shrink_towards_the_end() {
        let sizes = |cases, case_time| {
            let mut schedule = schedule(1, cases);
            schedule.measured(FIRST, case_time);
            Vec::from_iter(std::iter::from_fn(|| Some(schedule.next(&workers(&["a", "b"]))?.turns.len())))
        };
        assert_eq!(sizes(100, Duration::from_millis(50)), [20, 20, 15, 12, 9, 6, 5, 4, 3, 2, 1, 1, 1, 1]);
        assert_eq!(sizes(1000, Duration::from_micros(200)), [250; 4]);
        assert_eq!(sizes(8, Duration::from_secs(3)), [1; 8]);
    }

    #[test]
    fn in_a_large_class_one_worker_gets_all_of_a_submission() {
        let line = schedule(200, 50).next(&workers(&["a", "b", "c"])).unwrap();
        assert_eq!((line.strategy, line.turns.len()), (FIRST, 50));
    }

    #[test]
    fn a_strategy_waits_while_every_worker_has_declined_it() {
        let mut schedule = schedule(1, 4);
        schedule.declined(FIRST, "a".into(), "no gcc".into());
        assert!(schedule.next(&workers(&["a"])).is_none() && schedule.refused(&workers(&["a"])).is_none());
        assert!(schedule.next(&workers(&["a", "b"])).is_some());
    }
}
