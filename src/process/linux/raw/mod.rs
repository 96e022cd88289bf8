//! All of docket's `unsafe`: the few calls for which no safe wrapper exists.
//!
//! Everything here is called with one thread and no signal handlers in use, as in a launcher.

mod listener;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::zeroed;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

pub use listener::{Notification, Response, install_notifying_filter};
use rustix::process::{Pid, Resource, Rlimit};

fn checked<T: From<i8> + PartialOrd>(result: T) -> io::Result<T> {
    if result < T::from(0) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Closes the descriptors that docket's caller left open, so that no program inherits them.
/// It must be called before this process opens any of its own.
pub fn close_inherited_descriptors() -> io::Result<()> {
    let names = std::fs::read_dir("/proc/self/fd")?.flatten().map(|entry| entry.file_name());
    let open: Vec<c_int> = names.filter_map(|name| name.to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this process owns a descriptor above 2 yet.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// Keeps a static glibc from loading the system's name-service modules, which are built for another glibc and can
/// crash it. It must be called before this process starts a thread.
pub fn use_built_in_name_services() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        // SAFETY: both strings are static, and no other thread can be looking up a name.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}

pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and without a new one the call only fills in the old.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(signal, null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Blocks every signal and gives each its default action, which is what programs then inherit.
/// An ignored SIGCHLD would otherwise lose their exit status.
pub fn block_signals() {
    // SAFETY: the set is initialised before use, and SIG_DFL runs no code of ours.
    unsafe {
        let mut all = zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, null_mut());
        for signal in 1..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
}

/// These pages hold this process's code and constants. Its peak memory is the least that any program can be measured
/// at, and the pages that it has touched would make that grow with docket's own size.
pub struct CodePages {
    ranges: Vec<Range<usize>>,
    /// The file is opened early, since the sandbox makes `/proc` read-only.
    clear_refs: Option<File>,
}

impl CodePages {
    pub fn find() -> Self {
        // With wider stripes, a confined launcher's working set reaches the limit in `evict_if_large`, which makes each
        // launch 40% slower. Narrower ones take longer to set up.
        const STRIPE_BYTES: usize = 24 << 10;
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        // A read-only part after a file's first may hold what the loader wrote.
        let is_unwritten = |line: &str| line.contains(" r-xp ") || line.contains(" r--p 00000000 ");
        let ranges = maps.lines().filter(|line| is_unwritten(line) && line.contains(" /"));
        let ranges = ranges.filter_map(|line| {
            let (start, end) = line.split(' ').next()?.split_once('-')?;
            Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
        });
        let clear_refs = File::options().write(true).open("/proc/self/clear_refs").ok();
        let pages = Self { ranges: ranges.collect(), clear_refs };
        // One touch maps its neighbours too, up to 2 MiB, but never beyond its own mapping. Giving
        // every other stripe some harmless advice makes each stripe a mapping.
        for range in &pages.ranges {
            for start in range.clone().step_by(2 * STRIPE_BYTES) {
                Self::advise(start..range.end.min(start + STRIPE_BYTES), libc::MADV_RANDOM);
            }
        }
        pages
    }

    /// Unmaps the pages, and restarts the peak from what is left.
    pub fn evict(&self) {
        self.ranges.iter().for_each(|range| Self::advise(range.clone(), libc::MADV_DONTNEED));
        let _ = self.clear_refs.as_ref().map(|file| rustix::io::write(file, b"5"));
    }

    /// Evicts the pages if the peak is high. That is rare outside unoptimised builds, so this mostly costs one call.
    pub fn evict_if_large(&self) {
        const LARGE_KIB: libc::c_long = 3_968;
        // SAFETY: zeroes are a valid `rusage`, which the call only fills in.
        let peak = unsafe {
            let mut usage: libc::rusage = zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut usage);
            usage.ru_maxrss
        };
        if peak > LARGE_KIB {
            self.evict();
        }
    }

    fn advise(range: Range<usize>, advice: c_int) {
        // SAFETY: these are never written, so each page comes back unchanged from its file when it is needed.
        unsafe { libc::madvise(range.start as *mut c_void, range.len(), advice) };
    }
}

/// Returns the child's id in the parent, and `None` in the child.
pub fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: with one thread, no lock is held and the child may do anything that the parent can.
    checked(unsafe { libc::fork() }).map(Pid::from_raw)
}

pub fn enter_new_namespaces(flags: c_int) -> io::Result<()> {
    // SAFETY: takes no pointers, and with one thread no flag can pull descriptors from under another.
    checked(unsafe { libc::unshare(flags) }).map(drop)
}

pub fn make_all_mounts_read_only() -> io::Result<()> {
    change_mount(Path::new("/"), libc::AT_RECURSIVE, libc::MOUNT_ATTR_RDONLY, 0)
}

pub fn make_mount_writable(path: &Path) -> io::Result<()> {
    change_mount(path, 0, 0, libc::MOUNT_ATTR_RDONLY)
}

fn change_mount(path: &Path, flags: c_int, attr_set: u64, attr_clr: u64) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let change = libc::mount_attr { attr_set, attr_clr, propagation: 0, userns_fd: 0 };
    let size = size_of_val(&change);
    // SAFETY: the kernel only reads the path and the structure, whose size it is told.
    checked(unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), flags, &raw const change, size)
    })
    .map(drop)
}

/// A launch holds everything that the child needs, made beforehand because the child must not allocate.
pub struct Launch<'a> {
    pub words: &'a [CString],
    pub env: &'a [&'a CStr],
    pub folder: &'a CStr,
    /// None of these descriptors is 0, 1 or 2.
    pub stdio: [BorrowedFd<'a>; 3],
    pub stack_limit: Rlimit,
    pub file_size_limit: Option<Rlimit>,
    /// The child adds its own `/proc` folder to this Landlock ruleset, and enters it.
    pub ruleset: Option<BorrowedFd<'a>>,
    /// The cookie lets `clone` bypass the sandbox's broker.
    pub cookie: u64,
}

