//! Namespaces, where the system allows them: a second wall, and a folder whose size the kernel bounds.

use std::ffi::CString;
use std::path::Path;

use anyhow::Context;
use rustix::mount::{MountFlags, MountPropagationFlags};

use crate::process::linux::{folder, raw};

/// The caller's next child is the first process of the new PID namespace.
pub fn enter() -> anyhow::Result<()> {
    let (user, group) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    let kinds = libc::CLONE_NEWUSER | libc::CLONE_NEWPID | libc::CLONE_NEWNET | libc::CLONE_NEWIPC;
    raw::enter_new_namespaces(kinds).context("cannot make a user namespace")?;
    let maps = [
        ("setgroups", "deny".to_owned()),
        ("uid_map", format!("{user} {user} 1")),
        ("gid_map", format!("{group} {group} 1")),
    ];
    for (file, text) in maps {
        std::fs::write(format!("/proc/self/{file}"), text)
            .with_context(|| format!("cannot write a user namespace's {file}"))?;
    }
    Ok(())
}

/// The mount is the supervisor's alone, so the keeper can still remove the folder beneath it.
pub fn mount_private_folder(private: &Path, bytes: u64) -> anyhow::Result<()> {
    raw::enter_new_namespaces(libc::CLONE_NEWNS).context("cannot make a mount namespace")?;
    let options = CString::new(format!("size={bytes},nr_inodes={},mode=700", folder::MOST_ENTRIES))?;
    rustix::mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .and_then(|()| {
            rustix::mount::mount("tmpfs", private, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, &*options)
        })
        .context("cannot mount a private folder")
}
