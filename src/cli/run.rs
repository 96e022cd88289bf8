use std::path::PathBuf;
use std::time::Instant;

use clap::{ArgMatches, Args};

use super::again::Again;
use super::interrupt::Interrupt;
use super::options::{RunningOptions, SettingsFile, StrategyOptions};
use super::{exit_code, print, print_aside};
use crate::config::{Jobs, Settings};
use crate::judge::judge;
use crate::render::{self, Destination, Progress, Summary};
use crate::suite::{Filter, Suite};

/// Judge one or more strategies on a suite
#[derive(Args)]
#[command(after_help = "Example:\n  docket run tests -s solution.cpp --time-limit 1s --json report.json")]
pub struct Run {
    /// The folder of cases [default: cases]
    cases: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsFile,
    /// Judge only the cases whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// How many cases to run at a time [default: the usable cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<Jobs>,
    /// Stop each strategy at its first failure
    #[arg(long)]
    fail_fast: bool,
    /// Write the JSON report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Show every case and every failure
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    strategies: StrategyOptions,
    #[command(flatten)]
    running: RunningOptions,
}

impl Run {
    pub fn execute(&self, matches: &ArgMatches) -> anyhow::Result<u8> {
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.exit_code().is_some();
        let settings = self.settings()?;
        let strategies = self.strategies.resolve(&settings)?;
        let json = self.json.as_deref().map(Destination::check).transpose()?;
        let suite = Suite::find(&settings.cases, &settings.filter, &stop)?;

        let progress = Progress::new(&strategies, suite.cases.len());
        let report = judge(&settings, &suite, &strategies, &|event| progress.observe(event), &stop)?;
        drop(progress);

        // The summary is shown even if the report cannot be written, so that the results are not lost.
        let written = json.as_ref().map(|json| json.write(|out| render::json(&report, out)));
        let again = Again::new(&Self::augment_args(clap::Command::new("run")), matches);
        let again = |run: usize, case: &str| {
            again.command(run, (strategies.len() > 1).then(|| &*strategies[run].name), case)
        };
        let summary =
            Summary { report: &report, elapsed: started.elapsed(), verbose: self.verbose, again: &again };
        match json {
            Some(Destination::StandardOutput) => print_aside(summary),
            _ => print(summary)?,
        }
        written.transpose()?;
        Ok(interrupt.exit_code().unwrap_or(exit_code(report.verdict())))
    }

    fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings = self.settings.load()?;
        self.running.apply(&mut settings);
        settings.cases = self.cases.clone().unwrap_or(settings.cases);
        settings.jobs = self.jobs.map_or(settings.jobs, |jobs| jobs.0);
        settings.fail_fast |= self.fail_fast;
        if !self.filter.is_empty() {
            settings.filter = Filter::new(&self.filter)?;
        }
        Ok(settings)
    }
}
