//! Confines programs without root, cgroups or set-up. `docs/security.md` says what is promised.
//!
//! | Guard | With namespaces | Without |
//! |---|---|---|
//! | Files | Landlock | Landlock |
//! | Network, tracing, other files' modes | seccomp | seccomp |
//! | Signals | no other process is visible | the gate |
//! | Processes | `RLIMIT_NPROC`, or the gate for root, whom that does not bind | the gate |
//! | The private folder's size | a tmpfs | measured as the program runs |

mod calls;
mod files;
mod filter;
mod gate;
mod namespaces;

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::Context;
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
        .and_then(|()| rustix::thread::set_no_new_privs(true))
        .context("cannot give up privileges")?;
        restrict(Resource::Nofile, MOST_OPEN_FILES)?;
        let gate = if setup.namespaces && !rustix::process::getuid().is_root() {
            // The count is kept for each user namespace, so it is this launcher's alone.
            restrict(Resource::Nproc, MOST_TASKS as u64)?;
            // A system that has the one seccomp listener already, as WSL may, then loses only the care of SIGCHLD.
            Gate::install(Holds::NothingElse).ok()
        } else {
            Some(Gate::install(if setup.namespaces { Holds::Forks } else { Holds::ForksAndSignals })?)
        };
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

fn restrict(resource: Resource, most: u64) -> anyhow::Result<()> {
    let (resource, limit) = ulimits::for_good(resource, most);
    rustix::process::setrlimit(resource, limit).context("cannot lower a resource limit")
}
