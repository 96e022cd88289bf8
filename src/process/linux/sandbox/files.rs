//! The Landlock rules for the files that a confined program may read and write.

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

/// This ABI has the newest rights that docket knows. An older kernel enforces those that it has, and the system-call
/// filter covers the rest.
const RIGHTS: ABI = ABI::V9;

/// This list never has all of `/usr`, `/opt` or `/etc`: people keep projects and secrets there.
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
const RUNTIME_SETTINGS: &[&str] = &["java", "python", "pypy", "mono", "fpc"];

pub struct Files {
    hidden: Vec<PathBuf>,
    /// Every run may read these paths.
    pub readable: Vec<PathBuf>,
    /// Every run gets these grants, whose paths are opened once.
    grants: Vec<Grant>,
}

struct Grant {
    path: PathFd,
    access: BitFlags<AccessFs>,
}

impl Files {
    pub fn new(sandbox: &Sandbox) -> anyhow::Result<Self> {
        let mut hidden: Vec<PathBuf> = sandbox.hidden.iter().map(PathBuf::from).collect();
        hidden.push(MOVED_FOLDERS.into());
        let settings = entries(Path::new("/etc")).filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            RUNTIME_SETTINGS.iter().any(|start| name.starts_with(start))
        });
        // A program has its own shared folders, in which it finds each readable entry of the real ones.
        let is_shared = |path: &Path| SHARED_FOLDERS.map(Path::new).contains(&path);
        let mut readable: Vec<PathBuf> = (SYSTEM.iter().map(PathBuf::from).chain(settings))
            .chain(sandbox.readable.iter().map(PathBuf::from))
            .filter_map(|path| path.canonicalize().ok())
            .flat_map(|path| without_hidden(path, &hidden))
            .flat_map(|path| if is_shared(&path) { real_entries(&path).collect() } else { vec![path] })
            .collect();
        readable.sort();
        readable.dedup();
        let mut grants =
            vec![Grant { path: PathFd::new("/dev/null")?, access: AccessFs::from_file(ABI::V3) }];
        for path in &readable {
            grants.push(Grant { path: PathFd::new(path)?, access: AccessFs::from_read(RIGHTS) });
        }
        Ok(Self { hidden, readable, grants })
    }

    pub fn allow_writing(&mut self, folder: &Path) -> anyhow::Result<()> {
        self.grants.push(Grant { path: PathFd::new(folder)?, access: write_access() });
        Ok(())
    }

    pub fn ruleset(&self, command: &Command) -> anyhow::Result<OwnedFd> {
        let mut rules = Ruleset::default()
            .handle_access(AccessFs::from_all(RIGHTS))?
            .handle_access(AccessNet::from_all(RIGHTS))?
            .scope(Scope::from_all(RIGHTS))?
            .create()?;
        for Grant { path, access } in &self.grants {
            rules = rules.add_rule(PathBeneath::new(path, *access))?;
        }
        for path in command.readable.iter().flat_map(|path| without_hidden(path.into(), &self.hidden)) {
            rules = rules.add_rule(PathBeneath::new(PathFd::new(path)?, AccessFs::from_read(RIGHTS)))?;
        }
        if let Some(folder) = &command.writable {
            rules = rules.add_rule(PathBeneath::new(PathFd::new(folder)?, write_access()))?;
        }
        Option::from(rules).context(
            "there is no Landlock; use Linux 5.13 or later with `landlock` among its `lsm=` modules, and in a \
             container a seccomp profile that allows the landlock calls, as Docker's has since 23",
        )
    }
}

fn write_access() -> BitFlags<AccessFs> {
    AccessFs::from_all(RIGHTS) & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock)
}

/// Lists the paths that cover `path` without the hidden ones. Landlock cannot make an exception, so a folder with
/// something hidden inside is granted entry by entry.
fn without_hidden(path: PathBuf, hidden: &[PathBuf]) -> Vec<PathBuf> {
    if hidden.contains(&path) {
        Vec::new()
    } else if hidden.iter().any(|hidden| hidden.starts_with(&path)) {
        real_entries(&path).flat_map(|entry| without_hidden(entry, hidden)).collect()
    } else {
        vec![path]
    }
}

/// Lists a folder's entries without links, which may lead to something hidden.
fn real_entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).filter(|entry| !entry.is_symlink())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
