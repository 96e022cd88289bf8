//! How a built-in problem reaches the engine.

use super::{Bound, Candidates, Limits, Stop};

/// Every thread that runs a [`Solver`] has a stack of this size.
pub const SOLVER_STACK_BYTES: usize = 64 << 20;
/// One level of a recursive search needs less than this, even in an unoptimised build.
const FRAME_BYTES: usize = 1024;
/// Asking whether to stop costs a system call, so it is done only after a fraction of a millisecond's work.
const STEPS_BETWEEN_CHECKS: usize = 1 << 16;

pub trait BuiltInProblem: Sync {
    fn name(&self) -> &'static str;

    /// Returns the limits of the original contest.
    fn limits(&self) -> Limits;

    /// Returns a good suite, whose cases are in folders.
    fn suite(&self) -> &'static include_dir::Dir<'static>;

    /// The first solver is the default.
    fn solvers(&self) -> &'static [Solver];

    /// Says where an input goes wrong, if its solvers could not read it.
    fn parse_error(&self, input: &[u8]) -> Option<String>;

    /// Says why an input is not legal, if it is malformed or past the problem's limits.
    fn violation(&self, input: &[u8]) -> Option<String>;

    /// Lists the extremes that a good suite has, and which of them this input reaches.
    fn bounds(&self, input: &[u8]) -> Vec<Bound>;

    /// Makes a legal input, which is always the same for one seed.
    fn generate(&self, seed: u64) -> Vec<u8>;

    /// Offers smaller inputs, cut in another way in each pass. Returns `None` after the last pass.
    fn smaller(&self, input: &[u8], pass: usize) -> Option<Candidates>;
}

/// A solver turns an input into an output inside docket's own process.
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

    /// Runs work that frees the memory that it declares.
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
