//! Runs a solver and an interactor, each reading what the other writes.
//!
//! Which of them failed first is known without clocks. The solver's ends of the pipes are held open
//! until it has ended, and at that moment it is noted whether the interactor had already left. If
//! not, nothing that the interactor does next can have been the cause.
//!
//! Once either side has ended, what is sent to it is dropped, so neither dies of a closed pipe.

use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};

use super::Judgement;
use super::jury::{Exhibit, Jury};
use super::transcript::{Speaker, Transcript};
use crate::content::Content;
use crate::model::{Stop, Verdict};
use crate::process::{Ending, Finished, Stdio, Unfinished, discard_until};

/// How long a solver that has been rejected may take to end, so that its figures are known.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// The interactor waits as long as the solver does, so its wall time is bounded only from the solver's end.
const UNBOUNDED: Duration = Duration::from_hours(30 * 24);

pub struct Interaction {
    /// `None` if it was stopped because it had been rejected.
    pub solver: Option<Finished>,
    pub judgement: Result<Judgement, Unfinished>,
    /// How long the interactor was computing, or waiting for a core.
    pub interactor_busy: Duration,
    /// It had to be killed.
    pub interactor_hung: bool,
    /// What a testlib interactor wrote for the checker.
    pub output: Option<Content>,
}

impl Interaction {
    /// Whether the interactor rejected the solver, or failed itself.
    pub fn is_rejection(&self) -> bool {
        is_rejection(&self.judgement)
    }
}

pub fn interact(
    interactor: &Jury<'_>,
    (input, answer): (Exhibit<'_>, Option<Exhibit<'_>>),
    solver: impl FnOnce(PipeReader, PipeWriter, Stop<'_>) -> Result<Finished, Unfinished>,
    transcript: Option<&Path>,
    stop: Stop<'_>,
) -> Result<Interaction, Unfinished> {
    let transcript = transcript.map(Transcript::create).transpose()?;
    let (solver_ended, interactor_ended) = (OnceLock::<Instant>::new(), OnceLock::<(Instant, bool)>::new());
    let (solver, (judgement, finished)) = std::thread::scope(|scope| {
        let connect = |speaker| {
            let (mut reader, writer) = io::pipe()?;
            if let Some(transcript) = &transcript {
                let (relayed, to) = io::pipe()?;
                let from = std::mem::replace(&mut reader, relayed);
                std::thread::Builder::new()
                    .spawn_scoped(scope, move || transcript.relay(speaker, from, to))?;
            }
            io::Result::Ok((reader.try_clone()?, reader, writer))
        };
        let no_pipes = "cannot connect the interactor; lower --jobs";
        let (unheard_by_solver, solver_input, interactor_output) =
            connect(Speaker::Interactor).context(no_pipes)?;
        let (unheard_by_interactor, interactor_input, solver_output) =
            connect(Speaker::Solver).context(no_pipes)?;

        let jury = std::thread::Builder::new().spawn_scoped(scope, || {
            let is_late =
                || solver_ended.get().is_some_and(|ended| ended.elapsed() > interactor.program.limits.time);
            let stdio = Stdio::Piped { input: interactor_input, output: interactor_output, held: false };
            let finished = interactor.run(input, answer, None, stdio, UNBOUNDED, &|| stop() || is_late());
            let judgement = match &finished {
                Ok(finished) => interactor.judgement(finished),
                Err(Unfinished::Stopped) if !stop() => {
                    Err(anyhow!("the interactor {}", interactor.too_slow()).into())
                }
                Err(unfinished) => Err(unfinished.clone()),
            };
            let _ = interactor_ended.set((Instant::now(), is_rejection(&judgement)));
            discard_until(unheard_by_interactor, || solver_ended.get().is_some());
            (judgement, finished.ok())
        });
        let jury = jury.context(no_pipes)?;
        let is_rejected = || {
            interactor_ended.get().is_some_and(|&(ended, rejected)| rejected && ended.elapsed() > LAST_WORDS)
        };
        let solver = solver(solver_input, solver_output, &|| stop() || is_rejected());
        let _ = solver_ended.set(Instant::now());
        discard_until(unheard_by_solver, || interactor_ended.get().is_some());
        anyhow::Ok((solver, jury.join().map_err(|_| anyhow!("the interactor's thread failed"))?))
    })?;
    transcript.map(Transcript::finish).transpose()?;
    let solver = match solver {
        Err(Unfinished::Stopped) if !stop() => None,
        solver => Some(solver?),
    };
    let interactor_busy =
        finished.as_ref().map_or(Duration::ZERO, |finished| finished.exit.cpu + finished.exit.waited);
    let interactor_hung = finished
        .as_ref()
        .is_none_or(|finished| matches!(finished.exit.ending, Ending::Exceeded(_) | Ending::Starved));
    let output = finished
        .filter(|_| interactor.protocol == super::Protocol::Testlib)
        .and_then(|mut finished| finished.taken.pop()?);
    Ok(Interaction { solver, judgement, interactor_busy, interactor_hung, output })
}

fn is_rejection(judgement: &Result<Judgement, Unfinished>) -> bool {
    !judgement.as_ref().is_ok_and(|judgement| judgement.verdict != Verdict::WrongAnswer)
}
