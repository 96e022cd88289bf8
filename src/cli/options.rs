//! Options that several commands share. Each overrides the setting of the same name.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::check::Protocol;
use crate::config::{Cases, Catalogue, CheckTable, DEFAULT_FILE, Jobs, NamedProblem, Settings, Validator};
use crate::judge;
use crate::kattis::Submission;
use crate::model::{Note, Shard, Size, Stop, Time, Words, some_of};
use crate::problem::{Mode, Tolerance};
use crate::render::Progress;
use crate::strategy::{FileIo, Strategy};
use crate::suite::{Filter, Layout, Suite};

#[derive(Args)]
pub struct SettingsFile {
    /// Read the settings from this file; paths in it are relative to it [default: ./config.toml, if there]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl SettingsFile {
    fn path(&self) -> Option<&Path> {
        let default = Path::new(DEFAULT_FILE);
        self.config.as_deref().or_else(|| default.symlink_metadata().is_ok().then_some(default))
    }

    /// For a command without cases.
    pub fn load(&self) -> anyhow::Result<Settings> {
        Settings::load(self.path(), CheckTable::default(), Cases::Unwanted)
    }
}

// These say how any command runs its programs and checks them. A doc comment here would replace the command's own help.
#[derive(Args)]
pub struct JudgingOptions {
    #[command(flatten)]
    running: RunningOptions,
    #[command(flatten)]
    settings: SettingsFile,
    /// How many cases to run at a time [default: the usable cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<Jobs>,
    #[command(flatten)]
    check: CheckOptions,
}

impl JudgingOptions {
    pub fn settings(&self, cases: Option<&Path>) -> anyhow::Result<Settings> {
        let settings = self.settings_or_contest(Cases::At(cases))?;
        anyhow::ensure!(
            settings.contest.is_empty(),
            "{} holds several packages, which only `validate` takes at once; give one of {}",
            cases.unwrap_or(&settings.selection.path).display(),
            some_of(settings.contest.iter().map(|(name, _)| name))
        );
        Ok(settings)
    }

    pub fn refuses_sandbox(&self) -> bool {
        self.running.no_sandbox
    }

    pub fn settings_or_contest(&self, cases: Cases<'_>) -> anyhow::Result<Settings> {
        let mut settings = Settings::load(self.settings.path(), self.check.table(), cases)?;
        self.running.apply(&mut settings);
        settings.jobs = self.jobs.map_or(settings.jobs, |jobs| jobs.0);
        Ok(settings)
    }
}

/// The last step in making the settings, since it may run a package's submissions under them.
pub fn settle_time_limit(settings: &mut Settings, stop: Stop<'_>) -> anyhow::Result<()> {
    let progress = Progress::without_bars();
    judge::settle_time_limit(settings, &|text| progress.say(text), stop)
}

#[derive(Args)]
#[command(next_help_heading = "Which cases")]
pub struct SuiteOptions {
    /// Judge only the cases whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Judge only the K-th of N disjoint parts of them; `docket report` merges the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// What inputs are called, such as 'q*.txt' [default: any layout that docket knows]
    #[arg(long, value_name = "PATTERN", requires = "answer_pattern")]
    input_pattern: Option<String>,
    /// What their answers are called, such as 'a*.txt'
    #[arg(long, value_name = "PATTERN", requires = "input_pattern")]
    answer_pattern: Option<String>,
}

impl SuiteOptions {
    pub fn apply(
        &self,
        cases: Option<&Path>,
        problem: Option<NamedProblem>,
        settings: &mut Settings,
    ) -> anyhow::Result<()> {
        cases.inspect(|cases| settings.use_cases(cases));
        let selection = &mut settings.selection;
        settings.problem_of_cases = problem.map(|named| named.0).or(settings.problem_of_cases);
        if let Some((input, answer)) = self.input_pattern.clone().zip(self.answer_pattern.clone()) {
            selection.layout = Layout::given(input, answer)?;
        }
        if !self.filter.is_empty() {
            selection.filter = Filter::new(&self.filter)?;
        }
        anyhow::ensure!(
            self.shard.is_none() || settings.check.grader.is_none(),
            "the package's own grader needs every result at once, so its cases cannot be split with --shard"
        );
        selection.shard = self.shard;
        settings.digests |= self.shard.is_some();
        Ok(())
    }
}

