//! How a built-in problem reaches the engine.

use std::path::Path;

use super::{Bound, Candidates, Limits, Stop};

/// The stack of every thread that runs a [`Solver`].
pub const SOLVER_STACK_BYTES: usize = 64 << 20;
/// Generous for one level of a recursive search, in an unoptimised build too.
const FRAME_BYTES: usize = 1024;
/// A fraction of a millisecond's work: asking whether to stop costs a system call.
const STEPS_BETWEEN_CHECKS: usize = 1 << 16;

/// A problem that docket can solve by itself.
pub trait BuiltInProblem: Sync {
    fn name(&self) -> &'static str;

    /// The contest's.
    fn limits(&self) -> Limits;

    /// The files of a good suite, by their paths in it.
    fn suite(&self) -> Vec<(&'static Path, &'static [u8])>;

    /// The first is the default.
    fn solvers(&self) -> &'static [Solver];

    /// Says where an input goes wrong, if its solvers could not read it.
    fn parse_error(&self, input: &[u8]) -> Option<String>;

    /// Says why an input is not legal, if it is malformed or past the problem's limits.
    fn violation(&self, input: &[u8]) -> Option<String>;

    /// The extremes that a good suite has, and which of them this input reaches.
    fn bounds(&self, input: &[u8]) -> Vec<Bound>;

    /// A legal input, always the same for one seed.
    fn generate(&self, seed: u64) -> Vec<u8>;

    /// Smaller inputs, by one way of cutting after another. `None` past the last.
    fn smaller(&self, input: &[u8], pass: usize) -> Option<Candidates>;
}

/// A built-in strategy: it turns an input into an output inside docket's own process.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    pub name: &'static str,
    pub solve: fn(&[u8], &mut Budget<'_>) -> Result<String, SolveError>,
}

#[derive(Debug, PartialEq)]
pub enum SolveError {
    BadInput(String),
    Stopped,
    OutOfMemory,
}

/// A thread cannot be killed, so a solver keeps to its limits by declaring its work here.
pub struct Budget<'a> {
    steps_until_check: usize,
    memory_left: u64,
    stop: Stop<'a>,
}

impl<'a> Budget<'a> {
    pub fn new(memory: u64, stop: Stop<'a>) -> Self {
        Self { steps_until_check: STEPS_BETWEEN_CHECKS, memory_left: memory, stop }
    }

    /// Declares work, in steps of about a nanosecond.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), SolveError> {
        match self.steps_until_check.checked_sub(steps) {
            Some(left) => self.steps_until_check = left,
            None if (self.stop)() => return Err(SolveError::Stopped),
            None => self.steps_until_check = STEPS_BETWEEN_CHECKS,
        }
        Ok(())
    }

    /// Declares memory that will be held until the solver returns.
    pub fn reserve(&mut self, bytes: usize) -> Result<(), SolveError> {
        self.memory_left = self.memory_left.checked_sub(bytes as u64).ok_or(SolveError::OutOfMemory)?;
        Ok(())
    }

    /// For work that gives back the memory that it declares.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let memory_left = self.memory_left;
        let result = work(self);
        self.memory_left = memory_left;
        result
    }

    /// Declares a recursion this many levels deep.
    pub fn recurse(&self, levels: usize) -> Result<(), SolveError> {
        if levels < SOLVER_STACK_BYTES / FRAME_BYTES { Ok(()) } else { Err(SolveError::OutOfMemory) }
    }
}
