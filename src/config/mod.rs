//! Reads the settings: the defaults or a package, changed by `config.toml`, and then by the options.

mod assignment;
mod check;
mod file;
mod generate;
mod problem;
mod program;
#[cfg(test)]
mod schema;
mod score;
mod serve;
mod strategies;
mod sweep;
mod unit_tests;
mod values;

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::model::{Filter, Note, without_dots};
use crate::options::{RunOptions, Selection};
use crate::package::{self, Found, Location};
use crate::problem::Problem;
pub use assignment::AssignmentTable;
pub use check::{CheckTable, ensure_exist};
pub use file::{LayoutTable, LimitsTable, Table};
pub use program::ProgramTable;
pub use score::ScoreTable;
pub use serve::{ServeTable, ServerSettings};
pub use strategies::Catalogue;
pub use sweep::{Parameter, Variant, sweep};
pub use values::{ExitCodes, Jobs, List};

pub const DEFAULT_FILE: &str = "config.toml";
pub const DEFAULT_CASES: &str = "cases";

pub struct Settings {
    pub file: Option<PathBuf>,
    pub problem: Problem,
    pub strategies: Catalogue,
    /// If the cases are a folder of packages, these are the packages.
    pub contest: Vec<Location>,
    /// Only some commands keep outputs, so this is not among the options of every run.
    pub saved_outputs: Option<PathBuf>,
    options: RunOptions,
}

pub enum CaseSource {
    /// The command has no use for cases, so no package is looked for.
    Unused,
    Suite,
    Generator,
    /// The cases are to be written, so the settings describe them wherever they go.
    Description,
    /// The cases come from one package of a contest.
    Package(Location),
}

/// The layers are the two tables that change a problem. Paths in `file` are relative to `folder`.
#[derive(Clone, Copy)]
struct Layers<'a> {
    file: &'a Table,
    file_name: &'a Path,
    folder: &'a Path,
    options: &'a Table,
}

impl Settings {
    pub fn load(path: Option<&Path>, options: &Table, source: CaseSource) -> anyhow::Result<Self> {
        let file = path.map(Table::read).transpose()?.unwrap_or_default();
        let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
        let is_in_package = !folder.join(DEFAULT_CASES).exists() && package::has_manifest(folder);
        let own_cases = folder
            .join(file.cases.as_deref().unwrap_or(if is_in_package { "." } else { DEFAULT_CASES }.as_ref()));
        let cases = options.cases.as_ref().unwrap_or(&own_cases);
        let file_name = path.unwrap_or(DEFAULT_FILE.as_ref());
        let tested = match source {
            CaseSource::Suite | CaseSource::Generator | CaseSource::Description => {
                Layers { file: &file, file_name, folder, options }.unit_test_problem()?
            }
            CaseSource::Unused | CaseSource::Package(_) => None,
        };
        let (base, contest) = match (tested, &source) {
            (Some(problem), _) => (problem, Vec::new()),
            (_, CaseSource::Unused) => (Problem::of_suite(cases.clone()), Vec::new()),
            (_, CaseSource::Package(location)) => (location.clone().read()?, Vec::new()),
            (_, CaseSource::Suite | CaseSource::Generator | CaseSource::Description) => {
                match package::find(cases)? {
                    Found::Package(location) => (location.read()?, Vec::new()),
                    Found::Contest(packages) => (Problem::of_suite(cases.clone()), packages),
                    Found::Suite => (plain_suite(cases), Vec::new()),
                }
            }
        };

        let (real, own) = (base.cases.real_path().ok(), own_cases.canonicalize().ok());
        let is_other_package = base.package.is_some()
            && real.as_ref().zip(own.as_ref()).is_some_and(|(real, own)| !real.starts_with(own));
        let file = if is_other_package { file.without_its_suite() } else { file };
        // Other cases, or another generator, may be for any other problem.
        let is_configured_problem = match source {
            CaseSource::Generator => options.generator.is_none(),
            _ => base.package.is_some() || real == own,
        };
        let built_in = options.problem.or(file.problem.filter(|_| is_configured_problem));
        let layers = Layers { file: &file, file_name, folder, options };
        let mut problem = layers.problem(Problem { built_in, ..base })?;
        let is_described = match source {
            CaseSource::Description => true,
            CaseSource::Suite => {
                contest.is_empty()
                    && real == own
                    && (real.is_some() || without_dots(cases) == without_dots(&own_cases))
            }
            _ => false,
        };
        if is_described && !file.generate.is_empty() {
            problem.cases.description = layers.in_file(layers.description(&problem))?;
        }
        let strategies = layers.in_file(Catalogue::new(&file, folder, &problem, !is_other_package))?;
        let (saved_outputs, options) = (layers.path(|table| &table.save_outputs), layers.run_options()?);
        Ok(Self { file: path.map(Into::into), problem, strategies, contest, saved_outputs, options })
    }

    /// Returns what the file and the options ask for. A command builds its own run's options on these.
    pub fn run_options(&self) -> RunOptions {
        self.options.clone()
    }

    /// Lists the settings file, the problem's programs, and the folders of files that it adds to each program.
    pub fn own_files(&self) -> impl Iterator<Item = &Path> + Clone {
        self.file
            .as_deref()
            .into_iter()
            .chain(self.problem.programs())
            .chain(self.problem.program.folders())
            .chain(self.problem.model())
    }
}

fn plain_suite(cases: &Path) -> Problem {
    let note = package::containing(cases).map(|package| {
        let package = package.display();
        Note::info(format!(
            "these cases are judged without their package's validators and limits; for those, give {package}"
        ))
    });
    Problem {
        notes: note.into_iter().chain(package::unread::warning(cases)).collect(),
        ..Problem::of_suite(cases.into())
    }
}

impl Layers<'_> {
    fn in_file<T>(self, result: anyhow::Result<T>) -> anyhow::Result<T> {
        result.with_context(|| self.file_name.display().to_string())
    }

    fn path(self, field: fn(&Table) -> &Option<PathBuf>) -> Option<PathBuf> {
        field(self.options).clone().or(field(self.file).as_ref().map(|path| self.folder.join(path)))
    }

    fn run_options(self) -> anyhow::Result<RunOptions> {
        let Self { file, options, .. } = self;
        let filters = [self.in_file(Filter::new(&file.filter.0))?, Filter::new(&options.filter.0)?];
        let filter = filters.into_iter().rfind(|filter| !filter.is_empty()).unwrap_or_default();
        Ok(RunOptions {
            selection: Selection { filter, ..Selection::default() },
            jobs: options.jobs.or(file.jobs).unwrap_or_default().0,
            fail_fast: file.fail_fast,
            sanitize: options.sanitize || file.sanitize,
            sandbox: options.sandbox.or(file.sandbox),
            sandbox_read: file.sandbox_read.0.iter().map(|path| self.folder.join(path)).collect(),
            transcript: self.path(|table| &table.check.transcript),
            keeps_times: true,
            ..RunOptions::default()
        })
    }
}
