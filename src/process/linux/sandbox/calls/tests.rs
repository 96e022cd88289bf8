//! Runs the filters as the kernel would, so that each processor's are checked on any machine.

use seccompiler::TargetArch;

use super::*;

const ARM64: Processor = Processor {
    architecture: TargetArch::aarch64,
    number_of: |name| Some(name.parse::<syscalls::aarch64::Sysno>().ok()?.id()),
};
const X86_64: Processor = Processor {
    architecture: TargetArch::x86_64,
    number_of: |name| Some(name.parse::<syscalls::x86_64::Sysno>().ok()?.id()),
};
/// These are the kernel's `AUDIT_ARCH_` numbers.
const ARM64_ENTRY: u32 = 0xC000_00B7;
const ARM32_ENTRY: u32 = 0x4000_0028;
const X86_64_ENTRY: u32 = 0xC000_003E;

fn run(filter: &BpfProgram, words: &[u32]) -> u32 {
    let (mut next, mut value) = (0, 0);
    loop {
        let step = &filter[next];
        next += 1;
        match u32::from(step.code) {
            code if code == BPF_LD | BPF_W | BPF_ABS => value = words[step.k as usize / 4],
            code if code == BPF_ALU | BPF_AND => value &= step.k,
            code if code == BPF_JMP | BPF_JA => next += step.k as usize,
            code if code == BPF_JMP | BPF_JEQ => {
                next += usize::from(if value == step.k { step.jt } else { step.jf })
            }
            BPF_RET => return step.k,
            code => panic!("unknown instruction {code}"),
        }
    }
}

/// The strictest action wins, and among equals that of the last filter.
fn decide(filters: &[BpfProgram], entry: u32, number: i32, arguments: &[c_int]) -> u32 {
    let mut words = [0; 16];
    (words[0], words[1]) = (number as u32, entry);
    arguments.iter().enumerate().for_each(|(index, &argument)| words[4 + 2 * index] = argument as u32);
    let actions = filters.iter().rev().map(|filter| run(filter, &words));
    actions.min_by_key(|action| (action & SECCOMP_RET_ACTION_FULL) as i32).unwrap()
}

fn fails_with(errno: c_int) -> u32 {
    SECCOMP_RET_ERRNO | errno as u32
}

#[test]
fn every_name_is_a_call_on_some_processor() {
    let calls = always(&[ALLOWED, &[REFUSED, UNSUPPORTED, METADATA_CALLS]].concat()).into_keys();
    for name in calls.chain(allowed_with_some_arguments().unwrap().into_keys()) {
        assert!((ARM64.number_of)(name).or((X86_64.number_of)(name)).is_some(), "{name}");
    }
}

/// The numbers are from the kernel's `asm-generic/unistd.h`, and so check the table of names too.
#[test]
fn arm64_allows_what_programs_need_and_nothing_that_leads_out() {
    let filters = filters(ARM64, Metadata::Refused, false).unwrap();
    let (allowed, refused, unknown) = (SECCOMP_RET_ALLOW, fails_with(EPERM), fails_with(ENOSYS));
    for (name, number, arguments, expected) in [
        ("read", 63, &[][..], allowed),
        ("newfstatat", 79, &[], allowed),
        ("renameat", 38, &[], allowed),
        ("ppoll", 73, &[], allowed),
        ("getrlimit", 163, &[], allowed),
        ("execve", 221, &[], allowed),
        ("mmap", 222, &[], allowed),
        ("clone, as fork", 220, &[SIGCHLD], allowed),
        ("clone, into a namespace", 220, &[CLONE_NEWUSER], unknown),
        ("clone3", 435, &[], unknown),
        ("openat", 56, &[AT_FDCWD, 1, O_WRONLY | O_TRUNC], allowed),
        ("openat, to truncate what it reads", 56, &[AT_FDCWD, 1, O_RDONLY | O_TRUNC], unknown),
        ("prlimit64, of itself", 261, &[0], allowed),
        ("prlimit64, of another", 261, &[1], unknown),
        ("socketpair", 199, &[AF_UNIX, SOCK_STREAM], allowed),
        ("socketpair, of datagrams", 199, &[AF_UNIX, SOCK_DGRAM], unknown),
        ("socket", 198, &[AF_INET], refused),
        ("ptrace", 117, &[], refused),
        ("fchmodat", 53, &[], refused),
        ("utimensat", 88, &[AT_FDCWD, 1], refused),
        ("seccomp", 277, &[], refused),
        ("mount", 40, &[], unknown),
        ("unshare", 97, &[], unknown),
        ("io_uring_setup", 425, &[], unknown),
    ] {
        assert_eq!(decide(&filters, ARM64_ENTRY, number, arguments), expected, "{name}");
    }
    assert_eq!(decide(&filters, ARM32_ENTRY, 63, &[]), SECCOMP_RET_KILL_PROCESS);
}

#[test]
fn both_processors_treat_each_call_that_they_share_alike() {
    let [ours, theirs] = [ARM64, X86_64].map(|cpu| filters(cpu, Metadata::Refused, false).unwrap());
    let shared =
        syscalls::aarch64::Sysno::iter().filter_map(|call| Some((call, (X86_64.number_of)(call.name())?)));
    let mut count = 0;
    for (call, number) in shared {
        let on_arm64 = decide(&ours, ARM64_ENTRY, call.id(), &[]);
        assert_eq!(on_arm64, decide(&theirs, X86_64_ENTRY, number, &[]), "{call}");
        count += 1;
    }
    assert!(count > 250, "{count}");
}
