use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use clap::Args;

use super::exit_code;
use super::interrupt::Interrupt;
use super::options::{
    InputOptions, JudgingOptions, StrategyOptions, SuiteOptions, files_read, inputs_count, settle_time_limit,
};
use super::reports::{ReportOptions, Reports};
use crate::config::{Cases, Settings};
use crate::model::{Report, Stop};
use crate::process::{Launchers, Sandbox};
use crate::render::{Progress, Summary};
use crate::strategy::Strategy;
use crate::suite::Suite;
use crate::trial::save_folder_is_usable;
use crate::validate::{MutationPlan, Plan, Strengthen, of_contest, validate};

#[derive(Args)]
#[command(after_help = "Examples:\n  docket validate tests -s right.cpp --validator valid.cpp --strict\n  \
    docket validate tests --mutate right.cpp --generator gen.py --validator valid.cpp --strengthen tests/added")]
pub struct Validate {
    /// The folder or zip of cases, a Kattis problem package, or a folder of packages [default: cases]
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
        ensure!(
            cfg!(feature = "mutation") || self.mutate.is_none(),
            "this docket was built without the `mutation` feature; install it with the default features"
        );
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.has_come();
        let settings = self.settings(Cases::At(self.cases.as_deref()))?;
        let (report, reports) = if settings.contest.is_empty() {
            self.suite(settings, &stop)?
        } else {
            self.contest(&settings, &stop)?
        };
        reports.write(Summary::new(&report, Some(started.elapsed()), self.reports.verbose))?;
        Ok(interrupt.exit_code().unwrap_or(exit_code(&report)))
    }

    /// One package that is refused does not stop the others.
    fn contest(&self, settings: &Settings, stop: Stop<'_>) -> anyhow::Result<(Report, Reports)> {
        ensure!(
            self.strategies.is_empty() && self.mutate.is_none() && settings.inputs.validators.is_empty(),
            "a strategy or a validator is for one problem, and this is a folder of packages; give one of them"
        );
        let read = settings.contest.iter().map(|(_, home)| &*home.shown).chain(settings.own_files());
        let reports = self.reports.check(&Default::default(), read)?;
        let problems = settings.contest.iter().take_while(|_| !stop()).map(|(name, home)| {
            let report =
                self.settings(Cases::Of(home.clone())).and_then(|settings| self.suite(settings, stop));
            (name.clone(), report.map(|(report, _)| report))
        });
        Ok((of_contest(problems.collect(), self.strict, !stop()), reports))
    }

    fn suite(&self, mut settings: Settings, stop: Stop<'_>) -> anyhow::Result<(Report, Reports)> {
        // Otherwise the submissions are timed as they are judged.
        if self.mutate.is_some()
            || !self.strategies.is_empty()
            || !settings.selection.filter.is_empty()
            || settings.sanitize
        {
            settle_time_limit(&mut settings, stop)?;
        }
        let mut for_mutants = settings.clone();
        // Only strengthening needs it built.
        settings.inputs.generator = None;
        let source = self
            .mutate
            .as_deref()
            .map(|word| settings.strategies.find(word, self.strategies.language.as_deref()));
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
        let suite = Suite::find(&settings.selection, stop)?;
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
            stop,
        )?;
        Ok((report, reports))
    }

    fn settings(&self, cases: Cases<'_>) -> anyhow::Result<Settings> {
        let path = if let Cases::At(path) = cases { path } else { None };
        let mut settings = self.judging.settings_or_contest(cases)?;
        self.suite.apply(path, self.strategies.problem, &mut settings)?;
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
        let all = settings.all_strategies()?;
        Ok(if all.is_empty() { Vec::from_iter(source.cloned()) } else { all })
    }
}
