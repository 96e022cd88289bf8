//! The mounts that a program sees where there are namespaces: all read-only, apart from a working
//! folder, a `/tmp` and a `/dev/shm` of its own, which share one tmpfs.
//!
//! Landlock does not guard a file's mode or times, but a read-only mount does, so here a program may
//! change those of its own files. Its build or its tools may lie in the real `/tmp`. That is therefore
//! moved aside, and each run gets links to the entries that it needs. Landlock still guards those.

use std::ffi::CString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::Context;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW};
use rustix::mount::{MountFlags, MountPropagationFlags, mount_bind, mount_bind_recursive};

use crate::process::linux::folder::{self, Locks};
use crate::process::linux::raw;
use crate::process::{Command, MOVED_FOLDERS};

pub const SHARED_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];

/// Mounts a tmpfs in a new mount namespace, so that the keeper can still remove the folder beneath it.
pub fn mount_tmpfs(place: &Path, bytes: u64) -> anyhow::Result<()> {
    raw::enter_new_namespaces(libc::CLONE_NEWNS).context("cannot make a mount namespace")?;
    let options = CString::new(format!("size={bytes},nr_inodes={},mode=700", folder::MAX_ENTRIES))?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV;
    rustix::mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .and_then(|()| rustix::mount::mount("tmpfs", place, "tmpfs", flags, &*options))
        .context("cannot mount a private folder")
}

pub struct OwnFolders {
    pub working: PathBuf,
    /// These are the shared folders that this machine has.
    replaced: Vec<&'static Path>,
    /// Every run may read these paths, which lie in the replaced folders.
    readable: Vec<PathBuf>,
    links: Vec<PathBuf>,
    free_inodes_when_empty: u64,
}

impl OwnFolders {
    pub fn mount(private: &Path, bytes: u64, readable: &[PathBuf]) -> anyhow::Result<Self> {
        let replaced = SHARED_FOLDERS.map(Path::new).into_iter();
        let replaced: Vec<&Path> = replaced.filter(|path| path.is_dir() && !path.is_symlink()).collect();
        let around = replaced.iter().find(|folder| private.starts_with(folder));
        let working =
            around.zip(private.file_name()).map_or(private.into(), |(folder, name)| folder.join(name));
        let is_moved = |path: &&PathBuf| replaced.iter().any(|folder| path.starts_with(folder));
        let readable = readable.iter().filter(is_moved).cloned().collect();
        let mut own = Self { working, replaced, readable, links: Vec::new(), free_inodes_when_empty: 0 };
        mount_tmpfs(MOVED_FOLDERS.as_ref(), bytes)?;
        own.arrange().context("cannot mount a private /tmp")?;
        own.free_inodes_when_empty = own.free_inodes()?;
        own.reset()?;
        Ok(own)
    }

    fn arrange(&self) -> io::Result<()> {
        for folder in &self.replaced {
            fs::create_dir_all(moved(folder))?;
            mount_bind_recursive(*folder, moved(folder))?;
        }
        // As a mount point, the working folder cannot be swapped for a link that the supervisor would follow.
        for (index, folder) in self.all().enumerate() {
            let own = Path::new(MOVED_FOLDERS).join(index.to_string());
            fs::create_dir(&own)?;
            fs::create_dir_all(folder)?;
            mount_bind(own, folder)?;
        }
        raw::make_all_mounts_read_only()?;
        self.all().try_for_each(raw::make_mount_writable)
    }

    pub fn all(&self) -> impl Iterator<Item = &Path> {
        self.replaced.iter().copied().chain([&*self.working])
    }

    /// Lets a command reach the paths that it needs in the real shared folders.
    pub fn link_for(&mut self, command: &Command) -> io::Result<()> {
        let own = command.words.iter().take(1).chain(&command.readable).chain(&command.folder).map(Path::new);
        for path in own.chain(self.readable.iter().map(PathBuf::as_path)) {
            let Some(folder) = self.replaced.iter().find(|folder| path.starts_with(folder)) else { continue };
            let Some(name) = path.iter().nth(folder.iter().count()) else { continue };
            let link = folder.join(name);
            if link != self.working && !self.links.contains(&link) {
                symlink(moved(&link), &link)?;
                self.links.push(link);
            }
        }
        Ok(())
    }

    /// Leaves nothing of a run for the next one to find, not even a folder's mode or times.
    pub fn reset(&mut self) -> io::Result<()> {
        self.all().try_for_each(|folder| fs::set_permissions(folder, Permissions::from_mode(0o700)))?;
        self.links.drain(..).for_each(|link| drop(fs::remove_file(link)));
        if self.free_inodes()? != self.free_inodes_when_empty {
            self.all().try_for_each(|folder| folder::empty(folder, Locks::Opened, Some(&self.working)))?;
        }
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        let times = Timestamps { last_access: now, last_modification: now };
        Ok(self.all().try_for_each(|folder| rustix::fs::utimensat(CWD, folder, &times, AtFlags::empty()))?)
    }

    fn free_inodes(&self) -> io::Result<u64> {
        Ok(rustix::fs::statvfs(&self.working)?.f_ffree)
    }
}

fn moved(path: &Path) -> PathBuf {
    Path::new(MOVED_FOLDERS).join(path.strip_prefix("/").unwrap_or(path))
}
