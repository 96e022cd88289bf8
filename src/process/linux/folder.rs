//! The private folder in which a program works. What it leaves there is not to be trusted.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Seek};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Context;
use walkdir::WalkDir;

use super::tree::Process;
use crate::process::{Ending, Resource};

/// How many files and folders a confined program may make.
pub const MOST_ENTRIES: usize = 16_384;

pub fn create(temp: &Path) -> anyhow::Result<PathBuf> {
    let made = tempfile::Builder::new()
        .prefix("docket-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(temp);
    Ok(made
        .with_context(|| {
            format!("cannot make a working folder in {}; set TMPDIR to a folder with room", temp.display())
        })?
        .keep())
}

pub fn remove(folder: &Path) -> io::Result<()> {
    unlock(folder);
    empty(folder)?;
    fs::remove_dir(folder)
}

/// Lifts the contents of subfolders to the top instead of descending, so that no depth is too great.
pub fn empty(folder: &Path) -> io::Result<()> {
    let mut lifted = 0;
    loop {
        let entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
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

/// Fails inside the sandbox, where the step that needed it then fails too.
fn unlock(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
}

/// Writes the input as a file, and gives what stands in for standard input: nothing.
pub fn put(path: &Path, mut input: File) -> anyhow::Result<File> {
    File::create_new(path)
        .and_then(|mut file| io::copy(&mut input, &mut file))
        .with_context(|| format!("cannot write {}; set TMPDIR to a folder with room", path.display()))?;
    Ok(File::open("/dev/null")?)
}

/// Replaces what `output` holds with the program's output file.
pub fn take(path: &Path, mut output: &File, limit: u64) -> anyhow::Result<Ending> {
    // A link could lead to the answer, and a named pipe would block.
    let opened = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path);
    let file = match opened {
        Ok(file) if file.metadata()?.is_file() => file,
        Err(error)
            if !matches!(
                error.raw_os_error(),
                Some(libc::ENOENT | libc::ELOOP | libc::EACCES | libc::ENXIO)
            ) =>
        {
            return Err(error).context("cannot read the program's output file");
        }
        _ => return Ok(Ending::NoOutputFile),
    };
    if file.metadata()?.len() > limit {
        return Ok(Ending::Exceeded(Resource::Output));
    }
    output.set_len(0)?;
    output.rewind()?;
    io::copy(&mut file.take(limit), &mut output).context("cannot store the program's output")?;
    Ok(Ending::Exited(0))
}

/// Whether these folders, with the deleted files that the processes hold open, pass their bounds.
/// A folder that has been made unreadable could hide anything, so it does.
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
            _ if index > MOST_ENTRIES => return true,
            Ok(file) => count(file),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::PermissionDenied | io::ErrorKind::InvalidFilename
                ) =>
            {
                return true;
            }
            Err(_) => {}
        }
    }
    let disks: Vec<u64> = folders.iter().filter_map(|folder| Some(folder.metadata().ok()?.dev())).collect();
    let open = processes
        .iter()
        .filter_map(|process| fs::read_dir(format!("/proc/{}/fd", process.id)).ok())
        .flatten();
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
