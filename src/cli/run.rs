use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{ArgMatches, Args};

use super::again::Again;
use super::interrupt::Interrupt;
use super::options::{JudgingOptions, StrategyOptions, SuiteOptions, files_read, settle_time_limit};
use super::reports::ReportOptions;
use super::{complain, exit_code, print_aside};
use crate::config::Settings;
use crate::judge::{Event, Judging, Workspace};
use crate::model::{Stop, printable};
use crate::regress::{History, Watch};
use crate::render::{DIM, Progress, Summary, paint};
use crate::strategy::Strategy;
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

impl Run {
    pub fn execute(&self, matches: &ArgMatches) -> anyhow::Result<u8> {
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.has_come();
        let again = Again::new(&Self::augment_args(clap::Command::new("run")), matches);
        let (settings, strategies) = self.plan(&stop)?;
        let code = if self.watch {
            self.keep_watch((settings, strategies), &again, &stop)
        } else {
            self.judge(&settings, &strategies, &again, &stop, None)?
        };
        Ok(interrupt.exit_code().unwrap_or(code))
    }

    fn plan(&self, stop: Stop<'_>) -> anyhow::Result<(Settings, Vec<Strategy>)> {
        let mut settings = self.judging.settings(self.cases.as_deref())?;
        self.suite.apply(self.cases.as_deref(), self.strategies.problem, &mut settings)?;
        settings.fail_fast |= self.fail_fast;
        settings.digests |= self.reports.needs_digests();
        let strategies = self.strategies.resolve(&settings)?;
        let failed = || {
            History::of(&settings.selection.path).failed(strategies.iter().map(|strategy| &*strategy.name))
        };
        (settings.first_cases, settings.selection.failed) =
            (if self.watch { failed() } else { Default::default() }, self.failed.then(failed));
        settle_time_limit(&mut settings, stop)?;
        Ok((settings, strategies))
    }

    /// If a watched file changes, the judging is dropped without a report.
    fn judge(
        &self,
        settings: &Settings,
        strategies: &[Strategy],
        again: &Again,
        stop: Stop<'_>,
        watch: Option<&Watch<'_>>,
    ) -> anyhow::Result<u8> {
        let is_stale = || watch.is_some_and(|watch| watch.changed().is_some());
        let (started, stop) = (Instant::now(), || stop() || is_stale());
        let suite = Suite::find(&settings.selection, &stop)?;
        let reports = self.reports.check(&Default::default(), files_read(settings, strategies, &suite))?;
        let progress = Progress::new(strategies, suite.cases.len());
        let observe = |event: Event<'_>| progress.observe(event);
        let workspace = Workspace::new(settings, &suite, strategies)?;
        let mut judging = Judging::prepare(&workspace, &observe, &stop)?;
        watch.inspect(|watch| watch.add(judging.sources().cloned()));
        let report = judging.judge_suite(&observe, &stop);
        drop(progress);
        watch.inspect(|watch| watch.add_files_of_commands());

        if !is_stale() {
            History::of(&settings.selection.path).update(report.runs.iter());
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
    fn keep_watch(
        &self,
        (mut settings, mut strategies): (Settings, Vec<Strategy>),
        again: &Again,
        stop: Stop<'_>,
    ) -> u8 {
        let (mut sources, mut broken) = (Vec::new(), None);
        loop {
            let watch =
                Watch::start(&settings, &strategies, self.reports.paths().filter_map(resolved).collect());
            // A build that fails names no files, so those of earlier builds are still watched.
            watch.add(sources.into_iter());
            std::thread::scope(|scope| {
                scope.spawn(|| watch.wait(stop));
                let judge = || self.judge(&settings, &strategies, again, stop, Some(&watch));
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
                Ok(plan) => (settings, strategies) = plan,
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
