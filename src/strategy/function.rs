//! A strategy that is a function in this process: a library user's own, or a test's stand-in for a program.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::Context;

use super::{Attempt, Timed, within_limits};
use crate::content::Content;
use crate::model::{Limits, RunError, Stop};
use crate::process::Ending;

/// A Rust program that panics exits like this.
const PANICKED: Ending = Ending::Exited(101);

/// The function takes an input, the limits, and the most bytes that it may write.
type Execute = dyn Fn(&Content, &Limits, u64, Stop<'_>) -> Result<Attempt, RunError> + Send + Sync;

#[derive(Clone)]
pub struct Function(pub Arc<Execute>);

impl Function {
    pub fn of_text(solve: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |input, limits, output_limit, stop| {
            let input = input.bytes().context("cannot read the input")?;
            let input = str::from_utf8(&input).context("the input is not UTF-8, which a function needs")?;
            let Timed { mut exit, value: outcome } =
                within_limits(limits, stop, |_| Ok(catch_unwind(AssertUnwindSafe(|| solve(input)))))?;
            let output = outcome.transpose().unwrap_or_else(|panic| {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                (exit.ending, exit.stderr) =
                    (PANICKED, format!("panic: {}", message.unwrap_or_default()).into());
                None
            });
            Ok(Attempt::in_process(exit, output, output_limit))
        }))
    }
}
