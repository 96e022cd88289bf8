//! The engine: prepares each strategy, runs it on each case in parallel, and gathers the report.

mod case;
mod verdict;
mod workspace;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::config::Settings;
use crate::model::{Case, CaseResult, Report, Run, Stop, Verdict};
use crate::program::Unready;
use crate::strategy::{Runner, Strategy};
use crate::suite::Suite;
use case::CaseJudge;
pub use verdict::fault;
pub use workspace::{Workspace, thread_pool};

/// What a progress display is told. `run` is an index into the strategies.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Prepared { run: usize },
    Judged { run: usize, verdict: Verdict },
}

pub fn judge(
    settings: &Settings,
    suite: &Suite,
    strategies: &[Strategy],
    observe: &(dyn Fn(Event) + Sync),
    stop: Stop<'_>,
) -> anyhow::Result<Report> {
    let workspace = Workspace::new(settings, Some(&suite.root), strategies)?;
    let builder = workspace.builder();
    let judge = CaseJudge::new(settings, &workspace.retries);
    let count = suite.cases.len() * strategies.len();
    let pool = thread_pool(settings.jobs.min(count))?;

    let entrants: Vec<Entrant<'_>> = pool.install(|| {
        let prepare = |(run, strategy): (usize, &Strategy)| {
            let runner = strategy.prepare(&builder, settings.limits, settings.file_io.as_ref(), stop);
            observe(Event::Prepared { run });
            Entrant {
                runner,
                results: vec![OnceLock::new(); suite.cases.len()],
                last_wanted: usize::MAX.into(),
            }
        };
        strategies.par_iter().enumerate().map(prepare).collect()
    });

    // Work is handed out in order, so that every case before a failure has been started.
    let next = AtomicUsize::new(0);
    pool.broadcast(|_| {
        while let Some(work) = Some(next.fetch_add(1, Relaxed)).filter(|&work| work < count && !stop()) {
            let (index, run) = (work / entrants.len(), work % entrants.len());
            let entrant = &entrants[run];
            let stop = || stop() || index > entrant.last_wanted.load(Relaxed);
            let result = judge.judge(&entrant.runner, &suite.cases[index], &stop);
            if settings.fail_fast && result.verdict.is_failure() {
                entrant.last_wanted.fetch_min(index, Relaxed);
            }
            observe(Event::Judged { run, verdict: result.verdict });
            let _ = entrant.results[index].set(result);
        }
    });

    let complete = !stop();
    let runs = entrants
        .into_iter()
        .zip(strategies)
        .map(|(entrant, strategy)| entrant.into_run(strategy, &suite.cases, settings));
    let notes = suite.notes.iter().cloned().chain(judge.notes()).collect();
    Ok(Report::new(runs.collect(), complete, workspace.launchers.isolation(), notes))
}

/// A strategy while it is being judged.
struct Entrant<'a> {
    runner: Result<Runner<'a>, Unready>,
    results: Vec<OnceLock<CaseResult>>,
    /// The first case that failed, under `--fail-fast`.
    last_wanted: AtomicUsize,
}

impl Entrant<'_> {
    fn into_run(self, strategy: &Strategy, cases: &[Case], settings: &Settings) -> Run {
        let last_wanted = self.last_wanted.into_inner();
        // Later cases that happened to finish are dropped, so that the number of jobs changes nothing.
        let settled = |(index, result): (usize, OnceLock<CaseResult>)| {
            result
                .into_inner()
                .filter(|_| index <= last_wanted)
                .unwrap_or_else(|| case::skipped(&cases[index]))
        };
        let mut results: Vec<CaseResult> = self.results.into_iter().enumerate().map(settled).collect();
        // A compiler's words can be long, so only the first case carries them all.
        if let Err(unready) = &self.runner {
            let (verdict, words) = verdict::of_unready(unready);
            let brief = verdict::brief(words);
            if let Some(first) =
                results.iter_mut().find(|result| result.verdict == verdict && result.message == brief)
            {
                first.message = words.to_owned();
            }
        }
        Run::new(strategy.name.clone(), self.runner.as_ref().map_or(settings.limits, Runner::limits), results)
    }
}
