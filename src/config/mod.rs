//! Settings: the defaults, changed by `config.toml`. The command line then changes them further.

mod check;
mod file;
mod package;
mod portable;
#[cfg(test)]
mod schema;
mod strategies;
mod values;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};

use crate::check::Protocol;
use crate::kattis::{self, Found, Home, Package};
use crate::language::Languages;
use crate::model::{BuiltInProblem, Limits, Note};
use crate::process::Retries;
use crate::strategy::{FileIo, Strategy};
use crate::suite::{Filter, GroupRules, Layout, Selection};
use crate::surveillance::Surveillance;
pub use check::{Check, CheckTable};
use file::File;
pub use package::Packaged;
pub use portable::Portable;
pub use strategies::Catalogue;
pub use values::{Jobs, NamedProblem};

pub const DEFAULT_FILE: &str = "config.toml";
pub const DEFAULT_CASES: &str = "cases";
const PROBLEMS: [&dyn BuiltInProblem; 1] = [&Surveillance];

#[derive(Clone)]
pub struct Settings {
    /// The file that they were read from.
    pub file: Option<PathBuf>,
    pub problem: Option<&'static dyn BuiltInProblem>,
    /// The problem that the cases are known to be of. Cases from elsewhere may be of any other.
    pub problem_of_cases: Option<&'static dyn BuiltInProblem>,
    pub selection: Selection,
    /// If the cases are one.
    pub package: Option<Arc<Packaged>>,
    /// If they are a folder of packages.
    pub contest: Vec<(String, Home)>,
    /// The names of the cases to judge before the rest.
    pub first_cases: HashSet<Arc<str>>,
    pub check: Check,
    pub inputs: Inputs,
    pub jobs: usize,
    /// Shared by all the judgings that run at once.
    pub retries: Arc<Retries>,
    pub fail_fast: bool,
    pub limits: Limits,
    /// The time limit is provisional, until the package's submissions have been timed.
    pub is_time_open: bool,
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
    /// Whether the cache is told which cases were slow, so that they can start first next time.
    pub keeps_times: bool,
    /// It needs `digests`.
    pub reuse: Reuse,
}

/// Where to look for a package, whose settings come first.
pub enum Cases<'a> {
    /// The command has no use for any.
    Unwanted,
    /// Here, or else where the settings say.
    At(Option<&'a Path>),
    /// One of a contest's.
    Of(Home),
}

/// The problem's own programs for making inputs and for checking them.
#[derive(Clone)]
pub struct Inputs {
    pub generator: Option<PathBuf>,
    pub generator_args: Vec<String>,
    /// Only a package has several.
    pub validators: Vec<Validator>,
    /// That of a validator which the user names.
    pub protocol: Protocol,
    /// Each of a package's validators that cannot run here, and why.
    pub skipped: Vec<String>,
    /// Whether the command has any use for the validators.
    pub are_checked: bool,
}

#[derive(Clone)]
pub struct Validator {
    pub path: PathBuf,
    pub protocol: Protocol,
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
    /// In place of the settings' own.
    pub fn use_cases(&mut self, cases: &Path) {
        let are_its_own = cases.canonicalize().ok() == self.selection.path.canonicalize().ok();
        self.problem_of_cases = self.problem_of_cases.filter(|_| are_its_own);
        self.selection.path = cases.into();
    }

    /// All the problem's own programs.
    pub fn programs(&self) -> impl Iterator<Item = &Path> + Clone {
        let validators = self.inputs.validators.iter().map(|validator| &*validator.path);
        self.check.jury().chain(self.inputs.generator.as_deref()).chain(validators)
    }

