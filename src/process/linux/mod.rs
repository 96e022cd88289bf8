//! The Linux implementation of launching, measuring and confining programs.
//!
//! A child's peak memory starts at its parent's, and forking a large process is slow, so docket
//! never starts a program itself. Each job has a long-lived launcher, which is two small processes:
//!
//! ```text
//! docket ── keeper ── supervisor ── the program ── its descendants
//!    └───── socket ──────┘
//! ```
//!
//! The supervisor takes one request at a time. It starts the program, drains its pipes, samples its
//! tree, kills what is left, reaps every descendant and replies. It holds the limits itself, so
//! they hold when docket is busy or suspended. When the socket closes, for whatever reason, it
//! kills the tree and exits. The keeper only waits for that, and then removes whatever remains.
//!
//! The costly parts of the sandbox, the namespaces and the system-call filter, are made once and
//! inherited from the supervisor. Only the Landlock rules are made for each run.

mod channel;
mod disk_space;
mod folder;
mod keeper;
mod launchers;
mod meter;
mod monitor;
mod packed;
#[allow(unsafe_code)]
mod raw;
mod sandbox;
mod streams;
mod supervisor;
mod tree;
mod ulimits;

use std::io::{PipeReader, Read};
use std::path::Path;
use std::time::Duration;

pub use folder::private_folder;
pub use keeper::serve_if_launcher;
pub use launchers::Launchers;
pub use raw::{is_ignored, use_built_in_name_services};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::time::{ClockId, clock_gettime};
pub use ulimits::{allow_many_files, inherited_limits_note, stack_bytes};

pub fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Returns the free space on the disk that holds `path`. A disk with no inodes left has none.
pub fn free_bytes(path: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(path).ok()?;
    let has_inodes = disk.f_files == 0 || disk.f_favail > 16;
    Some(if has_inodes { disk.f_bavail.saturating_mul(disk.f_frsize) } else { 0 })
}

/// Discards what a pipe carries until it closes or `is_done`, and returns whether it closed.
pub fn discard_until(mut pipe: &PipeReader, is_done: impl Fn() -> bool) -> bool {
    let timeout = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
    let mut buffer = [0; 16 << 10];
    while !is_done() {
        let is_ready = poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&timeout)) == Ok(1);
        if is_ready && !matches!(pipe.read(&mut buffer), Ok(1..)) {
            return true;
        }
    }
    // A hang-up is reported without being asked for.
    poll(&mut [PollFd::new(pipe, PollFlags::empty())], Some(&Timespec::default())) == Ok(1)
}

/// Describes a signal, as in `SIGSEGV (invalid memory access)`.
pub fn signal_name(signal: i32) -> String {
    let meaning = match signal {
        libc::SIGSEGV | libc::SIGBUS => " (invalid memory access)",
        libc::SIGFPE => " (arithmetic error, such as division by zero)",
        libc::SIGABRT => " (aborted)",
        libc::SIGILL => " (illegal instruction)",
        libc::SIGSYS => " (forbidden system call)",
        _ => "",
    };
    match signal_hook::low_level::signal_name(signal) {
        Some(name) => format!("{name}{meaning}"),
        None => format!("signal {signal}"),
    }
}
