use serde_json::Value;

use super::harness::*;
use crate::support::*;

/// Holds a NATS server, and a scratch folder that stands in for the workers' machine.
struct Farm {
    nats: Daemon,
    address: String,
    elsewhere: Scratch,
}

impl Farm {
    fn new() -> Self {
        let (address, elsewhere) = (own_address(), Scratch::new());
        Self { nats: elsewhere.nats(&address, ""), address, elsewhere }
    }

    fn worker(&self) -> Daemon {
        self.elsewhere.worker(&self.address, "-j 1")
    }

    fn start(&self, scratch: &Scratch, arguments: &str) -> Daemon {
        Daemon::start(scratch.command(DOCKET).args(words(arguments)).args(["--nats", &self.address]))
    }

    /// Asserts that a command gives the same report and exit code here and on the workers, and returns the second.
    #[track_caller]
    fn agrees(&self, scratch: &Scratch, arguments: &str) -> Outcome {
        let local = scratch.docket(&format!("{arguments} --json -"));
        let spread = scratch.docket(&format!("{arguments} --json - --nats {}", self.address));
        assert_eq!(
            (spread.code, steady(spread.report())),
            (local.code, steady(local.report())),
            "{arguments}"
        );
        assert!(results(&spread.report()).all(|case| case["worker"].is_string() || case["cpu_ms"].is_null()));
        assert!(results(&spread.report()).any(|case| case["worker"].is_string()), "{arguments}");
        spread
    }
}

fn results(report: &Value) -> impl Iterator<Item = &Value> {
    report["runs"].as_array().unwrap().iter().flat_map(|run| run["cases"].as_array().unwrap())
}

/// Removes what differs from one run to the next.
fn steady(value: Value) -> Value {
    const MEASURED: [&str; 7] =
        ["cpu_ms", "wall_ms", "memory_kib", "retried", "worker", "isolation", "ranking"];
    let is_of_speed =
        |item: &Value| item.as_str().is_some_and(|note| note.contains("the workers' speeds differ"));
    match value {
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(name, _)| !MEASURED.contains(&name.as_str()));
            kept.map(|(name, value)| (name, steady(value))).collect()
        }
        Value::Array(items) => items.into_iter().filter(|item| !is_of_speed(item)).map(steady).collect(),
        other => other,
    }
}

fn sums(count: usize) -> Scratch {
    let scratch = Scratch::new();
    (0..count).for_each(|case| {
        _ = scratch.case(&case.to_string(), format!("{case} 1\n"), format!("{}\n", case + 1))
    });
    scratch
}

fn fetched_bytes(worker: &Daemon) -> u64 {
    worker.log().lines().filter_map(|line| line.split_once("bytes=")?.1.parse::<u64>().ok()).sum()
}

