//! Which files a confined program may read and write, as Landlock rules.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::Context;
use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};

use super::mounts::SHARED_FOLDERS;
use crate::process::{Command, MOVED_FOLDERS, Sandbox};

/// The newest set of rights that docket knows. An older kernel enforces those that it has, and the
/// system-call filter covers the rest.
const RIGHTS: ABI = ABI::V9;

/// Never all of `/usr`, `/opt` or `/etc`: people keep projects and secrets there.
#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/bin", "/lib", "/lib64", "/nix/store",
    "/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
    "/usr/local/bin", "/usr/local/include", "/usr/local/lib", "/usr/local/lib64", "/usr/local/libexec",
    "/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies",
    "/var/lib/ghc",
    "/dev/zero", "/dev/random", "/dev/urandom",
    "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu",
];

/// Distributions move parts of these runtimes to `/etc`, into folders with the version in the name.
const RUNTIME_SETTINGS: &[&str] = &["java", "python", "pypy", "mono"];

pub struct Files {
    hidden: Vec<PathBuf>,
    /// Every run may read these.
    pub readable: Vec<PathBuf>,
    /// What every run gets, opened once.
    standing: Vec<(PathFd, BitFlags<AccessFs>)>,
}

impl Files {
    pub fn new(sandbox: &Sandbox) -> anyhow::Result<Self> {
        let mut hidden: Vec<PathBuf> = sandbox.hidden.iter().map(PathBuf::from).collect();
        hidden.push(MOVED_FOLDERS.into());
        let settings = entries(Path::new("/etc")).filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            RUNTIME_SETTINGS.iter().any(|start| name.starts_with(start))
        });
        let mut readable: Vec<PathBuf> = (SYSTEM.iter().map(PathBuf::from).chain(settings))
            .chain(sandbox.readable.iter().map(PathBuf::from))
            .filter_map(|path| path.canonicalize().ok())
            .flat_map(|path| around(path, &hidden))
            // A program has its own of these, in which it finds each readable entry of the real one.
            .flat_map(|path| {
                if SHARED_FOLDERS.map(Path::new).contains(&&*path) {
                    pieces(&path).collect()
                } else {
                    vec![path]
                }
            })
            .collect();
        readable.sort();
        readable.dedup();
        let mut standing = vec![(PathFd::new("/dev/null")?, AccessFs::from_file(ABI::V3))];
        for path in &readable {
            standing.push((PathFd::new(path)?, AccessFs::from_read(RIGHTS)));
        }
        Ok(Self { hidden, readable, standing })
    }

    pub fn let_write<'a>(&mut self, folders: impl Iterator<Item = &'a Path>) -> anyhow::Result<()> {
        for folder in folders {
            self.standing.push((PathFd::new(folder)?, writing()));
        }
        Ok(())
    }

    pub fn ruleset(&self, command: &Command) -> anyhow::Result<OwnedFd> {
        let mut rules = Ruleset::default()
            .handle_access(AccessFs::from_all(RIGHTS))?
            .handle_access(AccessNet::from_all(RIGHTS))?
            .scope(Scope::from_all(RIGHTS))?
            .create()?;
        for (path, access) in &self.standing {
            rules = rules.add_rule(PathBeneath::new(path, *access))?;
        }
        for path in command.readable.iter().flat_map(|path| around(path.into(), &self.hidden)) {
            rules = rules.add_rule(PathBeneath::new(PathFd::new(path)?, AccessFs::from_read(RIGHTS)))?;
        }
        if let Some(folder) = &command.writable {
            rules = rules.add_rule(PathBeneath::new(PathFd::new(folder)?, writing()))?;
        }
        Option::from(rules).context(
            "there is no Landlock; use Linux 5.13 or later with `landlock` among its `lsm=` modules, and in a \
             container a seccomp profile that allows the landlock calls, as Docker's has since 23",
        )
    }
}

fn writing() -> BitFlags<AccessFs> {
    AccessFs::from_all(RIGHTS) & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock)
}

/// Landlock cannot make an exception, so a folder with something hidden inside is granted piece by piece.
fn around(path: PathBuf, hidden: &[PathBuf]) -> Vec<PathBuf> {
    if hidden.contains(&path) {
        Vec::new()
    } else if hidden.iter().any(|hidden| hidden.starts_with(&path)) {
        pieces(&path).flat_map(|entry| around(entry, hidden)).collect()
    } else {
        vec![path]
    }
}

/// Leaves out links, which may lead to something hidden.
fn pieces(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).filter(|entry| !entry.is_symlink())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
