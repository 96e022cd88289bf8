use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use clap::Args;

use super::comparing::ComparingOptions;
use super::exit_code;
use super::interrupt::Interrupt;
use super::options::{OutputOptions, files_read, suite_of, with_time_limit};
use super::reports::ReportOptions;
use crate::judge::Setup;
use crate::model::Limits;
use crate::options::{RunOptions, Selection};
use crate::regress::{History, Side, compare};
use crate::render::{Progress, Summary};
use crate::strategy::Strategy;
use crate::suite::Suite;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  docket compare HEAD:main.cpp main.cpp --cases tests\n  docket compare baseline.json main.cpp\n  \
    docket compare old.cpp new.cpp --cases in --objective min --scorer ./vis"
)]
pub struct Compare {
    /// A strategy, REV:PATH in git, or a saved JSON report (FILE#RUN chooses one of its runs)
    old: PathBuf,
    /// Likewise
    new: PathBuf,
    /// Compare only the cases that NEW failed last time
    #[arg(long)]
    failed: bool,
    #[command(flatten)]
    comparing: ComparingOptions,
    #[command(flatten)]
    kept: OutputOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

impl Compare {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.is_received();
        let settings = self.comparing.settings()?;
        let options = self.comparing.run_options(&settings)?;
        let side = |word, other| Side::find(word, other, self.comparing.language.as_deref(), &settings);
        let sides = [side(&self.old, &self.new)?, side(&self.new, &self.old)?];
        let strategies: Vec<Strategy> = sides.iter().filter_map(Side::strategy).cloned().collect();
        let history = History::of(&settings.problem.cases.path);
        let new = sides[1].strategy().map(|new| new.name.clone());
        let failed = self.failed.then(|| history.failed(new.as_deref().into_iter()));
        let digests = strategies.len() == 1 || self.reports.needs_digests();
        let selection = Selection { failed, ..options.selection };
        let saved_outputs = self.kept.folder(&settings);
        let options = &RunOptions { selection, digests, saved_outputs, ..options };
        let is_saved = strategies.is_empty();
        let is_narrowed = self.failed || self.comparing.suite.shard.is_some();
        ensure!(!is_saved || !is_narrowed, "--failed and --shard need a side that is run");
        let suite = match strategies.len() {
            0 => Suite::default(),
            1 => suite_of(&settings, options, &stop)?,
            _ => self.comparing.suite(&settings, options, &stop)?,
        };
        let saved: Vec<PathBuf> = sides.iter().filter_map(Side::file).collect();
        let read = files_read(&settings, &strategies, &suite).chain(saved.iter().cloned());
        let reports = self.reports.check(&Default::default(), read)?;

        let problem = &match is_saved {
            // Nothing is run, so no limit need be derived.
            true => settings.problem.clone().with_time_limit(Limits::default().time),
            false => with_time_limit(&settings.problem, options, &stop)?,
        };
        let progress = Progress::new(&strategies, suite.cases.len());
        let setup = Setup { problem, options, suite: &suite };
        let report = compare(
            sides,
            setup,
            self.comparing.compare_options(),
            &|event| progress.observe(event),
            &|text| progress.set_status(text),
            &stop,
        )?;
        drop(progress);
        history.update(report.runs.iter().filter(|run| Some(&run.name) == new.as_ref()));

        reports.write(Summary::new(&report, Some(started.elapsed()), self.reports.verbose))?;
        Ok(interrupt.exit_code().unwrap_or(exit_code(&report)))
    }
}
