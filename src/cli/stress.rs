use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::Args;

use super::exit_code;
use super::interrupt::Interrupt;
use super::options::{InputOptions, JudgingOptions, MAX_INPUTS, files_read, inputs_count, with_time_limit};
use super::reports::ReportOptions;
use crate::config::Settings;
use crate::judge::{Setup, thread_pool};
use crate::model::{BuiltInProblem, Report, Time};
use crate::options::RunOptions;
use crate::problem::{NamedProblem, Problem, Solution};
use crate::regress::{StressOptions, StressOutcome, stress};
use crate::render::{self, Progress, Summary};
use crate::strategy::{self, Chosen, Strategy};
use crate::suite::Suite;
use crate::surveillance::{self, Surveillance};
use crate::trial::ensure_writable;

const DEFAULT_COUNT: u64 = 1000;
const MAX_DRAWN_BYTES: u64 = 4096;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  docket stress fast.cpp --against brute.py --generator gen.py --save tests\n  docket stress main.cpp --problem surveillance"
)]
pub struct Stress {
    /// The strategy to try: a name, or the path of a source file, a source folder or an executable
    strategy: PathBuf,
    /// A strategy that is known to be right [default: the built-in problem's, or one of the package's]
    #[arg(long, value_name = "REFERENCE")]
    against: Option<PathBuf>,
    /// A problem package, for its limits, validators and accepted submissions
    #[arg(long, value_name = "CASES")]
    cases: Option<PathBuf>,
    /// Use a built-in problem's reference, generator, validator and shrinker: surveillance
    #[arg(long, value_name = "NAME")]
    problem: Option<NamedProblem>,
    /// How many inputs to try [default: 1000, or no limit with --duration]
    #[arg(long, value_name = "N", value_parser = inputs_count())]
    count: Option<u64>,
    /// How long to go on trying inputs
    #[arg(long, value_name = "TIME")]
    duration: Option<Time>,
    /// The most time to spend on shrinking
    #[arg(long, value_name = "TIME", default_value = "60s")]
    shrink_time: Time,
    /// Add the shrunk input and the reference's output to this folder, as a new case
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// The language of STRATEGY's source [default: by extension]
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    #[command(flatten)]
    inputs: InputOptions,
    #[command(flatten)]
    judging: JudgingOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

impl Stress {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let started = Instant::now();
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.is_received();
        let settings = self.inputs.settings(&self.judging, &self.cases, self.problem)?;
        let Chosen { strategies, notes } = self.strategies(&settings)?;
        let suite = &Suite::default();
        let reports = self.reports.check(&Default::default(), files_read(&settings, &strategies, suite))?;
        self.save.as_deref().map(ensure_writable).transpose()?;

        let options =
            &RunOptions { validates_inputs: true, transcript: None, notes, ..settings.run_options() };
        let problem = &with_time_limit(&settings.problem, options, &stop)?;
        let search = StressOptions {
            first_seed: self.inputs.seed,
            count: self.count.unwrap_or(if self.duration.is_some() { MAX_INPUTS } else { DEFAULT_COUNT }),
            duration: self.duration.map(|time| time.0),
            shrink_time: self.shrink_time.0,
            save: self.save.as_deref(),
        };
        let progress = Progress::without_bars();
        progress.set_status("Building".to_owned());
        let setup = Setup { problem, options, suite };
        let StressOutcome { report, save_error } =
            stress(&strategies, setup, &search, &|text| progress.set_status(text), &stop)?;
        drop(progress);

        let picture = picture(&report, problem);
        let summary = Summary::new(&report, Some(started.elapsed()), self.reports.verbose);
        reports.write(Summary { picture: picture.as_deref(), ..summary })?;
        save_error.map_or(Ok(interrupt.exit_code().unwrap_or(exit_code(&report))), Err)
    }

    fn strategies(&self, settings: &Settings) -> anyhow::Result<Chosen> {
        let find = |word, language| settings.strategies.find(word, language);
        let strategy = find(&self.strategy, self.language.as_deref())?;
        let file = |strategy: &Strategy| {
            strategy.origin()?.path()?.canonicalize().ok().filter(|_| self.language.is_none())
        };
        let Chosen { strategies: references, notes } = match (&self.against, settings.problem.built_in) {
            (Some(word), _) => vec![find(word, None)?].into(),
            (None, Some(problem)) => vec![Strategy::built_in(problem.solvers()[0])].into(),
            (None, None) => Chosen::solutions(&settings.problem, Solution::is_accepted),
        };
        let others = references.into_iter().filter(|other| {
            self.against.is_some() || file(other).is_none() || file(other) != file(&strategy)
        });
        // A native program starts soonest.
        let is_native =
            |other: &Strategy| [".c", ".cc", ".cpp", ".rs"].iter().any(|end| other.name.ends_with(end));
        let reference = others
            .min_by_key(|other| !is_native(other))
            .context("give a reference to compare with, in --against")?;
        let name = &strategy.name;
        let differs =
            *name != reference.name && file(&strategy).is_none_or(|ours| Some(ours) != file(&reference));
        ensure!(differs, "{name} would be compared with itself; give another with --against");
        Ok(Chosen { strategies: vec![strategy, reference], notes })
    }
}

/// Draws the counterexample, if it is a small Surveillance board, with its cameras turned optimally.
fn picture(report: &Report, problem: &Problem) -> Option<String> {
    problem.built_in.filter(|problem| problem.name() == Surveillance.name())?;
    let found =
        report.stress.as_ref()?.counterexample.as_ref().filter(|found| found.bytes <= MAX_DRAWN_BYTES)?;
    let draw = || {
        strategy::within_limits(&problem.limits(), &|| false, |budget| {
            surveillance::draw(&Surveillance.solvers()[0], found.input.as_bytes(), budget)
        })
    };
    thread_pool(1).ok()?.install(draw).ok()?.value.as_ref().map(render::board)
}
