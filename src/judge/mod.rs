//! The engine: prepares each strategy, runs it on each case in parallel, and gathers the report.

mod case;
mod cases;
mod entrant;
mod judging;
mod memory;
mod notes;
mod panel;
mod passes;
mod refusal;
mod score;
mod slow_cases;
mod time_limit;
mod unwanted;
mod verdict;
mod workspace;

use crate::config::Settings;
use crate::model::{CaseResult, Report, Stop};
use crate::strategy::Strategy;
use crate::suite::Suite;
pub use case::Judged;
pub use cases::OpenCase;
pub use judging::Judging;
pub use score::score;
pub use time_limit::settle_time_limit;
pub use verdict::fault;
pub use workspace::{Workspace, thread_pool};

/// What a progress display is told. `run` is an index into the strategies.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Prepared { run: usize },
    Judged { run: usize, result: &'a CaseResult },
}

pub type Observe<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// The whole of it, for a command that needs its programs no longer.
pub fn judge(
    settings: &Settings,
    suite: &Suite,
    strategies: &[Strategy],
    observe: Observe<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Report> {
    let workspace = Workspace::new(settings, suite, strategies)?;
    Ok(Judging::prepare(&workspace, observe, stop)?.judge_suite(observe, stop))
}
