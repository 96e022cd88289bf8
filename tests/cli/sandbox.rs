//! Tests each guard with and without namespaces. When run as root, the tests also run as an ordinary user.
//! Every attempt is first shown to succeed outside the sandbox.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::*;

const NOBODY: u32 = 65534;

struct Machine {
    scratch: Scratch,
    user: Option<u32>,
    lacks: Option<&'static str>,
}

impl Machine {
    fn new(user: Option<u32>, lacks: Option<&'static str>) -> Self {
        let scratch = Scratch::sums();
        scratch
            .write("home/secret", "3")
            .write("class/other.c", "3")
            .write("without.c", include_str!("fixtures/without.c"));
        // An ordinary user may not be able to reach the binary where it was built.
        // The copy is hidden, so that it is ignored when this folder is judged as a source.
        scratch.shell("cc without.c -o without && (ln $DOCKET .docket || cp $DOCKET .docket)").exits(0);
        if let Some(user) = user {
            scratch.shell(&format!("find . ! -name .docket -exec chown {user} {{}} +")).exits(0);
        }
        Self { scratch, user, lacks }
    }

    fn each() -> impl Iterator<Item = Self> {
        Self::each_lacking(&[None, Some("namespaces")])
    }

    fn each_lacking(lacks: &[Option<&'static str>]) -> impl Iterator<Item = Self> {
        let users = [None].into_iter().chain(rustix::process::geteuid().is_root().then_some(Some(NOBODY)));
        users.flat_map(|user| lacks.iter().map(move |&lacks| (user, lacks))).map(|(user, lacks)| {
            println!("as {user:?}, lacking {lacks:?}");
            Self::new(user, lacks)
        })
    }

    fn command(&self, words: &[String]) -> Command {
        let mut command = self.scratch.command(&words[0]);
        command.args(&words[1..]).env("SECRET", "3");
        if let Some(user) = self.user {
            command.uid(user).gid(user).env("PATH", "/usr/bin:/bin");
        }
        command
    }

    fn docket(&self, arguments: &str) -> Command {
        let features = self.lacks.into_iter().flat_map(str::split_whitespace);
        let wrapper: String = features.map(|feature| format!("./without {feature} ")).collect();
        self.command(&words(&format!("{wrapper} ./.docket {arguments}")))
    }

    /// Returns whether the sandbox works here. Before Linux 6.14, root cannot be confined without a seccomp listener.
    fn can_confine(&self) -> bool {
        self.lacks != Some("listener")
            || !Outcome::of(&mut self.docket("doctor")).out.contains("before Linux 6.14")
    }

    fn judge(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.docket(&format!("run --json - {arguments}")))
    }

    /// Judges a C program with `body` as its `main`, replacing `@` with the scratch folder's path.
    fn judge_c(&self, body: &str, arguments: &str) -> Outcome {
        self.scratch.write("class/main.c", c(&body.replace('@', self.scratch.path("").to_str().unwrap())));
        self.judge(&format!("-s class/main.c {arguments}"))
    }

    /// Judges a program that prints the index of each attempt that works. Each is a C expression, true on success.
    fn tries(&self, setup: &str, attempts: &[&str], arguments: &str) -> Outcome {
        let tries: String = attempts
            .iter()
            .enumerate()
            .map(|(index, attempt)| format!("if ({attempt}) printf(\"{index},\");\n"))
            .collect();
        self.judge_c(&format!("{setup}\n{tries} puts(\"end\");"), arguments)
    }

    #[track_caller]
    fn blocks(&self, setup: &str, attempts: &[&str]) {
        self.scratch.write("cases/1.out", "end");
        self.tries(setup, attempts, "--sandbox").gives("AC");
    }

    #[track_caller]
    fn allows_unconfined(&self, setup: &str, attempts: &[&str]) {
        self.scratch.write(
            "cases/1.out",
            (0..attempts.len()).map(|index| format!("{index},")).collect::<String>() + "end",
        );
        self.tries(setup, attempts, "").gives("AC");
    }

    #[track_caller]
    fn guards(&self, setup: &str, attempts: &[&str]) {
        self.blocks(setup, attempts);
        self.allows_unconfined(setup, attempts);
    }
}

