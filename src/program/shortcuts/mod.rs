//! Makes builds quicker without changing what they make.
//!
//! Each shortcut uses a shared build that docket makes from its own text, such as a precompiled header. No submission
//! goes into one, and a confined program can only read it. A shortcut is in no build's key, and a build that fails with
//! one is tried again without, so the messages are the compiler's usual ones.

mod demand;
mod go;
mod headers;
mod java;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::Builder;
use super::build::Recipe;
use super::cache::Build;
use super::compile::Compile;
use super::files::SourceFile;
use super::source::Source;
use super::toolchain::Toolchain;
use crate::language::Language;
use crate::model::{BuildError, Digest, RunError, Stop};
use crate::process::Link;
use crate::store;
pub use demand::Demand;
#[cfg(any(test, fuzzing))]
pub use headers::leading_headers;

pub struct Shortcut {
    pub shared: Arc<Shared>,
    /// These words follow the compiler's own.
    pub words: Vec<OsString>,
    /// These links go in the compiler's private folder, and the variable names a folder there.
    pub links: Vec<Link>,
    pub variable: Option<FolderVariable>,
}

pub struct FolderVariable {
    pub name: &'static str,
    pub folder: &'static str,
}

/// A shared build is in the cache.
pub struct Shared {
    pub products: PathBuf,
    /// The compiler read these files for it, so they have gone into every build that uses it.
    pub read: Vec<PathBuf>,
}

/// Checking a large build takes a while, so a process does it once. `None` is for one that cannot be made here.
static KNOWN: LazyLock<Mutex<HashMap<Digest, Option<Arc<Shared>>>>> = LazyLock::new(Mutex::default);

impl Shortcut {
    fn with_words(shared: Arc<Shared>, words: impl IntoIterator<Item = OsString>) -> Self {
        Self { shared, words: words.into_iter().collect(), links: Vec::new(), variable: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum IfMissing {
    Make,
    DoWithout,
}

impl Builder<'_> {
    pub(super) fn shortcut(&self, compile: &Compile<'_>, stop: Stop<'_>) -> Option<Shortcut> {
        self.demand.count_build();
        match compile.toolchain.family()? {
            "g++" | "c++" | "clang++" => self.with_headers(compile, stop),
            "javac" => self.with_javac_archive(compile, stop),
            "go" => self.with_go_cache(compile, stop),
            _ => None,
        }
    }

    /// Finds or makes a shared build of one file, which `language` compiles with the flags that `like` has.
    fn shared(
        &self,
        like: &Compile<'_>,
        language: &Language,
        file: SourceFile,
        if_missing: IfMissing,
        stop: Stop<'_>,
    ) -> Option<Arc<Shared>> {
        self.cache().folder.as_ref()?;
        let (flags, is_sanitized) = (like.source.flags.clone(), like.source.is_sanitized);
        let source = &Source { flags, is_sanitized, ..Source::in_memory(language, vec![file]) };
        let toolchain = &Toolchain { language, tools: like.toolchain.tools.clone() };
        let recipe = Compile { source, toolchain, is_confined: like.is_confined };
        let (key, known) = (recipe.key(), || KNOWN.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(shared) =
            known().get(&key).filter(|shared| shared.as_deref().is_none_or(Shared::is_still_there))
        {
            return shared.clone();
        }
        let build = match if_missing {
            IfMissing::Make => self.build(&recipe, stop),
            IfMissing::DoWithout => Ok(self.cache().find(key, recipe.origin())?),
        };
        let shared = match build {
            Ok(build @ Build::Cached(_)) => {
                Some(Shared { products: build.products(), read: build.files_read().collect() })
            }
            Err(BuildError::Run(RunError::Stopped)) => return None,
            _ => None,
        };
        known().entry(key).insert_entry(shared.map(Arc::new)).get().clone()
    }
}

impl Shared {
    fn is_still_there(&self) -> bool {
        self.products.ancestors().skip(1).take(2).for_each(store::mark_as_used);
        self.products.is_dir()
    }

    fn path_after(&self, start: &str, name: &str) -> OsString {
        OsString::from_iter([Path::new(start).as_os_str(), self.products.join(name).as_os_str()])
    }
}
