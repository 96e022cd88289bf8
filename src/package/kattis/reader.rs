//! Lists a package's folders as the format sees them, and keeps a list of what is out of place.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, bail};

use super::programs::is_generator;
use crate::bundle::ignored::{ends_in, is_ignored_name};
use crate::model::SharedSort;
use crate::package::Location;
use crate::problem::{Constants, DeclaredProgram};

/// A package may hold these at its top, and docket has no use for them.
#[rustfmt::skip]
const UNUSED: &[&str] = &[
    "problem_statement", "statement", "problem_slide", "solution", "attachments", "generators", "input_visualizer",
    "output_visualizer", "answer_validators", "include", "problem.yaml", "domjudge-problem.ini",
];

/// A stray is something in a package that docket ignores, or takes for what it was meant to be.
pub struct Stray {
    pub path: String,
    pub cause: String,
    /// A grave stray may change a verdict, so every command mentions it.
    pub is_grave: bool,
}

impl std::fmt::Display for Stray {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.path, self.cause)
    }
}

pub struct Entry {
    pub name: String,
    /// The path is relative to the package.
    pub path: String,
    pub is_folder: bool,
}

pub struct Reader<'a> {
    pub location: &'a Location,
    pub constants: Constants,
    pub programs: Vec<DeclaredProgram>,
    pub strays: Vec<Stray>,
    /// These faults of the package do not keep a program from being judged on it.
    pub faults: Vec<String>,
    /// The reader has found a use for these entries at the package's top.
    used: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    pub fn new(location: &'a Location) -> Self {
        let (constants, used) = Default::default();
        Self { location, constants, programs: Vec::new(), strays: Vec::new(), faults: Vec::new(), used }
    }

    pub fn real(&self, path: &str) -> PathBuf {
        self.location.folder.join(path)
    }

    pub fn shown(&self, path: &str) -> String {
        self.location.shown.join(path).display().to_string()
    }

    pub fn refusal(&self, cause: &str) -> String {
        format!("{}: {cause}", self.location.shown.display())
    }

    pub fn stray(&mut self, path: &str, cause: &str) {
        let ends = |ends: &[&str]| ends_in(path.as_bytes(), ends);
        let may_be_cases =
            path.starts_with("data/") && (ends(&[".in", ".ans", ".gz", ".zip"]) || self.real(path).is_dir());
        let is_grave = may_be_cases || ends(&[".yaml", ".yml"]) || path.starts_with("output_validator");
        self.add(path, cause, is_grave);
    }

    /// Setters keep the scripts that made the cases beside them, and the format lets them.
    pub fn stray_unless_generator(&mut self, path: &str, cause: &str) {
        if !is_generator(&self.real(path), path.starts_with("data/")) {
            self.stray(path, cause);
        }
    }

    /// Records a stray that is used all the same.
    pub fn misnamed(&mut self, path: &str, cause: &str) {
        self.add(path, cause, false);
    }

    fn add(&mut self, path: &str, cause: &str, is_grave: bool) {
        if !self.strays.iter().any(|stray| stray.path == path) {
            self.strays.push(Stray { path: path.to_owned(), cause: cause.to_owned(), is_grave });
        }
    }

    /// Lists a folder in byte order, without the entries that the format has a judge ignore.
    pub fn entries(&mut self, folder: &str) -> anyhow::Result<Vec<Entry>> {
        let listed = fs::read_dir(self.real(folder)).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut entries = Vec::new();
        for entry in listed.with_context(|| format!("cannot read {}", self.shown(folder)))? {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = if folder.is_empty() { name.clone() } else { format!("{folder}/{name}") };
            let is_folder = entry.path().is_dir();
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-+".contains(c);
            if is_ignored_name(name.as_bytes(), is_folder)
                || (name.starts_with('.') && !name.ends_with(".in"))
            {
                continue;
            } else if name.starts_with(['.', '-']) || !name.chars().all(is_allowed) {
                self.stray(&path, "is ignored, since the format allows no such name");
            } else if !entry.path().exists() && !name.contains('.') {
                bail!("the link {} leads nowhere; fix or remove it", self.shown(&path));
            } else {
                entries.push(Entry { name, path, is_folder });
            }
        }
        entries.order_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// Finds the folder that has one of these names, or nearly.
    pub fn folder_named(&mut self, around: &str, names: &[&str]) -> anyhow::Result<Option<String>> {
        let folders: Vec<Entry> = self.entries(around)?.into_iter().filter(|entry| entry.is_folder).collect();
        let exact = names.iter().find_map(|name| folders.iter().find(|folder| folder.name == *name));
        let near = || folders.iter().find(|folder| names.contains(&&*plain_name(&folder.name)));
        let Some(Entry { name, path, .. }) = exact.or_else(near) else { return Ok(None) };
        if exact.is_none() {
            self.misnamed(path, &format!("is taken for {}", names[0]));
        }
        self.used.insert(name.clone());
        Ok(Some(path.clone()))
    }

    pub fn note_other_entries(&mut self) -> anyhow::Result<()> {
        for Entry { name, is_folder, .. } in self.entries("")? {
            let is_known = self.used.contains(&name) || UNUSED.contains(&&*name);
            if !is_known && (is_folder || !name.starts_with("README")) {
                self.stray_unless_generator(&name, "is no part of a package");
            }
        }
        Ok(())
    }
}

/// Spells a name as the format would.
pub fn plain_name(name: &str) -> String {
    name.to_ascii_lowercase().replace('-', "_")
}