#[test]
#[ignore = "needs Landlock"]
fn files_cannot_be_read() {
    for machine in Machine::each() {
        machine.guards(
            "",
            &[
                r#"fopen("@/cases/1.out", "r")"#,
                r#"fopen("@/cases/1.in", "r")"#,
                r#"fopen("@/class/other.c", "r")"#,
                r#"fopen("@/home/secret", "r")"#,
                r#"fopen("/proc/self/root@/home/secret", "r")"#,
                r#"open("@/cases", O_DIRECTORY) >= 0"#,
                r#"open("@/cache/docket/builds", O_DIRECTORY) >= 0"#,
                r#"!symlink("@/home/secret", "soft") && fopen("soft", "r")"#,
                r#"!link("@/home/secret", "hard") && fopen("hard", "r")"#,
                r#"getenv("SECRET")"#,
            ],
        );
    }
}

#[test]
#[ignore = "needs Landlock"]
fn the_compiler_is_confined_too() {
    for machine in Machine::each() {
        for file in ["@/cases/1.out", "other.c", "../home/secret", "link.h"] {
            machine.scratch.shell("ln -sf ../cases/1.out class/link.h").exits(0);
            let body = format!("printf(\"%d\",\n#include \"{file}\"\n);");
            machine.judge_c(&body, "").gives("AC");
            machine.judge_c(&body, "--sandbox").gives("CE");
        }
        machine.scratch.write("class/own.h", "3");
        machine.judge_c("printf(\"%d\",\n#include \"own.h\"\n);", "--sandbox").gives("AC");
    }
}

#[test]
#[ignore = "needs Landlock"]
fn the_cases_stay_hidden_inside_a_readable_folder() {
    let machine = Machine::new(None, None);
    machine.judge("--cmd 'cat home/secret' --sandbox").gives("RE");
    machine.scratch.write("config.toml", "sandbox = true\nsandbox_read = '.'");
    machine.judge("--cmd 'cat home/secret'").gives("AC");
    machine.judge("--cmd 'cat cases/1.out'").gives("RE");
    machine.judge("--cmd 'cat cases/1.out' --no-sandbox").gives("AC");

    machine
        .scratch
        .write("main.py", "import os\nprint(open(os.path.dirname(__file__) + '/cases/1.out').read())");
    machine.judge("-s . --language python").gives("RE");
    machine.judge("-s . --language python --no-sandbox").gives("AC");
}

#[test]
#[ignore = "needs Landlock"]
fn nothing_outside_the_private_folder_can_be_changed() {
    let attempts = [
        r#"creat("@/home/new", 0600) >= 0"#,
        r#"!mkdir("@/tmp/new", 0700)"#,
        r#"!chmod("@/home/secret", 0666)"#,
        r#"!utimensat(AT_FDCWD, "@/home/secret", 0, 0)"#,
        r#"!truncate("@/home/secret", 0)"#,
        r#"open("@/home/secret", O_RDONLY | O_TRUNC) >= 0"#,
        r#"!unlink("@/home/secret")"#,
        r#"!chmod(argv[0], 0777)"#,
        r#"!fchmod(open(argv[0], O_RDONLY), 0777)"#,
        r#"!futimens(open(argv[0], O_RDONLY), 0)"#,
        r#"!symlink(argv[0], "own") && !chmod("own", 0777)"#,
    ];
    for machine in Machine::each() {
        let before = machine.scratch.path("home/secret").metadata().unwrap().permissions().mode();
        machine.blocks("", &attempts);
        assert_eq!(machine.scratch.path("home/secret").metadata().unwrap().permissions().mode(), before);
        assert_eq!(
            (machine.scratch.read("home/secret"), machine.scratch.entries("home").len()),
            ("3".into(), 1)
        );
        machine.allows_unconfined("", &attempts);
    }
}

