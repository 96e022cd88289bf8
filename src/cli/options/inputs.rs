//! The options of the commands that generate or validate inputs.

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use super::JudgingOptions;
use crate::config::{CaseSource, Settings, Table, ensure_exist};
use crate::model::Words;
use crate::problem::{Inputs, NamedProblem, Problem};

/// This limit keeps every seed within a signed 64-bit integer.
pub const MAX_INPUTS: u64 = 1 << 62;

pub fn inputs_count() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(1..MAX_INPUTS)
}

#[derive(Args)]
#[command(next_help_heading = "Making and checking inputs")]
pub struct InputOptions {
    /// A program that is called with a seed, and prints one input
    #[arg(long, value_name = "PROGRAM")]
    generator: Option<PathBuf>,
    /// More arguments for the generator, after the seed, or with {seed} among them
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    generator_args: Option<Words>,
    /// The first input's seed; each later one is one more
    #[arg(long, value_name = "SEED", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..MAX_INPUTS))]
    pub seed: u64,
    /// A program that reads an input, and says by its exit code whether it is legal
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<PathBuf>,
}

impl InputOptions {
    pub fn added_to(&self, options: Table) -> Table {
        Table {
            generator: self.generator.clone(),
            generator_args: self.generator_args.clone(),
            validator: self.validator.clone(),
            ..options
        }
    }

    /// Reads the settings for a command whose inputs all come from the generator.
    pub fn settings(
        &self,
        judging: &JudgingOptions,
        cases: &Option<PathBuf>,
        problem: Option<NamedProblem>,
    ) -> anyhow::Result<Settings> {
        let options = self.added_to(Table { cases: cases.clone(), problem, ..Table::default() });
        let settings = judging.settings(options, CaseSource::Generator)?;
        ensure!(
            settings.problem.model().is_none(),
            "a program under --unit-tests takes no input, so none can be generated"
        );
        ensure_inputs_usable(&settings.problem).and_then(|()| ensure_generator(&settings.problem))?;
        Ok(settings)
    }
}

pub fn ensure_inputs_usable(problem: &Problem) -> anyhow::Result<()> {
    let Inputs { generator, generator_args, validators, .. } = &problem.inputs;
    ensure!(generator.is_some() || generator_args.is_empty(), "--generator-args needs --generator");
    ensure_exist("generator", generator)?;
    ensure_exist("validator", validators.iter().map(|validator| &validator.path))
}

pub fn ensure_generator(problem: &Problem) -> anyhow::Result<()> {
    ensure!(
        problem.inputs.generator.is_some() || problem.built_in.is_some(),
        "there is nothing to make inputs; give --generator, or --problem surveillance"
    );
    Ok(())
}
