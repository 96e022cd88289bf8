use std::path::PathBuf;
use std::time::Instant;

use clap::{ArgMatches, Args};

use super::again::Again;
use super::exit_code;
use super::interrupt::Interrupt;
use super::options::{JudgingOptions, StrategyOptions, SuiteOptions, files_read};
use super::reports::ReportOptions;
use crate::judge::judge;
use crate::render::{Progress, Summary};
use crate::suite::Suite;

/// Judge one or more strategies on a suite
#[derive(Args)]
#[command(after_help = "Example:\n  docket run tests -s solution.cpp --time-limit 1s --html report.html")]
pub struct Run {
    /// The folder or zip of cases [default: cases]
    cases: Option<PathBuf>,
    /// Stop each strategy at its first failure
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    strategies: StrategyOptions,
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    judging: JudgingOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

impl Run {
    pub fn execute(&self, matches: &ArgMatches) -> anyhow::Result<u8> {
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.exit_code().is_some();
        let mut settings = self.judging.settings()?;
        self.suite.apply(self.cases.as_deref(), self.strategies.problem, &mut settings)?;
        settings.fail_fast |= self.fail_fast;
        settings.digests |= self.reports.needs_digests();
        let strategies = self.strategies.resolve(&settings)?;
        let suite = Suite::find(&settings.selection, &stop)?;
        let reports = self.reports.check(&Default::default(), files_read(&settings, &strategies, &suite))?;

        let progress = Progress::new(&strategies, suite.cases.len());
        let report = judge(&settings, &suite, &strategies, &|event| progress.observe(event), &stop)?;
        drop(progress);

        let again = Again::new(&Self::augment_args(clap::Command::new("run")), matches);
        let again = |run: usize, case: &str| {
            again.command(run, (strategies.len() > 1).then(|| &*strategies[run].name), case)
        };
        let (elapsed, verbose) = (Some(started.elapsed()), self.reports.verbose);
        reports.write(&report, Summary { report: &report, elapsed, verbose, again: Some(&again) })?;
        Ok(interrupt.exit_code().unwrap_or(exit_code(&report)))
    }
}
