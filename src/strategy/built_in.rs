//! Runs a built-in solver on the calling thread, and describes that as if it had been a process.

use std::time::Instant;

use anyhow::Context;

use super::Attempt;
use crate::content::Content;
use crate::model::{Budget, Limits, RunError, SolveError, Solver, Stop};
use crate::process::{Ending, Exit, Resource, thread_cpu_time};

pub fn run(
    solver: &Solver,
    input: &Content,
    limits: &Limits,
    output_limit: u64,
    stop: Stop<'_>,
) -> Result<Attempt, RunError> {
    let input = input.bytes().context("cannot read the input")?;
    let Timed { exit, value: output } = within_limits(limits, stop, |budget| (solver.solve)(&input, budget))?;
    Ok(Attempt::in_process(exit, output, output_limit))
}

pub struct Timed<T> {
    pub exit: Exit,
    /// Work that passed a limit has no value.
    pub value: Option<T>,
}

/// Times some work of a built-in problem.
pub fn within_limits<T>(
    limits: &Limits,
    stop: Stop<'_>,
    work: impl FnOnce(&mut Budget<'_>) -> Result<T, SolveError>,
) -> Result<Timed<T>, RunError> {
    let (cutoff, started, cpu_before) = (limits.cutoff(), Instant::now(), thread_cpu_time());
    let result = work(&mut Budget::new(limits.memory, &|| stop() || thread_cpu_time() - cpu_before > cutoff));
    let (cpu, wall) = (thread_cpu_time() - cpu_before, started.elapsed());
    let (ending, value) = match result {
        Ok(value) => (Ending::Exited(0), Some(value)),
        Err(SolveError::BadInput(cause)) => return Err(malformed(&cause)),
        Err(SolveError::Stopped) if stop() => return Err(RunError::Stopped),
        Err(SolveError::Stopped) => (Ending::Exceeded(Resource::Cpu), None),
        Err(SolveError::OutOfMemory) => (Ending::Exceeded(Resource::Memory), None),
    };
    Ok(Timed { exit: Exit::timed(ending, cpu, wall), value })
}

pub fn malformed(cause: &str) -> RunError {
    RunError::Judge(format!("the input is malformed: {cause}"))
}
