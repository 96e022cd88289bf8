//! Settings: the defaults, changed by `config.toml`. The command line then changes them further.

mod check;
mod file;
mod strategies;
mod values;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};

use crate::model::{Limits, Problem};
use crate::program::Languages;
use crate::strategy::FileIo;
use crate::suite::{Filter, GroupRules, Layout, Selection};
use crate::surveillance::Surveillance;
pub use check::{Check, CheckTable};
use file::File;
pub use strategies::Catalogue;
pub use values::{Jobs, NamedProblem};

const DEFAULT_FILE: &str = "config.toml";
const PROBLEMS: [&dyn Problem; 1] = [&Surveillance];

pub struct Settings {
    /// The file that they were read from.
    pub file: Option<PathBuf>,
    /// What paths in the settings are relative to.
    pub folder: PathBuf,
    pub problem: Option<&'static dyn Problem>,
    /// The problem that the cases are known to be of. Cases from elsewhere may be of any other.
    pub problem_of_cases: Option<&'static dyn Problem>,
    pub selection: Selection,
    /// The names of the cases to judge before the rest.
    pub first_cases: HashSet<Arc<str>>,
    pub check: Check,
    pub inputs: Inputs,
    pub jobs: usize,
    pub fail_fast: bool,
    pub limits: Limits,
    pub raw_input: bool,
    pub file_io: Option<FileIo>,
    pub sanitize: bool,
    /// Unless it is given, the command decides.
    pub sandbox: Option<bool>,
    pub sandbox_read: Vec<PathBuf>,
    /// Paths that confined programs must not read, beside the suite and the sources.
    pub secrets: Vec<PathBuf>,
    pub languages: Languages,
    pub strategies: Catalogue,
    /// Whether the report records the suite, which costs a hash of every file.
    pub digests: bool,
    /// It needs `digests`.
    pub reuse: Reuse,
}

/// The problem's own programs for making inputs and for checking them.
pub struct Inputs {
    pub generator: Option<PathBuf>,
    pub generator_args: Vec<String>,
    pub validator: Option<PathBuf>,
}

impl Inputs {
    pub fn ensure_usable(&self) -> anyhow::Result<()> {
        ensure!(
            self.generator.is_some() || self.generator_args.is_empty(),
            "--generator-args needs --generator"
        );
        check::ensure_programs_exist([("generator", &self.generator), ("validator", &self.validator)])
    }
}

/// What becomes of the finished results of submissions.
#[derive(Clone, Copy, PartialEq)]
pub enum Reuse {
    Never,
    /// They are kept, and used in place of judging again.
    Always,
    /// They are kept, in place of those that were there.
    Fresh,
}

impl Settings {
    pub fn default_file() -> PathBuf {
        DEFAULT_FILE.into()
    }

    /// All the problem's own programs.
    pub fn programs(&self) -> impl Iterator<Item = &Path> + Clone {
        self.check.jury().chain(self.inputs.generator.as_deref()).chain(self.inputs.validator.as_deref())
    }

    /// Those, and the file of settings.
    pub fn own_files(&self) -> impl Iterator<Item = &Path> + Clone {
        self.file.as_deref().into_iter().chain(self.programs())
    }

    pub fn ensure_generator(&self) -> anyhow::Result<()> {
        ensure!(
            self.inputs.generator.is_some() || self.problem_of_cases.is_some(),
            "there is nothing to make inputs; give --generator, or --problem surveillance"
        );
        Ok(())
    }

    pub fn is_confined(&self) -> bool {
        self.sandbox == Some(true)
    }

    /// Without a path, reads `config.toml` in the current folder if it is there. `check` is from the options.
    pub fn load(path: Option<&Path>, check: CheckTable) -> anyhow::Result<Self> {
        let default = Path::new(DEFAULT_FILE);
        let path = path.or_else(|| default.symlink_metadata().is_ok().then_some(default));
        let mut file = path.map(File::read).transpose()?.unwrap_or_default();
        let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
        let check = Check::new(std::mem::take(&mut file.check), folder, check)?;
        Self::new(file, path, folder, check).with_context(|| path.unwrap_or(default).display().to_string())
    }

    fn new(file: File, path: Option<&Path>, folder: &Path, check: Check) -> anyhow::Result<Self> {
        let defaults = Limits::default();
        let languages = Languages::new(&file.languages)?;
        Ok(Self {
            file: path.map(Into::into),
            folder: Path::new(".").join(folder),
            problem: file.problem.map(|named| named.0),
            problem_of_cases: file.problem.map(|named| named.0),
            selection: Selection {
                path: folder.join(file.cases.unwrap_or("cases".into())),
                layout: file
                    .layout
                    .map(|layout| Layout::given(layout.input, layout.answer))
                    .transpose()?
                    .unwrap_or_default(),
                filter: Filter::new(&file.filter.0)?,
                failed: None,
                shard: None,
                groups: GroupRules::new(
                    file.groups
                        .into_iter()
                        .map(|(name, table)| table.into_rule(name))
                        .collect::<Result<_, _>>()?,
                )?,
            },
            first_cases: HashSet::new(),
            check,
            inputs: Inputs {
                generator: file.generator.map(|path| folder.join(path)),
                generator_args: file.generator_args.0,
                validator: file.validator.map(|path| folder.join(path)),
            },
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
            file_io: file.file_io,
            sanitize: file.sanitize,
            sandbox: file.sandbox,
            sandbox_read: file.sandbox_read.0.iter().map(|path| folder.join(path)).collect(),
            strategies: Catalogue::new(file.strategies, file.strategy.0, folder, &languages)?,
            secrets: Vec::new(),
            languages,
            digests: false,
            reuse: Reuse::Never,
        })
    }
}
