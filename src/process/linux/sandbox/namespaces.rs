//! Namespaces, which further isolate the processes and the network where the system allows them.

use anyhow::{Context, ensure};

use crate::process::linux::raw;

/// Enters new namespaces. The caller's next child is the first process of the new PID namespace.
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

/// Leaves the caller's own PID namespace only this many ids to give out.
pub fn limit_process_ids(most: usize) -> anyhow::Result<()> {
    /// The kernel never gives out a lower id again once it has passed this one.
    const LOWEST_ID: usize = 300;
    // In an older kernel, the same file holds the whole machine's limit.
    let is_init = rustix::process::getpid().is_init();
    let is_own = has_pid_max_for_each_namespace(&rustix::system::uname().release().to_string_lossy());
    ensure!(is_own && is_init, "root's processes cannot be counted without it before Linux 6.14");
    for (file, value) in [("ns_last_pid", LOWEST_ID), ("pid_max", LOWEST_ID + most)] {
        std::fs::write(format!("/proc/sys/kernel/{file}"), value.to_string()).with_context(|| {
            format!("root's processes cannot be counted without it or a namespace's own {file}")
        })?;
    }
    Ok(())
}

fn has_pid_max_for_each_namespace(release: &str) -> bool {
    let numbers = release.split(|c: char| !c.is_ascii_digit()).map_while(|number| number.parse::<u32>().ok());
    numbers.take(2).ge([6, 14])
}

#[cfg(test)]
mod tests {
    #[test]
    fn pid_max_is_trusted_only_from_linux_6_14() {
        for release in ["5.15.167.4-microsoft-standard-WSL2", "6.6.87.2-1", "6.9", "6", ""] {
            assert!(!super::has_pid_max_for_each_namespace(release), "{release}");
        }
        for release in ["6.14-rc1", "6.18.33.2-2", "7.0.1"] {
            assert!(super::has_pid_max_for_each_namespace(release), "{release}");
        }
    }
}
