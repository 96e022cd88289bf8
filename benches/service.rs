//! Measures the service under load, with real workers and a real `nats-server` on this machine.
//! Arguments after `--` choose among `chaos`, `course`, `latency`, `scaling`, `hundred` and `ceiling`.

#![allow(dead_code, reason = "it borrows the tests' helpers")]

#[path = "../tests/cli/service/harness.rs"]
mod harness;
#[path = "support/mod.rs"]
mod measure;
#[path = "../tests/cli/support.rs"]
mod support;

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use harness::*;
use measure::{Ratios, alternate, seconds};
use support::*;

const CLIENTS: usize = 50;

fn main() {
    measure::run_chosen(&[
        ("chaos", chaos),
        ("course", course),
        ("latency", latency),
        ("scaling", scaling),
        ("hundred", hundred),
        ("ceiling", ceiling),
    ]);
}

fn each_client<T: Send>(work: impl Fn(usize) -> Vec<T> + Sync) -> Vec<T> {
    let work = &work;
    scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|client| scope.spawn(move || work(client))).collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    })
}

fn drain(api: &Api) {
    while !api.get("/metrics").text.contains("docket_queued 0\n")
        || api.get("/api/queue").json()["length"] != 0
    {
        sleep(Duration::from_millis(20));
    }
}

/// Submits a file `count` times, and returns the seconds from the first submission to the last result.
fn judge_all(api: &Api, count: usize, file_name: &str, content: &str) -> f64 {
    seconds(|| {
        each_client(|client| {
            (client..count)
                .step_by(CLIENTS)
                .map(|_| api.submit(&format!("s{client}"), file_name, content).id())
                .collect()
        });
        drain(api);
    })
}

fn assert_all_accepted(api: &Api) {
    assert!(api.all().iter().all(|submission| submission["verdict"] == "AC"));
}

/// Checks that no submission is lost, duplicated or misjudged while the server, a worker and NATS are killed.
/// The server has a course of three assignments. Each client retries with its idempotency key until it gets a 202. Every third program is wrong.
fn chaos() {
    const EACH: usize = 40;
    let (scratch, elsewhere, [listen, broker]) =
        (Scratch::new(), Scratch::new(), [(); 2].map(|()| own_address()));
    (0..3).for_each(|number| _ = scratch.assignment(&format!("hw{number}"), ""));
    let serve =
        || scratch.serve(&format!("--course course --listen {listen} --nats {broker} --rate-limit 1000"));
    let work = || elsewhere.worker(&broker, "-j 1");
    let (mut nats, mut server, mut worker, _other) = (elsewhere.nats(&broker, ""), serve(), work(), work());
    let (api, students) = (
        server.api.clone(),
        Vec::from_iter((0..CLIENTS).map(|client| server.student(&format!("s{client}")))),
    );
    let (accepted, retries, mut log, started) =
        (AtomicUsize::new(0), AtomicUsize::new(0), String::new(), Instant::now());
    let send = |client: usize, number: usize| {
        let (verdict, program) = if number.is_multiple_of(3) { ("WA", "print(0)\n") } else { ("AC", SUM_PY) };
        loop {
            let (route, key) =
                (format!("/api/assignments/hw{}/submissions", (client + number / 3) % 3), number.to_string());
            let body = form("", "a.py", format!("{program}# {client} {number}"));
            let reply = students[client].call("POST", &route, &[FORM, ("idempotency-key", &key)], &body);
            match reply.status {
                0 => drop(retries.fetch_add(1, Relaxed)),
                429 => {}
                _ => return (reply.id(), verdict, accepted.fetch_add(1, Relaxed)),
            }
            sleep(Duration::from_millis(500));
        }
    };
    let receipts = scope(|scope| {
        let clients =
            scope.spawn(|| each_client(|client| (0..EACH).map(|number| send(client, number)).collect()));
        for kill in 0..9 {
            while accepted.load(Relaxed) < 200 * (kill + 1) {
                sleep(Duration::from_millis(5));
            }
            match kill % 3 {
                0 => server = replaced(server, |old| log += &old.daemon.log(), serve),
                1 => worker = replaced(worker, |_| {}, work),
                _ => nats = replaced(nats, |_| {}, || elsewhere.nats(&broker, "")),
            }
        }
        let receipts = clients.join().unwrap();
        drain(&api);
        log += &server.daemon.log();
        (receipts, server, worker, nats)
    });
    let (time, all) = (started.elapsed(), api.all());
    let verdict_of = |id: i64| {
        all.iter().find(|submission| submission["id"] == id).map(|submission| &submission["verdict"])
    };
    let lost =
        receipts.0.iter().filter(|(id, verdict, _)| verdict_of(*id).is_none_or(|got| got != verdict)).count();
    let stored: Vec<_> =
        log.lines().filter_map(|line| line.split_once("judged id=")?.1.split(' ').next()).collect();
    let doubled = all.len() - CLIENTS * EACH + stored.len() - HashSet::<&&str>::from_iter(&stored).len();
    println!(
        "{} submissions from {CLIENTS} clients, through 3 kills each of the server, a worker and NATS: {lost} lost or \
         misjudged, {doubled} doubled, {} sent again, in {time:.0?}",
        receipts.0.len(),
        retries.load(Relaxed)
    );
    assert_eq!((lost, doubled), (0, 0));
}

