//! The private folder in which a program works. What it leaves there is not to be trusted.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::ErrorKind::{InvalidFilename, PermissionDenied};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::tree::Process;

/// A confined program may create this many files and folders.
pub const MAX_ENTRIES: usize = 16_384;

pub fn private_folder(temp: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("docket-").permissions(Permissions::from_mode(0o700)).tempdir_in(temp)
}

pub fn create(temp: &Path) -> anyhow::Result<PathBuf> {
    let failed =
        || format!("cannot make a working folder in {}; set TMPDIR to a folder with room", temp.display());
    Ok(private_folder(temp).with_context(failed)?.keep())
}

pub fn remove(folder: &Path) -> io::Result<()> {
    empty(folder, Locks::Opened, None)?;
    fs::remove_dir(folder)
}

/// This says whether a folder is unlocked when its mode keeps it from being emptied.
#[derive(Clone, Copy, PartialEq)]
pub enum Locks {
    Opened,
    /// A supervisor under the broker would wait for its own response if it changed a mode.
    Kept,
}

/// Empties a folder. It moves subfolders to the top instead of descending, so that no depth is too great.
pub fn empty(folder: &Path, locks: Locks, spared: Option<&Path>) -> io::Result<()> {
    let unlock = |folder: &Path| {
        if locks == Locks::Opened {
            let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
        }
    };
    unlock(folder);
    let mut lifted = 0;
    loop {
        let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.retain(|entry| Some(&*entry.path()) != spared);
        if entries.is_empty() {
            return Ok(());
        }
        for entry in entries {
            let path = entry.path();
            if !entry.file_type()?.is_dir() {
                fs::remove_file(path)?;
                continue;
            }
            unlock(&path);
            for inner in fs::read_dir(&path)?.collect::<io::Result<Vec<_>>>()? {
                if !inner.file_type()?.is_dir() {
                    fs::remove_file(inner.path())?;
                    continue;
                }
                unlock(&inner.path());
                while folder.join(lifted.to_string()).symlink_metadata().is_ok() {
                    lifted += 1;
                }
                fs::rename(inner.path(), folder.join(lifted.to_string()))?;
            }
            fs::remove_dir(path)?;
        }
    }
}

/// Writes a file, and makes its folder.
pub fn put(path: &Path, is_executable: bool, mut content: impl Read) -> io::Result<()> {
    let mode = if is_executable { 0o777 } else { 0o666 };
    let create = || File::options().write(true).create(true).truncate(true).mode(mode).open(path);
    let mut file =
        create().or_else(|_| fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| create()))?;
    io::copy(&mut content, &mut file).map(drop)
}

/// Copies a file that the program wrote in `root`, and returns whether it existed.
pub fn take(root: &Path, path: &Path, mut copy: File, limit: u64) -> anyhow::Result<bool> {
    let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != root);
    if !folders.all(|folder| folder.symlink_metadata().is_ok_and(|status| status.is_dir())) {
        return Ok(false);
    }
    // A link could lead to the answer, and a named pipe would block.
    let opened = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path);
    let no_output_file = [libc::ENOENT, libc::ELOOP, libc::EACCES, libc::ENXIO].map(Some);
    let file = match opened {
        Ok(file) if file.metadata()?.is_file() => file,
        Err(error) if !no_output_file.contains(&error.raw_os_error()) => {
            return Err(error).context("cannot read the program's output file");
        }
        _ => return Ok(false),
    };
    io::copy(&mut file.take(limit), &mut copy).context("cannot store the program's output")?;
    Ok(true)
}

pub fn any_larger(files: &[PathBuf], limit: u64) -> bool {
    files.iter().any(|path| path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() > limit))
}

/// Returns whether these folders, with the deleted files that the processes hold open, exceed their limits.
/// A folder that has been made unreadable could hide anything, so it counts as exceeding them.
pub fn exceeds(folders: &[PathBuf], processes: &[Process], most_bytes: u64) -> bool {
    if folders.is_empty() {
        return false;
    }
    let mut bytes = 0;
    let mut counted = BTreeSet::new();
    let mut count = |file: fs::Metadata| {
        if counted.insert((file.dev(), file.ino())) {
            bytes += file.blocks() * 512;
        }
    };
    for (index, entry) in folders.iter().flat_map(WalkDir::new).enumerate() {
        match entry.map_err(io::Error::from).and_then(|entry| entry.path().symlink_metadata()) {
            _ if index > MAX_ENTRIES => return true,
            Ok(file) => count(file),
            Err(error) if matches!(error.kind(), PermissionDenied | InvalidFilename) => return true,
            Err(_) => {}
        }
    }
    let disks: Vec<u64> = folders.iter().filter_map(|folder| Some(folder.metadata().ok()?.dev())).collect();
    let descriptors = |process: &Process| fs::read_dir(format!("/proc/{}/fd", process.id)).ok();
    let open = processes.iter().filter_map(descriptors).flatten();
    let files = open.filter_map(|entry| entry.ok()?.path().metadata().ok());
    files.filter(|file| file.is_file() && file.nlink() == 0 && disks.contains(&file.dev())).for_each(count);
    bytes > most_bytes
}

#[cfg(test)]
mod tests {
    use rustix::fs::{Mode, OFlags, mkdirat, open, openat};

    use super::*;

    #[test]
    fn a_deep_locked_folder_is_removed_without_following_links() {
        let outside = tempfile::tempdir().unwrap();
        fs::write(outside.path().join("kept"), "").unwrap();
        let folder = create(outside.path()).unwrap();
        std::os::unix::fs::symlink(outside.path(), folder.join("link")).unwrap();
        let mut level = open(&folder, OFlags::PATH, Mode::empty()).unwrap();
        for _ in 0..3000 {
            mkdirat(&level, "0", Mode::from(0o300)).unwrap();
            level = openat(&level, "0", OFlags::PATH, Mode::empty()).unwrap();
        }
        drop(level);
        remove(&folder).unwrap();
        assert!(!folder.exists() && outside.path().join("kept").exists());
    }
}
