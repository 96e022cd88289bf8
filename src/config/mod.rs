//! Settings: the defaults, changed by `config.toml`. The command line then changes them further.

mod file;
mod strategies;

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use crate::model::{Limits, Problem, did_you_mean};
use crate::process::FileIo;
use crate::program::Languages;
use crate::suite::Filter;
use crate::surveillance::Surveillance;
use file::File;
pub use file::{FileNames, Jobs};
pub use strategies::Catalogue;

const DEFAULT_FILE: &str = "config.toml";
const PROBLEMS: [&dyn Problem; 1] = [&Surveillance];

pub struct Settings {
    /// What paths in the settings are relative to.
    pub folder: PathBuf,
    pub problem: Option<&'static dyn Problem>,
    pub cases: PathBuf,
    pub filter: Filter,
    pub jobs: usize,
    pub fail_fast: bool,
    pub limits: Limits,
    pub raw_input: bool,
    pub file_io: Option<FileIo>,
    pub sanitize: bool,
    pub sandbox: bool,
    pub sandbox_read: Vec<PathBuf>,
    pub languages: Languages,
    pub strategies: Catalogue,
}

impl Settings {
    /// Without a path, reads `config.toml` in the current folder if it is there.
    pub fn load(path: Option<&Path>) -> anyhow::Result<Self> {
        let default = Path::new(DEFAULT_FILE);
        match path.or_else(|| default.symlink_metadata().is_ok().then_some(default)) {
            Some(path) => {
                let folder = path.parent().unwrap_or(Path::new(""));
                Self::new(File::read(path)?, folder).with_context(|| path.display().to_string())
            }
            None => Self::new(File::default(), Path::new("")),
        }
    }

    fn new(file: File, folder: &Path) -> anyhow::Result<Self> {
        let defaults = Limits::default();
        let languages = Languages::new(&file.languages)?;
        Ok(Self {
            folder: Path::new(".").join(folder),
            problem: file.problem.as_deref().map(problem).transpose()?,
            cases: folder.join(file.cases.unwrap_or("cases".into())),
            filter: Filter::new(&file.filter.0)?,
            jobs: file
                .jobs
                .map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), |jobs| jobs.0),
            fail_fast: file.fail_fast,
            limits: Limits {
                time: file.limits.time.map_or(defaults.time, |time| time.0),
                memory: file.limits.memory.map_or(defaults.memory, |size| size.0),
                output: file.limits.output.map(|size| size.0),
            },
            raw_input: file.raw_input,
            file_io: file.file_io.map(|names| names.0),
            sanitize: file.sanitize,
            sandbox: file.sandbox,
            sandbox_read: file.sandbox_read.0.iter().map(|path| folder.join(path)).collect(),
            strategies: Catalogue::new(file.strategies, file.strategy.0, folder, &languages)?,
            languages,
        })
    }
}

pub fn problem(name: &str) -> anyhow::Result<&'static dyn Problem> {
    let found = PROBLEMS.into_iter().find(|problem| problem.name() == name);
    found.ok_or_else(|| {
        anyhow!("`{name}` is not a built-in problem; {}", did_you_mean(name, PROBLEMS.map(Problem::name)))
    })
}
