//! Tells a package from a suite and from a contest, and lists its folders as the format sees them.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use tempfile::TempDir;

use crate::bundle::archive::{Archive, parts};
use crate::bundle::litter::{ends_in, is_litter};
use crate::content::Content;
use crate::program::Constants;
use crate::suite::unpack;

/// A folder with more entries than this is no contest.
const MOST_IN_CONTEST: usize = 500;
/// What a package may hold at its top that docket has no use for.
#[rustfmt::skip]
const UNUSED: &[&str] = &[
    "problem_statement", "statement", "problem_slide", "solution", "attachments", "generators", "input_visualizer",
    "output_visualizer", "answer_validators", "include", "problem.yaml", "domjudge-problem.ini",
];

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
        names.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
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
        let mut builder = tempfile::Builder::new();
        let temp = builder
            .prefix("docket-")
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir()
            .context(no_room)?;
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

/// Something in a package that docket passes over, or takes for what it was meant to be.
pub struct Stray {
    pub path: String,
    pub cause: String,
    /// It may be cases that go unjudged.
    pub hides_cases: bool,
}

pub struct Entry {
    pub name: String,
    /// Relative to the package.
    pub path: String,
    pub is_folder: bool,
}

pub struct Reader<'a> {
    pub home: &'a Home,
    pub constants: Constants,
    pub strays: Vec<Stray>,
    /// The entries at the top that have been found a use.
    used: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, constants: Constants::default(), strays: Vec::new(), used: BTreeSet::new() }
    }

    pub fn real(&self, path: &str) -> PathBuf {
        self.home.folder.join(path)
    }

    pub fn shown(&self, path: &str) -> String {
        self.home.shown.join(path).display().to_string()
    }

    pub fn stray(&mut self, path: &str, cause: &str) {
        let is_data = path.starts_with("data/") && (path.ends_with(".in") || self.real(path).is_dir());
        if !self.strays.iter().any(|stray| stray.path == path) {
            let hides_cases = is_data && !cause.starts_with("is taken");
            self.strays.push(Stray { path: path.to_owned(), cause: cause.to_owned(), hides_cases });
        }
    }

    /// In the order of their bytes, without those that the format has a judge ignore.
    pub fn entries(&mut self, folder: &str) -> anyhow::Result<Vec<Entry>> {
        let listed = fs::read_dir(self.real(folder)).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut entries = Vec::new();
        for entry in listed.with_context(|| format!("cannot read {}", self.shown(folder)))? {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = if folder.is_empty() { name.clone() } else { format!("{folder}/{name}") };
            let is_folder = entry.path().is_dir();
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-+".contains(c);
            if is_litter(name.as_bytes(), is_folder) || (name.starts_with('.') && !name.ends_with(".in")) {
                continue;
            } else if name.starts_with(['.', '-']) || !name.chars().all(is_allowed) {
                self.stray(&path, "is ignored, since the format allows no such name");
            } else if !entry.path().exists() && !name.contains('.') {
                bail!("the link {} leads nowhere; mend or remove it", self.shown(&path));
            } else {
                entries.push(Entry { name, path, is_folder });
            }
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// The path of the folder that has one of these names, or nearly.
    pub fn folder_named(&mut self, around: &str, names: &[&str]) -> anyhow::Result<Option<String>> {
        let folders: Vec<Entry> = self.entries(around)?.into_iter().filter(|entry| entry.is_folder).collect();
        let exact = names.iter().find_map(|name| folders.iter().find(|folder| folder.name == *name));
        let near = || folders.iter().find(|folder| names.contains(&&*plain_name(&folder.name)));
        let Some(Entry { name, path, .. }) = exact.or_else(near) else { return Ok(None) };
        if exact.is_none() {
            self.stray(path, &format!("is taken for {}", names[0]));
        }
        self.used.insert(name.clone());
        Ok(Some(path.clone()))
    }

    pub fn note_other_entries(&mut self) -> anyhow::Result<()> {
        for Entry { name, is_folder, .. } in self.entries("")? {
            if !self.used.contains(&name)
                && !UNUSED.contains(&&*name)
                && (is_folder || !name.starts_with("README"))
            {
                self.stray(&name, "is no part of a package");
            }
        }
        Ok(())
    }
}

/// As the format would spell it.
pub fn plain_name(name: &str) -> String {
    name.to_ascii_lowercase().replace('-', "_")
}
