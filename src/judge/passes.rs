//! One case of a multi-pass problem.

use anyhow::Context;

use super::case::Checked;
use crate::check::{JuryFile, Pass, Task};
use crate::model::RunError;

/// Runs the strategy again for as long as the checker writes another input. Each pass has the whole
/// of each limit, so the figures are those of the pass that used the most.
pub fn in_passes(
    first: Task<'_>,
    most: usize,
    once: impl Fn(Task<'_>, usize) -> Result<Checked, RunError>,
) -> Result<Checked, RunError> {
    let mut last = once(Task { pass: Pass::First, ..first }, 1)?;
    for pass in 2.. {
        let Some(feedback) = last.judgement.next.take() else { break };
        if pass > most {
            return Err(RunError::Jury(format!(
                "the checker asked for more than {most} passes; fix it, or raise `validation_passes`"
            )));
        }
        let input = &feedback.next_input().context("cannot read nextpass.in")?;
        let task = Task {
            input: JuryFile { content: input, path: None },
            pass: Pass::Later(feedback.path()),
            ..first
        };
        let before = std::mem::replace(&mut last, once(task, pass)?);
        if let Some((exit, before)) = last.exit.as_mut().zip(before.exit) {
            (exit.cpu, exit.wall) = (exit.cpu.max(before.cpu), exit.wall.max(before.wall));
            exit.memory = exit.memory.max(before.memory);
        }
        last.pass = pass;
        last.retried |= before.retried;
        last.judgement.keep_found(&before.judgement);
        if last.judgement.verdict.is_failure() {
            last.judgement.message = format!("in pass {pass}: {}", last.judgement.message);
        }
    }
    Ok(last)
}
