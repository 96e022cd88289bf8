use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{ArgMatches, Args};

use super::interrupt::Interrupt;
use super::nats::WorkerOptions;
use super::options::{
    JudgingOptions, OutputOptions, StrategyOptions, SuiteOptions, files_read, suite_of, with_time_limit,
};
use super::reports::ReportOptions;
use super::rerun::RerunCommand;
use super::{exit_code, print_error, print_stderr};
use crate::best_file::BestFile;
use crate::config::{CaseSource, List, Parameter, Settings, Table, Variant, sweep};
use crate::judge::{Event, Setup, SuiteRun, Workspace};
use crate::model::{Stop, printable};
use crate::options::{RunOptions, Selection};
use crate::problem::Problem;
use crate::regress::{History, Watch};
use crate::render::{DIM, Progress, Summary, paint};
use crate::statistics::ranking;
use crate::strategy::{Chosen, Strategy};

#[derive(Args)]
#[command(after_help = "Example:\n  docket run tests -s solution.cpp --time-limit 1s --html report.html")]
pub struct Run {
    /// The folder or zip of cases, or a problem package [default: cases]
    cases: Option<PathBuf>,
    /// Stop each strategy at its first failure
    #[arg(long)]
    fail_fast: bool,
    /// Judge only the cases that failed last time, or all of them if none did
    #[arg(long)]
    failed: bool,
    /// Judge again whenever a source, a case or the settings change, last failures first
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    strategies: StrategyOptions,
    /// Try each command with each of these values in place of {NAME}; several give every combination
    #[arg(long, value_name = "NAME=A,B", help_heading = "What to run")]
    param: Vec<Parameter>,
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

/// A plan is all that the command line and the settings say. A watch reads it again after each change.
struct Plan {
    settings: Settings,
    /// Unlike `settings.problem`, this problem always has a time limit.
    problem: Problem,
    options: RunOptions,
    strategies: Vec<Strategy>,
    /// These say where each strategy came from.
    variants: Vec<Variant>,
}

impl Run {
    pub fn execute(&self, matches: &ArgMatches) -> anyhow::Result<u8> {
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.is_received();
        let rerun = RerunCommand::new(&Self::augment_args(clap::Command::new("run")), matches);
        let plan = self.plan(&stop)?;
        let code = if self.watch {
            self.judge_on_changes(plan, &rerun, &stop)
        } else {
            self.judge(&plan, &rerun, &stop, None)?
        };
        Ok(interrupt.exit_code().unwrap_or(code))
    }

    fn plan(&self, stop: Stop<'_>) -> anyhow::Result<Plan> {
        let given = self.strategies.strategy.iter().map(|word| word.display().to_string());
        let table = Table {
            strategy: List(given.collect()),
            ..self.suite.table(&self.cases, self.strategies.problem)
        };
        let settings = self.judging.settings(table, CaseSource::Suite)?;
        let options = self.suite.run_options(&settings)?;
        let Chosen { strategies, notes } = self.strategies.resolve(&settings)?;
        let variants = sweep(strategies, &self.param, &settings.strategies.parameters)?;
        let strategies = Vec::from_iter(variants.iter().map(|variant| variant.strategy.clone()));
        let names = strategies.iter().map(|strategy| &*strategy.name);
        let failed = || History::of(&settings.problem.cases.path).failed(names.clone());
        let options = RunOptions {
            selection: Selection { failed: self.failed.then(failed), ..options.selection },
            first_cases: if self.watch { failed() } else { Default::default() },
            fail_fast: options.fail_fast || self.fail_fast,
            digests: options.digests || self.reports.needs_digests(),
            saved_outputs: self.kept.folder(&settings),
            adds_to_best: true,
            workers: self.workers.connect()?,
            notes,
            ..options
        };
        let problem = with_time_limit(&settings.problem, &options, stop)?;
        Ok(Plan { settings, problem, options, strategies, variants })
    }

    /// Judges once and writes the reports. If a watched file changes meanwhile, it stops and reports nothing.
    fn judge(
        &self,
        plan: &Plan,
        rerun: &RerunCommand,
        stop: Stop<'_>,
        watch: Option<&Watch<'_>>,
    ) -> anyhow::Result<u8> {
        let Plan { settings, problem, options, strategies, variants } = plan;
        let is_stale = || watch.is_some_and(|watch| watch.changed().is_some());
        let started = Instant::now();
        let stop = || stop() || is_stale();
        let suite = suite_of(settings, options, &stop)?;
        let reports = self.reports.check(&Default::default(), files_read(settings, strategies, &suite))?;
        let progress = Progress::new(strategies, suite.cases.len());
        let observe = |event: Event<'_>| progress.observe(event);
        let setup = Setup { problem, options, suite: &suite };
        let best_file = setup.best_file();
        best_file.as_ref().map(BestFile::ensure_writable).transpose()?;
        let workspace = Workspace::new(setup, strategies)?;
        let suite_run = SuiteRun::build(&workspace, &observe, &stop)?;
        watch.inspect(|watch| watch.add(suite_run.engine.sources().cloned()));
        let mut report = suite_run.judge(&observe, &stop).report;
        drop(progress);
        report.ranking = ranking(&report);
        watch.inspect(|watch| watch.add_files_of_commands());

        if !is_stale() {
            History::of(&problem.cases.path).update(report.runs.iter());
            let again = |run: usize, case: &str| rerun.command(&variants[run], strategies.len() > 1, case);
            let updated = best_file.map(|file| file.update(&report)).transpose();
            report.notes.extend(updated.iter().flatten().flatten().cloned());
            let summary = Summary::new(&report, Some(started.elapsed()), self.reports.verbose);
            reports.write(Summary { again: Some(&again), ..summary })?;
            updated?;
        }
        Ok(exit_code(&report))
    }

    /// Judges after each change, until interrupted. While the settings are invalid, the last valid ones say what to watch.
    fn judge_on_changes(&self, mut plan: Plan, rerun: &RerunCommand, stop: Stop<'_>) -> u8 {
        let (mut sources, mut settings_error) = (Vec::new(), None);
        loop {
            let written =
                self.reports.paths().chain(plan.problem.best_file()).filter_map(canonical_path).collect();
            let watch = Watch::start(&plan.settings, &plan.options.selection, &plan.strategies, written);
            // A build that fails names no files, so those of earlier builds are still watched.
            watch.add(sources.into_iter());
            std::thread::scope(|scope| {
                scope.spawn(|| watch.wait(stop));
                let judge = || self.judge(&plan, rerun, stop, Some(&watch));
                if let Err(error) = settings_error.take().map_or_else(judge, Err) {
                    print_error(&error);
                }
                if watch.changed().is_none() && !stop() {
                    print_stderr(paint(DIM, "Watching for changes; Ctrl-C ends.") + "\n");
                }
            });
            let Some(path) = watch.changed().filter(|_| !stop()) else { return 0 };
            let path = printable(&path.to_string_lossy());
            print_stderr(format_args!("\n{}\n", paint(DIM, format_args!("{path} changed"))));
            sources = watch.added_by_builds();
            match self.plan(stop) {
                Ok(new) => plan = new,
                Err(error) => settings_error = Some(error),
            }
        }
    }
}

/// Returns the canonical path of a file that need not exist yet.
fn canonical_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
