//! Options that several commands share. Each overrides the setting of the same name.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::check::{Mode, Protocol, Tolerance};
use crate::config::{Catalogue, CheckTable, NamedProblem, Settings};
use crate::model::{Size, Time, Words};
use crate::strategy::{FileIo, Strategy};

#[derive(Args)]
pub struct SettingsFile {
    /// Read the settings from this file; paths in it are relative to it [default: ./config.toml, if there]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl SettingsFile {
    pub fn load(&self, check: CheckTable) -> anyhow::Result<Settings> {
        Settings::load(self.config.as_deref(), check)
    }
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
    /// The language of the sources given with --strategy [default: by extension]
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// Use a built-in problem's default strategy: surveillance
    #[arg(long, value_name = "NAME")]
    pub problem: Option<NamedProblem>,
}

impl StrategyOptions {
    pub fn is_empty(&self) -> bool {
        self.strategy.is_empty() && self.cmd.is_empty()
    }

    /// Those given with `--strategy` come first.
    pub fn resolve(&self, settings: &Settings) -> anyhow::Result<Vec<Strategy>> {
        let problem = self.problem.map(|named| named.0).or(settings.problem);
        let language = self.language.as_deref();
        language.map(|name| settings.languages.named(name)).transpose()?;
        let strategies = if self.is_empty() {
            settings.strategies.defaults(problem, language)?
        } else {
            let named =
                self.strategy.iter().map(|word| settings.strategies.find(word, Path::new(""), language));
            named
                .chain(self.cmd.iter().map(|text| Catalogue::command(text)))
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
    /// Confine programs and their compilers
    #[arg(long, overrides_with = "no_sandbox")]
    sandbox: bool,
    /// Do not confine them, whatever the settings say
    #[arg(long)]
    no_sandbox: bool,
}

impl RunningOptions {
    pub fn apply(&self, settings: &mut Settings) {
        let limits = &mut settings.limits;
        limits.time = self.time_limit.map_or(limits.time, |time| time.0);
        limits.memory = self.memory_limit.map_or(limits.memory, |size| size.0);
        limits.output = self.output_limit.map(|size| size.0).or(limits.output);
        settings.file_io = self.file_io.clone().or(settings.file_io.take());
        settings.raw_input |= self.raw_input;
        settings.sanitize |= self.sanitize;
        settings.sandbox = (settings.sandbox || self.sandbox) && !self.no_sandbox;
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
