//! Reads a suite's files, from its folder or its zip.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use super::{Files, bytes_as_path};
use crate::bundle::archive::Archive;
use crate::content::Content;
use crate::model::CaseFile;

#[derive(Default)]
pub struct Store {
    /// Messages show this path, which is spelled as the user gave it.
    pub path: PathBuf,
    pub files: Files,
    pub archive: Option<Archive>,
    /// The files at these indexes were made, and lie elsewhere.
    pub made: BTreeMap<u32, PathBuf>,
}

impl Store {
    /// Returns a file's path inside the suite.
    pub fn inner(&self, file: CaseFile) -> &[u8] {
        &self.files[file.0 as usize]
    }

    pub fn all(&self) -> impl Iterator<Item = CaseFile> + Clone + use<> {
        (0..self.files.len() as u32).map(CaseFile)
    }

    /// Returns a file's path, which leads through an archive as if it were a folder.
    pub fn path_of(&self, file: CaseFile) -> PathBuf {
        if let Some(path) = self.made.get(&file.0) {
            return path.clone();
        }
        let inner = bytes_as_path(self.inner(file));
        // `join` would allocate twice, for each file of each case.
        let mut path = PathBuf::with_capacity(self.path.as_os_str().len() + 1 + inner.as_os_str().len());
        path.extend([&*self.path, inner]);
        path
    }

    pub fn open(&self, file: CaseFile) -> io::Result<Content> {
        match (&self.archive, self.files.entry(file.0 as usize)) {
            (Some(archive), Some(entry)) => archive.read(entry),
            (Some(_), None) => Err(io::Error::other("it is a link to nothing in the archive")),
            (None, _) => Content::open(&self.path_of(file)),
        }
    }
}