/// So that no seed passes what a signed 64-bit integer holds.
pub const MOST_INPUTS: u64 = 1 << 62;

pub fn inputs_count() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(1..MOST_INPUTS)
}

#[derive(Args)]
#[command(next_help_heading = "Making and checking inputs")]
pub struct InputOptions {
    /// A program that is called with a seed, and prints one input
    #[arg(long, value_name = "PROGRAM")]
    generator: Option<PathBuf>,
    /// More arguments for the generator, after the seed
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    generator_args: Option<Words>,
    /// The first input's seed; each later one is one more
    #[arg(long, value_name = "SEED", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..MOST_INPUTS))]
    pub seed: u64,
    /// A program that reads an input, and says by its exit code whether it is legal
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<PathBuf>,
}

impl InputOptions {
    pub fn apply(&self, settings: &mut Settings) -> anyhow::Result<()> {
        let inputs = &mut settings.inputs;
        if let Some(path) = self.validator.clone() {
            inputs.validators = vec![Validator { path, protocol: inputs.protocol }];
        }
        if let Some(generator) = &self.generator {
            (inputs.generator, inputs.generator_args) = (Some(generator.clone()), Vec::new());
        }
        if let Some(Words(words)) = &self.generator_args {
            inputs.generator_args.clone_from(words);
        }
        settings.settle_inputs()
    }

    /// For a command whose inputs all come from the generator.
    pub fn apply_without_cases(
        &self,
        problem: Option<NamedProblem>,
        settings: &mut Settings,
    ) -> anyhow::Result<()> {
        // Another generator may be for any other problem.
        let own_problem = settings.problem.filter(|_| self.generator.is_none());
        settings.problem_of_cases = problem.map(|named| named.0).or(own_problem);
        settings.check.transcript = None;
        self.apply(settings)?;
        let skipped = settings.inputs.skipped.iter().map(|cause| Note::warning(format!("not run: {cause}")));
        settings.check.notes.extend(skipped);
        settings.ensure_generator()
    }
}

/// The files that a judging is known to read.
pub fn files_read<'a>(
    settings: &'a Settings,
    strategies: &'a [Strategy],
    suite: &'a Suite,
) -> impl Iterator<Item = PathBuf> + Clone {
    let programs = strategies.iter().filter_map(|strategy| strategy.origin()?.path());
    programs.chain(settings.own_files()).chain([&*suite.root]).map(PathBuf::from).chain(suite.paths())
}

#[derive(Args)]
#[command(next_help_heading = "What to run")]
pub struct StrategyOptions {
    /// A name from the settings, a built-in (branch-and-bound, base4, backtrack, rotate), or the path of a
    /// source file, a source folder or an executable; may be repeated
    #[arg(short, long, value_name = "STRATEGY")]
    pub strategy: Vec<PathBuf>,
    /// A command line, split as a shell would and run without one; may be repeated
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

    /// Those given with `--strategy` come first.
    pub fn resolve(&self, settings: &Settings) -> anyhow::Result<Vec<Strategy>> {
        let problem = self.problem.map(|named| named.0).or(settings.problem);
        let language = self.language.as_deref();
        language.map(|name| settings.languages.named(name)).transpose()?;
        let is_left_to_package =
            settings.package.is_some() && problem.is_none() && !settings.strategies.has_chosen();
        let strategies = if self.is_empty() && is_left_to_package {
            let accepted = settings.submissions(Submission::is_accepted);
            anyhow::ensure!(
                !accepted.is_empty(),
                "the package has no accepted submission that can run here; name a program with -s"
            );
            accepted
        } else if self.is_empty() {
            settings.strategies.defaults(problem, language)?
        } else {
            let named = self.strategy.iter().map(|word| settings.strategies.find(word, language));
            named
                .chain(self.cmd.iter().map(|text| Catalogue::command(text)))
                .chain(self.outputs.iter().map(|path| Catalogue::outputs(path)))
                .collect::<anyhow::Result<_>>()?
        };
        for (index, Strategy { name, .. }) in strategies.iter().enumerate() {
            anyhow::ensure!(
                !strategies[..index].iter().any(|other| other.name == *name),
                "`{name}` is given twice; give it once"
            );
        }
        Ok(strategies)
    }
}

