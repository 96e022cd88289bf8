//! Strategies that are built and ready: to be judged on the whole suite, or tried on one input after another.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::case::{CaseJudge, Judged};
use super::cases::{Cases, OpenCase};
use super::entrant::Entrant;
use super::memory::Memory;
use super::panel::{self, Panel};
use super::workspace::{Workspace, thread_pool};
use super::{Event, Observe, notes};
use crate::check::Jury;
use crate::config::Reuse;
use crate::content::Content;
use crate::model::{Limits, Report, Run, Stop, Verdict};
use crate::process::{Unfinished, inherited_limits_note};
use crate::program::Builder;

pub struct Judging<'a> {
    workspace: &'a Workspace<'a>,
    builder: Builder<'a>,
    /// Built-in strategies can run only on these threads, or on others from [`thread_pool`].
    pub pool: ThreadPool,
    pub cases: Cases<'a>,
    judge: CaseJudge<'a>,
    entrants: Vec<Entrant<'a>>,
}

impl<'a> Judging<'a> {
    pub fn prepare(
        workspace: &'a Workspace<'a>,
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) -> anyhow::Result<Self> {
        let Workspace { settings, suite, strategies, .. } = *workspace;
        let (builder, cases) = (workspace.builder(), Cases::new(settings, suite));
        // The checker and the interactor are built beside the strategies.
        let count = suite.cases.len() * strategies.len();
        let pool = thread_pool(if count == 0 { settings.jobs } else { settings.jobs.min(count + 2) })?;

        let panel = || Panel::prepare(&settings.check, &builder, stop);
        let entrants = |memory: Option<&Memory>| {
            let prepare = |(run, strategy): (usize, _)| {
                let mut entrant = Entrant::prepare(strategy, workspace, &builder, &cases, memory, stop);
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
        Ok(Self { workspace, builder, pool, cases, judge, entrants })
    }

    /// To be called once.
    pub fn judge_suite(&mut self, observe: Observe<'_>, stop: Stop<'_>) -> Report {
        let Self { workspace, pool, cases, judge, entrants, .. } = self;
        let Workspace { settings, suite, .. } = **workspace;
        let mut order: Vec<usize> = (0..suite.cases.len()).collect();
        order.sort_by_key(|&index| !settings.first_cases.contains(&suite.cases[index].name));

        // Work is handed out in order, so that every case before a failure has been started, and so that
        // a thread can keep a case open from one strategy to the next.
        let (next, count) = (AtomicUsize::new(0), order.len() * entrants.len());
        pool.broadcast(|_| {
            let mut open = None;
            while let Some(work) = Some(next.fetch_add(1, Relaxed)).filter(|&work| work < count && !stop()) {
                let (turn, run) = (work / entrants.len(), work % entrants.len());
                open.take_if(|(other, _)| *other != turn);
                let (_, case) =
                    open.get_or_insert_with(|| (turn, cases.open(order[turn]).map_err(Unfinished::from)));
                let result = entrants[run].judge(judge, cases, (turn, order[turn]), case, stop);
                observe(Event::Judged { run, result });
            }
        });

        let check_digest = Panel::digest(judge.panel.as_ref().ok(), settings);
        let record = settings.digests.then(|| pool.install(|| cases.record(check_digest, stop)));
        let runs = entrants.iter_mut().map(|entrant| entrant.take_run(judge, cases, &order)).collect();
        Report { suite: record, ..self.report(runs, stop) }
    }

    pub fn report(&self, runs: Vec<Run>, stop: Stop<'_>) -> Report {
        let Workspace { settings, suite, strategies, launchers, .. } = self.workspace;
        let inherited =
            inherited_limits_note().filter(|_| strategies.iter().any(|strategy| strategy.origin().is_some()));
        let notes = suite.notes.iter().chain(&settings.check.notes).cloned().chain(self.judge.notes.lines());
        Report::new(runs, !stop(), launchers.isolation(), notes.chain(inherited).collect())
    }

    /// Why this run's strategy cannot be tried at all, if it cannot.
    pub fn obstacle(&self, run: usize) -> Option<(Verdict, &str)> {
        self.judge.prepared(&self.entrants[run].runner).err()
    }

    pub fn limits(&self, run: usize) -> Limits {
        self.entrants[run].limits
    }

    pub fn attempt(&self, run: usize, case: &OpenCase, stop: Stop<'_>) -> Judged {
        self.judge.judge(&self.entrants[run].runner, case, None, stop)
    }

    /// What a strategy prints for an input, or the verdict that it earns instead.
    pub fn solve(&self, run: usize, input: &Content, stop: Stop<'_>) -> Result<Content, (Verdict, String)> {
        let (_, runner) = self
            .judge
            .prepared(&self.entrants[run].runner)
            .map_err(|(verdict, words)| (verdict, words.into()))?;
        self.judge.solve(runner, input, stop)
    }

    /// Whether the checker, if there is one, takes the case's own answer as a right output.
    pub fn accepts_answer(&self, case: &OpenCase, stop: Stop<'_>) -> Result<bool, Unfinished> {
        self.judge.accepts_answer(case, stop)
    }

    /// Builds one more of the problem's own programs.
    pub fn jury(&self, role: &'static str, path: &Path, stop: Stop<'_>) -> Result<Jury<'a>, Unfinished> {
        panel::jury(role, path, &[], &self.workspace.settings.check, &self.builder, stop)
    }

    /// The users' files that went into the builds, as far as compilers have said.
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        let solvers = self.entrants.iter().filter_map(|entrant| entrant.runner.as_ref().ok()?.program());
        solvers.chain(self.judge.panel.iter().flat_map(Panel::programs)).flat_map(|program| &program.sources)
    }
}
