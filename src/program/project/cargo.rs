//! Lets a Cargo project's build start from the dependencies that an earlier build compiled.
//!
//! Build tools tell what is stale from files' times, which say nothing across copies. So only the packages that
//! `Cargo.lock` pins are carried over, and the project's own are always built anew.

use std::collections::HashSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::recipe::Project;
use crate::bundle::is_for_build_tools;
use crate::model::Digest;
use crate::program::cache::files_in;
use crate::store;

#[derive(Deserialize)]
struct Lock {
    package: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    /// The project's own packages have no source.
    source: Option<String>,
}

pub struct Dependencies {
    names: HashSet<String>,
    /// This file holds the path of the latest build with the same dependencies.
    pointer: PathBuf,
}

impl Dependencies {
    /// Nothing that one confined program built may reach another, so those share nothing.
    pub fn of(project: &Project<'_>) -> Option<Self> {
        let lock = project
            .files
            .iter()
            .find(|file| file.path == Path::new("Cargo.lock"))
            .filter(|_| !project.is_confined)?;
        let Lock { package } = toml::from_slice(&lock.bytes).ok()?;
        let (pinned, own): (Vec<_>, Vec<_>) =
            package.into_iter().partition(|package| package.source.is_some());
        let mut names: HashSet<String> = pinned.into_iter().map(|package| package.name).collect();
        own.iter().for_each(|package| _ = names.remove(&package.name));
        let settings = project.files.iter().filter(|file| is_for_build_tools(&file.path));
        let files = Vec::from_iter(settings.chain([lock]).map(|file| file.digest()));
        let key = Digest::cache_key(&(project.key_without_files(), files));
        Some(Self { pointer: store::folder("cargo")?.join(key.to_string()), names })
            .filter(|found| !found.names.is_empty())
    }

    /// Puts the compiled dependencies in `folder`. If that fails, the build is only slower.
    pub fn copy_to(&self, folder: &Path) -> Option<()> {
        let earlier = Path::new(std::ffi::OsStr::from_bytes(&fs::read(&self.pointer).ok()?)).join("target");
        let (records, products): (Vec<_>, Vec<_>) =
            files_in(&earlier)?.into_iter().partition(|file| package_of_record(file).is_some());
        let is_shared = |file: &PathBuf| file.iter().any(|part| part == "deps" || part == "build");
        let is_pinned =
            |file: &PathBuf| package_of_record(file).is_some_and(|name| self.names.contains(name));
        // Cargo trusts a product only by its record, so the records come last. A link keeps the order of the files' times.
        for file in products.into_iter().filter(is_shared).chain(records.into_iter().filter(is_pinned)) {
            let copy = folder.join("target").join(&file);
            fs::create_dir_all(copy.parent()?)
                .and_then(|()| fs::hard_link(earlier.join(&file), copy))
                .ok()?;
        }
        Some(())
    }

    pub fn remember(&self, products: &Path) {
        self.pointer.parent().inspect(|folder| store::prune(folder));
        let _ = fs::write(&self.pointer, products.as_os_str().as_bytes());
    }
}

/// Cargo records each thing that it has built in `.fingerprint/PACKAGE-HASH`.
fn package_of_record(file: &Path) -> Option<&str> {
    let folder = file.iter().skip_while(|part| *part != ".fingerprint").nth(1)?;
    Some(folder.to_str()?.rsplit_once('-')?.0)
}
