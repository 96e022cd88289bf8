//! The kernel's per-process limits: those that docket sets, and those that it inherits and must not blame a program for.

use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::model::Size;
use crate::process::{Bounds, Ending, Exit};

/// A soft limit of `wanted`, or as near to it as the hard limit allows.
pub fn at_most(resource: Resource, wanted: u64) -> (Resource, Rlimit) {
    let maximum = getrlimit(resource).maximum;
    (resource, Rlimit { current: Some(wanted.min(maximum.unwrap_or(u64::MAX))), maximum })
}

/// The same as a hard limit, which a program cannot raise again.
pub fn for_good(resource: Resource, wanted: u64) -> (Resource, Rlimit) {
    let current = at_most(resource, wanted).1.current;
    (resource, Rlimit { current, maximum: current })
}

/// The stack of a program that may use this much memory. Each new thread reserves as much, and the
/// kernel refuses a reservation larger than the machine.
pub fn stack_bytes(memory: u64) -> u64 {
    let machine = rustix::system::sysinfo();
    let installed = u64::from(machine.mem_unit).saturating_mul(machine.totalram as _);
    at_most(Resource::Stack, memory.min(installed / 2)).1.current.unwrap_or(memory)
}

/// Makes this process a neutral parent, as far as it is allowed to.
pub fn reset() -> io::Result<()> {
    for resource in [Resource::Cpu, Resource::As, Resource::Data] {
        let maximum = getrlimit(resource).maximum;
        setrlimit(resource, Rlimit { current: maximum, maximum })?;
    }
    // 1, unlike 0, also turns off a crash reporter that the kernel pipes dumps to.
    let (resource, limit) = at_most(Resource::Core, 1);
    Ok(setrlimit(resource, limit)?)
}

/// The inherited limit that probably ended a program, in the words of `ulimit`.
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

/// A limit on address space breaks runtimes in ways that cannot be told from a program's own faults.
pub fn inherited_limits_note() -> Option<String> {
    let bytes = [Resource::As, Resource::Data]
        .into_iter()
        .filter_map(|resource| getrlimit(resource).maximum)
        .min()?;
    Some(format!(
        "`ulimit -v` or `-d` holds programs to {} of address space, which can cause RE and MLE",
        Size(bytes)
    ))
}

/// Lets docket itself keep as many files open as the system allows: a zip for each of a large class.
pub fn allow_many_files() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum.map(|most| most.min(1 << 16)), maximum });
}