struct Child<'a> {
    launch: &'a Launch<'a>,
    argv: Vec<*const c_char>,
    envp: Vec<*const c_char>,
    error: Option<io::Error>,
}

pub struct Spawned {
    pub started: Instant,
    pub pid: Pid,
    pub pidfd: OwnedFd,
}

/// Starts a program in a session of its own.
/// If the program cannot be executed, the dead child is left for the caller to reap.
pub fn spawn(launch: &Launch<'_>) -> io::Result<Spawned> {
    extern "C" fn start(child: *mut c_void) -> c_int {
        // SAFETY: this is the `Child` below, which its owner cannot touch until we exec or exit.
        let child = unsafe { &mut *child.cast::<Child<'_>>() };
        child.error = child.exec().err();
        127
    }

    let started = Instant::now();
    let argv = launch.words.iter().map(|word| word.as_ptr()).chain([null()]).collect();
    let envp = launch.env.iter().map(|entry| entry.as_ptr()).chain([null()]).collect();
    let mut child = Child { launch, argv, envp, error: None };
    let mut stack = [const { std::mem::MaybeUninit::<u128>::uninit() }; 2048];
    let mut pidfd: c_int = -1;
    // As vfork does, this shares our memory and suspends us, so no page tables are copied.
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PIDFD | libc::SIGCHLD;
    // SAFETY: the child has a stack of its own, neither allocates nor unwinds, and runs with all signals
    // at their default action. The last two arguments are unused under these flags, so they can carry the cookie.
    let pid = checked(unsafe {
        let top = stack.as_mut_ptr_range().end.cast();
        libc::clone(start, top, flags, (&raw mut child).cast(), &raw mut pidfd, launch.cookie, launch.cookie)
    })?;
    let too_old = || io::Error::other("Linux 5.3 or later is needed");
    let pid = Pid::from_raw(pid).filter(|_| pidfd >= 0).ok_or_else(too_old)?;
    // SAFETY: the kernel has just made this descriptor for us.
    let pidfd = unsafe { OwnedFd::from_raw_fd(pidfd) };
    child.error.map_or(Ok(Spawned { started, pid, pidfd }), Err)
}

impl Child<'_> {
    /// Returns only on failure.
    fn exec(&self) -> io::Result<()> {
        let launch = self.launch;
        rustix::process::setsid()?;
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        rustix::stdio::dup2_stdin(launch.stdio[0])?;
        rustix::stdio::dup2_stdout(launch.stdio[1])?;
        rustix::stdio::dup2_stderr(launch.stdio[2])?;
        rustix::process::chdir(launch.folder)?;
        rustix::process::setrlimit(Resource::Stack, launch.stack_limit)?;
        if let Some(limit) = launch.file_size_limit {
            rustix::process::setrlimit(Resource::Fsize, limit)?;
        }
        if let Some(ruleset) = launch.ruleset {
            enter_landlock(ruleset)?;
        }
        // SAFETY: both arrays end in a null pointer, and point at strings that `launch` keeps alive.
        unsafe {
            libc::sigprocmask(libc::SIG_SETMASK, &zeroed(), null_mut());
            checked(libc::execve(self.argv[0], self.argv.as_ptr(), self.envp.as_ptr())).map(drop)
        }
    }
}

/// Enters a ruleset, with `/proc/self` added: runtimes read it, and only the child can name it before it starts.
fn enter_landlock(ruleset: BorrowedFd<'_>) -> io::Result<()> {
    #[repr(C, packed)]
    struct PathBeneath {
        access: u64,
        folder: c_int,
    }
    const RULE_PATH_BENEATH: c_int = 1;

    use landlock::AccessFs::{ReadDir, ReadFile};
    use rustix::fs::{Mode, OFlags};
    let own = rustix::fs::open(c"/proc/self", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let rule = PathBeneath { access: (ReadFile | ReadDir).bits(), folder: own.as_raw_fd() };
    let ruleset = ruleset.as_raw_fd();
    // SAFETY: `rule` has the layout of the kernel's landlock_path_beneath_attr, and outlives the call.
    unsafe {
        checked(libc::syscall(libc::SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &raw const rule, 0))?;
        checked(libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0)).map(drop)
    }
}

/// Sends SIGKILL. `target` is as for `kill(2)`, and `cookie` lets the call bypass the sandbox's broker.
pub fn kill(target: i32, cookie: u64) {
    // SAFETY: takes no pointers. The only failure that can occur is that the target has gone.
    unsafe { libc::syscall(libc::SYS_kill, target, libc::SIGKILL, 0, cookie) };
}

pub struct Reaped {
    pub pid: i32,
    pub status: ExitStatus,
    /// The CPU time and the peak include the descendants that the child waited for.
    pub cpu: Duration,
    pub peak_bytes: u64,
}

/// Reaps any one child. Returns `None` if `block` is false and none has ended, and an error if there is none.
pub fn reap(block: bool) -> io::Result<Option<Reaped>> {
    let flags = libc::__WALL | if block { 0 } else { libc::WNOHANG };
    let mut status = 0;
    // SAFETY: rusage is plain integers, and both pointers are valid for the call.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = zeroed();
        (checked(libc::wait4(-1, &mut status, flags, &mut usage))?, usage)
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok((pid > 0).then(|| Reaped {
        pid,
        status: ExitStatus::from_raw(status),
        cpu: time(usage.ru_utime) + time(usage.ru_stime),
        peak_bytes: usage.ru_maxrss as u64 * 1024,
    }))
}