    /// Those, and the file of settings.
    pub fn own_files(&self) -> impl Iterator<Item = &Path> + Clone {
        self.file.as_deref().into_iter().chain(self.programs())
    }

    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.check.notes.iter().chain(self.package.iter().flat_map(|packaged| packaged.notes()))
    }

    /// For a command that makes or checks inputs. A package's validators serve unless another has been named.
    pub fn settle_inputs(&mut self) -> anyhow::Result<()> {
        if let Some(packaged) = self.package.clone().filter(|_| self.inputs.validators.is_empty()) {
            (self.inputs.validators, self.inputs.skipped) = packaged.validators(self);
        }
        self.inputs.are_checked = true;
        let Inputs { generator, generator_args, validators, .. } = &self.inputs;
        ensure!(generator.is_some() || generator_args.is_empty(), "--generator-args needs --generator");
        check::ensure_exists("generator", generator.as_deref())?;
        validators.iter().try_for_each(|validator| check::ensure_exists("validator", Some(&validator.path)))
    }

    /// The settings' own, and a package's submissions.
    pub fn all_strategies(&self) -> anyhow::Result<Vec<Strategy>> {
        Ok([self.strategies.all(self.problem_of_cases)?, self.submissions(|_| true)].concat())
    }

    pub fn ensure_generator(&self) -> anyhow::Result<()> {
        ensure!(
            self.inputs.generator.is_some() || self.problem_of_cases.is_some(),
            "there is nothing to make inputs; give --generator, or --problem surveillance"
        );
        Ok(())
    }

    /// Whether there is a checker, and an answer file is an output that it should accept. A package's need not be.
    pub fn has_checker_that_takes_answers(&self) -> bool {
        let is_a_packages = self.package.as_ref().is_some_and(|packaged| packaged.checks);
        !self.check.checkers.is_empty() && !self.check.is_dialogue() && !is_a_packages
    }

    /// Gives the names of the files that any case gives to a program, or takes from it.
    pub fn reserved_names(&self) -> Vec<PathBuf> {
        let cases = self.selection.roll.iter().flat_map(|roll| &roll.cases);
        let given = cases.flat_map(|case| &case.spec.files).map(|(name, _)| name);
        let names: HashSet<&String> =
            given.chain(self.file_io.iter().flat_map(|files| [&files.input, &files.output])).collect();
        names.into_iter().map(|name| name.trim_start_matches("./").into()).collect()
    }

    pub fn is_confined(&self) -> bool {
        self.sandbox == Some(true)
    }

    /// `check` is from the options.
    pub fn load(path: Option<&Path>, check: CheckTable, cases: Cases<'_>) -> anyhow::Result<Self> {
        let mut file = path.map(file::read::<File>).transpose()?.unwrap_or_default();
        let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
        let in_file = || path.unwrap_or(DEFAULT_FILE.as_ref()).display().to_string();
        let is_in_package = file.cases.is_none()
            && !folder.join(DEFAULT_CASES).exists()
            && folder.join("problem.yaml").exists();
        let own_cases =
            folder.join(file.cases.clone().unwrap_or(if is_in_package { "." } else { DEFAULT_CASES }.into()));
        let around =
            if let Cases::At(given) = cases { kattis::around(given.unwrap_or(&own_cases)) } else { None };
        let found = match cases {
            Cases::Unwanted => Found::Suite,
            Cases::At(given) => kattis::find(given.unwrap_or(&own_cases))?,
            Cases::Of(home) => match home.open()? {
                found @ Found::Package(_) => found,
                _ => bail!("it is not one package; it needs a problem.yaml beside its data folder"),
            },
        };
        let protocol = check.protocol.or(file.check.protocol).unwrap_or_default();
        let Found::Package(home) = found else {
            let mut check = Check::new(std::mem::take(&mut file.check), folder, check)?;
            check.notes.extend(around.map(|package| {
                Note::info(format!("these cases are judged without their package's validators and limits; for those, give {}", package.display()))
            }));
            let settings = Self::new(file, path, own_cases, (check, protocol), None).with_context(in_file)?;
            let contest = if let Found::Contest(problems) = found { problems } else { Vec::new() };
            return Ok(Self { contest, ..settings });
        };

        let given = home.shown.canonicalize().unwrap_or(home.folder.clone());
        let is_of_another = own_cases.canonicalize().is_ok_and(|own| !given.starts_with(own));
        if is_of_another {
            file = file.without_its_suite();
        }
        let package = Package::read(home)?;
        let (check, is_own) = package::check(&package, std::mem::take(&mut file.check), folder, check)?;
        let (is_time_open, may_use_pypy) =
            (package::fill_limits(&package, &mut file), !file.languages.contains_key("python"));
        let settings = Self::new(
            file,
            path,
            package.home.shown.clone(),
            (check, protocol),
            Some(&crate::language::PackageDefaults {
                cpp_standard: "-std=gnu++2b".into(),
                build_time: package.problem.build_time,
            }),
        );
        let mut settings = Self { is_time_open, ..settings.with_context(in_file)? };
        if is_of_another {
            settings.strategies.set_aside();
        }
        settings.adopt(package, is_own, may_use_pypy)?;
        Ok(settings)
    }

    /// The protocol is for a validator.
    fn new(
        file: File,
        path: Option<&Path>,
        cases: PathBuf,
        (check, protocol): (Check, Protocol),
        package: Option<&crate::language::PackageDefaults>,
    ) -> anyhow::Result<Self> {
        let (defaults, folder) = (Limits::default(), path.and_then(Path::parent).unwrap_or(Path::new("")));
        let languages = Languages::new(&file.languages, package, folder)?;
        Ok(Self {
            file: path.map(Into::into),
            problem: file.problem.map(|named| named.0),
            problem_of_cases: file.problem.map(|named| named.0),
            selection: Selection {
                path: cases,
                roll: None,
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
            package: None,
            contest: Vec::new(),
            first_cases: HashSet::new(),
            check,
            inputs: Inputs {
                generator: file.generator.map(|path| folder.join(path)),
                generator_args: file.generator_args.0,
                validators: Vec::from_iter(
                    file.validator.map(|path| Validator { path: folder.join(path), protocol }),
                ),
                protocol,
                skipped: Vec::new(),
                are_checked: false,
            },
            jobs: file.jobs.unwrap_or_default().0,
            retries: Arc::default(),
            fail_fast: file.fail_fast,
            limits: Limits {
                time: file.limits.time.map_or(defaults.time, |time| time.0),
                memory: file.limits.memory.map_or(defaults.memory, |size| size.0),
                output: file.limits.output.map(|size| size.0),
            },
            is_time_open: false,
            raw_input: file.raw_input,
            file_io: file.file_io,
            sanitize: file.sanitize,
            sandbox: file.sandbox,
            sandbox_read: file.sandbox_read.0.iter().map(|path| folder.join(path)).collect(),
            strategies: Catalogue::new(file.strategies, file.strategy.0, folder, &languages)?,
            secrets: Vec::new(),
            languages,
            digests: false,
            keeps_times: true,
            reuse: Reuse::Never,
        })
    }
}
