use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::ensure;
use clap::Args;

use super::exit_code;
use super::interrupt::Interrupt;
use super::options::{JudgingOptions, SuiteOptions, files_read, settle_time_limit};
use super::reports::{MarkOptions, ReportOptions};
use crate::config::{NamedProblem, Reuse, Settings};
use crate::grade::{Class, OwnFiles, Roster, Submitted};
use crate::judge::judge;
use crate::process::allow_many_files;
use crate::render::{Progress, Summary};
use crate::suite::Suite;

#[derive(Args)]
#[command(
    after_help = "Example:\n  docket grade download.zip --cases tests --roster class.csv --gradebook marks.csv --feedback pages"
)]
pub struct Grade {
    /// A folder, a zip or a tar with an entry for each student, or a learning platform's bulk download
    submissions: PathBuf,
    /// The folder or zip of cases, or a Kattis problem package [default: cases]
    #[arg(long, value_name = "CASES")]
    cases: Option<PathBuf>,
    /// Who should have a row: a CSV with a `name` column, or one name a line
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Take only `programs`, or only `outputs` [default: whichever each submission holds]
    #[arg(long, value_name = "KIND")]
    submitted: Option<Submitted>,
    /// Judge everything again, whatever results were kept
    #[arg(long)]
    fresh: bool,
    /// The built-in problem that the cases are of: surveillance
    #[arg(long, value_name = "NAME")]
    problem: Option<NamedProblem>,
    #[command(flatten)]
    marks: MarkOptions,
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    judging: JudgingOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

impl Grade {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.has_come();
        allow_many_files();
        let mut settings = self.settings()?;
        let roster = self.roster.as_deref().map(Roster::read).transpose()?;
        let suite = Suite::find(&settings.selection, &stop)?;
        let given = self.roster.iter().chain([&self.submissions]).map(PathBuf::as_path);
        let reports = self
            .reports
            .check(&self.marks, files_read(&settings, &[], &suite).chain(given.map(PathBuf::from)))?;

        self.marks.ensure_whole(&suite.groups)?;
        let read = settings.own_files().chain(self.roster.as_deref()).chain([&*suite.root]);
        let own = OwnFiles {
            read: read.map(Path::to_owned).collect(),
            written: reports.paths().map(Path::to_owned).collect(),
        };
        let class =
            Class::find(&self.submissions, roster.as_ref(), self.submitted, &own, &settings, &suite, &stop)?;
        settle_time_limit(&mut settings, &stop)?;
        let progress = Progress::new(&class.strategies, suite.cases.len());
        let mut report =
            judge(&settings, &suite, &class.strategies, &|event| progress.observe(event), &stop)?;
        drop(progress);
        class.sign(&mut report);

        reports.write(Summary::new(&report, Some(started.elapsed()), self.reports.verbose))?;
        Ok(interrupt.exit_code().unwrap_or(exit_code(&report)))
    }

    fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings = self.judging.settings(self.cases.as_deref())?;
        self.suite.apply(self.cases.as_deref(), self.problem, &mut settings)?;
        ensure!(
            settings.selection.shard.is_none() || self.marks.is_empty(),
            "one shard gives no whole marks; write each with --json, and give --gradebook and --feedback to `docket report`"
        );
        settings.sandbox.get_or_insert(true);
        settings.secrets.push(self.submissions.clone());
        // A case that is not run earns nothing.
        settings.fail_fast = false;
        settings.digests = true;
        settings.reuse = if self.fresh { Reuse::Fresh } else { Reuse::Always };
        Ok(settings)
    }
}
