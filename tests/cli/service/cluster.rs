use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::Value;

use super::harness::*;
use crate::support::*;

/// Holds a server, its NATS, and a separate scratch folder that stands in for the workers' machine.
struct Cluster {
    server: Server,
    nats: Daemon,
    address: String,
    elsewhere: Scratch,
}

impl Cluster {
    fn new(scratch: &Scratch, arguments: &str) -> Self {
        let (address, elsewhere) = (own_address(), Scratch::new());
        let nats = elsewhere.nats(&address, "");
        Self {
            server: scratch.serve(&format!("--nats nats://{address} {arguments}")),
            nats,
            address,
            elsewhere,
        }
    }

    fn worker(&self) -> Daemon {
        self.elsewhere.worker(&self.address, "-j 1")
    }
}

fn outline(run: &Value) -> String {
    let cases = run["cases"].as_array().unwrap().iter().map(|case| {
        format!(
            "{} {} {}",
            case["name"],
            case["verdict"],
            case["message"].as_str().unwrap().lines().next().unwrap_or_default()
        )
    });
    format!("{} {} {:?}", run["score"], run["limits"], Vec::from_iter(cases))
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_judges_as_grade_does_from_what_the_server_sends() {
    let scratch = Scratch::new();
    scratch
        .write("plain/a/q1.txt", "1 2\n")
        .write("plain/a/r1.txt", "3.01\n")
        .write("plain/b/q2.txt", "1 1\r\n")
        .write("plain/b/r2.txt", "9\n");
    scratch.write("own.toml", "cases = 'plain'\n[layout]\ninput = 'q*.txt'\nanswer = 'r*.txt'\n[limits]\ntime = 1.5\n[languages.python]\ntime_multiplier = 2\n[groups.a]\ncases = 'a/*'\npoints = 7");
    scratch.zip("suite.zip", "add('1.in', '1 2'); add('1.out', '3'); add('2.in', '1 2'); add('2.out', '4')");
    scratch
        .write("jury/words.h", "#define WORDS \"from a header\"")
        .write("jury/extra.txt", "5")
        .write("testlib.h", "");
    let check = r#"int n = 0; FILE *f = fopen(argv[argc - 1], "r"); if (!f || fscanf(f, "%d", &n) != 1) return 3; fprintf(stderr, WORDS " %d", n); return 1;"#;
    scratch.write("jury/check.c", format!("#include \"words.h\"\n#include \"testlib.h\"\n{}", c(check)));
    scratch
        .write("pack/problem.yaml", "name: Sum\nvalidation: custom\n")
        .write("pack/submissions/accepted/a.py", SUM_PY);
    scratch.write("pack/data/secret/1.in", "1 2\n").write("pack/data/secret/1.ans", "7\n");
    scratch
        .executable("pack/output_validators/v/run", "#!/bin/sh\nread n; [ $n = 3 ] && exit 42; exit 43\n")
        .write("class/ann.py", SUM_PY);
    scratch
        .write("pack/.jury/extra.txt", "6")
        .write("odd/problem.yaml", "problem_format_version: 2025-09\nlimits:\n  time_limit: 5\n");
    scratch.write("odd/data/secret/1.in", "1 2\n").write("odd/data/secret/1.ans", "3\n");
    scratch.write(OsStr::from_bytes(b"odd/data/secret/1.files/caf\xe9.txt"), "");

    let (address, elsewhere) = (own_address(), Scratch::new());
    let (_nats, worker) = (elsewhere.nats(&address, ""), elsewhere.worker(&address, "--data own"));
    let all = [
        ("--config own.toml --tolerance 0.1 --memory-limit 99", "WA"),
        ("--cases suite.zip --filter 1 --compare exact", "WA"),
        ("--cases suite.zip --checker jury/check.c --checker-args jury/extra.txt", "WA"),
        ("--cases suite.zip --file-io a.in:a.out", "RE"),
        ("--cases pack", "AC"),
        ("--cases suite.zip --compare kattis --checker-args 'float_tolerance 1e-6' --tolerance 2", "AC"),
        ("--cases pack --checker jury/check.c --checker-args pack/.jury/extra.txt", "WA"),
        ("--cases odd", "AC"),
    ];
    // The servers run at the same time, since they can share one NATS and one worker.
    let servers =
        Vec::from_iter(all.iter().zip(1..).map(|((arguments, _), data)| {
            scratch.serve(&format!("--nats {address} --data {data} {arguments}"))
        }));
    for ((arguments, verdict), server) in all.iter().zip(&servers) {
        let graded = scratch.docket(&format!("grade class --json - {arguments}")).report();
        for _ in 0..2 {
            let run = &server.judged("ann", SUM_PY)["run"];
            assert_eq!(
                (&run["verdict"], outline(run)),
                (&Value::from(*verdict), outline(&graded["runs"][0])),
                "{arguments}"
            );
        }
    }
    assert_eq!(worker.log().matches("fetched files").count(), all.len());
    drop(worker);
    let worker = elsewhere.worker(&address, "--data own");
    let peek = format!("import glob\nprint(3 + len(glob.glob({:?})))", elsewhere.path("own/fetched/*"));
    assert_eq!(servers[4].judged("ann", &peek)["verdict"], "AC");
    assert!(!worker.log().contains("fetched"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_gets_every_part_of_a_case_and_the_teachers_files_and_tests() {
    let scratch = crate::unit_tests::gcd_tests();
    scratch.files(&[
        ("parts.toml", "cases = 'tests'\n[program]\nsupport = 'data'"),
        ("data/one.txt", "1"),
        ("tests/1.run", "ls -d empty && $PROGRAM one.txt two.txt tests/three.txt tests/1.in"),
        ("tests/1.files/two.txt", "2"),
        ("tests/three.txt", "3"),
        ("tests/1.in", "4"),
        ("tests/1.out", "empty"),
        ("tests/1.after/all.txt", "1234"),
    ]);
    scratch.shell("mkdir tests/1.files/empty");
    let joins = "import sys\nopen('all.txt', 'w').write(''.join(open(name).read() for name in sys.argv[1:]))";
    let cluster = Cluster::new(&scratch, "--config parts.toml");
    let tested = scratch.serve(&format!("--nats {} --data tested", cluster.address));
    let _worker = cluster.worker();
    assert_eq!(cluster.server.judged("ann", joins)["verdict"], "AC");
    let run = &tested.judged("ann", &scratch.read("submissions/s02.py"))["run"];
    assert!(outline(run).starts_with("66.6") && outline(run).contains("test_negative"), "{run}");
}

#[test]
#[ignore = "needs nats-server"]
fn cases_submissions_and_results_may_be_larger_than_a_message() {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(1));
    let noise: String = (0..3 << 20).map(|_| random.alphanumeric()).collect();
    scratch.case("big", "0\n", &noise).write("big.out", &noise);
    for number in 0..4000 {
        scratch.case(&format!("{}/{number}", "long".repeat(50)), "", "1");
    }
    scratch.shell("python3 -m zipfile -c outputs.zip big.out").exits(0);
    let cluster = Cluster::new(&scratch, "");
    let _worker = cluster.worker();
    let id =
        cluster.server.submit("ann", "outputs.zip", std::fs::read(scratch.path("outputs.zip")).unwrap()).id();
    let run = &cluster.server.when(id, "done")["run"];
    assert!(run["cases"][0]["verdict"] == "AC" && run.to_string().len() > 1 << 20);
}

#[test]
#[ignore = "needs nats-server"]
fn a_long_job_is_handed_out_once_and_a_dead_workers_again() {
    let scratch = Scratch::sums();
    let cluster = Cluster::new(&scratch, "--worker-timeout 3s --time-limit 30s");
    let (server, first) = (&cluster.server, cluster.worker());
    let judge_of = |id: i64| {
        server.when(id, "running");
        server.get("/api/queue").json()["submissions"][0]["worker"].clone()
    };
    let long = server.submit("ann", "a.py", slow(8.0)).id();
    let judge = judge_of(long);
    let second = cluster.worker();
    assert_eq!(server.verdict(long), "AC");
    assert!(
        first.log().contains("judged")
            && !second.log().contains("fetched")
            && !second.log().contains("judged")
    );

    drop(second);
    let orphan = server.submit("ann", "a.py", slow(4.0)).id();
    assert_eq!(judge_of(orphan), judge);
    drop(first);
    server.when(orphan, "queued");
    let mut third = cluster.worker();
    assert_eq!(server.verdict(orphan), "AC");
    assert_eq!(third.terminate(), Some(143));
    server.get("/metrics").is(200, "docket_results_total{verdict=\"AC\"} 2\n");
}

#[test]
#[ignore = "needs nats-server"]
fn a_submission_that_keeps_killing_workers_is_je_and_a_clean_stop_does_not_count() {
    let scratch = Scratch::sums();
    let cluster = Cluster::new(&scratch, "--worker-timeout 2s --time-limit 100s");
    let sleeper = Sleeper::new();
    let source = format!("import os\nos.execv('/bin/sleep', ['sleep', '{}'])", sleeper.0);
    let id = cluster.server.submit("ann", "a.py", source).id();
    for is_clean in [true, false, false, false, false, false] {
        let mut worker = cluster.worker();
        eventually(|| sleeper.is_alive().then_some(()));
        is_clean.then(|| worker.terminate());
        drop(worker);
        eventually(|| (!sleeper.is_alive()).then_some(()));
    }
    let _worker = cluster.worker();
    assert_eq!(cluster.server.verdict(id), "JE");
    cluster.server.get("/api/submissions/1").is(200, "5 workers in turn died");
    assert_eq!(cluster.server.judged("bo", SUM_PY)["verdict"], "AC");
}

#[test]
#[ignore = "needs nats-server"]
fn nothing_is_lost_with_nats_or_its_whole_store() {
    let scratch = Scratch::sums();
    let Cluster { server, nats, address, elsewhere } = Cluster::new(&scratch, "");
    for _ in 0..6 {
        server.submit("ann", "a.py", slow(0.2)).id();
    }
    eventually(|| (server.submission(6)["ahead"] == 1).then_some(()));
    let late = server.submit("bo", "a.py", "print(0)").id();
    assert_eq!(server.submission(late)["ahead"], 1);

    drop(nats);
    std::fs::remove_dir_all(elsewhere.path("nats")).unwrap();
    eventually(|| (server.get("/api/queue").json()["cluster"]["connected"] == false).then_some(()));
    drop(server);
    let server = scratch.serve(&format!("--nats {address}"));
    server.submit("cy", "a.py", SUM_PY).id();
    let _worker = elsewhere.worker(&address, "-j 1");
    let nats = elsewhere.nats(&address, "");
    server.when(1, "done");
    drop(nats);
    let _nats = elsewhere.nats(&address, "");
    assert_eq!(Vec::from_iter((1..=8).map(|id| server.verdict(id))).join(" "), "AC AC AC AC AC AC WA AC");

    scratch.case("1", "1 2\n", "0\n");
    server.post("/api/rejudge?name=bo", "").is(202, "");
    assert_eq!(server.verdict(late), "AC");
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn nats_is_reached_with_its_own_tls_and_credentials() {
    let (scratch, address) = (Scratch::sums(), own_address());
    let host = address.split(':').next().unwrap();
    let make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2";
    let signed = format!(
        "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:{host}"
    );
    scratch.shell(&format!("{make} -subj /CN=ca -keyout ca.key -out ca.pem && {make} -subj /CN=other -keyout other.key -out other.pem && {make} -subj /CN=own -keyout own.key -out own.pem {signed}")).exits(0);
    let _nats = scratch.nats(
        &address,
        "--user judge --pass s3cr@t --tlsverify --tlscert own.pem --tlskey own.key --tlscacert ca.pem",
    );
    let (url, tls) =
        (format!("tls://judge:s3cr%40t@{address}"), "--nats-cert own.pem --nats-key own.key --nats-ca");

    let wrong = scratch.docket(&format!("worker --nats tls://judge:s3crooked@{address} {tls} ca.pem"));
    assert!(!wrong.exits(2).says("authorization violation").err.contains("s3cr"));
    scratch.docket(&format!("worker --nats {url} {tls} other.pem")).exits(2).says("certificate");
    let server = scratch.serve(&format!("--log debug --nats {url} {tls} ca.pem"));
    let worker = scratch.worker(&url, &format!("--log debug {tls} ca.pem"));
    assert_eq!(server.judged("ann", SUM_PY)["verdict"], "AC");
    assert!(!(server.daemon.log() + &worker.log()).contains("s3cr"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_that_cannot_judge_leaves_the_job_to_another() {
    let scratch = Scratch::sums();
    scratch.write("check.c", c(""));
    let mut cluster = Cluster::new(&scratch, "--checker check.c");
    let mut command = cluster.elsewhere.command(DOCKET);
    let _without_compilers =
        Daemon::start(command.env("PATH", "/nowhere").args(["worker", "--nats", &cluster.address]));
    let id = cluster.server.submit("ann", "1.out", "3").id();
    assert!(cluster.server.daemon.wait_for("a worker declined").contains("`gcc` was not found"));
    eventually(|| cluster.server.get("/api/queue").text.contains("A worker declines").then_some(()));
    assert_eq!(cluster.server.submission(id)["run"], Value::Null);
    let _worker = cluster.worker();
    assert_eq!(cluster.server.verdict(id), "AC");
}

#[test]
#[ignore = "needs nats-server"]
fn cases_that_are_edited_before_they_are_sent_are_read_again() {
    let (scratch, address, elsewhere) = (Scratch::sums(), own_address(), Scratch::new());
    let server = scratch.serve(&format!("--nats {address}"));
    scratch.case("1", "1 2\n", "4\n");
    let (_nats, _worker) = (elsewhere.nats(&address, ""), elsewhere.worker(&address, ""));
    let view = server.judged("ann", "print(4)");
    assert!(view["verdict"] == "AC" && view["stale"] == false, "{view}");
}
