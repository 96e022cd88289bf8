//! The engine: prepares each strategy, runs it on each case in parallel, and gathers the report.

mod case;
mod cases;
mod entrant;
mod memory;
mod notes;
mod panel;
mod score;
mod verdict;
mod workspace;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::config::{Reuse, Settings};
use crate::model::{Report, Stop, Verdict};
use crate::process::{Unfinished, inherited_limits_note};
use crate::strategy::Strategy;
use crate::suite::Suite;
use case::CaseJudge;
use cases::Cases;
use entrant::Entrant;
use memory::Memory;
use panel::Panel;
pub use score::score;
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
    let (builder, cases) = (workspace.builder(), Cases::new(settings, suite));
    let count = suite.cases.len() * strategies.len();
    // The checker and the interactor are built beside the strategies.
    let pool = thread_pool(settings.jobs.min(count + 2))?;

    let panel = || Panel::prepare(&settings.check, &builder, stop);
    let entrants = |memory: Option<&Memory>| {
        let prepare = |(run, strategy): (usize, _)| {
            let mut entrant = Entrant::prepare(strategy, &workspace, &builder, &cases, memory, stop);
            entrant.transcripts = settings.check.transcript.as_ref().map(|folder| match strategies {
                [_] => folder.clone(),
                _ => folder.join(format!("{}-{:.40}", run + 1, strategy.name.replace('/', "_"))),
            });
            observe(Event::Prepared { run });
            entrant
        };
        strategies.par_iter().with_max_len(1).enumerate().map(prepare).collect::<Vec<_>>()
    };
    let (panel, entrants) = pool.install(|| {
        if settings.reuse == Reuse::Never {
            return rayon::join(panel, || entrants(None));
        }
        // What is remembered hangs on the checker and the cases, so they come first.
        let (panel, ()) = rayon::join(panel, || cases.digest_all(stop));
        let memory =
            panel.as_ref().ok().and_then(|panel| Memory::open(settings, panel.fingerprint(settings)));
        let entrants = entrants(memory.as_ref());
        (panel, entrants)
    });
    let judge = CaseJudge { settings, retries: &workspace.retries, panel, notes: Default::default() };
    for (entrant, strategy) in entrants.iter().zip(strategies) {
        if settings.sanitize && entrant.runner.as_ref().is_ok_and(|runner| !runner.is_sanitized()) {
            judge.notes.add(notes::NOT_SANITIZED, &strategy.name.as_str().into());
        }
    }

    // Work is handed out in order, so that every case before a failure has been started, and so that
    // a thread can keep a case open from one strategy to the next.
    let next = AtomicUsize::new(0);
    pool.broadcast(|_| {
        let mut open = None;
        while let Some(work) = Some(next.fetch_add(1, Relaxed)).filter(|&work| work < count && !stop()) {
            let (index, run) = (work / entrants.len(), work % entrants.len());
            open.take_if(|(other, _)| *other != index);
            let (_, case) = open.get_or_insert_with(|| (index, cases.open(index).map_err(Unfinished::from)));
            observe(Event::Judged { run, verdict: entrants[run].judge(&judge, &cases, index, case, stop) });
        }
    });

    let check_digest = Panel::digest(judge.panel.as_ref().ok(), settings);
    let record = settings.digests.then(|| pool.install(|| cases.record(check_digest, stop)));
    let complete = !stop();
    let runs = entrants.into_iter().map(|entrant| entrant.into_run(&judge, &cases)).collect();
    let inherited =
        inherited_limits_note().filter(|_| strategies.iter().any(|strategy| strategy.origin().is_some()));
    let notes =
        suite.notes.iter().chain(&settings.check.notes).cloned().chain(judge.notes.lines()).chain(inherited);
    Ok(Report {
        suite: record,
        ..Report::new(runs, complete, workspace.launchers.isolation(), notes.collect())
    })
}
