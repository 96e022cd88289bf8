//! Finds the cases in a folder or a zip, however they are laid out.

mod archive;
mod filter;
mod folder;
mod groups;
mod layout;
mod litter;
mod names;
mod pairing;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::content::Content;
use crate::model::{Case, CaseFile, Group, Stop, some_of};
use archive::Archive;
pub use filter::{Filter, glob_for};
pub use groups::{GroupRule, GroupRules};
pub use layout::Layout;

pub struct Suite {
    /// Canonical.
    pub root: PathBuf,
    /// In natural order. Empty only if the search was stopped.
    pub cases: Vec<Case>,
    pub groups: Vec<Group>,
    pub notes: Vec<String>,
    /// The folders outside `root` that links in the suite lead into, as canonical paths.
    pub linked: Vec<PathBuf>,
    archive: Option<Archive>,
}

/// Which cases to find, and how to group them.
pub struct Selection {
    pub path: PathBuf,
    pub layout: Layout,
    pub filter: Filter,
    pub groups: GroupRules,
}

/// A file of the suite that is not litter.
#[derive(Clone)]
struct Listed {
    /// Relative to the suite, with `/` between its parts.
    path: Vec<u8>,
    entry: Option<u32>,
}

#[derive(Default)]
struct Listing {
    files: Vec<Listed>,
    notes: Vec<String>,
    linked: Vec<PathBuf>,
}

const BROKEN_LINKS: &str = "links that lead nowhere";

impl Listing {
    fn note(&mut self, what: &str, mut paths: Vec<String>) {
        paths.sort();
        self.notes.extend((!paths.is_empty()).then(|| format!("{what}: {}", some_of(paths.iter()))));
    }
}

impl Suite {
    pub fn find(selection: &Selection, stop: Stop<'_>) -> anyhow::Result<Self> {
        let (path, shown) = (&selection.path, selection.path.display());
        let root = path
            .canonicalize()
            .with_context(|| format!("cannot open {shown}; give the folder or zip that holds the cases"))?;
        let (Listing { files, mut notes, linked }, archive) = if root.is_dir() {
            (folder::list(path, &root, stop).with_context(|| format!("cannot read all of {shown}"))?, None)
        } else {
            let (archive, listing) = Archive::open(path).with_context(|| shown.to_string())?;
            (listing, Some(archive))
        };
        if stop() {
            return Ok(Self { root, cases: Vec::new(), groups: Vec::new(), notes, linked, archive });
        }

        let found = pairing::pair(&files, &selection.layout).with_context(|| shown.to_string())?;
        notes.extend(found.notes);
        let file = |index: usize| CaseFile {
            path: path.join(bytes_as_path(&files[index].path)),
            entry: files[index].entry,
        };
        let names = names::readable_and_distinct(found.pairs.iter().map(|pair| &pair.name[..]));
        let case = |(pair, name): (&pairing::Pair, _)| Case {
            name,
            input: file(pair.input),
            answer: pair.answer.map(file),
        };
        let mut cases: Vec<Case> = found.pairs.iter().zip(names).map(case).collect();
        ensure!(
            !cases.is_empty(),
            "{shown} holds no cases{}; a case is a pair of files such as 1.in and 1.out. For another layout, give \
             --input-pattern and --answer-pattern",
            if files.is_empty() {
                String::new()
            } else {
                format!(", only {}", names::some_files(files.iter()))
            },
        );
        cases.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));

        let selected = selection.filter.select(&cases)?;
        let (groups, ungrouped) = selection.groups.resolve(&cases, &selected)?;
        if !ungrouped.is_empty() {
            notes.push(format!("in no group, so worth no points: {}", some_of(ungrouped.into_iter())));
        }
        let mut selected = selected.into_iter();
        cases.retain(|_| selected.next() == Some(true));
        Ok(Self { root, cases, groups, notes, linked, archive })
    }

    pub fn open(&self, file: &CaseFile) -> io::Result<Content> {
        match (&self.archive, file.entry) {
            (Some(archive), Some(entry)) => archive.read(entry),
            (Some(_), None) => Err(io::Error::other("it is a link to nothing in the archive")),
            (None, _) => Content::open(&file.path),
        }
    }
}

fn bytes_as_path(bytes: &[u8]) -> &Path {
    Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes))
}
