//! Which system calls a confined program may make.
//!
//! It is a list of what is allowed, so io_uring, the x32 numbers and whatever later kernels add all
//! fail with ENOSYS, which libraries take as the cue to use an older call. A call through another
//! architecture's entry point kills the program.

use std::collections::BTreeMap;

use anyhow::Context;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// Calls that reach only the caller itself, its descriptors, or paths that Landlock guards.
#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2,
    SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_sendfile, SYS_splice,
    SYS_copy_file_range, SYS_fadvise64, SYS_flock, SYS_fsync, SYS_fdatasync, SYS_ftruncate,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask,
    SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_symlinkat,
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_mlock,
    SYS_munlock, SYS_membarrier, SYS_get_mempolicy,
    SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_setsid, SYS_setpgid,
    SYS_futex, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_personality, SYS_sched_yield,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_signalfd4, SYS_restart_syscall,
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime, SYS_timer_getoverrun,
    SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget, SYS_getrusage, SYS_getpriority, SYS_getcpu,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_min,
    SYS_sched_get_priority_max, SYS_uname, SYS_sysinfo, SYS_getrandom,
    // Without capabilities these can only restate the caller's ids, as `posix_spawn` does.
    SYS_setuid, SYS_setgid, SYS_setresuid, SYS_setresgid,
    // The only sockets are connected pairs.
    SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getpeername, SYS_getsockopt,
    // A PID namespace or the gate keeps these within the tree.
    SYS_kill, SYS_tkill, SYS_tgkill,
    // For the supervisor. The first three only take rights away, and Landlock keeps the others within the tree.
    SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
    SYS_process_vm_readv, SYS_process_vm_writev,
];

/// Calls that ordinary programs try, and that deserve a plain "not permitted". Landlock does not
/// guard a file's mode, owner or times, and `fallocate` fills a disk faster than it can be measured.
#[rustfmt::skip]
const REFUSED: &[c_long] = &[
    SYS_socket, SYS_ptrace, SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_truncate,
    SYS_fallocate, SYS_setpriority,
];

/// The older calls that only x86-64 still has.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
pub mod older {
    use libc::*;

    pub const ALLOWED: &[c_long] = &[
        SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_creat, SYS_mkdir, SYS_rmdir, SYS_mknod,
        SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_symlink, SYS_pipe, SYS_dup2, SYS_poll, SYS_select,
        SYS_epoll_create, SYS_epoll_wait, SYS_eventfd, SYS_pause, SYS_alarm, SYS_time, SYS_getpgrp, SYS_getrlimit,
        SYS_setrlimit, SYS_arch_prctl,
    ];
    pub const FORKS: &[c_long] = &[SYS_fork, SYS_vfork];
    pub const OPENS: &[c_long] = &[SYS_open];
    pub const REFUSED: &[c_long] = &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes];
}

#[cfg(not(target_arch = "x86_64"))]
pub mod older {
    use libc::*;

    #[cfg(target_arch = "aarch64")]
    pub const ALLOWED: &[c_long] = &[SYS_renameat];
    #[cfg(not(target_arch = "aarch64"))]
    pub const ALLOWED: &[c_long] = &[];
    pub const FORKS: &[c_long] = &[];
    pub const OPENS: &[c_long] = &[];
    pub const REFUSED: &[c_long] = &[];
}

/// A call matches if any of its rules does, or always if it has none.
pub type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

pub fn install() -> anyhow::Result<()> {
    let mut allowed = always(&[ALLOWED, older::ALLOWED, older::FORKS]);
    allowed.extend(allowed_with_some_arguments()?);
    // Where several filters refuse a call, the error is that of the one installed last.
    allowed.insert(SYS_seccomp, Vec::new());
    let errno = |errno: c_int| SeccompAction::Errno(errno as u32);
    let mut refused = always(&[REFUSED, older::REFUSED, &[SYS_seccomp]]);
    refused.insert(SYS_utimensat, none_of(1, &[0])?);
    // These do nothing, and seem to succeed. Otherwise Mono will not start a thread,
    // and `touch` fails on the file that it has opened.
    let feigned = Rules::from([(SYS_sched_setscheduler, Vec::new()), (SYS_utimensat, any_of(1, &[0])?)]);
    for filter in [
        compile(allowed, SeccompAction::Allow, errno(ENOSYS))?,
        compile(feigned, errno(0), SeccompAction::Allow)?,
        compile(refused, errno(EPERM), SeccompAction::Allow)?,
    ] {
        seccompiler::apply_filter(&filter).context("this kernel refuses seccomp filters")?;
    }
    Ok(())
}

