use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{ArgMatches, Args};

use super::again::Again;
use super::interrupt::Interrupt;
use super::options::{JudgingOptions, StrategyOptions, SuiteOptions, files_read, with_time_limit};
use super::reports::ReportOptions;
use super::{complain, exit_code, print_aside};
use crate::config::{CaseSource, Settings};
use crate::judge::{Event, Setup, SuiteRun, Workspace};
use crate::model::{Stop, printable};
use crate::options::{RunOptions, Selection};
use crate::problem::Problem;
use crate::regress::{History, Watch};
use crate::render::{DIM, Progress, Summary, paint};
use crate::strategy::{Chosen, Strategy};
use crate::suite::Suite;

#[derive(Args)]
#[command(after_help = "Example:\n  docket run tests -s solution.cpp --time-limit 1s --html report.html")]
pub struct Run {
    /// The folder or zip of cases, or a Kattis problem package [default: cases]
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
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    judging: JudgingOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

/// A plan is all that the command line and the settings say. A watch reads it again after each change.
struct Plan {
    settings: Settings,
    /// This is the settings' problem, with its time limit.
    problem: Problem,
    options: RunOptions,
    strategies: Vec<Strategy>,
}

impl Run {
    pub fn execute(&self, matches: &ArgMatches) -> anyhow::Result<u8> {
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.has_come();
        let again = Again::new(&Self::augment_args(clap::Command::new("run")), matches);
        let plan = self.plan(&stop)?;
        let code = if self.watch {
            self.keep_watch(plan, &again, &stop)
        } else {
            self.judge(&plan, &again, &stop, None)?
        };
        Ok(interrupt.exit_code().unwrap_or(code))
    }

    fn plan(&self, stop: Stop<'_>) -> anyhow::Result<Plan> {
        let settings = self
            .judging
            .settings(self.suite.table(&self.cases, self.strategies.problem), CaseSource::Suite)?;
        let options = self.suite.run_options(&settings)?;
        let Chosen { strategies, notes } = self.strategies.resolve(&settings)?;
        let failed = || {
            History::of(&settings.problem.cases.path)
                .failed(strategies.iter().map(|strategy| &*strategy.name))
        };
        let options = RunOptions {
            selection: Selection { failed: self.failed.then(failed), ..options.selection },
            first_cases: if self.watch { failed() } else { Default::default() },
            fail_fast: options.fail_fast || self.fail_fast,
            digests: options.digests || self.reports.needs_digests(),
            notes,
            ..options
        };
        Ok(Plan {
            problem: with_time_limit(&settings.problem, &options, stop)?,
            settings,
            options,
            strategies,
        })
    }

    /// If a watched file changes, the judging is dropped without a report.
    fn judge(
        &self,
        Plan { settings, problem, options, strategies }: &Plan,
        again: &Again,
        stop: Stop<'_>,
        watch: Option<&Watch<'_>>,
    ) -> anyhow::Result<u8> {
        let is_stale = || watch.is_some_and(|watch| watch.changed().is_some());
        let (started, stop) = (Instant::now(), || stop() || is_stale());
        let suite = Suite::find(problem, &options.selection, &stop)?;
        let reports = self.reports.check(&Default::default(), files_read(settings, strategies, &suite))?;
        let progress = Progress::new(strategies, suite.cases.len());
        let observe = |event: Event<'_>| progress.observe(event);
        let workspace = Workspace::new(Setup { problem, options, suite: &suite }, strategies)?;
        let suite_run = SuiteRun::build(&workspace, &observe, &stop)?;
        watch.inspect(|watch| watch.add(suite_run.engine.sources().cloned()));
        let report = suite_run.judge(&observe, &stop).report;
        drop(progress);
        watch.inspect(|watch| watch.add_files_of_commands());

        if !is_stale() {
            History::of(&problem.cases.path).update(report.runs.iter());
            let again = |run: usize, case: &str| {
                again.command(run, (strategies.len() > 1).then(|| &*strategies[run].name), case)
            };
            reports.write(Summary {
                again: Some(&again),
                ..Summary::new(&report, Some(started.elapsed()), self.reports.verbose)
            })?;
        }
        Ok(exit_code(&report))
    }

    /// Ends only when it is interrupted. While the settings are broken, it watches by the last that were not.
    fn keep_watch(&self, mut plan: Plan, again: &Again, stop: Stop<'_>) -> u8 {
        let (mut sources, mut broken) = (Vec::new(), None);
        loop {
            let watch = Watch::start(
                &plan.settings,
                &plan.options.selection,
                &plan.strategies,
                self.reports.paths().filter_map(resolved).collect(),
            );
            // A build that fails names no files, so those of earlier builds are still watched.
            watch.add(sources.into_iter());
            std::thread::scope(|scope| {
                scope.spawn(|| watch.wait(stop));
                let judge = || self.judge(&plan, again, stop, Some(&watch));
                if let Err(error) = broken.take().map_or_else(judge, Err) {
                    complain("error:", &format!("{error:#}"));
                }
                if watch.changed().is_none() && !stop() {
                    print_aside(paint(DIM, "Watching for changes; Ctrl-C ends.") + "\n");
                }
            });
            let Some(path) = watch.changed().filter(|_| !stop()) else { return 0 };
            print_aside(format_args!(
                "\n{}\n",
                paint(DIM, format_args!("{} changed", printable(&path.to_string_lossy())))
            ));
            sources = watch.added_by_builds();
            match self.plan(stop) {
                Ok(new) => plan = new,
                Err(error) => broken = Some(error),
            }
        }
    }
}

/// Of a file that need not exist yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
