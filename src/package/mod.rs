//! Finds problem packages, alone or in a contest, and reads each by its format.

mod draft;
mod kattis;
mod languages;
mod library_checker;
mod manifest;
mod polygon;
mod tps;
pub mod unread;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use tempfile::TempDir;

use crate::bundle::archive::{Archive, parts};
use crate::bundle::ignored::ends_in;
use crate::content::Content;
use crate::model::SharedSort;
use crate::problem::Problem;
use crate::process::private_folder;
use crate::suite::unpack;

const FORMATS: [Format; 4] = [kattis::FORMAT, polygon::FORMAT, library_checker::FORMAT, tps::FORMAT];
/// A folder with more entries than this is no contest.
const MAX_IN_CONTEST: usize = 500;

struct Format {
    /// This file at a package's top describes it.
    manifest: &'static str,
    /// An archive with one of these endings is a package without being opened.
    archive_endings: &'static [&'static str],
    /// A package's cases lie in this folder.
    cases_folder: &'static str,
    is_package: fn(&Path) -> bool,
    /// Returns whether a file with these parts in its path shows an archive to hold a package, even without the manifest.
    is_package_entry: fn(&[&[u8]]) -> bool,
    read: fn(&Location) -> anyhow::Result<Problem>,
}

pub enum Found {
    Suite,
    Package(Location),
    /// A package that is a zip is unpacked only when its turn comes.
    Contest(Vec<Location>),
}

#[derive(Clone)]
pub struct Location {
    /// A contest knows the package by this name.
    pub name: String,
    /// This path is canonical.
    folder: PathBuf,
    /// Messages show the path as the user gave it.
    pub shown: PathBuf,
    unpacked: Option<Arc<TempDir>>,
}

pub fn find(path: &Path) -> anyhow::Result<Found> {
    let Ok(folder) = path.canonicalize() else { return Ok(Found::Suite) };
    Location { name: String::new(), folder, shown: path.into(), unpacked: None }.open()
}

/// Returns the package among whose cases this folder lies, if any.
pub fn containing(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    FORMATS.iter().find_map(|format| {
        let cases = path.ancestors().find(|folder| folder.ends_with(format.cases_folder))?;
        cases.parent().filter(|package| (format.is_package)(package)).map(Path::to_owned)
    })
}

pub fn has_manifest(folder: &Path) -> bool {
    FORMATS.iter().any(|format| folder.join(format.manifest).exists())
}

/// Returns whether a file's name is that of an archive which could hold a package.
pub fn is_archive(name: &Path) -> bool {
    ends_in(name.as_os_str().as_encoded_bytes(), &[".zip"]) || is_named_as_package(name)
}

impl Location {
    pub fn read(self) -> anyhow::Result<Problem> {
        let Found::Package(location) = self.open()? else {
            let manifests = FORMATS.map(|format| format.manifest).join(", ");
            anyhow::bail!("it is not one package; it needs one of {manifests} beside its other files");
        };
        (format_of(&location.folder).context("the package has been moved")?.read)(&location)
    }

    fn open(self) -> anyhow::Result<Found> {
        if self.folder.is_file() {
            return if holds_package(&self.folder) { self.unpacked()?.open() } else { Ok(Found::Suite) };
        } else if is_package(&self.folder) {
            return Ok(Found::Package(self));
        }
        let entries: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().take(MAX_IN_CONTEST + 1).collect();
        if entries.len() > MAX_IN_CONTEST
            || entries.iter().any(|entry| ends_in(entry.file_name().as_encoded_bytes(), &[".in"]))
        {
            return Ok(Found::Suite);
        }
        let mut names: Vec<PathBuf> = entries.iter().map(|entry| entry.file_name().into()).collect();
        let nested = fs::read_dir(self.folder.join("problems")).into_iter().flatten().flatten();
        names.extend(nested.map(|entry| Path::new("problems").join(entry.file_name())));
        names.retain(|name| !name.as_os_str().as_encoded_bytes().starts_with(b"."));
        names.order_by(|a, b| alphanumeric_sort::compare_path(a, b));
        let is_problem = |name: &&PathBuf| {
            let path = self.folder.join(name);
            // A zip beside the folder that it was made from is no second problem.
            let is_zip = is_archive(name) && !is_package(&path.with_extension(""));
            is_package(&path) || (is_zip && holds_package(&path))
        };
        let location = |name: &PathBuf| {
            let folder = self.folder.join(name).canonicalize().ok()?;
            let (shown, unpacked) = (self.shown.join(name), self.unpacked.clone());
            Some(Self { name: name.display().to_string(), folder, shown, unpacked })
        };
        if !names.iter().any(|name| is_problem(&name)) {
            return Ok(Found::Suite);
        }
        // A problem that has lost its manifest must be refused, and not passed over.
        let is_listed = |name: &&PathBuf| is_problem(name) || looks_like_a_package(&self.folder.join(name));
        Ok(Found::Contest(names.iter().filter(is_listed).filter_map(location).collect()))
    }

    /// Unpacks a zip, and goes down through the folders that only wrap what it holds.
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
        Ok(Self { folder, unpacked: Some(temp.into()), ..self.clone() })
    }
}

fn format_of(folder: &Path) -> Option<&'static Format> {
    FORMATS.iter().find(|format| (format.is_package)(folder))
}

fn is_package(folder: &Path) -> bool {
    format_of(folder).is_some()
}

fn looks_like_a_package(folder: &Path) -> bool {
    let has = |names: &[&str]| names.iter().any(|name| folder.join(name).is_dir());
    has(&["solutions", "solution", "sol"]) && has(&["tests", "gen", "files"])
}

fn is_named_as_package(name: &Path) -> bool {
    FORMATS.iter().any(|format| ends_in(name.as_os_str().as_encoded_bytes(), format.archive_endings))
}

/// A zip that cannot be read is left for whatever opens it next to explain.
fn holds_package(zip: &Path) -> bool {
    let archive = Content::open(zip).ok().and_then(|content| Archive::open(content, "").ok());
    let is_sign = |name: &[u8]| {
        let parts: Vec<&[u8]> = parts(name).collect();
        FORMATS.iter().any(|format| {
            parts.last() == Some(&format.manifest.as_bytes()) || (format.is_package_entry)(&parts)
        })
    };
    is_named_as_package(zip)
        || archive.is_some_and(|archive| archive.items().flatten().any(|item| is_sign(&item.name)))
}
