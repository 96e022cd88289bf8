//! Runs a solver and an interactor, each reading what the other writes.
//!
//! Which of them failed first is a matter of cause, not of clocks. When a solver fails, its output is
//! held open for a moment longer. An interactor that rejects it meanwhile has not seen it end, so it
//! rejects something that the solver said before.
//!
//! Once either side has ended, what is sent to it is dropped, so neither dies of a closed pipe.

use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::sync::OnceLock;
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use anyhow::Context;

use super::jury::JuryProgram;
use super::transcript::{Speaker, Transcript};
use super::{Judgement, Task};
use crate::content::Content;
use crate::model::{RunError, Stop, Verdict};
use crate::problem::Protocol;
use crate::process::{Ending, Exit, Finished, Stdio, discard_until};

/// One side may go on this long after the other has failed: the interactor to finish rejecting what it
/// has read, or the solver to end, so that its figures are known.
const GRACE_PERIOD: Duration = Duration::from_millis(150);
/// An interactor that was waiting for the solver ends sooner than this once the solver has.
const MAX_EXIT_DELAY: Duration = Duration::from_millis(500);
/// The interactor waits as long as the solver does, so its wall time is bounded only from the solver's end.
const UNBOUNDED: Duration = Duration::from_hours(30 * 24);

pub struct Interaction {
    /// The solver has no exit if it was stopped because it had been rejected.
    pub solver: Option<Exit>,
    pub judgement: Result<Judgement, RunError>,
    /// The interactor rejected the solver, or failed itself, without having seen the solver end.
    pub interactor_was_first: bool,
    /// The interactor had to be killed, or was not listening when the solver ended.
    pub interactor_stalled: bool,
    /// The interactor spent this long computing, or waiting for a core.
    pub interactor_busy: Duration,
    /// A testlib interactor or a manager wrote this for the checker.
    pub output: Option<Content>,
}

/// A release is the moment from which the interactor can see that the solver has ended.
struct Release {
    at: Instant,
    /// The interactor had ended or closed its output by then.
    had_left: bool,
}

/// A channel carries one direction of the interaction.
struct Channel {
    writer: PipeWriter,
    reader: PipeReader,
    /// This keeps the pipe open after the reading program has ended.
    spare_reader: PipeReader,
}

impl Channel {
    fn new<'a>(
        speaker: Speaker,
        transcript: Option<&'a Transcript>,
        scope: &'a Scope<'a, '_>,
    ) -> io::Result<Self> {
        let (mut reader, writer) = io::pipe()?;
        if let Some(transcript) = transcript {
            let (relayed, to) = io::pipe()?;
            let from = std::mem::replace(&mut reader, relayed);
            thread::Builder::new().spawn_scoped(scope, move || transcript.relay(speaker, from, to))?;
        }
        Ok(Self { writer, spare_reader: reader.try_clone()?, reader })
    }
}

pub fn interact(
    interactor: &JuryProgram<'_>,
    task: Task<'_>,
    solver: impl FnOnce(PipeReader, PipeWriter, Stop<'_>) -> Result<Finished, RunError>,
    transcript: Option<&Path>,
    stop: Stop<'_>,
) -> Result<Interaction, RunError> {
    let transcript = transcript.map(Transcript::create).transpose()?;
    // `ended` holds when the interactor ended, and whether it rejected the solver or failed.
    let (released, ended) = (&OnceLock::<Release>::new(), &OnceLock::<(Instant, bool)>::new());
    let (solver, (judgement, finished)) = thread::scope(|scope| {
        let channel = |speaker| Channel::new(speaker, transcript.as_ref(), scope);
        let (questions, replies) = (channel(Speaker::Interactor)?, channel(Speaker::Solver)?);
        let held = replies.writer.try_clone()?;
        let jury = thread::Builder::new().spawn_scoped(scope, move || {
            let is_late = || {
                released.get().is_some_and(|release| release.at.elapsed() > interactor.program.limits.time)
            };
            let stdio = Stdio::Piped { input: replies.reader, output: questions.writer };
            let finished = interactor.run(task, None, stdio, UNBOUNDED, &|| stop() || is_late());
            let judgement = match &finished {
                Ok(finished) => {
                    interactor.judgement(finished, released.get().is_some_and(|release| !release.had_left))
                }
                Err(RunError::Stopped) if !stop() => {
                    Err(RunError::Jury(format!("the interactor {}", interactor.too_slow())))
                }
                Err(error) => Err(error.clone()),
            };
            let _ = ended.set((Instant::now(), is_failure(&judgement)));
            discard_until(&replies.spare_reader, || released.get().is_some());
            (judgement, finished.ok().map(|jury_run| jury_run.finished))
        })?;

        let is_rejected =
            || ended.get().is_some_and(|&(since, failed)| failed && since.elapsed() > GRACE_PERIOD);
        let solver = solver(questions.reader, replies.writer, &|| stop() || is_rejected());
        let has_failed = solver.as_ref().is_ok_and(|solver| solver.exit.ending != Ending::Exited(0));
        let since = Instant::now();
        let had_left = ended.get().is_some()
            || discard_until(&questions.spare_reader, || !has_failed || since.elapsed() > GRACE_PERIOD);
        let _ = released.set(Release { at: Instant::now(), had_left });
        drop(held);
        discard_until(&questions.spare_reader, || ended.get().is_some());
        io::Result::Ok((solver, jury.join().map_err(|_| io::Error::other("its thread failed"))?))
    })
    .context("cannot connect the interactor; lower --jobs")?;
    transcript.map(Transcript::finish).transpose()?;

    let solver = match solver {
        Err(RunError::Stopped) if !stop() => None,
        solver => Some(solver?.exit),
    };
    let exit = finished.as_ref().map(|finished| &finished.exit);
    let interactor_busy = exit.map_or(Duration::ZERO, |exit| exit.cpu + exit.waited);
    let ended_at = ended.get().map(|&(at, _)| at);
    let lingered = ended_at.zip(released.get()).map(|(at, release)| at.saturating_duration_since(release.at));
    let was_killed = exit.is_none_or(|exit| matches!(exit.ending, Ending::Exceeded(_) | Ending::Starved));
    let output = finished.and_then(|mut finished| match interactor.protocol {
        Protocol::Testlib => finished.taken.pop()?,
        _ => interactor.reports_to_checker.then_some(finished.output),
    });
    Ok(Interaction {
        solver,
        interactor_was_first: released.get().is_some_and(|release| release.had_left)
            && is_failure(&judgement),
        interactor_stalled: was_killed || lingered > Some(MAX_EXIT_DELAY + interactor_busy),
        interactor_busy,
        judgement,
        output,
    })
}

fn is_failure(judgement: &Result<Judgement, RunError>) -> bool {
    !judgement.as_ref().is_ok_and(|judgement| judgement.verdict != Verdict::WrongAnswer)
}