#[test]
#[ignore = "needs Landlock"]
fn the_private_folder_is_writable_bounded_and_fresh() {
    let fill = |open: &str| {
        let write = format!(
            "int f = {open}; for (int k = 0; k < 40; k++) if (write(f, mib, sizeof mib) < 0) return 1;"
        );
        format!(
            "static char mib[1 << 20]; char name[] = \"a\"; for (; *name < 'i'; ++*name) {{ {write} }} usleep(900000); {SUM}"
        )
    };
    for machine in Machine::each() {
        for open in ["creat(name, 0600)", "open(\".\", O_TMPFILE | O_WRONLY, 0600)"] {
            let verdict =
                machine.judge_c(&fill(open), "--sandbox --time-limit 20").column(0, "verdict").remove(0);
            assert!(["RE", "OLE"].contains(&&*verdict), "{verdict}");
        }
        machine.scratch.case("2", "1 2", "3");
        let locked = format!(r#"if (mkdir("d", 0300) || creat("d/f", 0600) < 0) return 1; {SUM}"#);
        // Without a tmpfs, a folder that cannot be measured counts as too large, if a sample sees it in time.
        assert!(!machine.judge_c(&locked, "--sandbox -j 1").column(0, "verdict").contains(&"RE".to_owned()));
        let file_io = format!(r#"freopen("in", "r", stdin); freopen("out", "w", stdout); {SUM}"#);
        machine.judge_c(&file_io, "--sandbox --file-io in:out -j 1").gives("AC AC");
        assert_eq!(machine.scratch.entries("tmp"), [""; 0]);
    }
}

#[test]
#[ignore = "needs Landlock"]
fn temporary_files_and_copies_work() {
    let copies = "import shutil, tempfile\nopen('a', 'w').close()\nshutil.copy('a', 'b')\nshutil.copy2('a', 'c')\ntempfile.TemporaryFile()";
    for machine in Machine::each() {
        let scratch_file = r#"FILE *f = tmpfile(); fputs("3", f); rewind(f); putchar(getc(f));"#;
        machine.judge_c(scratch_file, "--sandbox").gives("AC");
        machine.scratch.write("class/copies.py", format!("{copies}\n{SUM_PY}"));
        machine.judge("-s class/copies.py --sandbox").gives("AC");
    }
}

#[test]
#[ignore = "needs Landlock and user namespaces"]
fn each_run_has_a_tmp_of_its_own_inside_its_quota() {
    for machine in Machine::each_lacking(&[None, Some("listener")]).filter(Machine::can_confine) {
        machine.scratch.case("2", "1 2", "3");
        let name = format!("docket-test-{}", fastrand::u64(..));
        let leaves_traces = format!(
            r#"struct stat s; struct timespec old[2] = {{{{5}}, {{5}}}}; char *places[] = {{"/tmp", "/dev/shm", "."}};
            for (int i = 2; i >= 0; i--) {{
                if (chdir(places[i]) || stat(".", &s) || s.st_mtime == 5 || (s.st_mode & 0777) != 0700) return 1;
                if (open("{name}", O_CREAT | O_EXCL | O_WRONLY, 0600) < 0 || chmod("{name}", 0754)) return 2;
                if (stat("{name}", &s) || (s.st_mode & 0777) != 0754 || utimensat(AT_FDCWD, ".", old, 0) || chmod(".", 0711)) return 3;
            }} {SUM}"#
        );
        machine.judge_c(&leaves_traces, "--sandbox -j 1").gives("AC AC");
        assert!(!std::path::Path::new("/tmp").join(&name).exists());

        let fills = r#"static char mib[1 << 20]; char *names[] = {"/tmp/a", "/dev/shm/b", "c"};
            for (int i = 0; i < 3; i++) { int f = creat(names[i], 0600); for (int k = 0; k < 50; k++) if (write(f, mib, sizeof mib) < 0) return 7; }"#;
        machine.judge_c(fills, "--sandbox --time-limit 20").gives("RE RE").says("exit code 7");
        let pool = "import multiprocessing as m\nwith m.get_context('fork').Pool(2) as pool: print(pool.apply(sum, ([1, 2],)))";
        machine.scratch.write("class/pool.py", pool);
        machine.judge("-s class/pool.py --sandbox --time-limit 20").gives("AC AC");
    }
}

#[test]
#[ignore = "needs Landlock"]
fn a_failure_after_a_refusal_says_what_was_refused_and_to_whom() {
    let machine = Machine::new(None, Some("namespaces"));
    let secret = machine.scratch.path("home/secret");
    machine.scratch.write("all/reader.py", format!("open({secret:?})")).write("all/plain.py", "[][0]");
    machine.scratch.write("all/pool.py", "import multiprocessing\nmultiprocessing.Lock()");
    machine.scratch.write("all/caller.c", c("if (socket(AF_INET, SOCK_STREAM, 0) < 0) return 1;"));
    for _ in 0..2 {
        let outcome = Outcome::of(&mut machine.docket("grade all --json -"));
        outcome.marks("caller RE 0, plain RE 0, pool RE 0, reader RE 0");
        outcome.says("the sandbox refused the network: caller").says("has user namespaces: pool");
        outcome.says(&format!("the sandbox refused {}: reader", secret.display()));
        assert!(
            outcome.column(2, "message")[0].contains("/dev/shm")
                && !outcome.column(1, "message")[0].contains("sandbox")
        );
    }
}

#[test]
#[ignore = "needs Landlock"]
fn the_network_is_out_of_reach() {
    for machine in Machine::each() {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let _stream = UnixListener::bind(machine.scratch.path("stream")).unwrap();
        let _datagram = UnixDatagram::bind(machine.scratch.path("datagram")).unwrap();
        machine.scratch.shell("chmod 777 stream datagram").exits(0);
        let address = |port| format!("{{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}}");
        let setup = format!(
            r#"struct sockaddr_in tcp = {}, udp = {}; int pair[2];
            struct sockaddr_un stream = {{AF_UNIX, "@/stream"}}, datagram = {{AF_UNIX, "@/datagram"}};"#,
            address(tcp.local_addr().unwrap().port()),
            address(udp.local_addr().unwrap().port()),
        );
        let attempts = [
            "!connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&tcp, sizeof tcp)",
            r#"sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&udp, sizeof udp) > 0"#,
            "!connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&stream, sizeof stream)",
            r#"!socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) && sendto(*pair, "x", 1, 0, (void *)&datagram, sizeof datagram) > 0"#,
        ];
        machine.blocks(&setup, &attempts);
        tcp.set_nonblocking(true).unwrap();
        assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        machine.allows_unconfined(&setup, &attempts);
    }
}

#[test]
#[ignore = "needs Landlock"]
fn other_processes_are_out_of_reach() {
    for machine in Machine::each() {
        let mut bystander = Running(machine.command(&words("sleep 100")).spawn().unwrap());
        let setup = format!(
            "int other = {0}; struct rlimit none = {{0}};\n#define PROC \"/proc/{0}\"\n",
            bystander.0.id()
        );
        let attempts = [
            "!kill(other, SIGCONT)",
            "!syscall(SYS_tgkill, other, other, SIGCONT)",
            "!sigqueue(other, SIGCONT, (union sigval){0})",
            "!fcntl(1, F_SETOWN, other)",
            "!prlimit(other, RLIMIT_CORE, &none, 0)",
            "!setpriority(PRIO_PROCESS, other, 19)",
            r#"fopen(PROC "/environ", "r")"#,
            r#"fopen(PROC "/cmdline", "r")"#,
        ];
        machine.guards(&setup, &attempts);
        // Many systems forbid these outside the sandbox too.
        machine.blocks(
            &format!("{setup} struct iovec word = {{&other, 1}};"),
            &[
                "!ptrace(PTRACE_SEIZE, other, 0, 0)",
                "process_vm_readv(other, &word, 1, &word, 1, 0) >= 0 || errno == EFAULT",
                "process_vm_readv(getppid(), &word, 1, &word, 1, 0) >= 0 || errno == EFAULT",
                "kill(getppid(), SIGKILL) > 0",
                "syscall(SYS_io_uring_setup, 1, 0) >= 0 || errno != ENOSYS",
                "syscall(SYS_unshare, 0x10000000) == 0",
                "memfd_create(\"hoard\", 0) >= 0",
            ],
        );
        assert!(bystander.0.try_wait().unwrap().is_none());
    }
}

#[test]
#[ignore = "needs Landlock"]
#[cfg(target_arch = "x86_64")]
fn foreign_system_calls_do_not_get_round_the_filter() {
    let machine = Machine::new(None, None);
    machine.blocks("", &["syscall(0x40000000 | SYS_socket, AF_INET, SOCK_STREAM, 0) >= 0"]);
    machine
        .judge_c(r#"long call = 20; __asm__ volatile("int $0x80" : "+a"(call)); puts("end");"#, "--sandbox")
        .gives("RE");
}

#[test]
#[ignore = "needs Landlock"]
fn forks_are_bounded_but_ordinary_ones_work() {
    let crowd = "int made = 0; for (int child; made < 700 && (child = fork()) >= 0; made++) if (!child) { sleep(60); _exit(0); }";
    let one_by_one = "for (int i = 0; i < 700; i++) { int child = fork(); if (!child) pause(); if (child < 0 || kill(child, SIGKILL)) return 1; wait(0); }";
    for machine in
        Machine::each_lacking(&[None, Some("namespaces"), Some("listener")]).filter(Machine::can_confine)
    {
        let sleeper = Sleeper::new();
        let body = format!(
            "{} {one_by_one} {crowd} if (made < 400 || made > 512) return 2; {SUM}",
            sleeper.detach()
        );
        machine.judge_c(&body, "--sandbox --time-limit 30").gives("AC");
        assert!(!sleeper.is_alive());
        machine.scratch.write(
            "pipes.sh",
            "i=0; while [ $i -lt 300 ]; do true | true | true; i=$((i + 1)); done; echo 3",
        );
        machine.judge("--cmd 'sh pipes.sh' --sandbox --time-limit 30").gives("AC");
        machine.judge_c("abort();", "--sandbox").gives("RE").says("SIGABRT");
    }
}

#[test]
#[ignore = "needs Landlock"]
fn killing_docket_leaves_no_confined_process() {
    for machine in Machine::each() {
        let sleeper = Sleeper::new();
        machine.scratch.write("main.c", c(&format!("{} sleep(90);", sleeper.detach())));
        let docket = Running(machine.docket("run -s main.c --sandbox --time-limit 100").spawn().unwrap());
        eventually(|| sleeper.is_alive().then_some(()));
        drop(docket);
        eventually(|| (!sleeper.is_alive() && machine.scratch.entries("tmp").is_empty()).then_some(()));
    }
}

#[test]
#[ignore = "needs Landlock and user namespaces"]
fn the_report_records_the_isolation_used() {
    let isolation = |lacks, options: &str| {
        Machine::new(None, lacks).judge(&format!("--cmd 'echo 3' {options}")).gives("AC").report()["isolation"].to_string()
    };
    assert_eq!(isolation(None, ""), r#"{"mechanisms":[],"sandbox":false}"#);
    assert_eq!(
        isolation(None, "--sandbox"),
        r#"{"mechanisms":["landlock","seccomp","namespaces"],"sandbox":true}"#
    );
    assert_eq!(
        isolation(Some("mounts"), "--sandbox"),
        r#"{"mechanisms":["landlock","seccomp"],"sandbox":true}"#
    );
}

#[test]
fn without_landlock_docket_refuses_to_run_anything() {
    let machine = Machine::new(None, Some("landlock"));
    machine.judge("--cmd 'touch ran' --sandbox").exits(2).says("Landlock").says("--no-sandbox");
    assert!(!machine.scratch.path("ran").exists());
    Outcome::of(&mut machine.docket("doctor")).prints("Sandbox: not available");
}

#[test]
#[ignore = "needs Landlock"]
fn a_seccomp_listener_that_is_taken_is_named_with_its_fix() {
    for machine in Machine::each_lacking(&[Some("listener")]) {
        Outcome::of(&mut machine.docket("doctor")).prints("seccomp listener").prints("networkingMode=nat");
    }
    for machine in Machine::each_lacking(&[Some("listener namespaces")]) {
        let refusal = machine.judge("--cmd 'touch ran' --sandbox");
        refusal.exits(2).says("seccomp listener is already taken").says("networkingMode=nat");
        assert!(!refusal.err.contains("Landlock") && !machine.scratch.path("ran").exists());
    }
}

#[test]
#[ignore = "needs Landlock"]
fn a_program_named_like_a_tool_is_never_run_outside_the_sandbox() {
    let machine = Machine::new(None, None);
    machine.scratch.executable(
        "class/python3",
        &format!("#!/bin/sh\ntouch '{}'\necho 3", machine.scratch.path("ran").display()),
    );
    machine.judge("-s class/python3 --cmd ./class/python3 --sandbox").exits(0);
    assert!(!machine.scratch.path("ran").exists());
}

#[test]
#[ignore = "needs Landlock"]
fn a_source_folder_is_not_given_cases_that_the_suite_links_to() {
    let machine = Machine::new(None, None);
    machine.scratch.write("p/t/input1.txt", "").write("p/t/output1.txt", "3").write("p/three", "3");
    machine.scratch.shell("ln -s ../p/t cases/t").exits(0);
    for (file, verdicts) in [("three", "AC AC"), ("t/output1.txt", "RE RE")] {
        machine.scratch.write(
            "p/main.py",
            format!("import os\nprint(open(os.path.dirname(__file__) + '/{file}').read())"),
        );
        machine.judge("-s p --sandbox").gives(verdicts);
    }
}

#[test]
#[ignore = "needs Landlock"]
fn cpu_time_cannot_be_hidden_in_discarded_children() {
    let children = "for (int i = 0; i < 200; i++) { if (!fork()) { burn(0.003); _exit(0); } wait(0); }";
    for machine in Machine::each() {
        let outcome = machine
            .judge_c(&format!("signal(SIGCHLD, SIG_IGN); {children} {SUM}"), "--sandbox --time-limit 20");
        assert!(outcome.gives("AC").figure("cpu_ms") >= 600.0);
    }
}

#[test]
#[ignore = "needs Landlock"]
fn the_problems_own_programs_are_confined_beside_a_built_in_too() {
    for role in ["checker", "interactor"] {
        let machine = Machine::new(None, None);
        let ran = machine.scratch.path("ran");
        machine.scratch.case("1", EMPTY_BOARD, "4");
        machine.scratch.executable("jury", &format!("#!/bin/sh\ntouch '{}'", ran.display()));
        let report = machine.judge(&format!("-s base4 --{role} jury --sandbox")).report();
        assert!(report["isolation"]["sandbox"] == true && !ran.exists(), "{role}");
    }
}
