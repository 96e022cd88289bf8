//! What one judging's builds and runs share: the launchers, the sandbox and the threads.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, anyhow};

use crate::config::Settings;
use crate::model::SOLVER_STACK_BYTES;
use crate::process::{Launchers, Retries, Sandbox};
use crate::program::{Builder, Cache, Origin, Tools};
use crate::strategy::Strategy;
use crate::suite::Suite;

pub struct Workspace<'a> {
    settings: &'a Settings,
    /// Where the suite's files are, as canonical paths.
    suite: Vec<PathBuf>,
    pub launchers: Launchers,
    pub retries: Retries,
}

impl<'a> Workspace<'a> {
    /// Fails if programs are to be confined and cannot be.
    pub fn new(
        settings: &'a Settings,
        suite: Option<&Suite>,
        strategies: &[Strategy],
    ) -> anyhow::Result<Self> {
        let suite: Vec<PathBuf> =
            suite.iter().flat_map(|suite| suite.linked.iter().chain([&suite.root])).cloned().collect();
        let origins: Vec<&Origin> = strategies.iter().filter_map(Strategy::origin).collect();
        let has_programs = !origins.is_empty() || settings.check.jury().next().is_some();
        let launchers = if settings.sandbox && has_programs {
            Launchers::confined(sandbox(settings, &suite, &origins)?).map_err(|cause| {
                anyhow!("cannot confine programs: {cause:#}\n`docket doctor` shows what is missing. If you trust them, use --no-sandbox.")
            })?
        } else {
            Launchers::unconfined()
        };
        Ok(Self { settings, suite, launchers, retries: Retries::default() })
    }

    pub fn builder(&self) -> Builder<'_> {
        Builder {
            languages: &self.settings.languages,
            launchers: &self.launchers,
            retries: &self.retries,
            settings_folder: &self.settings.folder,
            suite: &self.suite,
            sanitize: self.settings.sanitize,
            own_files: self.settings.file_io.as_ref().map(|files| [files.input.as_str(), &files.output]),
            tools: Tools::new(),
            cache: OnceLock::new(),
        }
    }
}

/// These are hidden by name because they may lie inside a folder that programs can read.
fn sandbox(settings: &Settings, suite: &[PathBuf], origins: &[&Origin]) -> anyhow::Result<Sandbox> {
    let sources = origins.iter().filter_map(|origin| origin.path()).chain(settings.check.jury());
    let sources = sources.filter(|path| path.is_dir() || settings.languages.of_file(path).is_some());
    let source_folders = sources.filter_map(|path| Some(path.canonicalize().ok()?.parent()?.to_owned()));
    let own = [Cache::open().folder, std::env::temp_dir().canonicalize().ok()].into_iter().flatten();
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
