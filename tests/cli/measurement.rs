//! Tests limits, measurements, and the clean-up after a run.

use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;

const LIMITS: &str = "--time-limit 300ms --memory-limit 64MiB --output-limit 1MiB";

fn judged(body: &str) -> Outcome {
    Scratch::sums().judge_c(body, LIMITS)
}

#[test]
fn the_time_limit_holds_for_the_whole_tree() {
    judged("burn(20);").gives("TLE").says("more than 300ms of CPU time");
    judged("sleep(60);").gives("TLE").says("wall clock");
    let workers = "for (int i = 0; i < 4; i++) if (!fork()) { burn(0.2); _exit(0); } while (wait(0) > 0);";
    judged(&format!("{workers} {SUM}")).gives("TLE");
    judged(&format!("signal(SIGCHLD, SIG_IGN); {workers} {SUM}")).gives("TLE");
}

#[test]
fn the_memory_limit_holds_for_the_whole_tree() {
    let judged = |body: &str| Scratch::sums().judge_c(body, "--memory-limit 64MiB");
    judged(&format!("touch(100); {SUM}")).gives("MLE");
    judged("for (int i = 0; i < 3; i++) if (!fork()) { touch(30); sleep(60); } wait(0);").gives("MLE");
    judged("descend(3000000);").gives("MLE");
}

#[test]
fn shared_memory_counts_once() {
    let judged = |body: &str| {
        Scratch::sums().judge_c(&format!("touch(40); {body} while (wait(0) > 0); {SUM}"), "--memory-limit 64")
    };
    judged("for (int i = 0; i < 3; i++) if (!fork()) { usleep(200000); _exit(0); }").gives("AC");
    judged("if (!vfork()) { usleep(200000); _exit(0); }").gives("AC");
}

#[test]
fn the_stack_may_use_the_memory_limit() {
    Scratch::sums()
        .judge_c(&format!("if (descend(1000000)) return 1; {SUM}"), "--memory-limit 256")
        .gives("AC");
}

#[test]
fn the_output_limit_is_exact() {
    let scratch = Scratch::sums();
    scratch.judge("--cmd 'printf %1024s 3' --output-limit 1KiB").gives("AC");
    scratch.judge("--cmd 'printf %1025s 3' --output-limit 1KiB").gives("OLE").says("more than 1KiB");
    scratch.judge("--cmd 'head -c 100000000 /dev/zero' --output-limit 1MiB").gives("OLE");
}

