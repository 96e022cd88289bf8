//! The machinery that one judging's builds and runs share: the launchers, the sandbox and the threads.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, anyhow, bail};

use super::Setup;
use super::checkers::build_jury;
use super::result_cache::ResultCache;
use crate::check::{JuryProgram, name_pipes};
use crate::model::{RunError, SOLVER_STACK_BYTES, Stop};
use crate::process::{Launchers, Retries, Sandbox};
use crate::program::{Builder, Cache, Demand, Identity, Origin, Program, SourceReader, Tools};
use crate::store;
use crate::strategy::{Built, Kind, Outputs, ProgramRunner, Runner, Strategy};

pub struct Workspace<'a> {
    pub setup: Setup<'a>,
    pub strategies: &'a [Strategy],
    /// The suite's files lie in these folders, whose paths are canonical.
    pub(super) suite_folders: Vec<PathBuf>,
    pub(super) launchers: Arc<Launchers>,
    pub(super) retries: Arc<Retries>,
}

impl<'a> Workspace<'a> {
    /// Fails if programs are to be confined and cannot be.
    pub fn new(setup: Setup<'a>, strategies: &'a [Strategy]) -> anyhow::Result<Self> {
        let Setup { problem, options, suite } = setup;
        let suite_folders = Vec::from_iter(
            suite.linked.iter().chain([&suite.root]).filter(|path| path.is_absolute()).cloned(),
        );
        ensure_apart(setup)?;
        let origins: Vec<&Origin> = strategies.iter().filter_map(Strategy::origin).collect();
        let has_programs = !origins.is_empty()
            || problem.check.has_programs()
            || (options.validates_inputs && problem.programs().next().is_some());
        let launchers = if options.is_confined() && has_programs {
            Launchers::confined(sandbox(setup, &suite_folders, &origins)?).map_err(|cause| {
                anyhow!("cannot confine programs: {cause:#}\n`docket doctor` shows what is missing. If you trust them, use --no-sandbox.")
            })?
        } else {
            Launchers::unconfined()
        };
        Ok(Self { setup, strategies, suite_folders, launchers: launchers.into(), retries: Arc::default() })
    }

    /// Uses launchers that outlive the workspace. They must already hide all that its programs may not read.
    pub(super) fn with_launchers(
        setup: Setup<'a>,
        strategies: &'a [Strategy],
        launchers: Arc<Launchers>,
    ) -> Self {
        Self { setup, strategies, suite_folders: Vec::new(), launchers, retries: Arc::default() }
    }

    /// Takes turns on the machine with the other workspaces that share `retries`.
    pub fn sharing(self, retries: Arc<Retries>) -> Self {
        Self { retries, ..self }
    }

