//! The options that `compare` and `bisect` share.

use std::path::PathBuf;

use clap::Args;

use super::options::{InputOptions, JudgingOptions, SuiteOptions, ensure_inputs_usable, suite_of};
use crate::config::{CaseSource, DEFAULT_CASES, Settings};
use crate::model::{Stop, Time};
use crate::options::RunOptions;
use crate::problem::NamedProblem;
use crate::regress::{CompareOptions, Threshold, generates};
use crate::suite::Suite;

#[derive(Args)]
pub struct ComparingOptions {
    /// The folder or zip of cases, or a problem package [default: cases]
    #[arg(long, value_name = "CASES")]
    cases: Option<PathBuf>,
    /// The smallest slowdown that fails; under --objective, none does
    #[arg(long, value_name = "PERCENT", default_value = "5%")]
    threshold: Threshold,
    /// The most time that a comparison spends on repeated runs, or on generated cases
    #[arg(long, value_name = "TIME", default_value = "30s")]
    duration: Time,
    /// The language of the sources [default: by extension]
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// The built-in problem that the cases are of: surveillance
    #[arg(long, value_name = "NAME")]
    problem: Option<NamedProblem>,
    #[command(flatten)]
    pub suite: SuiteOptions,
    #[command(flatten)]
    inputs: InputOptions,
    #[command(flatten)]
    judging: JudgingOptions,
}

impl ComparingOptions {
    pub fn settings(&self) -> anyhow::Result<Settings> {
        let table = self.inputs.added_to(self.suite.table(&self.cases, self.problem));
        let has_generator = table.generator.is_some();
        let settings = self.judging.settings(table, CaseSource::Suite)?;
        anyhow::ensure!(
            !has_generator || generates(&settings.problem),
            "--generator adds cases only under --objective; to look for a wrong answer, use `docket stress`"
        );
        generates(&settings.problem).then(|| ensure_inputs_usable(&settings.problem)).transpose()?;
        Ok(settings)
    }

    pub fn run_options(&self, settings: &Settings) -> anyhow::Result<RunOptions> {
        let validates_inputs = generates(&settings.problem);
        Ok(RunOptions { fail_fast: false, validates_inputs, ..self.suite.run_options(settings)? })
    }

    pub fn compare_options(&self) -> CompareOptions {
        CompareOptions {
            threshold: self.threshold,
            budget: self.duration.0,
            first_seed: self.inputs.seed,
            least_cases: 0,
        }
    }

    /// Finds the suite for two sides that are both run. A generator can make all of its cases.
    pub fn suite(&self, settings: &Settings, options: &RunOptions, stop: Stop<'_>) -> anyhow::Result<Suite> {
        let problem = &settings.problem;
        let is_absent = self.cases.is_none()
            && problem.cases.description.recipes.is_empty()
            && problem.cases.path.ends_with(DEFAULT_CASES)
            && !problem.cases.path.exists();
        if is_absent && generates(problem) { Ok(Suite::default()) } else { suite_of(settings, options, stop) }
    }
}
