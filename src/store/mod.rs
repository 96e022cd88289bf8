//! The cache in `$XDG_CACHE_HOME/docket`. Any of it may be deleted at any time.

mod size;

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::Digest;
pub use size::{Lease, Usage, clear, limit, set_limit, trim, usage};

/// This prefix marks a cache entry that is still being written.
pub const UNFINISHED: &str = "unfinished-";
/// This folder holds the cases that were made from a description.
pub const CASES: &str = "cases";
/// This folder holds the files that a worker has fetched.
pub const FETCHED: &str = "fetched";
const KEEP_UNUSED: Duration = Duration::from_hours(30 * 24);
const KEEP_UNFINISHED: Duration = Duration::from_hours(24);

/// Creates a folder in the cache and returns its canonical path. It is private, since it holds people's work.
pub fn folder(name: &str) -> Option<PathBuf> {
    private(&root()?.join(name)).ok()
}

pub fn root() -> Option<PathBuf> {
    let variable = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(variable.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("docket"))
}

/// Creates a folder with mode 0700 if it is missing, and returns its canonical path.
pub fn private(folder: &Path) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).and_then(|()| folder.canonicalize())
}

pub fn mark_as_used(path: &Path) {
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

/// Removes a folder's old entries. Whatever adds to the cache calls this, so it also has the size looked at afterwards.
pub fn prune(folder: &Path) {
    size::note_growth();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_unfinished = entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes());
        let used = entry.metadata().and_then(|entry| entry.modified()).ok();
        let max_age = if is_unfinished { KEEP_UNFINISHED } else { KEEP_UNUSED };
        if used.and_then(|used| used.elapsed().ok()) > Some(max_age) {
            let _ = remove(&entry.path());
        }
    }
}

fn remove(entry: &Path) -> io::Result<()> {
    fs::remove_dir_all(entry).or_else(|_| fs::remove_file(entry))
}

/// Returns a line of JSON prefixed with a checksum, which also covers `name`, the file that the line is for.
pub fn with_checksum(name: &Path, value: &impl Serialize) -> Option<Vec<u8>> {
    let json = serde_json::to_vec(value).ok()?;
    Some([checksum(name, &json).as_bytes(), &json].concat())
}

pub fn without_checksum<T: DeserializeOwned>(name: &Path, line: &[u8]) -> Option<T> {
    let (written, json) = line.split_at(memchr::memchr(b' ', line)? + 1);
    (written == checksum(name, json).as_bytes()).then(|| serde_json::from_slice(json).ok())?
}

fn checksum(name: &Path, json: &[u8]) -> String {
    format!("{} ", Digest::of([name.file_name().unwrap_or_default().as_encoded_bytes(), json]))
}

/// A record is one small file in the cache, such as one about a suite. Failures to read or write it are ignored.
#[derive(Default)]
pub struct Record(Option<PathBuf>);

pub struct Unchecked<T> {
    pub value: T,
    /// The file was last used at this Unix time.
    pub used: i64,
}

impl Record {
    pub fn of_suite(topic: &str, suite: &Path) -> Self {
        let name = suite.canonicalize().ok().map(|root| Digest::of([root.as_os_str().as_encoded_bytes()]));
        name.map(|name| Self::named(topic, name)).unwrap_or_default()
    }

    pub fn named(topic: &str, name: Digest) -> Self {
        Self(folder(topic).map(|folder| folder.join(name.to_string())))
    }

    pub fn read<T: DeserializeOwned + Default>(&self) -> T {
        let read =
            |path: &PathBuf| without_checksum(path, &fs::read(path).ok()?).inspect(|_| mark_as_used(path));
        self.0.as_ref().and_then(read).unwrap_or_default()
    }

    /// Reads what version 0.1 wrote, which has no checksum.
    pub fn read_unchecked<T: DeserializeOwned>(&self) -> Option<Unchecked<T>> {
        let path = self.0.as_ref()?;
        let value = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        Some(Unchecked { value, used: path.metadata().ok()?.mtime() })
    }

    pub fn write(&self, value: &impl Serialize) {
        let write = |path: &PathBuf| {
            let folder = path.parent()?;
            prune(folder);
            let mut draft = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(folder).ok()?;
            draft.write_all(&with_checksum(path, value)?).ok()?;
            draft.persist(path).ok()
        };
        self.0.as_ref().and_then(write);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_changed_bit_and_no_other_files_line_is_read() {
        let line = with_checksum("a".as_ref(), &("score", 1.0)).unwrap();
        let read = |name: &str, line: &[u8]| without_checksum::<(String, f64)>(name.as_ref(), line);
        assert_eq!((read("a", &line), read("b", &line)), (Some(("score".into(), 1.0)), None));
        for bit in 0..8 * line.len() {
            let mut damaged = line.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(read("a", &damaged), None);
        }
    }
}