    pub fn builder(&self) -> Builder<'_> {
        let Setup { problem, options, suite } = self.setup;
        let uses_files =
            problem.file_io.is_some() || suite.facts.uses_files || problem.program.folders().next().is_some();
        Builder {
            languages: &problem.languages,
            launchers: &self.launchers,
            retries: &self.retries,
            suite: &self.suite_folders,
            import_roots: &options.import_roots,
            sanitize: options.sanitize,
            uses_files,
            reader: SourceReader::new(problem),
            program_names: problem.program.name.iter().chain(&suite.facts.program_names).cloned().collect(),
            conventions: problem.conventions(),
            tools: Tools::new(),
            demand: Demand::of(self.strategies.iter().filter_map(Strategy::origin).count()),
            cache: OnceLock::new(),
        }
    }

    pub fn build_generator(&self, path: &Path, stop: Stop<'_>) -> Result<JuryProgram<'_>, RunError> {
        build_jury("generator", path, &[], &self.setup.problem.check, &self.builder(), stop)
    }

    pub(super) fn build<'r>(
        &'r self,
        strategy: &'r Strategy,
        builder: &Builder<'_>,
        stop: Stop<'_>,
    ) -> Built<'r> {
        let limits = self.setup.problem.limits();
        Ok(match &strategy.kind {
            Kind::BuiltIn(_) | Kind::Function(_) | Kind::Outputs(_)
                if self.setup.problem.model().is_some() =>
            {
                return Err(anyhow!("unit tests need a program; give its source").into());
            }
            Kind::BuiltIn(solver) => Runner::BuiltIn(*solver, limits),
            Kind::Function(function) => Runner::Function(function, limits),
            Kind::Program(origin) => {
                let program = builder
                    .program(origin, limits, stop)
                    .map_err(|error| self.without_hidden_tests(error))?;
                self.runner_of(program, stop)?
            }
            Kind::Outputs(bundle) => Runner::Outputs(Outputs::pair(bundle, self.setup.suite.names(), limits)),
            Kind::Unusable(error) => return Err(error.clone()),
        })
    }

    /// Unit tests all run here, so that programs are tested side by side as they are built.
    pub fn runner_of(&self, program: Program, stop: Stop<'_>) -> Result<Runner<'_>, RunError> {
        let runner = self.program_runner(program);
        Ok(match &self.setup.problem.check.unit_tests {
            Some(line) => Runner::Tested(self.test(runner, line, stop)?.into()),
            None => Runner::Program(runner.into()),
        })
    }

    pub(super) fn program_runner(&self, mut program: Program) -> ProgramRunner<'_> {
        let (problem, launchers) = (self.setup.problem, &*self.launchers);
        if problem.check.names_pipes {
            name_pipes(&mut program.command);
        }
        ProgramRunner {
            program,
            launchers,
            file_io: problem.file_io.clone(),
            ok_exit: &problem.program.ok_exit,
            keeps_stderr: problem.check.relative().is_some(),
        }
    }

    /// Returns `None` for a strategy whose results are not to be cached.
    pub(super) fn identify(
        &self,
        strategy: &Strategy,
        builder: &Builder<'_>,
        stop: Stop<'_>,
    ) -> Option<Identity> {
        let limits = self.setup.problem.limits();
        match &strategy.kind {
            Kind::Program(Origin::Submission(bundle)) => builder.identify(bundle, limits, stop).ok(),
            // Without a checker, comparing a file costs no more than recognising it.
            Kind::Outputs(bundle) if !self.setup.problem.check.checkers.is_empty() => {
                let outputs = Outputs::pair(bundle, self.setup.suite.names(), limits);
                Some(Identity {
                    fingerprint: outputs.digest(limits.output_for(0))?,
                    source_digest: None,
                    limits,
                })
            }
            _ => None,
        }
    }
}

/// Fails if the files that every program gets would include the answers, the model or the class's work.
fn ensure_apart(Setup { problem, options, .. }: Setup<'_>) -> anyhow::Result<()> {
    for folder in problem.program.folders() {
        let is_inside = |secret: &&PathBuf| {
            secret
                .canonicalize()
                .is_ok_and(|secret| folder.canonicalize().is_ok_and(|folder| secret.starts_with(folder)))
        };
        if let Some(secret) = options.secrets.iter().chain([&problem.cases.path]).find(is_inside) {
            let (folder, secret) = (folder.display(), secret.display());
            bail!(
                "every program would get {secret} with the files in {folder}; keep those in a folder of their own"
            );
        }
    }
    Ok(())
}

/// Folders are hidden by name because they may lie inside a folder that programs can read.
pub(super) fn sandbox(
    Setup { problem, options, .. }: Setup<'_>,
    suite: &[PathBuf],
    origins: &[&Origin],
) -> anyhow::Result<Sandbox> {
    let sources =
        origins.iter().filter_map(|origin| origin.path()).chain(problem.programs()).chain(problem.model());
    let sources = sources.filter(|path| path.is_dir() || problem.languages.of_file(path).is_some());
    let source_folders = sources.filter_map(|path| Some(path.canonicalize().ok()?.parent()?.to_owned()));
    let own = [
        Cache::open().folder,
        ResultCache::folder(),
        store::folder(store::CASES),
        std::env::temp_dir().canonicalize().ok(),
    ];
    let own = own.into_iter().flatten().chain(
        options
            .secrets
            .iter()
            .chain(problem.conventions().map(|conventions| &conventions.folder))
            .chain(&options.saved_outputs)
            .filter_map(|path| path.canonicalize().ok()),
    );
    let readable = |path: &PathBuf| {
        path.canonicalize()
            .map(OsString::from)
            .with_context(|| format!("`sandbox_read` names {}", path.display()))
    };
    let readable: Vec<OsString> = options.sandbox_read.iter().map(readable).collect::<anyhow::Result<_>>()?;
    let source_folders = source_folders.filter(|folder| !readable.iter().any(|granted| granted == folder));
    Ok(Sandbox {
        hidden: suite.iter().cloned().chain(own).chain(source_folders).map(Into::into).collect(),
        readable,
    })
}

/// Starts threads with the stack that built-in solvers need.
pub fn thread_pool(threads: usize) -> anyhow::Result<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).stack_size(SOLVER_STACK_BYTES);
    builder.build().context("cannot start threads; lower --jobs")
}
