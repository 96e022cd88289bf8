//! Confines programs without root, cgroups or set-up. `docs/security.md` says what is promised.
//!
//! | Guard | With namespaces | Without |
//! |---|---|---|
//! | Files | Landlock | Landlock |
//! | Network, tracing | seccomp | seccomp |
//! | Other files' modes and times | read-only mounts, or for a compiler seccomp | the broker |
//! | Signals | no other process is visible | the broker |
//! | Processes | `RLIMIT_NPROC`, or for root the broker, or else the namespace's `pid_max` | the broker |
//! | The private folder's size | a tmpfs | measured as the program runs |

mod broker;
mod calls;
mod files;
mod filter;
mod mounts;
mod namespaces;
mod own_files;

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use rustix::process::Resource;
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::channel::Setup;
use super::folder::{self, Locks};
use super::ulimits;
use crate::process::{Command, Sandbox};
pub use broker::Broker;
use broker::Intercepts;
use calls::Metadata;
use files::Files;
use mounts::OwnFolders;
pub use namespaces::enter as enter_namespaces;

/// A confined program may have this many processes and threads at once.
const MAX_TASKS: usize = 512;
const MAX_OPEN_FILES: u64 = 1024;

pub struct Confinement {
    files: Files,
    pub broker: Option<Broker>,
    /// Programs know the private folder by this path.
    pub private: PathBuf,
    pub has_own_disk: bool,
    own_folders: Option<OwnFolders>,
}

impl Confinement {
    /// Gives up for good, in the calling process, everything that its children must not have.
    pub fn enter(sandbox: &Sandbox, setup: &Setup, private: &Path) -> anyhow::Result<Self> {
        rustix::thread::set_no_new_privs(true).context("cannot give up privileges")?;
        let broker = limit_processes(setup)?;
        let mut files = Files::new(sandbox)?;
        let mut own_folders = None;
        let mut metadata = Metadata::Guarded;
        if setup.namespaces && !setup.writes_outside {
            own_folders = Some(OwnFolders::mount(private, setup.folder_bytes, &files.readable)?);
        } else if setup.namespaces {
            mounts::mount_tmpfs(private, setup.folder_bytes)?;
            metadata = Metadata::Refused;
        }
        let private = own_folders.as_ref().map_or(private, |own| &own.working).to_owned();
        match &own_folders {
            Some(own) => own.all().try_for_each(|folder| files.allow_writing(folder))?,
            None => files.allow_writing(&private)?,
        }
        files.ruleset(&Command::default())?;

        let none = CapabilitySet::empty();
        let capabilities = CapabilitySets { effective: none, permitted: none, inheritable: none };
        rustix::thread::set_capabilities(None, capabilities).context("cannot give up privileges")?;
        restrict(Resource::Nofile, MAX_OPEN_FILES)?;
        calls::install(metadata, broker.is_some())?;
        Ok(Self { files, broker, private, has_own_disk: setup.namespaces, own_folders })
    }

    /// Prepares the sandbox for a command, and returns the Landlock ruleset for it to enter.
    pub fn prepare(&mut self, command: &Command) -> anyhow::Result<OwnedFd> {
        if let Some(own) = &mut self.own_folders {
            own.link_for(command).context("cannot link to the program's files")?;
        }
        let measured = self.measured_folders(command);
        self.broker.iter_mut().for_each(|broker| broker.reset(measured.clone()));
        self.files.ruleset(command)
    }

    pub fn clear(&mut self) -> io::Result<()> {
        match &mut self.own_folders {
            Some(own) => own.reset(),
            None => folder::empty(&self.private, Locks::Kept, None),
        }
    }

    pub fn measured_folders(&self, command: &Command) -> Vec<PathBuf> {
        let private = (!self.has_own_disk).then(|| self.private.clone());
        private.into_iter().chain(command.writable.iter().map(PathBuf::from)).collect()
    }
}

/// Limits the number of processes. Returns no broker if the one seccomp listener is taken and is not needed for that.
fn limit_processes(setup: &Setup) -> anyhow::Result<Option<Broker>> {
    const TAKEN: &str =
        "the one seccomp listener is already taken, as it is under WSL 2's mirrored networking";
    const USE_NAT: &str = "or set `networkingMode=nat` in .wslconfig and run `wsl --shutdown`";
    if !setup.namespaces {
        let broker = Broker::install(Intercepts::ForksSignalsAndFiles)?
            .with_context(|| format!("{TAKEN}; allow user namespaces, {USE_NAT}"))?;
        return Ok(Some(broker));
    }
    if !rustix::process::getuid().is_root() {
        // The count is kept for each user namespace, so it is this launcher's alone. It does not bind root.
        restrict(Resource::Nproc, MAX_TASKS as u64)?;
        return Broker::install(Intercepts::NothingElse);
    }
    let broker = Broker::install(Intercepts::Forks)?;
    if broker.is_none() {
        namespaces::limit_process_ids(MAX_TASKS).map_err(|cause| {
            anyhow!("{TAKEN}, and {cause}; run docket as an ordinary user, or update the kernel, {USE_NAT}")
        })?;
    }
    Ok(broker)
}

fn restrict(resource: Resource, most: u64) -> anyhow::Result<()> {
    let limit = ulimits::hard_limit(resource, most);
    rustix::process::setrlimit(resource, limit).context("cannot lower a resource limit")
}
