//! Options that several commands share. Each overrides the setting of the same name.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::config::{self, Catalogue, FileNames, Settings};
use crate::model::{Size, Time};
use crate::strategy::Strategy;

#[derive(Args)]
pub struct SettingsFile {
    /// Read the settings from this file; paths in it are relative to it [default: ./config.toml, if there]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl SettingsFile {
    pub fn load(&self) -> anyhow::Result<Settings> {
        Settings::load(self.config.as_deref())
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
    pub problem: Option<String>,
}

impl StrategyOptions {
    pub fn is_empty(&self) -> bool {
        self.strategy.is_empty() && self.cmd.is_empty()
    }

    /// Those given with `--strategy` come first.
    pub fn resolve(&self, settings: &Settings) -> anyhow::Result<Vec<Strategy>> {
        let problem = self.problem.as_deref().map(config::problem).transpose()?.or(settings.problem);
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
    file_io: Option<FileNames>,
    /// Pass inputs on byte for byte, without mending CRLF, byte-order marks and UTF-16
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
        settings.file_io = self.file_io.clone().map(|names| names.0).or(settings.file_io.take());
        settings.raw_input |= self.raw_input;
        settings.sanitize |= self.sanitize;
        settings.sandbox = (settings.sandbox || self.sandbox) && !self.no_sandbox;
    }
}
