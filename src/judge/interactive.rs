//! One strategy on one case, in talk with an interactor.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use super::case::{CaseJudge, Checked, Conditions};
use super::{notes, verdict};
use crate::check::{self, Interaction, Judgement, JuryProgram, Task};
use crate::content::Content;
use crate::model::{RunError, Stop};
use crate::process::{Stdio, Tried};
use crate::strategy::{AttemptLimits, Runner};

impl<'a> CaseJudge<'a> {
    pub(super) fn interactor(&self) -> Option<&JuryProgram<'a>> {
        self.checkers.as_ref().ok()?.interactor.as_ref()
    }

    pub(super) fn talk(
        &self,
        runner: &Runner<'_>,
        interactor: &JuryProgram<'_>,
        task: Task<'_>,
        transcript: Option<&Path>,
        Conditions { time_factor, stop, .. }: Conditions<'_>,
    ) -> Tried<Result<Interaction, RunError>> {
        let limits = runner.limits();
        // A second try lets the solver wait out the time that the interactor is promised.
        let grace = Cell::new(Duration::ZERO);
        let may_be_slowed_by_load = |interaction: &Interaction| {
            if self.setup.problem.check.waits_for_interactor
                && verdict::was_kept_waiting(interaction, &limits)
            {
                grace.set(interactor.program.limits.time);
            }
            verdict::is_doubtful_interaction(interaction, &limits)
        };
        let solver = |input, output, stop: Stop<'_>| {
            let attempt_limits = AttemptLimits { output: 0, time_factor, grace: grace.get() };
            runner.run_interactive(task, Stdio::Piped { input, output }, attempt_limits, stop)
        };
        let run_interactive = || check::interact(interactor, task, solver, transcript, stop);
        self.retries.run(run_interactive, |talked| talked.as_ref().is_ok_and(may_be_slowed_by_load))
    }

    pub(super) fn interact(
        &self,
        runner: &Runner<'_>,
        interactor: &JuryProgram<'_>,
        task: Task<'_>,
        transcript: Option<&Path>,
        conditions: Conditions<'_>,
    ) -> Result<Checked, RunError> {
        let (limits, stop) = (runner.limits(), conditions.stop);
        let Tried { result, retried } = self.talk(runner, interactor, task, transcript, conditions);
        let interaction = result?;
        let mut judgement = verdict::of_interaction(&interaction, &limits, runner.out_of_memory())?;
        interaction.judgement.iter().for_each(|said| judgement.keep_found(said));
        let Interaction { solver, output, .. } = interaction;
        // A testlib interactor may only take the solver's results down, and leave the verdict to the checker.
        let output = output.unwrap_or_default();
        let mut note = None;
        let has_answer = task.answer.is_some_and(|answer| answer.len() > 0);
        let has_checker = !self.setup.problem.check.checkers.is_empty();
        if judgement.score > 0.0 && (has_checker || (has_answer && output.len() > 0)) {
            let checked = self.check(task, &output, stop)?;
            if checked.score < judgement.score {
                let message = format!("in the interactor's output file: {}", checked.message);
                judgement = Judgement { message, ..checked };
            } else if self.setup.problem.check.relative().is_some() {
                judgement.value = checked.value.or(judgement.value);
            }
        } else if judgement.score > 0.0 && output.len() > 0 && self.setup.problem.check.relative().is_none() {
            note = Some(notes::UNCHECKED);
        }
        let stderr = solver.as_ref().map(|exit| Content::Bytes(exit.stderr.clone()));
        let judgement = self.with_value(judgement, task, &output, stderr.as_ref(), stop)?;
        Ok(Checked { exit: solver, retried, note, ..judgement.into() })
    }
}
