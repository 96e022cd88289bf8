//! The engine. It judges in three steps, and each gives the type that the next one takes:
//!
//! 1. A [`Workspace`] sets up what builds and runs share: the launchers and the sandbox.
//! 2. A [`SuiteRun`] builds the problem's programs and the strategies, and loads any cached results.
//! 3. [`SuiteRun::judge`] runs each strategy on each case in parallel, and gives the report.
//!
//! The [`Engine`] is what step 2 built. Commands that have no suite, or more to try, run single cases on it.
//! With workers, the steps are the same, and [`remote`] does the building and running of strategies.

mod answers;
mod case;
mod cases;
mod checkers;
mod checking;
mod engine;
mod executors;
mod interactive;
mod memo;
mod notes;
mod parts;
mod passes;
mod refusal;
pub mod remote;
mod result_cache;
mod saved_outputs;
mod score;
mod skipped;
mod slow_cases;
mod strategy_run;
mod suite_run;
#[cfg(test)]
mod tests;
mod time_limit;
mod unit_tests;
mod validators;
mod values;
mod verdict;
mod workspace;

use crate::best_file::BestFile;
use crate::model::{Best, CaseResult, Report, Stop, StrategyId};
use crate::options::RunOptions;
use crate::problem::Problem;
use crate::strategy::Strategy;
use crate::suite::Suite;
pub use answers::NewAnswer;
pub use case::Judged;
pub use cases::OpenCase;
pub use engine::Engine;
pub use parts::Part;
pub use score::score;
pub use strategy_run::EarlyStop;
pub use suite_run::{JudgedSuite, SuiteRun};
pub use time_limit::derive_time_limit;
pub use unit_tests::find_suite;
pub use validators::Validators;
pub use verdict::fault;
pub use workspace::{Workspace, thread_pool};

/// A setup says what to judge on, and how. A command without cases gives an empty suite.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub problem: &'a Problem,
    pub options: &'a RunOptions,
    pub suite: &'a Suite,
}

impl<'a> Setup<'a> {
    pub fn best_file(self) -> Option<BestFile<'a>> {
        BestFile::of(self.problem.check.values.as_ref()?, self.suite.all_names())
    }

    /// Returns the values that were the best before this judging, if outputs have values.
    pub fn known_best(self) -> anyhow::Result<Option<Best>> {
        let read = self.best_file().map(|file| file.read()).transpose()?;
        Ok(read.or(self.problem.check.objective().map(Best::new)))
    }
}

/// Progress displays follow these events.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Built { strategy: StrategyId },
    Judged { strategy: StrategyId, result: &'a CaseResult },
}

pub type Observe<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// Takes all three steps, for a command that needs only the report.
pub fn judge(
    setup: Setup<'_>,
    strategies: &[Strategy],
    observe: Observe<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Report> {
    let workspace = Workspace::new(setup, strategies)?;
    Ok(SuiteRun::build(&workspace, observe, stop)?.judge(observe, stop).report)
}
