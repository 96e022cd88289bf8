//! Generates inputs outside any suite, and validates, answers, tries, shrinks and saves them.

mod save;
mod search;
mod shrink;
mod text;

use std::time::Instant;

use anyhow::Context;

use crate::check::JuryProgram;
use crate::content::Content;
use crate::judge::{Engine, Judged, OpenCase, Validators};
use crate::model::{CaseResult, Failure, Note, RunError, Stop, Verdict};
use crate::problem::Problem;
use crate::process::Exit;
use crate::strategy::Built;
pub use save::{Saver, ensure_writable, layout_warning};
pub use search::{Hit, first};
pub use shrink::shrink;
#[cfg(any(test, fuzzing))]
pub use text::TextShrinker;

/// A generator is taken to ignore its seed if this many seeds give the same input.
const SEEDS_COMPARED: u64 = 20;

pub struct Trials<'a> {
    pub engine: &'a Engine<'a>,
    /// The reference's outputs are the answers.
    reference: &'a Built<'a>,
    /// The built-in problem makes inputs where there is no generator.
    generator: Option<JuryProgram<'a>>,
    pub validators: &'a Validators<'a>,
}

pub struct Trial {
    pub case: OpenCase,
    /// The verdict is `JE` if anything but the strategy failed.
    pub result: CaseResult,
    pub output: Option<Content>,
    exit: Option<Exit>,
    pass: usize,
    seconds: f64,
}

impl<'a> Trials<'a> {
    /// Builds the generator. Fails if that, a validator, a checker or the reference did not build.
    pub fn prepare(
        engine: &'a Engine<'a>,
        reference: &'a Built<'a>,
        stop: Stop<'_>,
    ) -> Result<Self, RunError> {
        let generator = engine
            .setup()
            .problem
            .inputs
            .generator
            .as_ref()
            .map(|path| engine.workspace.build_generator(path, stop));
        let trials =
            Self { engine, reference, generator: generator.transpose()?, validators: engine.validators()? };
        engine.build_failure(reference).map_or(Ok(trials), |failure| Err(reference_error(failure)))
    }

    pub fn problem(&self) -> &'a Problem {
        self.engine.setup().problem
    }

    pub fn generate(&self, seed: u64, stop: Stop<'_>) -> Result<Content, RunError> {
        let Problem { inputs, built_in, .. } = self.problem();
        match &self.generator {
            Some(generator) => generator.generate(seed, inputs, stop),
            None => Ok(Content::Bytes(built_in.context("there is no generator")?.generate(seed))),
        }
    }

    pub fn seed_warning(&self, first_seed: u64, stop: Stop<'_>) -> Option<Note> {
        let input = |offset: u64| self.generate(first_seed + offset, stop).ok()?.digest().ok();
        let first = input(0)?;
        let sign = if (0..2).any(|_| input(0).is_some_and(|again| again != first)) {
            "one seed gave different inputs, so no result can be repeated"
        } else if (1..SEEDS_COMPARED).all(|offset| input(offset) == Some(first)) {
            "every seed gives the same input. The seed is its first argument"
        } else {
            return None;
        };
        Some(Note::warning(format!("the generator ignores its seed: {sign}")))
    }

    pub fn case_of(&self, name: &str, input: Content) -> Result<OpenCase, RunError> {
        Ok(self.engine.cases.of_input(name.into(), input).context("cannot read the input")?)
    }

    pub fn ensure_legal(&self, case: &OpenCase, stop: Stop<'_>) -> Result<(), RunError> {
        let Some(reason) = self.validators.inspect(case.task(), stop)?.objection else { return Ok(()) };
        let fix =
            if self.validators.programs.is_empty() { "; for other limits, give --validator" } else { "" };
        Err(RunError::Jury(format!("the generator's input is not legal: {reason}{fix}")))
    }

    /// Sets the case's answer to the reference's output. An interactive problem needs one only for a checker.
    pub fn answer(&self, case: &mut OpenCase, stop: Stop<'_>) -> Result<(), RunError> {
        if self.problem().check.reads_answers() {
            let answer = self.engine.solve(self.reference, case, stop).map_err(reference_error)?;
            self.engine.cases.set_answer(case, answer).context("cannot read the reference's output")?;
        }
        Ok(())
    }

    /// Fails if the reference itself would not pass the case, so that no strategy is blamed for it.
    pub fn ensure_reference_passes(&self, case: &OpenCase, stop: Stop<'_>) -> Result<(), RunError> {
        let Some(answer) = &case.answer else {
            let CaseResult { verdict, message, .. } = self.engine.attempt(self.reference, case, stop).result;
            return match verdict {
                Verdict::Accepted => Ok(()),
                _ => Err(reference_error(verdict.because(message))),
            };
        };
        match self.engine.check(case, answer, stop)?.verdict {
            Verdict::Accepted => Ok(()),
            _ => Err(RunError::Jury("the checker rejects the reference's own output".to_owned())),
        }
    }

    pub fn run(
        &self,
        runner: &Built<'_>,
        name: &str,
        input: Content,
        stop: Stop<'_>,
    ) -> Result<Trial, RunError> {
        let (started, mut case) = (Instant::now(), self.case_of(name, input)?);
        let mut judge = || {
            self.ensure_legal(&case, stop)?;
            self.answer(&mut case, stop)?;
            let judged = self.engine.attempt(runner, &case, stop);
            if judged.result.verdict.is_failure() {
                self.ensure_reference_passes(&case, stop)?;
            }
            Ok(judged)
        };
        let Judged { result, output, exit, pass, .. } =
            judge().unwrap_or_else(|error| Judged::failed(&case.name, error));
        Ok(Trial { case, result, output, exit, pass, seconds: started.elapsed().as_secs_f64() })
    }
}

fn reference_error(Failure { verdict, message }: Failure) -> RunError {
    match verdict {
        Verdict::Skipped => RunError::Stopped,
        Verdict::JudgeError => RunError::Judge(message),
        _ => RunError::Judge(format!("the reference failed, with {verdict}: {message}")),
    }
}
