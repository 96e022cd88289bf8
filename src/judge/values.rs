//! Gives a legal output its value.

use anyhow::{Context, anyhow};

use super::case::CaseJudge;
use super::verdict::abridged;
use crate::check::{Judgement, Task, value_in, without_figures};
use crate::content::Content;
use crate::model::{RunError, Stop, Verdict, readable};
use crate::problem::Values;
use crate::process::{Finished, Tried};

const ZERO: &str = "the value is 0, which marks an illegal output (--allow-zero takes it as legal)";

impl CaseJudge<'_> {
    /// Takes the value from the scorer, or else from the checker, or else from the strategy's standard error.
    /// A handed-in output has no `stderr`.
    pub fn with_value(
        &self,
        mut judgement: Judgement,
        task: Task<'_>,
        output: &Content,
        stderr: Option<&Content>,
        stop: Stop<'_>,
    ) -> Result<Judgement, RunError> {
        let is_final_pass = judgement.verdict == Verdict::Accepted && judgement.next.is_none();
        let Some(values) = self.setup.problem.check.relative().filter(|_| is_final_pass) else {
            return Ok(judgement);
        };
        if let Some(scorer) = &self.checkers.as_ref().map_err(Clone::clone)?.scorer {
            let was_starved =
                |ran: &Result<Finished, _>| ran.as_ref().is_ok_and(|ran| ran.exit.was_starved());
            let Tried { result, .. } = self.retries.run(|| scorer.score(task, output, stop), was_starved);
            judgement = scorer.judgement_of_score(&result?)?;
        } else if judgement.value.is_none() {
            judgement = self.printed_value(values, stderr)?;
        }
        if judgement.value == Some(0.0) && !values.allows_zero {
            let reason = judgement.team_message().to_owned();
            let with_zero = |reason: &str| format!("{reason}\n{ZERO}").trim_start().to_owned();
            let rejected =
                Judgement::scored(0.0, with_zero(&judgement.message)).with_team_message(with_zero(&reason));
            return Ok(Judgement { data: judgement.data, ..rejected });
        }
        Ok(judgement)
    }

    fn printed_value(&self, values: &Values, stderr: Option<&Content>) -> Result<Judgement, RunError> {
        let check = &self.setup.problem.check;
        let has_jury = !check.checkers.is_empty() || check.interactor.is_some();
        // A program that has to be confined must not fill in a value that the checker left out.
        if has_jury && values.tester.is_none() && self.setup.options.is_confined() {
            return Err(anyhow!(
                "the checker accepted the output and gave it no points; have it give some, or add --scorer"
            )
            .into());
        }
        let stderr = stderr.context("only a program can print its own value; give --scorer")?;
        let text = stderr.bytes().context("cannot read standard error")?;
        let said = || abridged(&without_figures(&readable(&text[text.len().saturating_sub(4096)..])));
        let value = value_in(&text).map_err(|cause| match values.tester {
            Some(_) => anyhow!("{}", format!("the tester {cause}\n{}", said()).trim_end()),
            None => {
                anyhow!("on standard error, the solver {cause}; have it print its value, or give --scorer")
            }
        })?;
        // A tester says why before it prints a score of 0.
        let message = if value == 0.0 { said() } else { String::new() };
        Ok(Judgement { value: Some(value), ..Judgement::scored(1.0, message) })
    }
}
