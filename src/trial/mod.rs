//! Inputs that are in no suite: made, checked, answered by a reference, tried, shrunk and saved.

mod save;
mod search;
mod shrink;
mod text;

use std::time::Instant;

use anyhow::Context;

use crate::check::{Inspection, Jury, Task};
use crate::config::Settings;
use crate::content::Content;
use crate::judge::{Judged, Judging, OpenCase};
use crate::model::{BuiltInProblem, CaseResult, Failure, Note, RunError, Stop, Verdict};
pub use save::{Saver, layout_warning, save_folder_is_usable};
pub use search::first;
pub use shrink::shrink;
#[cfg(any(test, fuzzing))]
pub use text::TextShrinker;

/// A generator is taken to ignore its seed if this many give one input.
const SEEDS_COMPARED: u64 = 20;

pub struct Trials<'a> {
    pub judging: &'a Judging<'a>,
    settings: &'a Settings,
    /// The run whose outputs are the answers.
    reference: usize,
    /// It stands in for a generator and a validator that were not given.
    problem: Option<&'static dyn BuiltInProblem>,
    generator: Option<Jury<'a>>,
    validators: &'a [Jury<'a>],
}

pub struct Trial {
    /// The reference's output is its answer.
    pub case: OpenCase,
    /// `JE` where anything but the strategy failed.
    pub result: CaseResult,
    pub output: Option<Content>,
    seconds: f64,
}

impl<'a> Trials<'a> {
    pub fn prepare(
        judging: &'a Judging<'a>,
        settings: &'a Settings,
        reference: usize,
        stop: Stop<'_>,
    ) -> Result<Self, RunError> {
        let generator = settings.inputs.generator.as_ref().map(|path| judging.jury("generator", path, stop));
        Ok(Self {
            judging,
            settings,
            reference,
            problem: settings.problem_of_cases,
            generator: generator.transpose()?,
            validators: judging.validators.as_deref().map_err(Clone::clone)?,
        })
    }

    pub fn ensure_reference(&self) -> Result<(), RunError> {
        self.judging.build_failure(self.reference).map_or(Ok(()), |failure| Err(of_reference(failure)))
    }

    pub fn is_validated(&self) -> bool {
        !self.validators.is_empty() || self.problem.is_some()
    }

    pub fn generate(&self, seed: u64, stop: Stop<'_>) -> Result<Content, RunError> {
        match &self.generator {
            Some(generator) => generator.generate(seed, &self.settings.inputs.generator_args, stop),
            None => Ok(Content::Bytes(self.problem.context("there is no generator")?.generate(seed))),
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

    /// Finds nothing where there is no validator. Of several, each must be content.
    pub fn inspect(&self, task: Task<'_>, stop: Stop<'_>) -> Result<Inspection, RunError> {
        if let Some(problem) = self.problem.filter(|_| self.validators.is_empty()) {
            let input = task.input.content.bytes().context("cannot read the input")?;
            return Ok(Inspection { objection: problem.violation(&input), bounds: problem.bounds(&input) });
        }
        let mut all = Inspection::default();
        for validator in self.validators {
            let Inspection { objection, bounds } = validator.inspect(task, stop)?;
            all.bounds.extend(bounds);
            if let Some(words) = objection {
                let name = validator.path.file_name().unwrap_or_default().display();
                all.objection =
                    Some(if self.validators.len() > 1 { format!("{name}: {words}") } else { words });
                break;
            }
        }
        Ok(all)
    }

    pub fn case_of(&self, name: &str, input: Content) -> Result<OpenCase, RunError> {
        Ok(self.judging.cases.of_input(name.into(), input).context("cannot read the input")?)
    }

    pub fn ensure_legal(&self, case: &OpenCase, stop: Stop<'_>) -> Result<(), RunError> {
        let Some(words) = self.inspect(case.task(), stop)?.objection else { return Ok(()) };
        let mend = if self.validators.is_empty() { "; for other limits, give --validator" } else { "" };
        Err(RunError::Jury(format!("the generator's input is not legal: {words}{mend}")))
    }

    /// Gives the case the reference's output as its answer. A dialogue needs none.
    pub fn answer(&self, case: &mut OpenCase, stop: Stop<'_>) -> Result<(), RunError> {
        if !self.settings.check.is_dialogue() {
            let answer = self.judging.solve(self.reference, case, stop).map_err(of_reference)?;
            self.judging.cases.set_answer(case, answer).context("cannot read the reference's output")?;
        }
        Ok(())
    }

    /// Nobody is to be blamed on a case that the reference itself would not pass.
    pub fn ensure_fair(&self, case: &OpenCase, stop: Stop<'_>) -> Result<(), RunError> {
        let Some(answer) = &case.answer else {
            let CaseResult { verdict, message, .. } = self.judging.attempt(self.reference, case, stop).result;
            return if verdict == Verdict::Accepted {
                Ok(())
            } else {
                Err(of_reference(verdict.because(message)))
            };
        };
        match self.judging.check(case, answer, stop)?.verdict {
            Verdict::Accepted => Ok(()),
            _ => Err(RunError::Jury("the checker rejects the reference's own output".to_owned())),
        }
    }

    /// Tries the strategy of this run on an input.
    pub fn run(&self, run: usize, name: &str, input: Content, stop: Stop<'_>) -> Result<Trial, RunError> {
        let (started, mut case) = (Instant::now(), self.case_of(name, input)?);
        let mut judge = || {
            self.ensure_legal(&case, stop)?;
            self.answer(&mut case, stop)?;
            let judged = self.judging.attempt(run, &case, stop);
            if judged.result.verdict.is_failure() {
                self.ensure_fair(&case, stop)?;
            }
            Ok(judged)
        };
        let (result, output) = match judge() {
            Ok(Judged { result, output, .. }) => (result, output),
            Err::<_, RunError>(error) => (CaseResult::failed(&case.name, error), None),
        };
        Ok(Trial { case, result, output, seconds: started.elapsed().as_secs_f64() })
    }
}

fn of_reference(Failure { verdict, message }: Failure) -> RunError {
    match verdict {
        Verdict::Skipped => RunError::Stopped,
        Verdict::JudgeError => RunError::Judge(message),
        _ => RunError::Judge(format!("the reference failed, with {verdict}: {message}")),
    }
}
