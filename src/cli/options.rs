//! Options that several commands share. Each overrides the setting of the same name.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use clap::Args;

use super::setting_options::ScoreOptions;
pub use super::setting_options::{CheckOptions, RunningOptions};
use crate::config::{
    AssignmentTable, CaseSource, Catalogue, DEFAULT_FILE, Jobs, LayoutTable, List, Settings, Table,
    ensure_exist,
};
use crate::judge::{derive_time_limit, find_suite};
use crate::marks::{Deadline, Percent};
use crate::model::{Shard, Stop, Submitted, Verdict, Words, first_few};
use crate::options::{RunOptions, Selection};
use crate::problem::{Inputs, NamedProblem, Problem, Solution};
use crate::program::Origin;
use crate::recipes::{Purpose, Request, make_cases};
use crate::render::Progress;
use crate::strategy::{Chosen, Kind, Strategy};
use crate::suite::Suite;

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

/// This limit keeps every seed within a signed 64-bit integer.
pub const MAX_INPUTS: u64 = 1 << 62;

pub fn inputs_count() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(1..MAX_INPUTS)
}

#[derive(Args)]
#[command(next_help_heading = "Making and checking inputs")]
pub struct InputOptions {
    /// A program that is called with a seed, and prints one input
    #[arg(long, value_name = "PROGRAM")]
    generator: Option<PathBuf>,
    /// More arguments for the generator, after the seed, or with {seed} among them
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    generator_args: Option<Words>,
    /// The first input's seed; each later one is one more
    #[arg(long, value_name = "SEED", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..MAX_INPUTS))]
    pub seed: u64,
    /// A program that reads an input, and says by its exit code whether it is legal
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<PathBuf>,
}

impl InputOptions {
    pub fn added_to(&self, options: Table) -> Table {
        Table {
            generator: self.generator.clone(),
            generator_args: self.generator_args.clone(),
            validator: self.validator.clone(),
            ..options
        }
    }

    /// Reads the settings for a command whose inputs all come from the generator.
    pub fn settings(
        &self,
        judging: &JudgingOptions,
        cases: &Option<PathBuf>,
        problem: Option<NamedProblem>,
    ) -> anyhow::Result<Settings> {
        let options = self.added_to(Table { cases: cases.clone(), problem, ..Table::default() });
        let settings = judging.settings(options, CaseSource::Generator)?;
        ensure!(
            settings.problem.model().is_none(),
            "a program under --unit-tests takes no input, so none can be generated"
        );
        ensure_inputs_usable(&settings.problem).and_then(|()| ensure_generator(&settings.problem))?;
        Ok(settings)
    }
}

pub fn ensure_inputs_usable(problem: &Problem) -> anyhow::Result<()> {
    let Inputs { generator, generator_args, validators, .. } = &problem.inputs;
    ensure!(generator.is_some() || generator_args.is_empty(), "--generator-args needs --generator");
    ensure_exist("generator", generator)?;
    ensure_exist("validator", validators.iter().map(|validator| &validator.path))
}

pub fn ensure_generator(problem: &Problem) -> anyhow::Result<()> {
    ensure!(
        problem.inputs.generator.is_some() || problem.built_in.is_some(),
        "there is nothing to make inputs; give --generator, or --problem surveillance"
    );
    Ok(())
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

#[derive(Args)]
#[command(next_help_heading = "What to run")]
pub struct StrategyOptions {
    /// A name from the settings, a built-in (branch-and-bound, base4, backtrack, rotate), or the path of a
    /// source file, a source folder or an executable; may be repeated
    #[arg(short, long, value_name = "STRATEGY")]
    pub strategy: Vec<PathBuf>,
    /// Arguments for the programs given with --strategy; {input}, {output} and {NAME} are as in --cmd
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, requires = "strategy", conflicts_with_all = ["cmd", "outputs"])]
    args: Option<Words>,
    /// A command line, split as a shell would and run without one; {input} is the path of the input, and
    /// {output} a file that is judged in place of standard output; may be repeated
    #[arg(long, value_name = "WORDS")]
    pub cmd: Vec<String>,
    /// A folder or a zip of ready outputs, named after the cases; may be repeated
    #[arg(long, value_name = "DIR")]
    pub outputs: Vec<PathBuf>,
    /// The language of the sources given with --strategy [default: by extension]
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// Use a built-in problem's default strategy: surveillance
    #[arg(long, value_name = "NAME")]
    pub problem: Option<NamedProblem>,
}

impl StrategyOptions {
    pub fn is_empty(&self) -> bool {
        self.strategy.is_empty() && self.cmd.is_empty() && self.outputs.is_empty()
    }

    /// Returns the strategies to run, with those from `--strategy` first.
    pub fn resolve(&self, settings: &Settings) -> anyhow::Result<Chosen> {
        let problem = self.problem.or(settings.strategies.problem);
        let language = self.language.as_deref();
        language.map(|name| settings.problem.languages.named(name)).transpose()?;
        let has_chosen = !self.is_empty() || problem.is_some() || settings.strategies.has_chosen();
        if settings.problem.package.is_some() && !has_chosen {
            let accepted = Chosen::solutions(&settings.problem, Solution::is_accepted);
            ensure!(
                !accepted.strategies.is_empty(),
                "the package has no accepted submission that can run here; name a program with -s"
            );
            return Ok(accepted);
        }
        let mut strategies = if self.is_empty() {
            settings.strategies.defaults(problem, language)?
        } else {
            let named = self.strategy.iter().map(|word| settings.strategies.find(word, language));
            named
                .chain(self.cmd.iter().map(|text| Catalogue::command(text)))
                .chain(self.outputs.iter().map(|path| Catalogue::outputs(path)))
                .collect::<anyhow::Result<_>>()?
        };
        if let Some(Words(words)) = &self.args {
            let mut lists =
                Vec::from_iter(strategies.iter_mut().filter_map(|strategy| match &mut strategy.kind {
                    Kind::Program(Origin::Path { arguments, .. }) => Some(arguments),
                    _ => None,
                }));
            ensure!(!lists.is_empty(), "--args is for a source or an executable; give one with -s");
            lists.iter_mut().for_each(|arguments| arguments.clone_from(words));
        }
        for (index, Strategy { name, .. }) in strategies.iter().enumerate() {
            let is_repeated = strategies[..index].iter().any(|other| other.name == *name);
            ensure!(!is_repeated, "`{name}` is given twice; give it once");
        }
        Ok(strategies.into())
    }
}
