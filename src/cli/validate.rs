use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::ensure;
use clap::Args;

use super::exit_code;
use super::interrupt::Interrupt;
use super::options::{InputOptions, JudgingOptions, StrategyOptions, SuiteOptions, files_read, inputs_count};
use super::reports::ReportOptions;
use crate::config::Settings;
use crate::process::{Launchers, Sandbox};
use crate::render::{Progress, Summary};
use crate::strategy::Strategy;
use crate::suite::Suite;
use crate::trial::save_folder_is_usable;
use crate::validate::{MutationPlan, Plan, Strengthen, validate};

/// Say whether a suite is correct, and whether it is strong
#[derive(Args)]
#[command(after_help = "Examples:\n  docket validate tests -s right.cpp --validator valid.cpp --strict\n  \
    docket validate tests --mutate right.cpp --generator gen.py --validator valid.cpp --strengthen tests/added")]
pub struct Validate {
    /// The folder or zip of cases [default: cases]
    cases: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Put small faults into this right program, and list those that the suite lets pass
    #[arg(long, value_name = "SOURCE")]
    mutate: Option<PathBuf>,
    /// Write generated cases that catch those faults into this folder
    #[arg(long, value_name = "DIR", requires = "mutate")]
    strengthen: Option<PathBuf>,
    /// How many inputs --strengthen may try
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = inputs_count())]
    count: u64,
    #[command(flatten)]
    inputs: InputOptions,
    #[command(flatten)]
    strategies: StrategyOptions,
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    judging: JudgingOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

impl Validate {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.exit_code().is_some();
        let (mut settings, mut for_mutants) = (self.settings()?, self.settings()?);
        // Only strengthening needs it built.
        settings.inputs.generator = None;
        let source = self
            .mutate
            .as_deref()
            .map(|word| settings.strategies.find(word, Path::new(""), self.strategies.language.as_deref()));
        let source = source.transpose()?;
        if source.is_some() {
            for_mutants.sanitize = false;
            for_mutants.sandbox.get_or_insert_with(|| Launchers::confined(Sandbox::default()).is_ok());
        }
        if let Some(folder) = &self.strengthen {
            for_mutants.ensure_generator()?;
            save_folder_is_usable(folder)?;
        }
        let strategies = self.strategies(&settings, source.as_ref())?;
        let suite = Suite::find(&settings.selection, &stop)?;
        let read = files_read(&for_mutants, &strategies, &suite).chain(self.mutate.clone());
        let reports = self.reports.check(&Default::default(), read)?;

        let strengthen = self.strengthen.as_deref().map(|folder| Strengthen {
            folder,
            first_seed: self.inputs.seed,
            count: self.count,
        });
        let plan = Plan {
            strategies: &strategies,
            expected: strategies
                .iter()
                .map(|strategy| settings.strategies.expected(&strategy.name))
                .collect(),
            strict: self.strict,
            mutation: source.map(|source| MutationPlan { source, settings: &for_mutants, strengthen }),
        };
        let progress = Progress::new(&strategies, suite.cases.len());
        let report = validate(
            &settings,
            &suite,
            &plan,
            (&|event| progress.observe(event), &|text| progress.say(text)),
            &stop,
        )?;
        drop(progress);
        reports.write(Summary::new(&report, Some(started.elapsed()), self.reports.verbose))?;
        Ok(interrupt.exit_code().unwrap_or(exit_code(&report)))
    }

    fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings = self.judging.settings()?;
        self.suite.apply(self.cases.as_deref(), self.strategies.problem, &mut settings)?;
        ensure!(
            settings.selection.shard.is_none(),
            "a shard cannot say whether a suite is sound; validate the whole of it"
        );
        self.inputs.apply(&mut settings)?;
        settings.fail_fast = false;
        settings.digests = self.reports.needs_digests();
        Ok(settings)
    }

    /// Those that were given, or else all that the settings know, or else the source to mutate.
    fn strategies(&self, settings: &Settings, source: Option<&Strategy>) -> anyhow::Result<Vec<Strategy>> {
        if !self.strategies.is_empty() {
            return self.strategies.resolve(settings);
        }
        let all = settings.strategies.all(settings.problem_of_cases)?;
        Ok(if all.is_empty() { Vec::from_iter(source.cloned()) } else { all })
    }
}
