use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{ArgMatches, Args};

use super::again::Again;
use super::interrupt::Interrupt;
use super::options::{CheckOptions, RunningOptions, SettingsFile, StrategyOptions};
use super::{exit_code, print, print_aside};
use crate::config::{Jobs, Settings};
use crate::judge::judge;
use crate::render::{self, Destination, Progress, Summary};
use crate::strategy::Strategy;
use crate::suite::{Filter, Layout, Suite};

/// Judge one or more strategies on a suite
#[derive(Args)]
#[command(after_help = "Example:\n  docket run tests -s solution.cpp --time-limit 1s --json report.json")]
pub struct Run {
    /// The folder or zip of cases [default: cases]
    cases: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsFile,
    /// Judge only the cases whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// What inputs are called, such as 'q*.txt' [default: any layout that docket knows]
    #[arg(long, value_name = "PATTERN", requires = "answer_pattern")]
    input_pattern: Option<String>,
    /// What their answers are called, such as 'a*.txt'
    #[arg(long, value_name = "PATTERN", requires = "input_pattern")]
    answer_pattern: Option<String>,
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
    #[command(flatten)]
    check: CheckOptions,
}

impl Run {
    pub fn execute(&self, matches: &ArgMatches) -> anyhow::Result<u8> {
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.exit_code().is_some();
        let settings = self.settings()?;
        let strategies = self.strategies.resolve(&settings)?;
        let suite = Suite::find(&settings.selection, &stop)?;
        let json = self
            .json
            .as_deref()
            .map(|path| Destination::check(path, inputs(&settings, &strategies, &suite)))
            .transpose()?;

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
        let mut settings = self.settings.load(self.check.table())?;
        self.running.apply(&mut settings);
        if let Some(cases) = &self.cases {
            let are_the_settings_own =
                cases.canonicalize().ok() == settings.selection.path.canonicalize().ok();
            settings.problem_of_cases = settings.problem_of_cases.filter(|_| are_the_settings_own);
            settings.selection.path = cases.clone();
        }
        settings.problem_of_cases =
            self.strategies.problem.map(|named| named.0).or(settings.problem_of_cases);
        if let Some((input, answer)) = self.input_pattern.clone().zip(self.answer_pattern.clone()) {
            settings.selection.layout = Layout::given(input, answer)?;
        }
        settings.jobs = self.jobs.map_or(settings.jobs, |jobs| jobs.0);
        settings.fail_fast |= self.fail_fast;
        if !self.filter.is_empty() {
            settings.selection.filter = Filter::new(&self.filter)?;
        }
        Ok(settings)
    }
}

/// The files that a run is known to read.
fn inputs<'a>(
    settings: &'a Settings,
    strategies: &'a [Strategy],
    suite: &'a Suite,
) -> impl Iterator<Item = &'a Path> {
    let programs = strategies.iter().filter_map(|strategy| strategy.origin()?.path());
    let others = settings.file.iter().chain([&suite.root]);
    let cases =
        suite.cases.iter().flat_map(|case| case.answer.iter().chain([&case.input])).map(|file| &file.path);
    programs.chain(settings.check.jury()).chain(others.chain(cases).map(PathBuf::as_path))
}
