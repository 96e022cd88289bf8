//! Holds a program's forks and signals until the supervisor has allowed them.
//!
//! A filter alone cannot count processes or tell whose an id is. The supervisor is under the same
//! filter, and passes it with a random number in an argument that the kernel ignores.

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::Context;
use seccompiler::{SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};

use super::MOST_TASKS;
use super::filter::{Processor, Rules, always};
use crate::process::linux::raw;
use crate::process::linux::tree::{self, Tree};

const PASS_ARGUMENT: u8 = 3;
const SIGNALS: [&str; 3] = ["kill", "tkill", "tgkill"];
/// A program that keeps forking at the bound gets a fresh count no more often than this.
const RECOUNT_INTERVAL: Duration = Duration::from_millis(10);

/// What the gate holds beside changes to the handling of SIGCHLD.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    NothingElse,
    Forks,
    ForksAndSignals,
}

pub struct Gate {
    listener: OwnedFd,
    pub pass: u64,
    /// The last count, and every fork allowed since.
    tasks_at_most: usize,
    refusing_until: Option<Instant>,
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
        if holds == Holds::ForksAndSignals {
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
        Ok(Some(Self { listener, pass, tasks_at_most: 0, refusing_until: None }))
    }

    pub fn listener(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }

    /// Forgets the last program, whose processes are all gone.
    pub fn reset(&mut self) -> &mut Self {
        (self.tasks_at_most, self.refusing_until) = (1, None);
        self
    }

    pub fn answer(&mut self, tree: &mut Tree) {
        let Self { listener, tasks_at_most, refusing_until, .. } = self;
        raw::answer_held_call(listener.as_fd(), |call| {
            if SIGNALS.contains(&call.name) {
                return allow_signal(call.arguments[0] as i32);
            }
            if call.name == "rt_sigaction" {
                call.edit(call.arguments[1], tame_child_handler);
                return Ok(());
            }
            if *tasks_at_most >= MOST_TASKS && refusing_until.is_none_or(|end| Instant::now() >= end) {
                tree.reap_ended();
                *tasks_at_most = tree::census().iter().map(|process| process.threads.len()).sum();
                *refusing_until = (*tasks_at_most >= MOST_TASKS).then(|| Instant::now() + RECOUNT_INTERVAL);
            }
            if *tasks_at_most >= MOST_TASKS {
                return Err(libc::EAGAIN);
            }
            *tasks_at_most += 1;
            Ok(())
        });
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
fn allow_signal(target: i32) -> Result<(), c_int> {
    let is_ours = |id| tree::census().iter().any(|process| process.threads.contains(&id));
    if target == 0 || (target != -1 && is_ours(target.wrapping_abs())) { Ok(()) } else { Err(libc::ESRCH) }
}