#[test]
fn a_crash_names_its_cause_and_the_end_of_stderr() {
    judged("*(volatile int *)0 = 1;").gives("RE").says("killed by SIGSEGV");
    let flood = r#"static char line[1 << 16]; memset(line, '\n', sizeof line); for (int i = 0; i < 3000; i++) write(2, line, sizeof line);"#;
    let outcome = Scratch::sums()
        .judge_c(&format!(r#"{SUM} {flood} fputs("last words", stderr); return 3;"#), "--time-limit 20");
    assert_eq!(
        outcome.gives("RE").message(),
        "exit code 3\n[...]\nlast words\nthe output is right, but a program must exit with 0"
    );
}

#[test]
fn figures_are_the_programs_own() {
    let judged = |body: &str| Scratch::sums().judge_c(&format!("{body} {SUM}"), "");
    // The launcher's own data is the least that can be measured, and an unoptimised build has twice as much.
    let floor = if cfg!(debug_assertions) { 7168.0 } else { 4096.0 };
    assert!(judged("").figure("memory_kib") < floor);
    assert!((100.0..104.0).contains(&(judged("touch(100);").figure("memory_kib") / 1024.0)));
    assert!((300.0..330.0).contains(&judged("burn(0.3);").figure("cpu_ms")));
    let orphan = "int p[2]; pipe(p); if (!fork()) { if (!fork()) burn(0.3); _exit(0); } close(p[1]); read(p[0], p, 1);";
    assert!((300.0..330.0).contains(&judged(orphan).figure("cpu_ms")));
    let asleep = judged("usleep(300000);");
    assert!(asleep.figure("cpu_ms") < 100.0 && asleep.figure("wall_ms") >= 300.0);
}

#[test]
fn a_near_miss_is_tried_again_before_it_is_blamed() {
    let scratch = Scratch::sums();
    let slow_once = format!(r#"if (!mkdir("{}", 0700)) burn(0.55); {SUM}"#, scratch.path("tried").display());
    let report = scratch.judge_c(&slow_once, "--time-limit 500ms").gives("AC").report();
    assert_eq!(report["runs"][0]["cases"][0]["retried"], true);
    scratch.judge_c(&format!("burn(0.55); {SUM}"), "--time-limit 500ms").gives("TLE");
}

#[test]
fn a_crowded_core_causes_no_false_time_limit() {
    // This thread's children inherit its one core. Together they need twice the wall-clock limit.
    let mut one_core = rustix::thread::CpuSet::new();
    one_core.set(rustix::thread::sched_getcpu());
    rustix::thread::sched_setaffinity(None, &one_core).unwrap();
    let scratch = Scratch::new();
    for name in 0..20 {
        scratch.case(&name.to_string(), "1 2", "3");
    }
    scratch.judge_c(&format!("burn(0.15); {SUM}"), "--time-limit 250ms -j 20").exits(0);
}

#[test]
fn dockets_own_failure_is_a_judge_error() {
    let scratch = Scratch::sums();
    scratch.executable("no-shebang", "echo 3").executable("no-interpreter", "#!/absent\n").write("plain", "");
    scratch.judge("-s no-shebang").gives("JE").exits(2).says("without a #! line");
    scratch.judge("-s no-interpreter").gives("JE").says("interpreter");
    scratch.judge("-s plain").gives("JE").says("chmod +x");
    scratch.judge("--cmd no-such-program").gives("JE").says("was not found");
    scratch.shell("TMPDIR=absent $DOCKET run --cmd 'echo 3' --json -").gives("JE").says("set TMPDIR");
    scratch
        .shell("ulimit -f 1; $DOCKET run --cmd 'printf %9000s 3' --json -")
        .gives("JE")
        .says("cannot store");
    let codes: Vec<i32> = (4..24)
        .map(|limit| scratch.shell(&format!("ulimit -n {limit}; exec $DOCKET run --cmd 'echo 3'")).code)
        .collect();
    assert!(codes.contains(&2) && codes.last() == Some(&0) && !codes.contains(&1), "{codes:?}");
}

#[test]
#[ignore = "needs user namespaces"]
fn a_full_disk_is_a_judge_error() {
    let scratch = Scratch::sums();
    scratch
        .write("main.c", c(SUM))
        .write("io.py", "open('out', 'w').write('3' + ' ' * 999999)")
        .write("cache/keep", "");
    let on_full = |folder: &str, options: &str| {
        let mount = format!("mount -t tmpfs -o size=4k tmpfs {folder}");
        scratch.shell(&format!("unshare -Urm sh -c '{mount} && $DOCKET run --json - {options}'"))
    };
    on_full("cache", "-s main.c").gives("JE").says("is full");
    on_full("tmp", "-s main.c").gives("JE");
    scratch.write("unnamed.py", "import tempfile; tempfile.TemporaryFile().write(bytes(999999))");
    on_full("tmp", "-s unnamed.py").gives("JE").says("is full");
    on_full("tmp", "-s io.py --file-io in:out").gives("JE").says("is full");
}

#[test]
#[ignore = "needs user namespaces"]
fn a_failed_write_that_the_program_ignores_is_no_wrong_answer() {
    let scratch = Scratch::sums();
    let spills = r#"static char kib[1024]; int f = creat("spill", 0600), n = 0;
        for (int i = 0; i < 3 << 10; i++) n += write(f, kib, 1024) == 1024; unlink("spill"); printf("%d", n >> 10);"#;
    scratch.judge_c(spills, "").gives("AC");
    scratch.write("wrong.py", "print(4)");
    // With two jobs, wrong.py could start while main.c has the disk full, and would rightly get JE too.
    let script = "mount -t tmpfs -o size=2m tmpfs tmp && $DOCKET run --json - -j 1 -s main.c -s wrong.py";
    let outcome = scratch.shell(&format!("unshare -Urm sh -c '{script}'"));
    outcome.marks("main.c JE 0, wrong.py WA 0").says("set TMPDIR");
}

#[test]
fn a_pause_of_the_whole_tree_is_no_time_limit() {
    let scratch = Scratch::sums();
    let started = scratch.path("started");
    scratch.write(
        "main.c",
        c(&format!("creat({started:?}, 0600); for (int i = 0; i < 60; i++) usleep(10000); {SUM}")),
    );
    let mut docket = scratch.start("run -s main.c --time-limit 200ms --json report.json");
    eventually(|| started.exists().then_some(()));
    let mut tree = vec![docket.0.id().to_string()];
    for next in 0..20 {
        let Some(id) = tree.get(next) else { break };
        let children = scratch.shell(&format!("cat /proc/{id}/task/*/children")).out;
        tree.extend(children.split_whitespace().map(str::to_owned));
    }
    let tree = tree.join(" ");
    scratch.shell(&format!("kill -STOP {tree}; sleep 2; kill -CONT {tree}"));
    assert!(docket.0.wait().unwrap().success(), "{}", scratch.read("report.json"));
}

#[test]
fn nothing_is_left_behind_and_each_run_starts_afresh() {
    let (scratch, sleeper) = (Scratch::sums(), Sleeper::new());
    scratch.case("2", "1 2", "3");
    let litter = r#"if (mkdir("d", 0700) || creat("d/f", 0) < 0 || chmod("d", 0) || system("mktemp >&2") || chmod(".", 0500)) return 1;"#;
    scratch.judge_c(&format!("{litter} {} {SUM}", sleeper.detach()), "-j 1").gives("AC AC");
    assert!(!sleeper.is_alive());
    assert_eq!(scratch.entries("tmp"), [""; 0]);
}

#[test]
fn a_program_that_attacks_its_launcher_costs_only_its_own_case() {
    for signal in ["SIGKILL", "SIGSTOP"] {
        let (scratch, sleeper) = (Scratch::sums(), Sleeper::new());
        scratch.case("0", "x", "3");
        let attack = format!(
            "if (getchar() == 'x') {{ {} kill(getppid(), {signal}); sleep(60); }} puts(\"3\");",
            sleeper.detach()
        );
        scratch.judge_c(&attack, "-j 1").gives("JE AC");
        assert!(!sleeper.is_alive());
        assert_eq!(scratch.entries("tmp"), [""; 0]);
    }
}

/// Signals docket while its second case is running, and returns its exit code.
fn signalled(scratch: &Scratch, signal: Signal) -> Option<i32> {
    let sleeper = Sleeper::new();
    scratch.case("2", "x", "3").case("3", "1 2", "3");
    scratch.write(
        "main.c",
        c(&format!("if (getchar() == 'x') {{ {} sleep(90); }} puts(\"3\");", sleeper.detach())),
    );
    let mut docket = scratch.start("run -s main.c -j 1 --time-limit 100 --json r.json");
    eventually(|| sleeper.is_alive().then_some(()));
    kill_process(Pid::from_child(&docket.0), signal).unwrap();
    let status = eventually(|| docket.0.try_wait().unwrap());
    eventually(|| (!sleeper.is_alive() && scratch.entries("tmp").is_empty()).then_some(()));
    status.code()
}

#[test]
fn an_interrupt_still_writes_the_report() {
    for (signal, code) in [(Signal::HUP, 129), (Signal::INT, 130), (Signal::TERM, 143)] {
        let scratch = Scratch::sums();
        assert_eq!(signalled(&scratch, signal), Some(code));
        let report = scratch.shell("cat r.json").gives("AC SKIP SKIP").report();
        assert_eq!((&report["complete"], &report["runs"][0]["verdict"]), (&false.into(), &"SKIP".into()));
    }
}

#[test]
fn under_nohup_a_hang_up_changes_nothing() {
    let scratch = Scratch::sums();
    scratch.write("a.sh", "kill -HUP $(cat pid); sleep 0.2; echo 3");
    scratch.shell("echo $$ > pid; exec nohup $DOCKET run --cmd 'sh a.sh' --json -").exits(0).gives("AC");
}

#[test]
fn killing_docket_leaves_no_process() {
    assert_eq!(signalled(&Scratch::sums(), Signal::KILL), None);
}

#[test]
fn file_io_stands_in_for_the_standard_streams() {
    let scratch = Scratch::sums();
    let judged = |body: &str| scratch.judge_c(body, "--file-io sum.in:sum.out --output-limit 1MiB");
    judged(&format!(
        r#"puts("noise"); freopen("sum.in", "r", stdin); freopen("sum.out", "w", stdout); {SUM}"#
    ))
    .gives("AC");
    judged(r#"puts("3");"#).gives("WA").says("did not write");
    judged(&format!(r#"symlink("{}", "sum.out");"#, scratch.path("cases/1.out").display())).gives("WA");
    judged(r#"mkfifo("sum.out", 0600);"#).gives("WA");
    judged(r#"ftruncate(creat("sum.out", 0600), 2 << 20);"#).gives("OLE");
    scratch
        .write("copy.sh", "echo 3 > sum.out")
        .judge("--cmd 'sh copy.sh' --file-io sum.in:sum.out")
        .gives("AC");
    assert!(!scratch.path("sum.out").exists());
    scratch.judge("--cmd cat --file-io ../a:b").exits(2).says("two different file names");
}

#[test]
fn a_command_under_file_io_never_touches_the_users_files_of_those_names() {
    let scratch = Scratch::sums();
    scratch
        .write("in", "old")
        .write("out", "old")
        .write("lib/sum.awk", "{ print $1 + $2 }")
        .write("go.sh", "awk -f $1/sum.awk $2 > $3");
    scratch.judge("--cmd 'sh go.sh lib in ./out' --file-io in:out").gives("AC");
    assert_eq!(scratch.read("out"), "old");
}

#[test]
fn an_inherited_ulimit_is_not_the_solvers_fault() {
    let scratch = Scratch::sums();
    scratch
        .write("deep.c", c(&format!("descend(1000000); {SUM}")))
        .write("slow.c", c(&format!("burn(1.3); {SUM}")));
    scratch.judge("-s deep.c -s slow.c --time-limit 5").exits(0);
    let under = |limit: &str, source: &str| {
        scratch.shell(&format!("ulimit {limit}; $DOCKET run -s {source} --time-limit 5 --json -"))
    };
    under("-s 8192", "deep.c").gives("JE").says("ulimit -s");
    under("-t 1", "slow.c").gives("JE").says("ulimit -t");
    under("-v 4000000", "deep.c").says("ulimit -v");
}

#[test]
fn threads_start_under_a_memory_limit_larger_than_the_machine() {
    let thread = "pthread_t thread; if (pthread_create(&thread, 0, (void *)getpid, 0)) return 1;";
    Scratch::sums().judge_c(&format!("{thread} {SUM}"), "--memory-limit 1TiB").gives("AC");
}

#[test]
fn discarded_children_are_noted() {
    let body =
        format!("signal(SIGCHLD, SIG_IGN); if (!fork()) {{ usleep(300000); _exit(0); }} wait(0); {SUM}");
    Scratch::sums().judge_c(&body, "").gives("AC").says("CPU time is too low");
}
