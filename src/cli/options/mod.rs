//! Options that several commands share. Each overrides the setting of the same name.

mod inputs;
mod settings;
mod strategies;

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use clap::Args;

use crate::config::{AssignmentTable, CaseSource, DEFAULT_FILE, Jobs, LayoutTable, List, Settings, Table};
use crate::judge::{derive_time_limit, find_suite};
use crate::marks::{Deadline, Percent};
use crate::model::{Shard, Stop, Submitted, Verdict, first_few};
use crate::options::{RunOptions, Selection};
use crate::problem::{NamedProblem, Problem};
use crate::recipes::{Purpose, Request, make_cases};
use crate::render::Progress;
use crate::strategy::Strategy;
use crate::suite::Suite;
pub use inputs::{InputOptions, MAX_INPUTS, ensure_generator, ensure_inputs_usable, inputs_count};
use settings::ScoreOptions;
pub use settings::{CheckOptions, RunningOptions};
pub use strategies::StrategyOptions;

#[derive(Args)]
pub struct SettingsFile {
    /// Read the settings from this file; paths in it are relative to it [default: ./config.toml, if there]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl SettingsFile {
    pub fn path(&self) -> Option<&Path> {
        let default = Path::new(DEFAULT_FILE);
        self.config.as_deref().or_else(|| default.symlink_metadata().is_ok().then_some(default))
    }

    /// Reads the settings for a command that has no cases.
    pub fn load(&self, options: &Table) -> anyhow::Result<Settings> {
        Settings::load(self.path(), options, CaseSource::Unused)
    }
}

// These say how any command runs its programs and checks them. A doc comment here would replace the command's own help.
#[derive(Args)]
pub struct JudgingOptions {
    #[command(flatten)]
    running: RunningOptions,
    #[command(flatten)]
    pub settings: SettingsFile,
    /// How many cases to run at a time [default: the usable cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<Jobs>,
    #[command(flatten)]
    check: CheckOptions,
    #[command(flatten)]
    score: ScoreOptions,
}

impl JudgingOptions {
    /// Loads the settings of one problem. `options` holds the command's other options.
    pub fn settings(&self, options: Table, source: CaseSource) -> anyhow::Result<Settings> {
        self.settings_in(self.settings.path(), options, source)
    }

    pub fn settings_in(
        &self,
        file: Option<&Path>,
        options: Table,
        source: CaseSource,
    ) -> anyhow::Result<Settings> {
        let options = &self.added_to(options);
        let settings = Settings::load(file, options, source)?;
        if let [only] = &settings.contest[..] {
            return Settings::load(file, options, CaseSource::Package(only.clone()));
        }
        ensure!(
            settings.contest.is_empty(),
            "{} holds several packages, which only `validate` takes at once; give one of {}",
            settings.problem.cases.path.display(),
            first_few(settings.contest.iter().map(|package| &package.name))
        );
        Ok(settings)
    }

    pub fn refuses_sandbox(&self) -> bool {
        self.running.no_sandbox
    }

    pub fn settings_or_contest(&self, options: Table, source: CaseSource) -> anyhow::Result<Settings> {
        Settings::load(self.settings.path(), &self.added_to(options), source)
    }

    fn added_to(&self, options: Table) -> Table {
        let (check, score) = (self.check.table(), self.score.table());
        Table { jobs: self.jobs, check, score, ..self.running.added_to(options) }
    }
}

/// Derives the problem's time limit if it has none, which may run a package's solutions.
pub fn with_time_limit(problem: &Problem, options: &RunOptions, stop: Stop<'_>) -> anyhow::Result<Problem> {
    let progress = Progress::without_bars();
    derive_time_limit(problem, options, &|text| progress.set_status(text), stop)
}

/// Returns the strategies that give answers: the one that is named, or else all that should pass.
pub fn references(settings: &Settings, named: Option<&Path>) -> anyhow::Result<Vec<Strategy>> {
    let known = &settings.strategies;
    let Some(word) = named else {
        return known
            .references(&settings.problem)
            .map_err(|error| anyhow!("{error:#}, or name a right program with -s"));
    };
    let strategy = known.find(word, None)?;
    ensure!(
        known.expected(&strategy.name) == Verdict::Accepted,
        "{} is meant to fail, so it cannot give the answers",
        strategy.name
    );
    Ok(vec![strategy])
}

