use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use clap::Args;

use super::exit_code;
use super::interrupt::Interrupt;
use super::nats::WorkerOptions;
use super::options::{
    InputOptions, JudgingOptions, StrategyOptions, SuiteOptions, ensure_generator, ensure_inputs_usable,
    files_read, inputs_count, with_cases, with_time_limit,
};
use super::reports::{ReportOptions, Reports};
use crate::config::{CaseSource, Settings};
use crate::judge::{Setup, find_suite};
use crate::model::{Report, Stop};
use crate::options::{Reuse, RunOptions};
use crate::process::{Launchers, Sandbox};
use crate::recipes::Purpose;
use crate::render::{Progress, Summary};
use crate::strategy::{Chosen, Strategy};

use crate::trial::ensure_writable;
use crate::validate::{MutationPlan, Plan, ProblemOutcome, Strengthen, contest_report, validate};

#[derive(Args)]
#[command(after_help = "Examples:\n  docket validate tests -s right.cpp --validator valid.cpp --strict\n  \
    docket validate tests --mutate right.cpp --generator gen.py --validator valid.cpp --strengthen tests/added")]
pub struct Validate {
    /// The folder or zip of cases, a problem package, or a folder of packages [default: cases]
    cases: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Run everything again, and reuse no earlier results
    #[arg(long)]
    fresh: bool,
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
    #[command(flatten)]
    workers: WorkerOptions,
}

struct Validated {
    report: Report,
    reports: Reports,
}

impl Validate {
    pub fn execute(&self) -> anyhow::Result<u8> {
        ensure!(
            cfg!(feature = "mutation") || self.mutate.is_none(),
            "this docket was built without the `mutation` feature; install it with the default features"
        );
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.is_received();
        let settings = self.settings(CaseSource::Suite)?;
        let validate = if settings.contest.is_empty() { Self::suite } else { Self::contest };
        let Validated { report, reports } = validate(self, &settings, &stop)?;
        reports.write(Summary::new(&report, Some(started.elapsed()), self.reports.verbose))?;
        Ok(interrupt.exit_code().unwrap_or(exit_code(&report)))
    }

    /// Validates each package in a folder of packages. An error in one does not stop the others.
    fn contest(&self, settings: &Settings, stop: Stop<'_>) -> anyhow::Result<Validated> {
        let names_no_program = self.strategies.is_empty() && self.mutate.is_none();
        ensure!(
            names_no_program && settings.problem.inputs.validators.is_empty(),
            "a strategy or a validator is for one problem, and this is a folder of packages; give one of them"
        );
        let read = settings.contest.iter().map(|package| &*package.shown).chain(settings.own_files());
        let reports = self.reports.check(&Default::default(), read)?;
        let problems = settings.contest.iter().take_while(|_| !stop()).map(|package| {
            let settings = self.settings(CaseSource::Package(package.clone()));
            let validated = settings.and_then(|settings| self.suite(&settings, stop));
            ProblemOutcome { name: package.name.clone(), report: validated.map(|validated| validated.report) }
        });
        Ok(Validated { report: contest_report(problems.collect(), self.strict, !stop()), reports })
    }

    fn suite(&self, settings: &Settings, stop: Stop<'_>) -> anyhow::Result<Validated> {
        let language = self.strategies.language.as_deref();
        let source =
            self.mutate.as_deref().map(|word| settings.strategies.find(word, language)).transpose()?;
        ensure!(
            source.is_none() || settings.problem.check.relative().is_none(),
            "under --objective every legal output passes, so mutants would say nothing of the suite; drop --mutate"
        );
        if let Some(folder) = &self.strengthen {
            ensure_generator(&settings.problem).and_then(|()| ensure_writable(folder))?;
        }
        let Chosen { strategies, notes } = self.strategies(settings, source.as_ref())?;
        let reuse = if self.fresh { Reuse::Fresh } else { Reuse::Always };
        let defaults = settings.run_options();
        let workers = self.workers.connect()?;
        let options = &RunOptions {
            validates_inputs: true,
            fail_fast: false,
            digests: true,
            reuse,
            notes,
            workers,
            ..defaults
        };
        let suite = &find_suite(&with_cases(settings, options, Purpose::Validating, stop)?, options, stop)?;
        let read = files_read(settings, &strategies, suite).chain(self.mutate.clone());
        let reports = self.reports.check(&Default::default(), read)?;

        // A plain run of all the solutions on all the cases times them as it judges them.
        let is_plain = source.is_none()
            && self.strategies.is_empty()
            && options.selection.filter.is_empty()
            && !options.sanitize;
        let problem = &if is_plain {
            settings.problem.clone()
        } else {
            with_time_limit(&settings.problem, options, stop)?
        };
        let mutation = |source| MutationPlan {
            source,
            options: RunOptions {
                sanitize: false,
                workers: None,
                reuse: Reuse::Never,
                sandbox: options.sandbox.or_else(|| Some(Launchers::confined(Sandbox::default()).is_ok())),
                ..options.clone()
            },
            strengthen: self.strengthen.as_deref().map(|folder| Strengthen {
                folder,
                first_seed: self.inputs.seed,
                count: self.count,
            }),
        };
        let expected =
            strategies.iter().map(|strategy| settings.strategies.expected(&strategy.name)).collect();
        let plan =
            Plan { strategies: &strategies, expected, strict: self.strict, mutation: source.map(mutation) };
        let setup = Setup { problem, options, suite };
        let progress = Progress::new(&strategies, suite.cases.len());
        let report = validate(
            setup,
            &plan,
            &|event| progress.observe(event),
            &|text| progress.set_status(text),
            stop,
        )?;
        Ok(Validated { report, reports })
    }

    fn settings(&self, source: CaseSource) -> anyhow::Result<Settings> {
        let options = self.inputs.added_to(self.suite.table(&self.cases, self.strategies.problem));
        let settings = self.judging.settings_or_contest(options, source)?;
        let is_whole = self.suite.shard.is_none();
        ensure!(is_whole, "a shard cannot say whether a suite is valid; validate the whole of it");
        ensure_inputs_usable(&settings.problem).map(|()| settings)
    }

    /// Chooses the strategies that were given, or else all that the settings know, or else the source to mutate.
    fn strategies(&self, settings: &Settings, source: Option<&Strategy>) -> anyhow::Result<Chosen> {
        if !self.strategies.is_empty() {
            return self.strategies.resolve(settings);
        }
        let mut all = settings.strategies.all(&settings.problem)?;
        if all.strategies.is_empty() {
            all.strategies.extend(source.cloned());
        }
        Ok(all)
    }
}
