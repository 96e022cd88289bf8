//! The problem's own programs that deal in inputs: one that makes them, and one that says which are legal.

use std::ffi::OsString;

use anyhow::{Context, anyhow};

use super::{Jury, Protocol};
use crate::content::Content;
use crate::model::{Stop, readable};
use crate::process::{Argument, Finished, Job, Stdio, Unfinished};

const KATTIS_VALID: i32 = 42;

impl Jury<'_> {
    pub fn generate(&self, seed: u64, more: &[String], stop: Stop<'_>) -> Result<Content, Unfinished> {
        let words: Vec<OsString> = [seed.to_string()].iter().chain(more).map(Into::into).collect();
        let arguments: Vec<_> = words.iter().map(|word| Argument::Text(word)).collect();
        let (code, finished) = self.run_alone(&arguments, None, stop)?;
        match code {
            0 if finished.output.len() > 0 => Ok(finished.output),
            0 => Err(self.failure("printed nothing; it must print one input", &finished)),
            _ => Err(self.failure(&format!("exited with code {code}"), &finished)),
        }
    }

    /// What the validator says against an input, if it is not legal.
    pub fn objection(&self, input: &Content, stop: Stop<'_>) -> Result<Option<String>, Unfinished> {
        let (code, finished) = self.run_alone(&[], Some(input), stop)?;
        if code == if self.protocol == Protocol::Kattis { KATTIS_VALID } else { 0 } {
            return Ok(None);
        }
        let printed = finished.output.slice(0, 4096).context("cannot read what the validator wrote")?;
        let hint = match code {
            KATTIS_VALID => ", which means valid only under --protocol kattis",
            _ => "",
        };
        let words = format!(
            "exit code {code}{hint}\n{}\n{}",
            readable(&printed).trim(),
            readable(&finished.exit.stderr)
        );
        Ok(Some(words.replace("\n\n", "\n").trim_end().to_owned()))
    }

    fn run_alone(
        &self,
        arguments: &[Argument<'_>],
        input: Option<&Content>,
        stop: Stop<'_>,
    ) -> Result<(i32, Finished), Unfinished> {
        let job = Job::new(&self.program.command, self.bounds(self.program.limits.time));
        let finished = self.launchers.run(Job { arguments, stdio: Stdio::Captured(input), ..job }, stop)?;
        let code = self.exit_code(finished.exit.ending).map_err(|cause| self.failure(&cause, &finished))?;
        Ok((code, finished))
    }

    fn failure(&self, cause: &str, finished: &Finished) -> Unfinished {
        anyhow!("{}", format!("the {} {cause}\n{}", self.role, readable(&finished.exit.stderr)).trim_end())
            .into()
    }
}
