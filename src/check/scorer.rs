//! Runs a scorer, which says whether an output is legal and what its value is.

use anyhow::Context;

use super::printed::{data_in, value_in, without_figures};
use super::{Judgement, JuryProgram, Task};
use crate::content::Content;
use crate::model::{RunError, Stop, readable};
use crate::process::{Argument, Finished, GivenFile, Job, Stderr};

const MESSAGE_BYTES: usize = 2048;

impl JuryProgram<'_> {
    pub fn score(&self, task: Task<'_>, output: &Content, stop: Stop<'_>) -> Result<Finished, RunError> {
        let path = task.input.path.filter(|_| !self.launchers.is_confined());
        let input = path.map_or(Argument::Private("input"), |path| Argument::Text(path.as_os_str()));
        let mut given = vec![GivenFile { name: "output", content: output }];
        given.extend(path.is_none().then_some(GivenFile { name: "input", content: task.input.content }));
        let job = Job {
            arguments: &[input, Argument::Private("output")],
            stderr: Stderr::InOutput,
            given: &self.program.with_working_files(given, &[]),
            ..self.job()
        };
        self.launchers.run(job, stop)
    }

    /// Reads what the scorer said. A legal output has a value, and an illegal one the scorer's reason.
    pub fn judgement_of_score(
        &self,
        Finished { exit, output, .. }: &Finished,
    ) -> Result<Judgement, RunError> {
        let text = output.bytes().context("cannot read what the scorer wrote")?;
        let end = readable(&text[text.len().saturating_sub(MESSAGE_BYTES)..]);
        let message = without_figures(&end).trim().to_owned();
        let judgement = match self.exit_code(exit.ending).map_err(|cause| self.error(&cause, &message))? {
            0 => {
                let value = value_in(&text).map_err(|cause| self.error(&cause, &message))?;
                Judgement { value: Some(value), ..Judgement::scored(1.0, message) }
            }
            code => Judgement::scored(0.0, format!("the scorer exited with {code}")).with_last_line(&message),
        };
        Ok(Judgement { data: data_in(&text), ..judgement })
    }
}
