//! Keeps the cache within its size limit, by removing the entries that have gone unused the longest.
//!
//! A program that vanished during a run would fail. So each run holds a [`Lease`], and nothing is removed that has
//! been used since the oldest lease began.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use tempfile::NamedTempFile;
use walkdir::WalkDir;

use super::{Record, folder, remove, root};
use crate::model::{Digest, MIB, SharedSort};

const DEFAULT_LIMIT: u64 = 5 * 1024 * MIB;
const LEASES: &str = "leases";
/// This folder says when the size is next to be looked at.
const OWN: &str = "size";
const LIMIT_FILE: &str = "limit";
/// Nothing is removed from this folder for its size, since another time limit would make the service's results stale.
const KEPT: &str = "time-limits";
/// A look at the size that takes longer than this is not repeated for a hundred times as long.
const QUICK_LOOK: Duration = Duration::from_millis(100);

static HAS_GROWN: AtomicBool = AtomicBool::new(false);

pub(super) fn note_growth() {
    HAS_GROWN.store(true, Relaxed);
}

/// A lease is a locked file, so it ends with its process. When it is dropped, the cache is trimmed if it has grown.
pub struct Lease(Option<NamedTempFile>);

impl Lease {
    pub fn take() -> Self {
        let file = folder(LEASES).and_then(|folder| NamedTempFile::new_in(folder).ok());
        Self(file.filter(|file| file.as_file().lock().is_ok()))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.take();
        if !HAS_GROWN.swap(false, Relaxed) {
            return;
        }
        let (record, started) = (Record::named(OWN, Digest::of(["next look"])), Instant::now());
        if record.read::<Option<SystemTime>>().is_none_or(|due| due <= SystemTime::now()) {
            trim();
            let took = started.elapsed();
            (took > QUICK_LOOK).then(|| record.write(&(SystemTime::now() + 100 * took)));
        }
    }
}

/// This is one of the cache's folders.
pub struct Usage {
    pub name: String,
    pub entries: usize,
    pub bytes: u64,
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

pub fn limit() -> u64 {
    let written = || fs::read_to_string(root()?.join(LIMIT_FILE)).ok()?.trim().parse().ok();
    written().unwrap_or(DEFAULT_LIMIT)
}

pub fn set_limit(bytes: u64) -> io::Result<()> {
    fs::write(folder("").ok_or(io::ErrorKind::PermissionDenied)?.join(LIMIT_FILE), bytes.to_string())
}

pub fn usage() -> Vec<Usage> {
    let of = |folder: PathBuf| {
        let (name, entries) =
            (folder.file_name().unwrap_or_default().display().to_string(), entries(&folder));
        Usage { name, entries: entries.len(), bytes: entries.iter().map(|entry| entry.bytes).sum() }
    };
    folders().into_iter().map(of).filter(|usage| usage.entries > 0).collect()
}

pub fn trim() {
    let mut entries = Vec::from_iter(
        folders().iter().filter(|folder| !folder.ends_with(KEPT)).flat_map(|folder| entries(folder)),
    );
    let mut excess = entries.iter().map(|entry| entry.bytes).sum::<u64>().saturating_sub(limit());
    entries.order_by_key(|entry| entry.used);
    for entry in entries {
        if excess == 0 {
            break;
        } else if entry.remove_unless_leased().unwrap_or(false) {
            excess = excess.saturating_sub(entry.bytes);
        }
    }
}

/// Removes all that no running docket may be using.
pub fn clear() -> anyhow::Result<()> {
    for entry in folders().iter().flat_map(|folder| entries(folder)) {
        let failed = |error| anyhow::anyhow!("cannot remove {}: {error}", entry.path.display());
        entry.remove_unless_leased().map_err(failed)?;
    }
    Ok(())
}

impl Entry {
    /// Returns whether it was removed. A run may have begun since the entry was listed, so both times are read again.
    fn remove_unless_leased(&self) -> io::Result<bool> {
        let Ok(used) = self.path.symlink_metadata().and_then(|entry| entry.modified()) else {
            return Ok(true);
        };
        let is_free = oldest_lease().is_none_or(|began| used < began);
        is_free.then(|| remove(&self.path)).transpose().map(|removed| removed.is_some())
    }
}

/// Also removes the leases of processes that were killed. A new one is not locked yet, and is left alone.
fn oldest_lease() -> Option<SystemTime> {
    let began = |lease: fs::DirEntry| {
        let file = File::open(lease.path()).ok()?;
        let (began, is_held) = (file.metadata().ok()?.modified().ok()?, file.try_lock_shared().is_err());
        if !is_held && began.elapsed().is_ok_and(|age| age > Duration::from_mins(1)) {
            let _ = fs::remove_file(lease.path());
        }
        is_held.then_some(began)
    };
    fs::read_dir(root()?.join(LEASES)).ok()?.flatten().filter_map(began).min()
}

fn folders() -> Vec<PathBuf> {
    let found = root().and_then(|root| fs::read_dir(root).ok()).into_iter().flatten().flatten();
    let mut folders = Vec::from_iter(
        found
            .map(|entry| entry.path())
            .filter(|path| path.is_dir() && !path.ends_with(LEASES) && !path.ends_with(OWN)),
    );
    folders.order();
    folders
}

fn entries(folder: &Path) -> Vec<Entry> {
    let entry = |found: fs::DirEntry| {
        let files =
            WalkDir::new(found.path()).into_iter().flatten().flat_map(|file| file.path().symlink_metadata());
        // A file with several links takes its space once.
        let bytes = files
            .map(|file| 512 * file.blocks() / if file.is_file() { file.nlink().max(1) } else { 1 })
            .sum();
        Some(Entry { path: found.path(), bytes, used: found.metadata().ok()?.modified().ok()? })
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(entry).collect()
}