/// Measures a large course's gradebook against those of as many servers for one problem, and a student's first page against
/// that of a course with no submissions.
fn course() {
    const ASSIGNMENTS: usize = 12;
    const STUDENTS: usize = 500;
    const SUBMISSIONS: usize = 50_000;
    let scratch = Scratch::new();
    let names = Vec::from_iter((0..ASSIGNMENTS).map(|number| format!("hw{number}")));
    for name in &names {
        scratch.assignment(name, &format!("[assignment]\ndue = '{}'\nlate_penalty = 10", in_hours(-1)));
    }
    let roster = Vec::from_iter((0..STUDENTS).map(|number| format!("s{number}"))).join("\n");
    // Judging them all would take most of an hour, so one real submission and its result are copied in the database.
    let filled = |arguments: &str, data: &str, assignments: &[String], each: usize| {
        let serve = || scratch.serve(&format!("{arguments} --data {data}"));
        let mut server = serve();
        let tokens = server.post("/api/tokens", &roster).json()["tokens"].take();
        assignments.iter().for_each(|name| drop(server.judged_in(name, "s0", SUM_PY)));
        server.daemon.terminate();
        let copy = format!(
            "CREATE TEMP TABLE copies AS
             WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {each} - 1)
             SELECT n * {count} + id AS copy, id AS first, n FROM numbers, submissions WHERE n < {each} ORDER BY copy;
             INSERT INTO submissions SELECT copy, assignment, 1 + n % {STUDENTS}, file_name, size, digest, received_ms + n, NULL
             FROM copies JOIN submissions ON id = first;
             INSERT INTO files SELECT copy, bytes FROM copies JOIN files ON submission = first;
             INSERT INTO reports SELECT copy, report FROM copies JOIN reports ON submission = first;
             INSERT INTO results SELECT copy, verdict, score, max_score, is_settled, is_passed, edition, open_verdict, is_unusable
             FROM copies JOIN results ON submission = first;",
            count = assignments.len()
        );
        rusqlite::Connection::open(scratch.path(data).join("docket.db"))
            .unwrap()
            .execute_batch(&copy)
            .unwrap();
        let server = serve();
        let students =
            Vec::from_iter(tokens.as_array().unwrap().iter().map(|one| server.with(one["token"].as_str())));
        (server, students)
    };
    let each = SUBMISSIONS.div_ceil(ASSIGNMENTS);
    let (course, students) = filled("--course course", "term", &names, each);
    let (_empty, idle_students) = filled("--course course", "empty", &[], 0);
    let single = |name: &String| {
        filled(&format!("--config course/{name}/config.toml"), name, &["main".to_owned()], each).0
    };
    let singles = Vec::from_iter(names.iter().map(single));

    let gradebook = |server: &Server, columns: usize| {
        let marks = server.get("/api/gradebook.csv").text.matches(",90").count();
        assert!(marks >= STUDENTS * columns, "only {marks} late marks");
    };
    let whole = || gradebook(&course, ASSIGNMENTS);
    let ratio = alternate(9, whole, || singles.iter().for_each(|single| gradebook(single, 1)));
    let time = 1000.0 * seconds(whole);
    println!(
        "The gradebook of {} submissions: {time:.0} ms, which is {ratio} times those of {ASSIGNMENTS} servers",
        each * ASSIGNMENTS
    );
    for routes in [&["/", "/page.js", "/api/me", "/api/assignments"][..], &["/api/assignments"]] {
        let visit = |all: &[Api]| {
            all.iter().for_each(|student| routes.iter().for_each(|route| _ = student.get(route).is(200, "")))
        };
        let ratio = alternate(9, || visit(&students), || visit(&idle_students));
        let time = 1000.0 * seconds(|| visit(&students)) / STUDENTS as f64;
        println!(
            "A student's {}: {time:.1} ms, which is {ratio} times that with no submissions",
            routes.join(", ")
        );
    }
}

/// Kills the process `old` with SIGKILL, and starts its replacement a second later.
fn replaced<T>(old: T, look: impl FnOnce(&T), start: impl FnOnce() -> T) -> T {
    look(&old);
    drop(old);
    sleep(Duration::from_secs(1));
    start()
}

