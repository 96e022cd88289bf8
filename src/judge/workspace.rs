//! What one judging's builds and runs share: the launchers, the sandbox and the threads.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, anyhow};

use crate::config::Settings;
use crate::model::SOLVER_STACK_BYTES;
use crate::process::{Launchers, Retries, Sandbox};
use crate::program::{Builder, Cache, Origin, Tools};
use crate::strategy::Strategy;

pub struct Workspace<'a> {
    settings: &'a Settings,
    suite: Option<&'a Path>,
    pub launchers: Launchers,
    pub retries: Retries,
}

impl<'a> Workspace<'a> {
    /// Fails if programs are to be confined and cannot be.
    pub fn new(
        settings: &'a Settings,
        suite: Option<&'a Path>,
        strategies: &[Strategy],
    ) -> anyhow::Result<Self> {
        let origins: Vec<&Origin> = strategies.iter().filter_map(Strategy::origin).collect();
        let launchers = if settings.sandbox && !origins.is_empty() {
            Launchers::confined(sandbox(settings, suite, &origins)?).map_err(|cause| {
                anyhow!("cannot confine programs on this machine: {cause:#}\nIf you trust them, use --no-sandbox; `docket doctor` says more.")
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
            suite: self.suite,
            sanitize: self.settings.sanitize,
            private_folder: self.settings.file_io.is_some(),
            tools: Tools::new(),
            cache: OnceLock::new(),
        }
    }
}

/// These folders are hidden by name because they may lie inside one that programs can read.
fn sandbox(settings: &Settings, suite: Option<&Path>, origins: &[&Origin]) -> anyhow::Result<Sandbox> {
    let source_folders = origins.iter().filter_map(|origin| match origin {
        Origin::Path { path, .. } if path.is_dir() || settings.languages.of_file(path).is_some() => {
            Some(path.canonicalize().ok()?.parent()?.to_owned())
        }
        _ => None,
    });
    let own = [suite.map(Path::to_owned), Cache::open().folder, std::env::temp_dir().canonicalize().ok()];
    let readable = |path: &PathBuf| {
        path.canonicalize()
            .map(OsString::from)
            .with_context(|| format!("`sandbox_read` names {}", path.display()))
    };
    Ok(Sandbox {
        hidden: own.into_iter().flatten().chain(source_folders).map(Into::into).collect(),
        readable: settings.sandbox_read.iter().map(readable).collect::<anyhow::Result<_>>()?,
    })
}

/// Threads with the stack that built-in solvers need.
pub fn thread_pool(threads: usize) -> anyhow::Result<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).stack_size(SOLVER_STACK_BYTES);
    builder.build().context("cannot start threads; lower --jobs")
}
