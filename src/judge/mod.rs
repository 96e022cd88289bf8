//! The engine: prepares each strategy, runs it on each case in parallel, and gathers the report.

mod case;
mod notes;
mod panel;
mod score;
mod verdict;
mod workspace;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::config::Settings;
use crate::model::{CaseResult, Report, Run, Stop, Verdict};
use crate::process::inherited_limits_note;
use crate::program::Unready;
use crate::strategy::{Runner, Strategy};
use crate::suite::Suite;
use case::CaseJudge;
use panel::Panel;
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
    let workspace = Workspace::new(settings, Some(suite), strategies)?;
    let builder = workspace.builder();
    let count = suite.cases.len() * strategies.len();
    // The checker and the interactor are built beside the strategies.
    let pool = thread_pool(settings.jobs.min(count + 2))?;

    let prepare = |(run, strategy): (usize, &Strategy)| {
        let runner = strategy.prepare(&builder, settings.limits, settings.file_io.as_ref(), stop);
        observe(Event::Prepared { run });
        let transcripts = settings.check.transcript.as_ref().map(|folder| match strategies {
            [_] => folder.clone(),
            _ => folder.join(format!("{}-{:.40}", run + 1, strategy.name.replace('/', "_"))),
        });
        Entrant {
            runner,
            transcripts,
            results: vec![OnceLock::new(); suite.cases.len()],
            last_wanted: usize::MAX.into(),
        }
    };
    let (entrants, panel): (Vec<Entrant<'_>>, _) = pool.join(
        || strategies.par_iter().enumerate().map(prepare).collect(),
        || Panel::prepare(&settings.check, &builder, stop),
    );
    let judge = CaseJudge { settings, suite, retries: &workspace.retries, panel, notes: Default::default() };
    for (entrant, strategy) in entrants.iter().zip(strategies) {
        if settings.sanitize && entrant.runner.as_ref().is_ok_and(|runner| !runner.is_sanitized()) {
            judge.notes.add(notes::NOT_SANITIZED, &strategy.name.as_str().into());
        }
    }

    // Work is handed out in order, so that every case before a failure has been started.
    let next = AtomicUsize::new(0);
    pool.broadcast(|_| {
        while let Some(work) = Some(next.fetch_add(1, Relaxed)).filter(|&work| work < count && !stop()) {
            let (index, run) = (work / entrants.len(), work % entrants.len());
            let entrant = &entrants[run];
            let stop = || stop() || index > entrant.last_wanted.load(Relaxed);
            let result =
                judge.judge(&entrant.runner, &suite.cases[index], entrant.transcripts.as_deref(), &stop);
            if settings.fail_fast && result.verdict.is_failure() {
                entrant.last_wanted.fetch_min(index, Relaxed);
            }
            observe(Event::Judged { run, verdict: result.verdict });
            let _ = entrant.results[index].set(result);
        }
    });

    let complete = !stop();
    let runs =
        entrants.into_iter().zip(strategies).map(|(entrant, strategy)| entrant.into_run(strategy, &judge));
    let inherited =
        inherited_limits_note().filter(|_| strategies.iter().any(|strategy| strategy.origin().is_some()));
    let notes = suite
        .notes
        .iter()
        .chain(&settings.check.notes)
        .cloned()
        .chain(judge.notes.lines())
        .chain(inherited)
        .collect();
    Ok(Report::new(runs.collect(), complete, workspace.launchers.isolation(), notes))
}

/// A strategy while it is being judged.
struct Entrant<'a> {
    runner: Result<Runner<'a>, Unready>,
    transcripts: Option<PathBuf>,
    results: Vec<OnceLock<CaseResult>>,
    /// The first case that failed, under `--fail-fast`.
    last_wanted: AtomicUsize,
}

impl Entrant<'_> {
    fn into_run(self, strategy: &Strategy, judge: &CaseJudge<'_>) -> Run {
        let last_wanted = self.last_wanted.into_inner();
        // Later cases that happened to finish are dropped, so that the number of jobs changes nothing.
        let settled = |(index, result): (usize, OnceLock<CaseResult>)| {
            result
                .into_inner()
                .filter(|_| index <= last_wanted)
                .unwrap_or_else(|| case::skipped(&judge.suite.cases[index]))
        };
        let mut results: Vec<CaseResult> = self.results.into_iter().enumerate().map(settled).collect();
        // A compiler's words can be long, so only the first case carries them all.
        if let Err((verdict, words)) = judge.prepared(&self.runner) {
            let brief = verdict::brief(words);
            if let Some(first) =
                results.iter_mut().find(|result| result.verdict == verdict && result.message == brief)
            {
                first.message = words.to_owned();
            }
        }
        let limits = self.runner.as_ref().map_or(judge.settings.limits, Runner::limits);
        Run::new(strategy.name.clone(), score::score(&results, &judge.suite.groups), limits, results)
    }
}
