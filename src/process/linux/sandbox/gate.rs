//! Holds a program's forks, signals and a few other calls until the supervisor has answered them.
//!
//! A filter alone cannot count processes or tell whose an id is. The supervisor is under the same
//! filter, and passes it with a random number in an argument that the kernel ignores.

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use seccompiler::{SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};

use super::filter::{Processor, Rules, always, any_of};
use super::{MAX_TASKS, own_files};
use crate::process::Refusal;
use crate::process::linux::raw::{self, Answer, HeldCall};
use crate::process::linux::tree::{self, Tree};

pub const NETWORKS: [c_int; 2] = [libc::AF_INET, libc::AF_INET6];
const PASS_ARGUMENT: u8 = 3;
const SIGNALS: [&str; 3] = ["kill", "tkill", "tgkill"];
/// A program that keeps forking at the bound gets a fresh count no more often than this.
const RECOUNT_INTERVAL: Duration = Duration::from_millis(10);

/// What the gate holds beside network sockets and changes to the handling of SIGCHLD.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    NothingElse,
    Forks,
    ForksSignalsAndFiles,
}

pub struct Gate {
    listener: OwnedFd,
    pub pass: u64,
    /// The last count, and every fork allowed since.
    tasks_at_most: usize,
    refusing_until: Option<Instant>,
    /// The program may write in these.
    own_folders: Vec<PathBuf>,
    pub refused: Option<Refusal>,
}

impl Gate {
    /// Gives `None` if a filter that docket inherited has a listener, since a process may have only one.
    pub fn install(holds: Holds) -> anyhow::Result<Option<Self>> {
        let mut random = [0; 8];
        rustix::rand::getrandom(&mut random, rustix::rand::GetRandomFlags::empty())?;
        let pass = u64::from_ne_bytes(random);
        let no_pass = SeccompCondition::new(PASS_ARGUMENT, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, pass)?;
        let without_pass = vec![SeccompRule::new(vec![no_pass])?];

        let mut held = Rules::new();
        if holds != Holds::NothingElse {
            held = always(&["fork vfork"]);
            held.insert("clone", without_pass.clone());
        }
        let sets_child_handler = SeccompRule::new(vec![
            SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::SIGCHLD as u64)?,
            SeccompCondition::new(1, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)?,
        ])?;
        held.insert("rt_sigaction", vec![sets_child_handler]);
        held.insert("socket", any_of(0, &NETWORKS)?);
        if holds == Holds::ForksSignalsAndFiles {
            held.extend(own_files::held_calls()?);
            held.extend(SIGNALS.map(|call| (call, without_pass.clone())));
        }
        // seccompiler has no action that asks a listener, so another stands in for it.
        let mut filter = Processor::own()?.compile(held, SeccompAction::Trace(0), SeccompAction::Allow)?;
        for step in &mut filter {
            if (u32::from(step.code), step.k) == (libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_TRACE) {
                step.k = libc::SECCOMP_RET_USER_NOTIF;
            }
        }
        let listener = match raw::install_asking_filter(&filter) {
            Err(error) if error.kind() == io::ErrorKind::ResourceBusy => return Ok(None),
            listener => listener.context("this kernel refuses a seccomp filter with a listener")?,
        };
        Ok(Some(Self {
            listener,
            pass,
            tasks_at_most: 0,
            refusing_until: None,
            own_folders: Vec::new(),
            refused: None,
        }))
    }

    pub fn listener(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }

    /// Forgets the last program, whose processes are all gone.
    pub fn reset(&mut self, own_folders: Vec<PathBuf>) {
        (self.tasks_at_most, self.refusing_until, self.own_folders, self.refused) =
            (1, None, own_folders, None);
    }

    pub fn answer(&mut self, tree: &mut Tree) {
        let Some(call) = HeldCall::receive(self.listener.as_fd()) else { return };
        let answer = match call.name {
            "clone" | "fork" | "vfork" => self.allow_fork(tree),
            name if SIGNALS.contains(&name) => allow_signal(call.arguments[0] as i32),
            "rt_sigaction" => {
                call.edit(call.arguments[1], tame_child_handler);
                Answer::Proceed
            }
            "socket" => {
                self.refused.get_or_insert(Refusal::Network);
                Answer::Fail(libc::EPERM)
            }
            _ => own_files::answer(&call, &self.own_folders, &mut self.refused),
        };
        call.answer(self.listener.as_fd(), answer);
    }

    fn allow_fork(&mut self, tree: &mut Tree) -> Answer {
        if self.tasks_at_most >= MAX_TASKS && self.refusing_until.is_none_or(|end| Instant::now() >= end) {
            tree.reap_ended();
            self.tasks_at_most = tree::census().iter().map(|process| process.threads.len()).sum();
            self.refusing_until =
                (self.tasks_at_most >= MAX_TASKS).then(|| Instant::now() + RECOUNT_INTERVAL);
        }
        if self.tasks_at_most >= MAX_TASKS {
            self.refused = Some(Refusal::MoreTasks(MAX_TASKS));
            return Answer::Fail(libc::EAGAIN);
        }
        self.tasks_at_most += 1;
        Answer::Proceed
    }
}

/// A held call can be interrupted, and no shell expects that of `fork` when another of its children
/// ends, so calls are made to start again. And children must not be discarded with their CPU time.
fn tame_child_handler([handler, flags]: [usize; 2]) -> [usize; 2] {
    let handler = if handler == libc::SIG_IGN { libc::SIG_DFL } else { handler };
    [handler, flags & !(libc::SA_NOCLDWAIT as usize) | libc::SA_RESTART as usize]
}

/// Other processes seem not to exist, as in a namespace. The program has a session of its own, so
/// its own group, and any that one of its processes leads, hold no stranger.
fn allow_signal(target: i32) -> Answer {
    let is_ours = |id| tree::census().iter().any(|process| process.threads.contains(&id));
    if target == 0 || (target != -1 && is_ours(target.wrapping_abs())) {
        Answer::Proceed
    } else {
        Answer::Fail(libc::ESRCH)
    }
}
