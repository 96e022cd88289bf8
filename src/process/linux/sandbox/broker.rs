//! The broker, which suspends a program's forks, signals and a few other calls until the supervisor responds.
//!
//! A filter alone cannot count processes or tell whose an id is. The supervisor is under the same
//! filter, and bypasses it with a random cookie in an argument that the kernel ignores.

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use seccompiler::{SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};

use super::filter::{Processor, Rules, always, any_of};
use super::{MAX_TASKS, own_files};
use crate::process::Refusal;
use crate::process::linux::raw::{self, Notification, Response};
use crate::process::linux::tree::{self, Tree};

pub const NETWORKS: [c_int; 2] = [libc::AF_INET, libc::AF_INET6];
const COOKIE_ARGUMENT: u8 = 3;
const SIGNALS: [&str; 3] = ["kill", "tkill", "tgkill"];
/// A program that keeps forking at the bound gets a fresh count no more often than this.
const RECOUNT_INTERVAL: Duration = Duration::from_millis(10);

/// The broker intercepts these calls, beside network sockets and changes to the handling of SIGCHLD.
#[derive(Clone, Copy, PartialEq)]
pub enum Intercepts {
    NothingElse,
    Forks,
    ForksSignalsAndFiles,
}

pub struct Broker {
    pub listener: OwnedFd,
    pub cookie: u64,
    /// This upper bound is the last count plus every fork allowed since.
    task_count: usize,
    recount_at: Option<Instant>,
    writable: Vec<PathBuf>,
    pub refused: Option<Refusal>,
}

impl Broker {
    /// Returns `None` if a filter that docket inherited has a listener, since a process may have only one.
    pub fn install(intercepts: Intercepts) -> anyhow::Result<Option<Self>> {
        let mut random = [0; 8];
        rustix::rand::getrandom(&mut random, rustix::rand::GetRandomFlags::empty())?;
        let cookie = u64::from_ne_bytes(random);
        let no_cookie =
            SeccompCondition::new(COOKIE_ARGUMENT, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, cookie)?;
        let without_cookie = vec![SeccompRule::new(vec![no_cookie])?];

        let mut rules = Rules::new();
        if intercepts != Intercepts::NothingElse {
            rules = always(&["fork vfork"]);
            rules.insert("clone", without_cookie.clone());
        }
        let sets_child_handler = SeccompRule::new(vec![
            SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::SIGCHLD as u64)?,
            SeccompCondition::new(1, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)?,
        ])?;
        rules.insert("rt_sigaction", vec![sets_child_handler]);
        rules.insert("socket", any_of(0, &NETWORKS)?);
        if intercepts == Intercepts::ForksSignalsAndFiles {
            rules.extend(own_files::intercepted_calls()?);
            rules.extend(SIGNALS.map(|call| (call, without_cookie.clone())));
        }
        // seccompiler has no action that asks a listener, so another stands in for it.
        let mut filter = Processor::own()?.compile(rules, SeccompAction::Trace(0), SeccompAction::Allow)?;
        for step in &mut filter {
            if (u32::from(step.code), step.k) == (libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_TRACE) {
                step.k = libc::SECCOMP_RET_USER_NOTIF;
            }
        }
        let listener = match raw::install_notifying_filter(&filter) {
            Err(error) if error.kind() == io::ErrorKind::ResourceBusy => return Ok(None),
            listener => listener.context("this kernel refuses a seccomp filter with a listener")?,
        };
        let writable = Vec::new();
        Ok(Some(Self { listener, cookie, task_count: 0, recount_at: None, writable, refused: None }))
    }

    /// Forgets the last program, whose processes are all gone.
    pub fn reset(&mut self, writable: Vec<PathBuf>) {
        self.task_count = 1;
        self.recount_at = None;
        self.writable = writable;
        self.refused = None;
    }

    pub fn respond(&mut self, tree: &mut Tree) {
        let Some(call) = Notification::receive(self.listener.as_fd()) else { return };
        let response = match call.name {
            "clone" | "fork" | "vfork" => self.allow_fork(tree),
            name if SIGNALS.contains(&name) => allow_signal(call.arguments[0] as i32),
            "rt_sigaction" => {
                call.edit(call.arguments[1], adjust_sigchld_action);
                Response::Proceed
            }
            "socket" => {
                self.refused.get_or_insert(Refusal::Network);
                Response::Fail(libc::EPERM)
            }
            _ => own_files::respond(&call, &self.writable, &mut self.refused),
        };
        call.respond(self.listener.as_fd(), response);
    }

    fn allow_fork(&mut self, tree: &mut Tree) -> Response {
        if self.task_count >= MAX_TASKS && self.recount_at.is_none_or(|end| Instant::now() >= end) {
            tree.reap_ended();
            self.task_count = tree::descendants().iter().map(|process| process.threads.len()).sum();
            self.recount_at = (self.task_count >= MAX_TASKS).then(|| Instant::now() + RECOUNT_INTERVAL);
        }
        if self.task_count >= MAX_TASKS {
            self.refused = Some(Refusal::MoreTasks(MAX_TASKS));
            return Response::Fail(libc::EAGAIN);
        }
        self.task_count += 1;
        Response::Proceed
    }
}

/// Edits a SIGCHLD action. An intercepted call can be interrupted, which no shell expects of `fork` when another
/// child ends, so calls are made to restart. Children must also not be discarded with their CPU time.
fn adjust_sigchld_action([handler, flags]: [usize; 2]) -> [usize; 2] {
    let handler = if handler == libc::SIG_IGN { libc::SIG_DFL } else { handler };
    [handler, flags & !(libc::SA_NOCLDWAIT as usize) | libc::SA_RESTART as usize]
}

/// Makes other processes seem not to exist, as in a namespace. The program has a session of its own, so
/// its own group, and any that one of its processes leads, hold no stranger.
fn allow_signal(target: i32) -> Response {
    let is_ours = |id| tree::descendants().iter().any(|process| process.threads.contains(&id));
    let is_allowed = target == 0 || (target != -1 && is_ours(target.wrapping_abs()));
    if is_allowed { Response::Proceed } else { Response::Fail(libc::ESRCH) }
}
