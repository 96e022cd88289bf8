//! Confines programs without root, cgroups or set-up. `docs/security.md` says what is promised.
//!
//! | Guard | With namespaces | Without |
//! |---|---|---|
//! | Files | Landlock | Landlock |
//! | Network, tracing, other files' modes | seccomp | seccomp |
//! | Signals | no other process is visible | the gate |
//! | Processes | `RLIMIT_NPROC`, or for root the gate, or else the namespace's `pid_max` | the gate |
//! | The private folder's size | a tmpfs | measured as the program runs |

mod calls;
mod files;
mod filter;
mod gate;
mod namespaces;

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use rustix::process::Resource;
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::channel::Setup;
use super::ulimits;
use crate::process::{Command, Sandbox};
use files::Files;
pub use gate::Gate;
use gate::Holds;
pub use namespaces::enter as enter_namespaces;

/// How many processes and threads a confined program may have at once.
const MOST_TASKS: usize = 512;
const MOST_OPEN_FILES: u64 = 1024;

/// The state of a supervisor whose children are confined.
pub struct Confinement {
    files: Files,
    gate: Option<Gate>,
    /// The private folder, unless it is a tmpfs.
    measured_folder: Option<PathBuf>,
}

impl Confinement {
    /// Gives up for good, in the calling process, everything that its children must not have.
    pub fn enter(sandbox: &Sandbox, setup: &Setup, private: &Path) -> anyhow::Result<Self> {
        rustix::thread::set_no_new_privs(true).context("cannot give up privileges")?;
        let gate = bound_processes(setup)?;
        if setup.namespaces {
            namespaces::mount_private_folder(private, setup.folder_bytes)?;
        }
        let files = Files::new(sandbox, private)?;
        files.ruleset(&Command::default())?;

        let none = CapabilitySet::empty();
        rustix::thread::set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )
        .context("cannot give up privileges")?;
        restrict(Resource::Nofile, MOST_OPEN_FILES)?;
        calls::install()?;
        Ok(Self { files, gate, measured_folder: (!setup.namespaces).then(|| private.into()) })
    }

    pub fn ruleset(&self, command: &Command) -> anyhow::Result<OwnedFd> {
        self.files.ruleset(command)
    }

    /// The gate, ready for a program that has just started.
    pub fn gate(&mut self) -> Option<&mut Gate> {
        self.gate.as_mut().map(Gate::reset)
    }

    pub fn has_gate(&self) -> bool {
        self.gate.is_some()
    }

    pub fn pass(&self) -> u64 {
        self.gate.as_ref().map_or(0, |gate| gate.pass)
    }

    pub fn has_own_disk(&self) -> bool {
        self.measured_folder.is_none()
    }

    pub fn measured_folders(&self, command: &Command) -> Vec<PathBuf> {
        self.measured_folder.iter().cloned().chain(command.writable.iter().map(PathBuf::from)).collect()
    }
}

/// Gives no gate where the one seccomp listener is taken and the bound can be kept without it.
fn bound_processes(setup: &Setup) -> anyhow::Result<Option<Gate>> {
    const TAKEN: &str =
        "the one seccomp listener is already taken, as it is under WSL 2's mirrored networking";
    const USE_NAT: &str = "or set `networkingMode=nat` in .wslconfig and run `wsl --shutdown`";
    if !setup.namespaces {
        let gate = Gate::install(Holds::ForksAndSignals)?
            .with_context(|| format!("{TAKEN}; allow user namespaces, {USE_NAT}"))?;
        return Ok(Some(gate));
    }
    if !rustix::process::getuid().is_root() {
        // The count is kept for each user namespace, so it is this launcher's alone. It does not bind root.
        restrict(Resource::Nproc, MOST_TASKS as u64)?;
        return Gate::install(Holds::NothingElse);
    }
    let gate = Gate::install(Holds::Forks)?;
    if gate.is_none() {
        namespaces::bound_process_ids(MOST_TASKS).map_err(|cause| {
            anyhow!("{TAKEN}, and {cause}; run docket as an ordinary user, or update the kernel, {USE_NAT}")
        })?;
    }
    Ok(gate)
}

fn restrict(resource: Resource, most: u64) -> anyhow::Result<()> {
    let (resource, limit) = ulimits::for_good(resource, most);
    rustix::process::setrlimit(resource, limit).context("cannot lower a resource limit")
}
