//! One input, from the generator to the verdict.

use std::time::Instant;

use anyhow::Context;

use crate::check::Jury;
use crate::config::Settings;
use crate::content::Content;
use crate::judge::{Judged, Judging, OpenCase, of_unfinished};
use crate::model::{CaseResult, Problem, Stop, Verdict};
use crate::process::Unfinished;

pub const STRATEGY: usize = 0;
pub const REFERENCE: usize = 1;

pub struct Trials<'a> {
    pub judging: &'a Judging<'a>,
    settings: &'a Settings,
    /// It stands in for a generator and a validator that were not given.
    pub problem: Option<&'static dyn Problem>,
    generator: Option<Jury<'a>>,
    validator: Option<Jury<'a>>,
}

pub struct Trial {
    /// The reference's output is its answer.
    pub case: OpenCase,
    /// `JE` where anything but the strategy failed.
    pub result: CaseResult,
    pub output: Option<Content>,
    pub seconds: f64,
}

impl<'a> Trials<'a> {
    pub fn prepare(
        judging: &'a Judging<'a>,
        settings: &'a Settings,
        stop: Stop<'_>,
    ) -> Result<Self, Unfinished> {
        let build = |role, path: &Option<std::path::PathBuf>| {
            path.as_ref().map(|path| judging.jury(role, path, stop)).transpose()
        };
        let inputs = &settings.inputs;
        let (generator, validator) = judging
            .pool
            .join(|| build("generator", &inputs.generator), || build("validator", &inputs.validator));
        Ok(Self {
            judging,
            settings,
            problem: settings.problem_of_cases,
            generator: generator?,
            validator: validator?,
        })
    }

    pub fn is_validated(&self) -> bool {
        self.validator.is_some() || self.problem.is_some()
    }

    pub fn generate(&self, seed: u64, stop: Stop<'_>) -> Result<Content, Unfinished> {
        match &self.generator {
            Some(generator) => generator.generate(seed, &self.settings.inputs.generator_args, stop),
            None => Ok(Content::Bytes(self.problem.context("there is no generator")?.generate(seed))),
        }
    }

    pub fn run(&self, name: &str, input: Content, stop: Stop<'_>) -> Result<Trial, Unfinished> {
        let (started, mut case) = (
            Instant::now(),
            self.judging.cases.of_input(name.into(), input).context("cannot read the input")?,
        );
        let (result, output) = match self.judge(&mut case, stop) {
            Ok(Judged { result, output, .. }) => (result, output),
            Err(unfinished) => {
                let (verdict, cause) = of_unfinished(&unfinished);
                (CaseResult::unmeasured(&case.name, verdict, cause.to_owned()), None)
            }
        };
        Ok(Trial { case, result, output, seconds: started.elapsed().as_secs_f64() })
    }

    fn judge(&self, case: &mut OpenCase, stop: Stop<'_>) -> Result<Judged, Unfinished> {
        if let Some(words) = self.objection(&case.input, stop)? {
            return Err(Unfinished::Trouble(format!("the generator's input is not legal: {words}")));
        }
        // An interactor judges by itself. The reference only shows that the input can be solved.
        let is_interactive = self.settings.check.interactor.is_some();
        if !is_interactive {
            let answer = self.judging.solve(REFERENCE, &case.input, stop).map_err(of_reference)?;
            self.judging.cases.set_answer(case, answer).context("cannot read the reference's output")?;
        }
        let judged = self.judging.attempt(STRATEGY, case, stop);
        if judged.result.verdict.is_failure() && is_interactive {
            let CaseResult { verdict, message, .. } = self.judging.attempt(REFERENCE, case, stop).result;
            (verdict == Verdict::Accepted).then_some(()).ok_or_else(|| of_reference((verdict, message)))?;
        } else if judged.result.verdict.is_failure() && !self.judging.accepts_answer(case, stop)? {
            return Err(Unfinished::Trouble("the checker rejects the reference's own output".to_owned()));
        }
        Ok(judged)
    }

    fn objection(&self, input: &Content, stop: Stop<'_>) -> Result<Option<String>, Unfinished> {
        match (&self.validator, self.problem) {
            (Some(validator), _) => validator.objection(input, stop),
            (None, Some(problem)) => Ok(problem
                .violation(&input.bytes().context("cannot read the input")?)
                .map(|cause| format!("{cause}; for other limits, give --validator"))),
            (None, None) => Ok(None),
        }
    }
}

pub fn of_reference((verdict, message): (Verdict, String)) -> Unfinished {
    match verdict {
        Verdict::Skipped => Unfinished::Stopped,
        Verdict::JudgeError => Unfinished::Trouble(message),
        _ => Unfinished::Trouble(format!("the reference failed, with {verdict}: {message}")),
    }
}
