use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::comparing::ComparingOptions;
use super::exit_code;
use super::interrupt::Interrupt;
use super::options::{files_read, with_time_limit};
use super::reports::ReportOptions;
use crate::judge::Setup;
use crate::model::Commit;
use crate::options::RunOptions;
use crate::regress::{Side, bisect, earlier_path};
use crate::render::{Progress, Summary};

#[derive(Args)]
#[command(after_help = "Example:\n  docket bisect v1.0 HEAD main.cpp --cases tests --duration 10s")]
pub struct Bisect {
    /// A commit at which the solver was fine
    good: String,
    /// A later commit at which it fails a case, is slower or gives worse values
    bad: String,
    /// The solver's source file or folder, or its name in the settings
    path: PathBuf,
    #[command(flatten)]
    comparing: ComparingOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

impl Bisect {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.is_received();
        let settings = self.comparing.settings()?;
        let options =
            &RunOptions { digests: false, transcript: None, ..self.comparing.run_options(&settings)? };
        let suite = self.comparing.suite(&settings, options, &stop)?;
        let read = files_read(&settings, &[], &suite).chain([self.path.clone()]);
        let reports = self.reports.check(&Default::default(), read)?;
        let problem = &with_time_limit(&settings.problem, options, &stop)?;

        let check_out = |commit: &Commit| {
            let path = earlier_path(&self.path, commit, &self.bad);
            let name = format!("{}:{}", commit.short_hash(), path.display());
            Side::in_git(&commit.hash, &path, &name, self.comparing.language.as_deref(), &settings)
        };
        let progress = Progress::without_bars();
        let setup = Setup { problem, options, suite: &suite };
        let status = |text| progress.set_status(text);
        let report = bisect(
            [&self.good, &self.bad],
            &check_out,
            setup,
            self.comparing.compare_options(),
            &status,
            &stop,
        )?;
        drop(progress);

        reports.write(Summary::new(&report, Some(started.elapsed()), self.reports.verbose))?;
        Ok(interrupt.exit_code().unwrap_or(exit_code(&report)))
    }
}
