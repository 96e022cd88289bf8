use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::ensure;
use clap::Args;

use super::exit_code;
use super::interrupt::Interrupt;
use super::options::{JudgingOptions, OutputOptions, SuiteOptions, files_read, suite_of, with_time_limit};
use super::reports::{MarkOptions, ReportOptions};
use crate::config::{CaseSource, Settings};
use crate::grade::{Class, OwnFiles, Roster, Submitted, ensure_teachers_tests, own_values_warning};
use crate::judge::{Setup, judge};
use crate::options::{Reuse, RunOptions};
use crate::problem::NamedProblem;
use crate::process::allow_many_files;
use crate::render::{Progress, Summary};

#[derive(Args)]
#[command(
    after_help = "Example:\n  docket grade download.zip --cases tests --roster class.csv --gradebook marks.csv --feedback pages"
)]
pub struct Grade {
    /// A folder, a zip or a tar with an entry for each student, or a learning platform's bulk download
    submissions: PathBuf,
    /// The folder or zip of cases, or a problem package [default: cases]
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
    kept: OutputOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

impl Grade {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.is_received();
        allow_many_files();
        let settings =
            self.judging.settings(self.suite.table(&self.cases, self.problem), CaseSource::Suite)?;
        let options = &self.run_options(&settings)?;
        let roster = self.roster.as_deref().map(Roster::read).transpose()?;
        ensure_teachers_tests(&settings.problem)?;
        let suite = suite_of(&settings, options, &stop)?;
        let class_files = self.roster.iter().chain([&self.submissions]).cloned();
        let reports =
            self.reports.check(&self.marks, files_read(&settings, &[], &suite).chain(class_files))?;

        self.marks.ensure_complete_groups(&suite.groups)?;
        let read = settings.own_files().chain(self.roster.as_deref()).chain([&*suite.root]);
        let read = read.chain(settings.problem.best_file());
        let own = OwnFiles {
            read: read.map(Path::to_owned).collect(),
            written: reports.paths().chain(options.saved_outputs.as_deref()).map(Path::to_owned).collect(),
        };
        let setup = Setup { problem: &settings.problem, options, suite: &suite };
        let class = Class::find(&self.submissions, roster.as_ref(), self.submitted, &own, setup, &stop)?;
        let problem = &with_time_limit(&settings.problem, options, &stop)?;
        let progress = Progress::new(&class.strategies, suite.cases.len());
        let mut report =
            judge(Setup { problem, ..setup }, &class.strategies, &|event| progress.observe(event), &stop)?;
        drop(progress);
        class.annotate(&mut report);

        reports.write(Summary::new(&report, Some(started.elapsed()), self.reports.verbose))?;
        Ok(interrupt.exit_code().unwrap_or(exit_code(&report)))
    }

    fn run_options(&self, settings: &Settings) -> anyhow::Result<RunOptions> {
        let options = self.suite.run_options(settings)?;
        ensure!(
            self.suite.shard.is_none() || self.marks.is_empty(),
            "one shard gives no whole marks; write each with --json, and give --gradebook and --feedback to `docket report`"
        );
        Ok(RunOptions {
            sandbox: options.sandbox.or(Some(true)),
            secrets: vec![self.submissions.clone()],
            // A case that is not run earns nothing.
            fail_fast: false,
            digests: true,
            notes: Vec::from_iter(own_values_warning(&settings.problem)),
            saved_outputs: self.kept.folder(settings),
            reuse: if self.fresh { Reuse::Fresh } else { Reuse::Always },
            ..options
        })
    }
}
