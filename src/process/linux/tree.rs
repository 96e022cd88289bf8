//! A launcher's descendants: finding them, killing them and reaping them.
//!
//! The launcher adopts orphans, so neither `setsid` nor a double fork leads out of its tree.

use std::fs;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::Context;
use rustix::process::Pid;

use super::raw;

/// This file lists the children of the calling thread, which in a launcher is the only one.
const OWN_CHILDREN: &str = "/proc/thread-self/children";

pub struct Tree {
    program: Option<Pid>,
    cookie: u64,
    /// The status is the program's own, and is set once the program is reaped.
    pub status: Option<ExitStatus>,
    /// The CPU time and the peak cover every process reaped so far.
    pub cpu: Duration,
    pub peak_bytes: u64,
}

impl Tree {
    pub fn adopt_orphans() -> anyhow::Result<()> {
        fs::metadata(OWN_CHILDREN)
            .with_context(|| format!("cannot follow processes without {OWN_CHILDREN}"))?;
        rustix::process::set_child_subreaper(Some(rustix::process::getpid())).context("cannot adopt orphans")
    }

    pub fn new(program: Option<Pid>, cookie: u64) -> Self {
        Self { program, cookie, status: None, cpu: Duration::ZERO, peak_bytes: 0 }
    }

    /// Reaps the children that have ended, and returns whether any is left.
    pub fn reap_ended(&mut self) -> bool {
        loop {
            match raw::reap(false) {
                Ok(Some(child)) => self.count(&child),
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }

    /// Kills and reaps until nothing is left.
    pub fn end(&mut self) {
        while self.reap_ended() {
            if rustix::process::getpid().is_init() {
                // We are the first process of our own namespace, so this reaches the tree and nothing else.
                raw::kill(-1, self.cookie);
            } else {
                // Only children are named: their ids, and so those of the groups that they lead, cannot
                // pass to a stranger until we reap them. Their children are ours in the next round.
                for child in ids_in(OWN_CHILDREN) {
                    raw::kill(-child, self.cookie);
                    raw::kill(child, self.cookie);
                }
            }
            if let Ok(Some(child)) = raw::reap(true) {
                self.count(&child);
            }
        }
    }

    fn count(&mut self, child: &raw::Reaped) {
        self.cpu += child.cpu;
        self.peak_bytes = self.peak_bytes.max(child.peak_bytes);
        if self.program == Pid::from_raw(child.pid) {
            self.status.get_or_insert(child.status);
        }
    }
}

/// A descendant's ids are those that `/proc` uses.
pub struct Process {
    pub id: i32,
    pub threads: Vec<i32>,
    /// This is the parent thread, if the process is that thread's newest child.
    pub newest_of: Option<Thread>,
}

#[derive(Clone, Copy)]
pub struct Thread {
    pub process: i32,
    pub id: i32,
}

/// Lists all descendants, parents before their children. One that starts or is orphaned meanwhile may be missed.
pub fn descendants() -> Vec<Process> {
    let process = |id, newest_of| Process { id, threads: Vec::new(), newest_of };
    let mut found: Vec<Process> = ids_in(OWN_CHILDREN).into_iter().map(|id| process(id, None)).collect();
    let mut next = 0;
    while let Some(&Process { id, .. }) = found.get(next) {
        let entries = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
        let threads: Vec<i32> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        for &thread in &threads {
            let children = ids_in(&format!("/proc/{id}/task/{thread}/children"));
            let parent = Thread { process: id, id: thread };
            let newest_of = |child| (children.last() == Some(child)).then_some(parent);
            found.extend(children.iter().map(|child| process(*child, newest_of(child))));
        }
        found[next].threads = threads;
        next += 1;
    }
    found
}

fn ids_in(path: &str) -> Vec<i32> {
    fs::read_to_string(path).unwrap_or_default().split_whitespace().filter_map(|id| id.parse().ok()).collect()
}
