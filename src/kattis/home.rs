//! Tells a package from a suite and from a contest, and unpacks one that is a zip.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use tempfile::TempDir;

use crate::bundle::archive::{Archive, parts};
use crate::bundle::litter::ends_in;
use crate::content::Content;
use crate::model::SharedSort;
use crate::process::private_folder;
use crate::suite::unpack;

/// A folder with more entries than this is no contest.
const MOST_IN_CONTEST: usize = 500;

pub enum Found {
    Suite,
    Package(Home),
    /// Each package by its name. A zip is unpacked only when its turn comes.
    Contest(Vec<(String, Home)>),
}

#[derive(Clone)]
pub struct Home {
    /// Canonical.
    pub folder: PathBuf,
    /// As it was given.
    pub shown: PathBuf,
    _unpacked: Option<Arc<TempDir>>,
}

pub fn find(path: &Path) -> anyhow::Result<Found> {
    let Ok(folder) = path.canonicalize() else { return Ok(Found::Suite) };
    Home { folder, shown: path.into(), _unpacked: None }.open()
}

/// The package in whose `data` this folder lies, if any.
pub fn around(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    let data = path.ancestors().find(|folder| folder.ends_with("data"))?;
    data.parent().filter(|package| is_package(package)).map(Path::to_owned)
}

impl Home {
    pub fn open(self) -> anyhow::Result<Found> {
        if self.folder.is_file() {
            return if holds_package(&self.folder) { self.unpacked()?.open() } else { Ok(Found::Suite) };
        } else if is_package(&self.folder) {
            return Ok(Found::Package(self));
        }
        let entries: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().take(MOST_IN_CONTEST + 1).collect();
        if entries.len() > MOST_IN_CONTEST
            || entries.iter().any(|entry| ends_in(entry.file_name().as_encoded_bytes(), &[".in"]))
        {
            return Ok(Found::Suite);
        }
        let mut names: Vec<PathBuf> = entries.iter().map(|entry| entry.file_name().into()).collect();
        names.extend(
            fs::read_dir(self.folder.join("problems"))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| Path::new("problems").join(entry.file_name())),
        );
        names.retain(|name| !name.as_os_str().as_encoded_bytes().starts_with(b"."));
        names.order_by(|a, b| alphanumeric_sort::compare_path(a, b));
        let is_problem = |name: &&PathBuf| {
            let path = self.folder.join(name);
            // A zip beside the folder that it was made from is no second problem.
            let is_zip = ends_in(name.as_os_str().as_encoded_bytes(), &[".zip", ".kpp"])
                && !is_package(&path.with_extension(""));
            is_package(&path) || (is_zip && holds_package(&path))
        };
        let home = |name: &PathBuf| {
            let folder = self.folder.join(name).canonicalize().ok()?;
            Some((name.display().to_string(), Self { folder, shown: self.shown.join(name), ..self.clone() }))
        };
        let problems: Vec<_> = names.iter().filter(is_problem).filter_map(home).collect();
        Ok(if problems.is_empty() { Found::Suite } else { Found::Contest(problems) })
    }

    /// Without the folders that only wrap what it holds.
    fn unpacked(&self) -> anyhow::Result<Self> {
        let no_room = "cannot make a folder to unpack the package in; set TMPDIR to a folder with room";
        let temp = private_folder(&std::env::temp_dir()).context(no_room)?;
        unpack(&self.folder, temp.path()).with_context(|| self.shown.display().to_string())?;
        let mut folder = temp.path().canonicalize().context(no_room)?;
        while !is_package(&folder)
            && let [only] = &fs::read_dir(&folder)?.flatten().collect::<Vec<_>>()[..]
            && only.path().is_dir()
        {
            folder = only.path();
        }
        let home = Self { folder, shown: self.shown.clone(), _unpacked: Some(temp.into()) };
        Ok(home)
    }
}

fn is_package(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).symlink_metadata().is_ok();
    if has("problem.yaml") {
        has("data") || has("submissions")
    } else {
        has("data/secret") && ["submissions", "output_validators", "output_validator"].into_iter().any(has)
    }
}

/// A zip that cannot be read is left for whatever opens it next to explain.
fn holds_package(zip: &Path) -> bool {
    let archive = Content::open(zip).ok().and_then(|content| Archive::open(content, "").ok());
    let is_sign = |name: &[u8]| {
        let parts: Vec<&[u8]> = parts(name).collect();
        matches!(parts[..], [.., b"problem.yaml"] | [.., b"submissions", b"accepted", _])
    };
    ends_in(zip.as_os_str().as_encoded_bytes(), &[".kpp"])
        || archive.is_some_and(|archive| archive.items().flatten().any(|item| is_sign(&item.name)))
}
