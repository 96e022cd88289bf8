//! What one judging's builds and runs share: the launchers, the sandbox and the threads.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, anyhow};

use super::memory::Memory;
use crate::config::Settings;
use crate::model::{BuildError, SOLVER_STACK_BYTES, Stop};
use crate::process::{Launchers, Sandbox};
use crate::program::{Builder, Cache, Identity, Origin, Program, Tools};
use crate::strategy::{Kind, Outputs, Runner, Strategy};
use crate::suite::Suite;

pub struct Workspace<'a> {
    pub settings: &'a Settings,
    pub suite: &'a Suite,
    pub strategies: &'a [Strategy],
    /// Where the suite's files are, as canonical paths.
    suite_folders: Vec<PathBuf>,
    pub launchers: Launchers,
}

impl<'a> Workspace<'a> {
    /// Fails if programs are to be confined and cannot be. A command without cases gives an empty suite.
    pub fn new(settings: &'a Settings, suite: &'a Suite, strategies: &'a [Strategy]) -> anyhow::Result<Self> {
        let suite_folders: Vec<PathBuf> =
            suite.linked.iter().chain([&suite.root]).filter(|path| path.is_absolute()).cloned().collect();
        let origins: Vec<&Origin> = strategies.iter().filter_map(Strategy::origin).collect();
        let has_programs = !origins.is_empty() || settings.programs().next().is_some();
        let launchers = if settings.is_confined() && has_programs {
            Launchers::confined(sandbox(settings, &suite_folders, &origins)?).map_err(|cause| {
                anyhow!("cannot confine programs: {cause:#}\n`docket doctor` shows what is missing. If you trust them, use --no-sandbox.")
            })?
        } else {
            Launchers::unconfined()
        };
        Ok(Self { settings, suite, strategies, suite_folders, launchers })
    }

    pub fn builder(&self) -> Builder<'_> {
        let own_files = self.settings.file_io.as_ref().map(|files| [files.input.as_str(), &files.output]);
        let mut listed = self.settings.selection.roll.iter().flat_map(|roll| &roll.cases);
        let has_files = listed.any(|case| !case.spec.files.is_empty());
        Builder {
            languages: &self.settings.languages,
            launchers: &self.launchers,
            retries: &self.settings.retries,
            suite: &self.suite_folders,
            sanitize: self.settings.sanitize,
            own_files: own_files.or(has_files.then_some([""; 2])),
            reserved: self.settings.reserved_names(),
            conventions: self.settings.package.as_ref().map(|packaged| &packaged.conventions),
            tools: Tools::new(),
            cache: OnceLock::new(),
        }
    }

    pub fn prepare<'r>(
        &'r self,
        strategy: &'r Strategy,
        builder: &Builder<'_>,
        stop: Stop<'_>,
    ) -> Result<Runner<'r>, BuildError> {
        let limits = &self.settings.limits;
        Ok(match &strategy.kind {
            Kind::BuiltIn(solver) => Runner::BuiltIn(*solver, *limits),
            Kind::Function(function) => Runner::Function(function, *limits),
            Kind::Program(origin) => self.runner_of(builder.program(origin, *limits, stop)?),
            Kind::Outputs(bundle) => Runner::Outputs(Outputs::pair(bundle, self.suite.names(), *limits)),
            Kind::Unusable(error) => return Err(error.clone()),
        })
    }

    pub fn runner_of(&self, program: Program) -> Runner<'_> {
        Runner::Program {
            program: program.into(),
            launchers: &self.launchers,
            file_io: self.settings.file_io.clone(),
        }
    }

    /// Gives `None` for a strategy whose results are not to be kept.
    pub fn identify(&self, strategy: &Strategy, builder: &Builder<'_>, stop: Stop<'_>) -> Option<Identity> {
        let limits = self.settings.limits;
        match &strategy.kind {
            Kind::Program(Origin::HandedIn(bundle)) => builder.identify(bundle, limits, stop).ok(),
            // Without a checker, comparing a file costs no more than recognising it.
            Kind::Outputs(bundle) if !self.settings.check.checkers.is_empty() => {
                let outputs = Outputs::pair(bundle, self.suite.names(), limits);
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

/// These are hidden by name because they may lie inside a folder that programs can read.
fn sandbox(settings: &Settings, suite: &[PathBuf], origins: &[&Origin]) -> anyhow::Result<Sandbox> {
    let sources = origins.iter().filter_map(|origin| origin.path()).chain(settings.programs());
    let sources = sources.filter(|path| path.is_dir() || settings.languages.of_file(path).is_some());
    let source_folders = sources.filter_map(|path| Some(path.canonicalize().ok()?.parent()?.to_owned()));
    let own = [Cache::open().folder, Memory::folder(), std::env::temp_dir().canonicalize().ok()];
    let own =
        own.into_iter().flatten().chain(settings.secrets.iter().filter_map(|path| path.canonicalize().ok()));
    let readable = |path: &PathBuf| {
        path.canonicalize()
            .map(OsString::from)
            .with_context(|| format!("`sandbox_read` names {}", path.display()))
    };
    let readable: Vec<OsString> =
        settings.sandbox_read.iter().map(readable).collect::<anyhow::Result<_>>()?;
    let source_folders = source_folders.filter(|folder| !readable.iter().any(|granted| granted == folder));
    Ok(Sandbox {
        hidden: suite.iter().cloned().chain(own).chain(source_folders).map(Into::into).collect(),
        readable,
    })
}

/// Threads with the stack that built-in solvers need.
pub fn thread_pool(threads: usize) -> anyhow::Result<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).stack_size(SOLVER_STACK_BYTES);
    builder.build().context("cannot start threads; lower --jobs")
}
