//! A library user's own function, run on the calling thread.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::Context;

use super::{Attempt, within_limits};
use crate::content::Content;
use crate::model::{Limits, RunError, Stop};
use crate::process::Ending;

/// As a Rust program that panics exits.
const PANICKED: Ending = Ending::Exited(101);

#[derive(Clone)]
pub struct Function(Arc<dyn Fn(&str) -> String + Send + Sync>);

impl Function {
    pub fn new(solve: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self(Arc::new(solve))
    }

    pub fn run(
        &self,
        input: &Content,
        limits: &Limits,
        output_limit: u64,
        stop: Stop<'_>,
    ) -> Result<Attempt, RunError> {
        let input = input.bytes().context("cannot read the input")?;
        let input = str::from_utf8(&input).context("the input is not UTF-8, which a function needs")?;
        let (mut exit, outcome) =
            within_limits(limits, stop, |_| Ok(catch_unwind(AssertUnwindSafe(|| self.0(input)))))?;
        let output = outcome.transpose().unwrap_or_else(|panic| {
            let words =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            (exit.ending, exit.stderr) = (PANICKED, format!("panic: {}", words.unwrap_or_default()).into());
            None
        });
        Ok(Attempt::in_process(exit, output, output_limit))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Function")
    }
}
