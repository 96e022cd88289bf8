//! Confines programs without root, cgroups or set-up. `docs/security.md` says what is promised.
//!
//! | Guard | With namespaces | Without |
//! |---|---|---|
//! | Files | Landlock | Landlock |
//! | Network, tracing | seccomp | seccomp |
//! | Other files' modes and times | read-only mounts, or for a compiler seccomp | the gate |
//! | Signals | no other process is visible | the gate |
//! | Processes | `RLIMIT_NPROC`, or for root the gate, or else the namespace's `pid_max` | the gate |
//! | The private folder's size | a tmpfs | measured as the program runs |

mod calls;
mod files;
mod filter;
mod gate;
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
use calls::Metadata;
use files::Files;
pub use gate::Gate;
use gate::Holds;
use mounts::OwnFolders;
pub use namespaces::enter as enter_namespaces;

/// How many processes and threads a confined program may have at once.
const MAX_TASKS: usize = 512;
const MAX_OPEN_FILES: u64 = 1024;

/// The state of a supervisor whose children are confined.
pub struct Confinement {
    files: Files,
    gate: Option<Gate>,
    private: PathBuf,
    has_own_disk: bool,
    own_folders: Option<OwnFolders>,
}

impl Confinement {
    /// Gives up for good, in the calling process, everything that its children must not have.
    pub fn enter(sandbox: &Sandbox, setup: &Setup, private: &Path) -> anyhow::Result<Self> {
        rustix::thread::set_no_new_privs(true).context("cannot give up privileges")?;
        let gate = bound_processes(setup)?;
        let mut files = Files::new(sandbox)?;
        let (mut own_folders, mut metadata) = (None, Metadata::Guarded);
        if setup.namespaces && !setup.writes_outside {
            own_folders = Some(OwnFolders::mount(private, setup.folder_bytes, &files.readable)?);
        } else if setup.namespaces {
            mounts::mount_tmpfs(private, setup.folder_bytes)?;
            metadata = Metadata::Refused;
        }
        let private = own_folders.as_ref().map_or(private, |own| &own.working).to_owned();
        match &own_folders {
            Some(own) => files.let_write(own.all())?,
            None => files.let_write([&*private].into_iter())?,
        }
        files.ruleset(&Command::default())?;

        let none = CapabilitySet::empty();
        rustix::thread::set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )
        .context("cannot give up privileges")?;
        restrict(Resource::Nofile, MAX_OPEN_FILES)?;
        calls::install(metadata, gate.is_some())?;
        Ok(Self { files, gate, private, has_own_disk: setup.namespaces, own_folders })
    }

    /// Gives the private folder by the path that programs know.
    pub fn private(&self) -> &Path {
        &self.private
    }

    /// Makes the sandbox ready for a command, and gives the Landlock rules for it to enter.
    pub fn prepare(&mut self, command: &Command) -> anyhow::Result<OwnedFd> {
        if let Some(own) = &mut self.own_folders {
            own.link_for(command).context("cannot link to the program's files")?;
        }
        let measured = self.measured_folders(command);
        self.gate.iter_mut().for_each(|gate| gate.reset(measured.clone()));
        self.files.ruleset(command)
    }

    /// Removes what a run has left.
    pub fn clear(&mut self) -> io::Result<()> {
        match &mut self.own_folders {
            Some(own) => own.reset(),
            None => folder::empty(&self.private, Locks::Kept, None),
        }
    }

    pub fn gate(&mut self) -> Option<&mut Gate> {
        self.gate.as_mut()
    }

    pub fn has_gate(&self) -> bool {
        self.gate.is_some()
    }

    pub fn pass(&self) -> u64 {
        self.gate.as_ref().map_or(0, |gate| gate.pass)
    }

    pub fn has_own_disk(&self) -> bool {
        self.has_own_disk
    }

    pub fn measured_folders(&self, command: &Command) -> Vec<PathBuf> {
        let private = (!self.has_own_disk).then(|| self.private.clone());
        private.into_iter().chain(command.writable.iter().map(PathBuf::from)).collect()
    }
}

/// Gives no gate where the one seccomp listener is taken and the bound can be kept without it.
fn bound_processes(setup: &Setup) -> anyhow::Result<Option<Gate>> {
    const TAKEN: &str =
        "the one seccomp listener is already taken, as it is under WSL 2's mirrored networking";
    const USE_NAT: &str = "or set `networkingMode=nat` in .wslconfig and run `wsl --shutdown`";
    if !setup.namespaces {
        let gate = Gate::install(Holds::ForksSignalsAndFiles)?
            .with_context(|| format!("{TAKEN}; allow user namespaces, {USE_NAT}"))?;
        return Ok(Some(gate));
    }
    if !rustix::process::getuid().is_root() {
        // The count is kept for each user namespace, so it is this launcher's alone. It does not bind root.
        restrict(Resource::Nproc, MAX_TASKS as u64)?;
        return Gate::install(Holds::NothingElse);
    }
    let gate = Gate::install(Holds::Forks)?;
    if gate.is_none() {
        namespaces::bound_process_ids(MAX_TASKS).map_err(|cause| {
            anyhow!("{TAKEN}, and {cause}; run docket as an ordinary user, or update the kernel, {USE_NAT}")
        })?;
    }
    Ok(gate)
}

fn restrict(resource: Resource, most: u64) -> anyhow::Result<()> {
    let (resource, limit) = ulimits::for_good(resource, most);
    rustix::process::setrlimit(resource, limit).context("cannot lower a resource limit")
}
