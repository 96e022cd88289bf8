//! The kernel's per-process limits: those that docket sets, and those that it inherits and must not blame a program for.

use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::model::Size;
use crate::process::{Bounds, Ending, Exit};

/// Returns a soft limit of `wanted`, or as near to it as the hard limit allows.
pub fn soft_limit(resource: Resource, wanted: u64) -> Rlimit {
    let maximum = getrlimit(resource).maximum;
    Rlimit { current: Some(wanted.min(maximum.unwrap_or(u64::MAX))), maximum }
}

/// Returns the same limit as a hard one, which a program cannot raise again.
pub fn hard_limit(resource: Resource, wanted: u64) -> Rlimit {
    let current = soft_limit(resource, wanted).current;
    Rlimit { current, maximum: current }
}

/// Returns the stack size for a program that may use this much memory. Each new thread reserves as much, and the
/// kernel refuses a reservation larger than the machine.
pub fn stack_bytes(memory: u64) -> u64 {
    let machine = rustix::system::sysinfo();
    let installed = u64::from(machine.mem_unit).saturating_mul(machine.totalram as _);
    soft_limit(Resource::Stack, memory.min(installed / 2)).current.unwrap_or(memory)
}

/// Raises the inherited soft limits as far as is allowed, and turns off core dumps.
pub fn reset() -> io::Result<()> {
    for resource in [Resource::Cpu, Resource::As, Resource::Data] {
        let maximum = getrlimit(resource).maximum;
        setrlimit(resource, Rlimit { current: maximum, maximum })?;
    }
    // 1, unlike 0, also turns off a crash reporter that the kernel pipes dumps to.
    Ok(setrlimit(Resource::Core, soft_limit(Resource::Core, 1))?)
}

/// Returns the `ulimit` command for the inherited limit that probably ended a program.
pub fn cause_of(exit: &Exit, bounds: &Bounds) -> Option<&'static str> {
    let hard = |resource| getrlimit(resource).maximum.unwrap_or(u64::MAX);
    let (stack, memory) = (hard(Resource::Stack), exit.memory.unwrap_or(0));
    match exit.ending {
        Ending::Signalled(libc::SIGSEGV) if stack < bounds.memory && memory >= stack / 10 * 9 => {
            Some("ulimit -s")
        }
        Ending::Signalled(libc::SIGKILL | libc::SIGXCPU) if exit.cpu.as_secs() + 1 >= hard(Resource::Cpu) => {
            Some("ulimit -t")
        }
        Ending::Signalled(libc::SIGXFSZ) if getrlimit(Resource::Fsize).current.is_some() => Some("ulimit -f"),
        _ => None,
    }
}

/// Warns of a limit on address space, which breaks runtimes in ways that look like a program's own faults.
pub fn inherited_limits_note() -> Option<String> {
    let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).maximum);
    let size = Size(limits.into_iter().flatten().min()?);
    Some(format!("`ulimit -v` or `-d` holds programs to {size} of address space, which can cause RE and MLE"))
}

/// Lets docket itself keep as many files open as the system allows: a zip for each of a large class.
pub fn allow_many_files() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum.map(|most| most.min(1 << 16)), maximum });
}
