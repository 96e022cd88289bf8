//! The system calls that a confined program may make.
//!
//! It is a list of what is allowed, so io_uring, the x32 numbers and whatever later kernels add all
//! fail with ENOSYS, which libraries take as the cue to use an older call. A call through another
//! architecture's entry point kills the program.

#[cfg(test)]
mod tests;

use anyhow::Context;
use libc::*;
use seccompiler::{BpfProgram, SeccompAction, SeccompCmpOp, SeccompRule};

use super::broker::NETWORKS;
use super::filter::{Processor, Rules, always, any_of, condition, masked, none_of};
use super::own_files::METADATA_CALLS;

const ALLOWED: &[&str] = &[
    // These reach only the caller itself, its descriptors, or paths that Landlock guards.
    "read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2 dup3
     pipe pipe2 sendfile splice copy_file_range fadvise64 flock fsync fdatasync ftruncate",
    "stat lstat fstat fstatat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
     getdents getdents64 getcwd chdir fchdir umask",
    "creat mkdir mkdirat rmdir mknod mknodat unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat",
    "brk mmap munmap mremap mprotect madvise msync mincore mlock munlock membarrier get_mempolicy",
    "fork vfork execve execveat exit exit_group wait4 waitid setsid setpgid getrlimit setrlimit",
    "futex set_tid_address set_robust_list rseq personality arch_prctl sched_yield",
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack signalfd4
     restart_syscall pause alarm",
    "clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getitimer setitimer timer_create
     timer_settime timer_gettime timer_getoverrun timer_delete timerfd_create timerfd_settime timerfd_gettime",
    "poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd
     eventfd2",
    "getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getresuid getresgid getgroups capget
     getrusage getpriority getcpu sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_min
     sched_get_priority_max uname sysinfo getrandom",
    // Without capabilities these can only restate the caller's ids, as `posix_spawn` does.
    "setuid setgid setresuid setresgid",
    // The only sockets are connected pairs.
    "sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt",
    // A PID namespace or the broker keeps these within the tree.
    "kill tkill tgkill",
    // The supervisor needs these. The first three only take rights away, and Landlock keeps the others within the tree.
    "landlock_create_ruleset landlock_add_rule landlock_restrict_self process_vm_readv process_vm_writev",
];

/// Ordinary programs try these, and deserve a plain "not permitted". Landlock does not guard a file's owner.
const REFUSED: &str = "ptrace chown lchown fchown fchownat truncate setpriority seccomp";
/// Libraries do without these if the disk seems not to support them. `fallocate` fills one faster than it can be measured.
const UNSUPPORTED: &str =
    "fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr fsetxattr";

/// Landlock does not guard changes to a file's mode or times, so they are guarded otherwise or refused.
#[derive(Clone, Copy, PartialEq)]
pub enum Metadata {
    /// Read-only mounts or the broker keep such changes to the program's own files.
    Guarded,
    Refused,
}

/// Installs the filters. A broker refuses network sockets itself, so that it can report them.
pub fn install(metadata: Metadata, has_broker: bool) -> anyhow::Result<()> {
    for filter in filters(Processor::own()?, metadata, has_broker)? {
        seccompiler::apply_filter(&filter).context("this kernel refuses seccomp filters")?;
    }
    Ok(())
}

/// Compiles the filters. Where several of them refuse a call, the error is that of the last.
fn filters(processor: Processor, metadata: Metadata, has_broker: bool) -> anyhow::Result<[BpfProgram; 4]> {
    let mut allowed = always(ALLOWED);
    allowed.extend(allowed_with_some_arguments()?);
    // The later filters are installed under this one.
    allowed.insert("seccomp", Vec::new());
    let mut refused = always(&[REFUSED, "socket"]);
    if has_broker {
        allowed.insert("socket", any_of(0, &NETWORKS)?);
        refused.insert("socket", none_of(0, &NETWORKS)?);
    }
    // These do nothing, and seem to succeed. Without this one, Mono will not start a thread.
    let mut faked = always(&["sched_setscheduler"]);
    if metadata == Metadata::Guarded {
        allowed.extend(always(&[METADATA_CALLS]));
    } else {
        refused.extend(always(&[METADATA_CALLS]));
        // `touch` sets the times of the file that it has opened.
        refused.insert("utimensat", none_of(1, &[0])?);
        faked.insert("utimensat", any_of(1, &[0])?);
    }
    let errno = |errno: c_int| SeccompAction::Errno(errno as u32);
    Ok([
        processor.compile(allowed, SeccompAction::Allow, errno(ENOSYS))?,
        processor.compile(faked, errno(0), SeccompAction::Allow)?,
        processor.compile(always(&[UNSUPPORTED]), errno(EOPNOTSUPP), SeccompAction::Allow)?,
        processor.compile(refused, errno(EPERM), SeccompAction::Allow)?,
    ])
}

fn allowed_with_some_arguments() -> anyhow::Result<Rules> {
    let namespaces = CLONE_NEWUSER
        | CLONE_NEWPID
        | CLONE_NEWNS
        | CLONE_NEWNET
        | CLONE_NEWIPC
        | CLONE_NEWUTS
        | CLONE_NEWCGROUP;
    // Memory is measured on the understanding that a child whose parent waits in `vfork` has none of its own.
    let clones = vec![masked(0, namespaces | CLONE_VFORK, 0)?, masked(0, namespaces | CLONE_VM, CLONE_VM)?];
    // Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    let safe_modes = [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)];
    let opens = |flags| -> anyhow::Result<Vec<_>> {
        safe_modes.iter().map(|&(mask, value)| masked(flags, mask, value)).collect()
    };
    let ordinary = [TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];
    let for_broker = [SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND, SECCOMP_IOCTL_NOTIF_ADDFD];
    let requests: Vec<_> = ordinary.into_iter().chain(for_broker).map(|request| request as c_int).collect();
    // These three bits match SOCK_STREAM and SOCK_SEQPACKET only.
    let is_stream = condition(1, SeccompCmpOp::MaskedEq(0b1011), SOCK_STREAM)?;
    const F_SETOWN_EX: c_int = 15;
    Ok(Rules::from([
        ("clone", clones),
        ("open", opens(1)?),
        ("openat", opens(2)?),
        ("ioctl", any_of(1, &requests)?),
        // An owner gets signals, and a lease makes others wait.
        ("fcntl", none_of(1, &[F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY])?),
        // A process that is not dumpable hides its memory and files from its supervisor.
        ("prctl", none_of(0, &[PR_SET_DUMPABLE])?),
        ("prlimit64", any_of(0, &[0])?),
        ("sched_setaffinity", any_of(0, &[0])?),
        // A datagram pair could send to any named socket.
        ("socketpair", vec![SeccompRule::new(vec![condition(0, SeccompCmpOp::Eq, AF_UNIX)?, is_stream])?]),
    ]))
}