fn allowed_with_some_arguments() -> anyhow::Result<Rules> {
    let namespaces = CLONE_NEWUSER
        | CLONE_NEWPID
        | CLONE_NEWNS
        | CLONE_NEWNET
        | CLONE_NEWIPC
        | CLONE_NEWUTS
        | CLONE_NEWCGROUP;
    // Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    let opens = |flags| any_masked(flags, &[(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)]);
    let requests = [
        TCGETS,
        TCGETS2,
        TIOCGWINSZ,
        FIONREAD,
        FIONBIO,
        FIOCLEX,
        FIONCLEX,
        SECCOMP_IOCTL_NOTIF_RECV,
        SECCOMP_IOCTL_NOTIF_SEND,
    ];
    const F_SETOWN_EX: c_int = 15;
    let mut rules = Rules::from([
        // Memory is measured on the understanding that a child whose parent waits in `vfork` has none of its own.
        (SYS_clone, any_masked(0, &[(namespaces | CLONE_VFORK, 0), (namespaces | CLONE_VM, CLONE_VM)])?),
        (SYS_openat, opens(2)?),
        (SYS_ioctl, any_of(1, &requests.map(|request| request as c_int))?),
        // An owner gets signals, and a lease makes others wait.
        (SYS_fcntl, none_of(1, &[F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY])?),
        // A process that is not dumpable hides its memory and files from its supervisor.
        (SYS_prctl, none_of(0, &[PR_SET_DUMPABLE])?),
        (SYS_prlimit64, any_of(0, &[0])?),
        (SYS_sched_setaffinity, any_of(0, &[0])?),
        // A datagram pair could send to any named socket.
        (
            SYS_socketpair,
            vec![SeccompRule::new(vec![
                condition(0, SeccompCmpOp::Eq, AF_UNIX)?,
                // These three bits match SOCK_STREAM and SOCK_SEQPACKET only.
                condition(1, SeccompCmpOp::MaskedEq(0b1011), SOCK_STREAM)?,
            ])?],
        ),
    ]);
    for &open in older::OPENS {
        rules.insert(open, opens(1)?);
    }
    Ok(rules)
}

pub fn always(lists: &[&[c_long]]) -> Rules {
    lists.concat().into_iter().map(|call| (call, Vec::new())).collect()
}

pub fn compile(rules: Rules, matched: SeccompAction, otherwise: SeccompAction) -> anyhow::Result<BpfProgram> {
    let architecture =
        std::env::consts::ARCH.try_into().context("there is no system-call filter for this processor")?;
    Ok(SeccompFilter::new(rules, otherwise, matched, architecture)?.try_into()?)
}

/// Looks at the low half of an argument, as the kernel does for an `int`.
fn condition(argument: u8, operator: SeccompCmpOp, value: c_int) -> anyhow::Result<SeccompCondition> {
    Ok(SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, (value as u32).into())?)
}

fn any_masked(argument: u8, patterns: &[(c_int, c_int)]) -> anyhow::Result<Vec<SeccompRule>> {
    let rule = |&(mask, value): &(c_int, c_int)| {
        Ok(SeccompRule::new(vec![condition(argument, SeccompCmpOp::MaskedEq((mask as u32).into()), value)?])?)
    };
    patterns.iter().map(rule).collect()
}

fn any_of(argument: u8, values: &[c_int]) -> anyhow::Result<Vec<SeccompRule>> {
    any_masked(argument, &values.iter().map(|&value| (!0, value)).collect::<Vec<_>>())
}

fn none_of(argument: u8, values: &[c_int]) -> anyhow::Result<Vec<SeccompRule>> {
    let conditions = values.iter().map(|&value| condition(argument, SeccompCmpOp::Ne, value));
    Ok(vec![SeccompRule::new(conditions.collect::<anyhow::Result<_>>()?)?])
}