#[test]
#[ignore = "needs nats-server"]
fn a_run_on_workers_gives_the_report_of_a_local_one() {
    let (scratch, farm) = (sums(12), Farm::new());
    let _workers = [farm.worker(), farm.worker()];
    scratch.case("7", "7 1\r\n", "9\n").write("cases/lone.in", "1 1\n");
    scratch.files(&[
        ("lib/add.h", "#define ADD(a, b) ((a) + (b))\n"),
        ("src/sum.c", &format!("#include \"../lib/add.h\"\n{}", c(r#"long a, b; scanf("%ld %ld", &a, &b); printf("%ld\n", ADD(a, b) + (argc > 1 ? atoi(argv[1]) : 0));"#))),
        ("broken.c", "int main( {"),
        ("ready/3.out", "4"),
    ]);
    let spread = farm.agrees(&scratch, "run -s src/sum.c -s broken.c --outputs ready --cmd 'echo 4'");
    assert_eq!(spread.report()["isolation"]["sandbox"], true);
    assert!(!spread.err.contains(&farm.address));
    farm.agrees(&scratch, "run -s src/sum.c --args '{k}' --param k=0,1 --fail-fast --filter '[0-9]*'")
        .gives("AC AC AC AC AC AC AC WA SKIP SKIP SKIP SKIP");

    scratch.write("py/main.py", "import helper\nprint(helper.total(input()))\n");
    scratch.write("py/helper.py", "def total(line): return sum(map(int, line.split()))\n");
    scratch
        .judge(&format!("-s py/main.py --filter 2 --save-outputs kept --nats {}", farm.address))
        .gives("AC");
    assert_eq!(scratch.read("kept/2.out"), "3\n");

    scratch.write("py/nested.py", "from p.n import total\nprint(total(input()))");
    scratch.files(&[("py/p/__init__.py", ""), ("py/p/n.py", "from helper import total")]);
    scratch.shell("ln -s py/nested.py link.py").exits(0);
    scratch.judge(&format!("-s link.py --filter 2 --nats {}", farm.address)).gives("AC");

    for command in ["python3 py/main.py", "python3 -m py.main", "sh -c \"cat <lib/add.h\"", "./src/sum.c"] {
        let refused = scratch.docket(&format!("run --cmd '{command}' --nats {}", farm.address));
        refused.exits(2).says("which is on this machine only");
    }
    let by_variable =
        scratch.shell(&format!("DOCKET_NATS={} $DOCKET run --cmd 'echo 4' --json -", farm.address));
    assert!(!by_variable.out.contains("\"worker\""));
}

#[test]
#[ignore = "needs nats-server"]
fn classes_packages_and_unit_tests_are_judged_as_they_are_here() {
    let farm = Farm::new();
    let _worker = farm.elsewhere.worker(&farm.address, "-j 2");
    let class = Scratch::new();
    class.copy_in("examples/arguments");
    farm.agrees(&class, "grade submissions");
    class.docket(&format!("grade submissions --nats {}", farm.address)).prints("reused");
    farm.agrees(&crate::unit_tests::gcd_tests(), "grade submissions");

    let scratch = Scratch::new();
    let checker =
        "#!/bin/sh\nread n; [ $n = $(cat $2) ] && exit 42; echo no > $3/judgemessage.txt; exit 43\n";
    scratch.executable("pack/output_validators/v/run", checker).files(&[
        ("pack/problem.yaml", "name: Sum\nvalidation: custom\n"),
        ("pack/submissions/accepted/a.c", &c(SUM)),
        ("pack/submissions/wrong_answer/b.c", &c("puts(\"3\");")),
        ("pack/data/secret/1.in", "1 2\n"),
        ("pack/data/secret/1.ans", "3\n"),
        ("pack/data/secret/2.in", "2 2\n"),
        ("pack/data/secret/2.ans", "4\n"),
        ("pack/data/secret/3.in", "2 3\n"),
        ("pack/data/secret/3.ans", "6\n"),
    ]);
    farm.agrees(&scratch, "validate pack --strict --time-limit 5").says("against the answer file");
    let derived = scratch.docket(&format!("validate pack --json - --nats {}", farm.address));
    assert_eq!(
        derived.report()["runs"][1]["limits"],
        derived.says("the time limit is 1s").report()["runs"][0]["limits"]
    );

    let talk = "import sys\nprint('1 2', flush=True)\nsys.exit(0 if input() == '3' else 1)\n";
    scratch.case("1", "", "").write("talk.py", talk).write("sum.c", c(SUM));
    scratch
        .judge(&format!("-s sum.c --interactor talk.py --transcript talks --nats {}", farm.address))
        .gives("AC");
    assert!(scratch.read("talks/1.interaction").contains("1 2"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_changed_case_costs_only_its_own_transfer() {
    let (scratch, farm) = (Scratch::new(), Farm::new());
    let worker = farm.worker();
    let write = |name: &str, mark: &str, length| {
        _ = scratch.case(name, format!("1 2 {mark}{}\n", "0".repeat(length)), "3\n")
    };
    write("a", "a", 2_000_000);
    write("b", "b", 100_000);
    scratch.write("sum.c", c(SUM));
    let server = scratch.serve(&format!("--nats {}", farm.address));
    let run = || _ = scratch.judge(&format!("-s sum.c --nats {}", farm.address)).gives("AC AC");
    let submit = || assert_eq!(server.verdict(server.submit("ann", "a.c", c(SUM)).id()), "AC");
    let cost = |work: &dyn Fn()| {
        let before = fetched_bytes(&worker);
        work();
        (fetched_bytes(&worker) - before) / 100_000
    };
    assert_eq!([cost(&run), cost(&run), cost(&submit)], [21, 0, 0]);
    write("b", "c", 100_000);
    assert_eq!(cost(&run), 1);
    write("b", "d", 100_000);
    assert_eq!(cost(&submit), 1);
}

#[test]
#[ignore = "needs nats-server"]
fn a_run_waits_for_workers_and_outlasts_their_deaths_and_that_of_nats() {
    let (scratch, Farm { nats, address, elsewhere }) = (sums(30), Farm::new());
    // A server sets how long JetStream waits for a silent worker.
    let server = scratch.serve(&format!("--nats {address} --worker-timeout 1s"));
    scratch.write("slow.c", c(&format!("usleep(100000); {SUM}")));
    let arguments =
        ["run", "-s", "slow.c", "--json", "report.json", "--save-outputs", "kept", "--nats", &address];
    let mut run = Daemon::start(scratch.command(DOCKET).args(arguments));
    run.wait_for("waiting for a worker: none has answered");
    drop(server);
    let progress =
        |beyond: usize| eventually(|| Some(scratch.entries("kept").len()).filter(|&count| count > beyond));
    let first = elsewhere.worker(&address, "-j 1");
    let judged = progress(0);
    drop(first);
    let _second = elsewhere.worker(&address, "-j 1");
    progress(judged);
    drop(nats);
    std::fs::remove_dir_all(elsewhere.path("nats")).unwrap();
    let _nats = elsewhere.nats(&address, "");
    assert_eq!(run.wait(), Some(0));
    let report: Value = serde_json::from_str(&scratch.read("report.json")).unwrap();
    assert_eq!(results(&report).filter(|case| case["verdict"] == "AC").count(), 30);
}

#[test]
#[ignore = "needs nats-server"]
fn the_jobs_of_a_client_that_is_interrupted_or_killed_are_dropped() {
    let (scratch, farm, sleeper) = (sums(20), Farm::new(), Sleeper::new());
    let _worker = farm.worker();
    let sleeps = format!("run --cmd 'sleep {}' --time-limit 60 --json report.json", sleeper.0);
    for is_killed in [false, true] {
        let mut run = farm.start(&scratch, &sleeps);
        eventually(|| sleeper.is_alive().then_some(()));
        assert!(is_killed || run.terminate() == Some(143));
        drop(run);
        // The one worker is free for this only once it has dropped all the others.
        scratch.judge(&format!("--cmd 'echo 1' --filter 0 --nats {}", farm.address)).gives("AC");
    }
    let report: Value = serde_json::from_str(&scratch.read("report.json")).unwrap();
    assert!(report["complete"] == false && results(&report).all(|case| case["verdict"] == "SKIP"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_without_the_compiler_declines_and_the_run_says_if_all_do() {
    let (scratch, farm) = (sums(8), Farm::new());
    scratch.write("sum.c", c(SUM));
    let mut command = farm.elsewhere.command(DOCKET);
    let mut bare = Daemon::start(command.env("PATH", "/nowhere").args(["worker", "--nats", &farm.address]));
    bare.wait_for("started");
    let mut server = scratch.serve(&format!("--nats {}", farm.address));
    let id = server.submit("ann", "a.c", c(SUM)).id();
    assert!(server.daemon.wait_for("a worker declined").contains("c is not installed"));
    let run = || scratch.judge(&format!("-s sum.c --nats {}", farm.address));
    run().exits(2).says("every worker declined it").says("`gcc` was not found");
    assert_eq!(server.submission(id)["run"], Value::Null);
    let _able = farm.worker();
    run().exits(0);
    assert_eq!(server.verdict(id), "AC");
}

#[test]
#[ignore = "needs nats-server"]
fn a_long_batch_keeps_neither_another_nor_the_service_waiting() {
    let (scratch, farm) = (sums(1000), Farm::new());
    let _worker = farm.elsewhere.worker(&farm.address, "-j 2");
    let mut long = farm.start(&scratch, "run --cmd 'sleep 0.5' --save-outputs kept");
    let server = scratch.serve(&format!("--nats {} --filter 1", farm.address));
    eventually(|| scratch.path("kept/0.out").exists().then_some(()));
    let id = server.submit("ann", "a.c", c(SUM)).id();
    scratch.judge(&format!("--cmd 'echo 1' --filter 0 --nats {}", farm.address)).gives("AC");
    assert_eq!((server.verdict(id).as_str(), long.terminate()), ("AC", Some(143)));
    drop(farm.nats);
    scratch
        .docket(&format!("run --cmd true --nats {}", farm.address))
        .exits(2)
        .says("cannot connect to NATS");
}