/// Measures the latency of status requests. Each client polls five times a second, as the page does, and
/// submits every two seconds in the `busy` phase.
fn latency() {
    let scratch = Scratch::sums();
    let server = scratch.serve("--rate-limit 1000");
    let students = Vec::from_iter((0..CLIENTS).map(|client| server.student(&format!("s{client}"))));
    let ids = Vec::from_iter(students.iter().map(|student| student.submit("", "a.py", SUM_PY).id()));
    drain(&server);
    let hard_work = c(&format!("burn(0.2); {SUM}"));
    let [idle, busy] = [false, true].map(|is_busy| {
        let mut times = each_client(|client| {
            let (student, mut id) = (&students[client], ids[client]);
            let ask = |round: usize| {
                sleep(Duration::from_millis(fastrand::u64(150..250)));
                if is_busy && round.is_multiple_of(10) {
                    id = student.submit("", "a.c", format!("{hard_work}// {client} {round}")).id();
                }
                1000.0 * seconds(|| student.submission(id))
            };
            (0..100).map(ask).collect()
        });
        times.sort_by(f64::total_cmp);
        [50, 99].map(|percent| times[times.len() * percent / 100])
    });
    assert!(server.get("/api/queue").json()["length"] != 0);
    println!(
        "Status while every core judges: median {:.1} ms, 99th percentile {:.1} ms, which is {:.1} times that when idle",
        busy[0],
        busy[1],
        busy[1] / idle[1]
    );
}

fn scaling() {
    let (scratch, elsewhere, broker) = (Scratch::sums(), Scratch::new(), own_address());
    for case in 2..=5 {
        scratch.case(&case.to_string(), "1 2\n", "3\n");
    }
    let (_nats, server) = (elsewhere.nats(&broker, ""), scratch.serve(&format!("--nats {broker}")));
    let _first = elsewhere.worker(&broker, "-j 1");
    let program = format!("sum(range(1_000_000))\n{SUM_PY}");
    server.judged("s0", &program);
    let gain = Ratios::of(5, || {
        let alone = judge_all(&server, 50, "a.py", &program);
        let mut second = elsewhere.worker(&broker, "-j 1");
        let together = judge_all(&server, 50, "a.py", &program);
        second.terminate();
        alone / together
    });
    assert_all_accepted(&server);
    println!("Two one-job workers against one: {gain}");
}

/// Measures the throughput of 100 workers. The programs sleep, so that two cores can simulate a hundred.
fn hundred() {
    let (scratch, elsewhere, broker) = (Scratch::sums(), Scratch::new(), own_address());
    let (_nats, server) =
        (elsewhere.nats(&broker, ""), scratch.serve(&format!("--nats {broker} --time-limit 5s")));
    let _workers = Vec::from_iter((0..100).map(|_| elsewhere.worker(&broker, "-j 1")));
    let program = c(&format!("sleep(3); {SUM}"));
    judge_all(&server, 1, "a.c", &program);
    judge_all(&server, 100, "a.c", &program);
    let time = judge_all(&server, 1000, "a.c", &program);
    assert_all_accepted(&server);
    println!(
        "100 workers on 1,000 submissions of 3 s: {:.0} a second, {:.2} times the least possible time",
        1000.0 / time,
        time / 30.0
    );
}

/// Measures the server's peak throughput. Each submission is one output file, which costs almost nothing to judge.
fn ceiling() {
    const COUNT: usize = 3000;
    let (scratch, elsewhere, broker) = (Scratch::sums(), Scratch::new(), own_address());
    let (nats, server) = (elsewhere.nats(&broker, ""), scratch.serve(&format!("--nats {broker}")));
    let _worker = elsewhere.worker(&broker, "-j 8");
    let time = judge_all(&server, COUNT, "1.out", "3\n");
    let cpu_ms = |daemon: &Daemon| {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", daemon.pid().as_raw_pid())).unwrap();
        let ticks: f64 = stat
            .rsplit(") ")
            .next()
            .unwrap()
            .split(' ')
            .skip(11)
            .take(2)
            .map(|ticks| ticks.parse::<f64>().unwrap())
            .sum();
        1000.0 * ticks / rustix::param::clock_ticks_per_second() as f64 / COUNT as f64
    };
    let (of_server, of_nats) = (cpu_ms(&server.daemon), cpu_ms(&nats));
    let file = std::fs::File::create(scratch.path("probe")).unwrap();
    let flush = seconds(|| {
        (0..200).for_each(|_| {
            std::io::Write::write_all(&mut &file, &[0; 4096]).and_then(|()| file.sync_data()).unwrap()
        })
    }) / 200.0;
    assert_all_accepted(&server);
    println!(
        "With no judging to do: {:.0} submissions a second, each {of_server:.1} ms of the server's CPU, {of_nats:.1} ms of NATS's, \
         and the time of {:.1} flushes of {:.2} ms",
        COUNT as f64 / time,
        time / COUNT as f64 / flush,
        1000.0 * flush
    );
}
