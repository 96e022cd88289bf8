use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::ensure;
use clap::Args;

use super::interrupt::Interrupt;
use super::nats::WorkerOptions;
use super::options::{
    JudgingOptions, OutputOptions, RuleOptions, SuiteOptions, files_read, suite_of, with_time_limit,
};
use super::reports::{ForPlatform, MarkOptions, ReportOptions};
use super::{exit_code, export};
use crate::config::{CaseSource, Settings};
use crate::grade::{
    Adjustments, Class, ClassFiles, Column, OwnFiles, Roster, Worksheet, ensure_scalable,
    ensure_teachers_tests, own_values_warning,
};
use crate::judge::{Setup, judge};
use crate::model::{Report, Run};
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
    /// Judge everything again, and reuse no earlier results
    #[arg(long)]
    fresh: bool,
    /// The built-in problem that the cases are of: surveillance
    #[arg(long, value_name = "NAME")]
    problem: Option<NamedProblem>,
    #[command(flatten)]
    marks: MarkOptions,
    /// Moodle's grading worksheet or Canvas's gradebook. It is the roster, and --gradebook becomes it, filled in
    #[arg(long, value_name = "SHEET", conflicts_with = "roster", help_heading = "Marks")]
    fill: Option<PathBuf>,
    /// Which of Canvas's assignments to fill in
    #[arg(long, value_name = "TITLE", requires = "fill", help_heading = "Marks")]
    column: Option<String>,
    /// A CSV with `name`, `points` to add or take away, and `comment`; or `due`, or a group that is marked by hand
    #[arg(long, value_name = "FILE", help_heading = "Marks")]
    adjust: Option<PathBuf>,
    /// Write a folder for each student with the sources that were graded, for JPlag or Dolos
    #[arg(long, value_name = "DIR", help_heading = "Marks")]
    export: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    judging: JudgingOptions,
    #[command(flatten)]
    kept: OutputOptions,
    #[command(flatten)]
    reports: ReportOptions,
    #[command(flatten)]
    workers: WorkerOptions,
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
        let rules = &self.rules.table().laid_over(settings.file.as_deref(), false)?;
        rules.ensure_fit(settings.problem.is_minimizing)?;
        let column = Column { asked: self.column.as_deref(), title: rules.title.as_deref() };
        let worksheet = self.fill.as_deref().map(|path| Worksheet::read(path, column)).transpose()?;
        let listed = self.roster.as_deref().map(Roster::read).transpose()?;
        let roster = worksheet.as_ref().map(|sheet| &sheet.roster).or(listed.as_ref());
        let adjustments = self.adjust.as_deref().map(|path| Adjustments::read(path, rules)).transpose()?;
        ensure_teachers_tests(&settings.problem)?;
        let suite = suite_of(&settings, options, &stop)?;
        let sheets = [&self.roster, &self.fill, &self.adjust].into_iter().flatten();
        let class_files = sheets.clone().chain([&self.submissions]).cloned();
        let reports =
            self.reports.check(&self.marks, files_read(&settings, &[], &suite).chain(class_files))?;
        self.marks.ensure_complete_groups(&suite.groups)?;
        worksheet.iter().try_for_each(|_| ensure_scalable(&settings.problem, &suite.groups))?;
        self.export.iter().try_for_each(|folder| export::check(folder, &self.submissions))?;

        let read = settings.own_files().chain(sheets.map(PathBuf::as_path)).chain([&*suite.root]);
        let written = reports.paths().chain(options.saved_outputs.as_deref()).chain(self.export.as_deref());
        let files = ClassFiles {
            submissions: &self.submissions,
            roster,
            rules,
            adjustments: &adjustments.unwrap_or_default(),
            own: OwnFiles {
                read: read.chain(settings.problem.best_file()).map(Path::to_owned).collect(),
                written: written.map(Path::to_owned).collect(),
            },
            expects_one: self.marks.gradescope.is_some(),
        };
        let setup = Setup { problem: &settings.problem, options, suite: &suite };
        let class = Class::find(&files, setup, &stop)?;
        ensure!(
            !files.expects_one || class.strategies.len() == 1,
            "--gradescope is for one submission, and {} gives {} rows; give a folder that holds one student's folder",
            self.submissions.display(),
            class.strategies.len()
        );
        self.export.iter().try_for_each(|folder| export::write(&class, folder))?;
        let problem = &with_time_limit(&settings.problem, options, &stop)?;
        let progress = Progress::new(&class.strategies, suite.cases.len());
        let mut report =
            judge(Setup { problem, ..setup }, &class.strategies, &|event| progress.observe(event), &stop)?;
        drop(progress);
        class.annotate(&mut report);

        let sheet = worksheet.as_ref().map(|sheet| fill(sheet, &mut report)).transpose()?;
        let summary = Summary::new(&report, Some(started.elapsed()), self.reports.verbose);
        reports.write_for(&ForPlatform { roster, sheet }, summary)?;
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
            workers: self.workers.connect()?,
            notes: Vec::from_iter(own_values_warning(&settings.problem)),
            saved_outputs: self.kept.folder(settings),
            reuse: if self.fresh { Reuse::Fresh } else { Reuse::Always },
            ..options
        })
    }
}

/// Fills in the sheet, whose people are the report's first rows, and adds its notes to the report.
fn fill(sheet: &Worksheet, report: &mut Report) -> anyhow::Result<Vec<u8>> {
    let by_name: HashMap<&str, &Run> = report.runs.iter().map(|run| (&*run.name, run)).collect();
    let runs =
        (0..sheet.roster.people.len()).map(|person| by_name.get(&*sheet.roster.name_of(person)).copied());
    let filled = sheet.fill(&Vec::from_iter(runs))?;
    report.notes.extend(filled.notes);
    Ok(filled.csv)
}