#[derive(Args)]
#[command(next_help_heading = "How to run it")]
pub struct RunningOptions {
    /// CPU time for one case; the wall-clock limit is twice that plus 1s [default: 2s]
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Time>,
    /// Resident memory of the whole process tree; a bare number means MiB [default: 512MiB]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Size>,
    /// Standard output [default: 64MiB, or twice the answer's size if that is more]
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<Size>,
    /// The program reads and writes these files in its working folder
    #[arg(long, value_name = "IN:OUT")]
    file_io: Option<FileIo>,
    /// Pass inputs on byte for byte, without mending their line ends or their encoding
    #[arg(long)]
    raw_input: bool,
    /// Build C and C++ with the address and undefined-behaviour sanitizers
    #[arg(long)]
    sanitize: bool,
    /// Confine programs and their compilers [default: for `grade` and for mutants, and always for `serve`]
    #[arg(long, overrides_with = "no_sandbox")]
    sandbox: bool,
    /// Do not confine them, whatever the settings say
    #[arg(long)]
    no_sandbox: bool,
}

impl RunningOptions {
    pub fn apply(&self, settings: &mut Settings) {
        settings.is_time_open &= self.time_limit.is_none();
        let limits = &mut settings.limits;
        limits.time = self.time_limit.map_or(limits.time, |time| time.0);
        limits.memory = self.memory_limit.map_or(limits.memory, |size| size.0);
        limits.output = self.output_limit.map(|size| size.0).or(limits.output);
        settings.file_io = self.file_io.clone().or(settings.file_io.take());
        settings.raw_input |= self.raw_input;
        settings.sanitize |= self.sanitize;
        settings.sandbox = (self.sandbox || self.no_sandbox).then_some(!self.no_sandbox).or(settings.sandbox);
    }
}

#[derive(Args)]
#[command(next_help_heading = "How to check the output")]
pub struct CheckOptions {
    /// tokens, lines, exact or kattis [default: tokens]
    #[arg(long, value_name = "MODE")]
    compare: Option<Mode>,
    /// Pass a number whose absolute or relative error is at most this
    #[arg(long, value_name = "ERROR")]
    tolerance: Option<Tolerance>,
    /// Pass a number whose absolute error is at most this
    #[arg(long, value_name = "ERROR")]
    abs_tolerance: Option<Tolerance>,
    /// Pass a number whose relative error is at most this
    #[arg(long, value_name = "ERROR")]
    rel_tolerance: Option<Tolerance>,
    /// Take capital and small ASCII letters as the same
    #[arg(long)]
    ignore_case: bool,
    /// A program that judges each output: a source file, a source folder or an executable
    #[arg(long, value_name = "PROGRAM")]
    checker: Option<PathBuf>,
    /// A program that talks with the strategy and judges it
    #[arg(long, value_name = "PROGRAM")]
    interactor: Option<PathBuf>,
    /// How the checker and the interactor are called: testlib, kattis or cms [default: testlib]
    #[arg(long, value_name = "NAME")]
    protocol: Option<Protocol>,
    /// More arguments for the checker, or the flags of --compare kattis
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    checker_args: Option<Words>,
    /// Time for the checker or the interactor on one case [default: 10s]
    #[arg(long, value_name = "TIME")]
    checker_time_limit: Option<Time>,
    /// Keep what the strategy and the interactor said, in a file for each case
    #[arg(long, value_name = "DIR")]
    transcript: Option<PathBuf>,
}

impl CheckOptions {
    pub fn table(&self) -> CheckTable {
        CheckTable {
            compare: self.compare,
            tolerance: self.tolerance,
            abs_tolerance: self.abs_tolerance,
            rel_tolerance: self.rel_tolerance,
            ignore_case: self.ignore_case,
            checker: self.checker.clone(),
            interactor: self.interactor.clone(),
            protocol: self.protocol,
            checker_args: self.checker_args.clone(),
            checker_time_limit: self.checker_time_limit,
            transcript: self.transcript.clone(),
        }
    }
}