/// Makes any cases that the problem only describes.
pub fn with_cases(
    settings: &Settings,
    options: &RunOptions,
    purpose: Purpose,
    stop: Stop<'_>,
) -> anyhow::Result<Problem> {
    let progress = Progress::without_bars();
    let references = &|| settings.strategies.references(&settings.problem);
    make_cases(
        &settings.problem,
        options,
        &Request { purpose, references, status: &|text| progress.set_status(text), stop },
    )
}

/// Finds the suite to judge on, after making what it lacks.
pub fn suite_of(settings: &Settings, options: &RunOptions, stop: Stop<'_>) -> anyhow::Result<Suite> {
    find_suite(&with_cases(settings, options, Purpose::Judging, stop)?, options, stop)
}

#[derive(Args)]
#[command(next_help_heading = "Which cases")]
pub struct SuiteOptions {
    /// Judge only the cases whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Judge only the K-th of N disjoint parts of them; `docket report` merges the parts
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// What inputs are called, such as 'q*.txt' [default: any layout that docket knows]
    #[arg(long, value_name = "PATTERN")]
    input_pattern: Option<String>,
    /// What their answers are called, such as 'a*.txt' [default: '*.out', and a checker then needs none]
    #[arg(long, value_name = "PATTERN", requires = "input_pattern")]
    answer_pattern: Option<String>,
}

impl SuiteOptions {
    pub fn table(&self, cases: &Option<PathBuf>, problem: Option<NamedProblem>) -> Table {
        let layout = self
            .input_pattern
            .clone()
            .map(|input| LayoutTable { input, answer: self.answer_pattern.clone() });
        Table { cases: cases.clone(), problem, layout, filter: List(self.filter.clone()), ..Table::default() }
    }

    /// Returns the settings' options for a run, narrowed to the shard.
    pub fn run_options(&self, settings: &Settings) -> anyhow::Result<RunOptions> {
        ensure!(
            self.shard.is_none() || settings.problem.check.grader.is_none(),
            "the package's own grader needs every result at once, so its cases cannot be split with --shard"
        );
        let options = settings.run_options();
        let selection = Selection { shard: self.shard, ..options.selection };
        Ok(RunOptions { selection, digests: self.shard.is_some(), ..options })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Marks")]
pub struct RuleOptions {
    /// Work that comes later is late. A date, or a time such as '2027-03-01 18:00'
    #[arg(long, visible_alias = "due", value_name = "WHEN")]
    deadline: Option<Deadline>,
    /// What late work loses for each day begun [default: it does not count]
    #[arg(long, value_name = "PERCENT")]
    late_penalty: Option<Percent>,
    /// Take only `programs`, or only `outputs` [default: whichever each submission holds]
    #[arg(long, value_name = "KIND")]
    submitted: Option<Submitted>,
}

impl RuleOptions {
    pub fn table(&self) -> AssignmentTable {
        let Self { deadline: due, late_penalty, submitted } = *self;
        AssignmentTable { due, late_penalty, submitted, ..AssignmentTable::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Outputs")]
pub struct OutputOptions {
    /// Keep each output as DIR/CASE.out, in a folder for each strategy if there are several
    #[arg(long, value_name = "DIR")]
    save_outputs: Option<PathBuf>,
}

impl OutputOptions {
    pub fn folder(&self, settings: &Settings) -> Option<PathBuf> {
        self.save_outputs.clone().or(settings.saved_outputs.clone())
    }
}

/// Lists the files that a judging is known to read.
pub fn files_read<'a>(
    settings: &'a Settings,
    strategies: &'a [Strategy],
    suite: &'a Suite,
) -> impl Iterator<Item = PathBuf> + Clone {
    let programs = strategies.iter().filter_map(|strategy| strategy.origin()?.path());
    let own = settings.own_files().chain(settings.problem.best_file());
    programs.chain(own).chain([&*suite.root]).map(PathBuf::from).chain(suite.paths())
}
