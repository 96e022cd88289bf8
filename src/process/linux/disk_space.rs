//! Tells a full disk from a program's own fault, where the private folder is not a tmpfs of its own.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::ensure;

use super::free_bytes;
use crate::process::{Ending, Exit, FOLDER_BYTES};

/// With less room than this, a program that failed may have failed for the lack of it.
const NEARLY_FULL: u64 = 1 << 20;
/// The times of files advance only this often on older kernels.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The disk has less room than a program is promised.
pub struct LowDiskSpace {
    is_full: bool,
    modified: Option<SystemTime>,
}

impl LowDiskSpace {
    pub fn find(private: &Path, promised: u64) -> Option<Self> {
        let free = free_bytes(private).filter(|&free| free < promised)?;
        std::thread::sleep(CLOCK_TICK);
        Some(Self { is_full: free == 0, modified: modified(private) })
    }

    /// Returns whether the run may have hit the shortage. A program may ignore a failed write and delete the file, which
    /// changes only the folder's time. On a full disk it could not even have made the file.
    pub fn was_hit(&self, private: &Path) -> bool {
        self.is_full || modified(private) != self.modified
    }
}

fn modified(folder: &Path) -> Option<SystemTime> {
    folder.metadata().ok()?.modified().ok()
}

/// Fails if the disk filled up during the run.
pub fn ensure_not_full(private: &Path, exit: &Exit, had_to_write: bool) -> anyhow::Result<()> {
    if matches!(exit.ending, Ending::Exceeded(_)) || (exit.ending == Ending::Exited(0) && !had_to_write) {
        return Ok(());
    }
    let free = free_bytes(private).unwrap_or(u64::MAX);
    let left_files = || std::fs::read_dir(private).is_ok_and(|mut entries| entries.next().is_some());
    // Files that the program deleted have freed their space by now.
    let complained = || memchr::memmem::find(&exit.stderr, b"No space left on device").is_some();
    let is_full = (free < NEARLY_FULL && left_files()) || (free < FOLDER_BYTES && complained());
    ensure!(!is_full, "the disk that holds {} is full; free some space or set TMPDIR", private.display());
    Ok(())
}
