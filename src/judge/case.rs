//! One strategy on one case.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, anyhow};

use super::verdict;
use crate::check;
use crate::config::Settings;
use crate::content::Content;
use crate::model::{Case, CaseResult, Stop, Verdict};
use crate::process::{Finished, Retries, Unfinished};
use crate::program::Unready;
use crate::strategy::Runner;

pub struct CaseJudge<'a> {
    settings: &'a Settings,
    retries: &'a Retries,
    /// The cases whose input had to be cleaned.
    cleaned: Mutex<BTreeSet<Arc<str>>>,
}

impl<'a> CaseJudge<'a> {
    pub fn new(settings: &'a Settings, retries: &'a Retries) -> Self {
        Self { settings, retries, cleaned: Mutex::default() }
    }

    pub fn judge(&self, runner: &Result<Runner<'_>, Unready>, case: &Case, stop: Stop<'_>) -> CaseResult {
        match self.try_judge(runner, case, stop) {
            Ok(result) => result,
            Err(Unfinished::Stopped) => skipped(case),
            Err(Unfinished::Trouble(cause)) => CaseResult::unmeasured(&case.name, Verdict::JudgeError, cause),
        }
    }

    fn try_judge(
        &self,
        runner: &Result<Runner<'_>, Unready>,
        case: &Case,
        stop: Stop<'_>,
    ) -> Result<CaseResult, Unfinished> {
        if stop() {
            return Err(Unfinished::Stopped);
        }
        let (input, answer) = (self.input(case)?, answer(&case.answer)?);
        let runner = match runner {
            Ok(runner) => runner,
            Err(unready) => {
                let (verdict, words) = verdict::of_unready(unready);
                return Ok(CaseResult::unmeasured(&case.name, verdict, verdict::brief(words)));
            }
        };
        let limits = runner.limits();
        let output_limit = limits.output_for(answer.len());
        let (finished, retried) = self.retries.run(
            || if stop() { Err(Unfinished::Stopped) } else { runner.run(&input, output_limit, stop) },
            |finished| finished.as_ref().is_ok_and(|finished| verdict::is_doubtful(&finished.exit, &limits)),
        );
        let Finished { exit, mut output } = finished?;
        let (verdict, message) = match verdict::fault(&exit, &limits, output_limit, runner.out_of_memory()) {
            Some(fault) => fault,
            None => {
                let compared = output.decode().and_then(|_| check::difference(&answer, &output));
                let difference = compared.context("cannot compare the output with the answer")?;
                difference
                    .map_or((Verdict::Accepted, String::new()), |message| (Verdict::WrongAnswer, message))
            }
        };
        let memory_kib = exit.memory.map(|bytes| bytes / 1024);
        Ok(CaseResult {
            name: case.name.clone(),
            verdict,
            cpu: Some(exit.cpu),
            wall: Some(exit.wall),
            memory_kib,
            message,
            retried,
        })
    }

    fn input(&self, case: &Case) -> anyhow::Result<Content> {
        let failed = || format!("cannot read {}", case.input.display());
        let mut input = Content::open(&case.input).with_context(failed)?;
        if !self.settings.raw_input && input.clean().with_context(failed)? {
            self.cleaned.lock().unwrap_or_else(PoisonError::into_inner).insert(case.name.clone());
        }
        Ok(input)
    }

    pub fn notes(self) -> Option<String> {
        let cleaned = self.cleaned.into_inner().unwrap_or_else(PoisonError::into_inner);
        let which = match (cleaned.first()?, cleaned.len() - 1) {
            (first, 0) => format!("the input of {first}"),
            (first, more) => format!("the inputs of {first} and {more} more"),
        };
        Some(format!(
            "cleaned {which} of CRLF, a byte-order mark or UTF-16; --raw-input passes inputs as they are"
        ))
    }
}

fn answer(path: &Path) -> anyhow::Result<Content> {
    let read = Content::open(path).and_then(|mut answer| answer.decode().map(|_| answer));
    read.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            anyhow!("the answer file {} is missing; add it, or remove the input", path.display())
        }
        _ => anyhow!("cannot read {}: {error}", path.display()),
    })
}

pub fn skipped(case: &Case) -> CaseResult {
    CaseResult::unmeasured(&case.name, Verdict::Skipped, String::new())
}
