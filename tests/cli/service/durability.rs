use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

use super::harness::*;
use crate::support::*;

fn sql(scratch: &Scratch, statement: &str) -> String {
    let database = rusqlite::Connection::open(scratch.path("docket-data/docket.db")).unwrap();
    database.query_row(statement, [], |row| row.get(0)).unwrap()
}

#[test]
fn kills_at_any_moment_lose_nothing_and_double_nothing() {
    let (scratch, address) = (Scratch::sums(), own_address());
    let (api, is_sent) = (Api::new(format!("http://{address}")), AtomicBool::new(false));
    let source = |number: usize| if number.is_multiple_of(3) { "print(0)" } else { SUM_PY };
    let ids: Vec<i64> = std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut random = fastrand::Rng::with_seed(7);
            for _ in 0..8 {
                let _server = scratch.serve(&format!("--listen {address}"));
                std::thread::sleep(Duration::from_millis(random.u64(..120)));
            }
            let _server = scratch.serve(&format!("--listen {address}"));
            eventually(|| is_sent.load(Relaxed).then_some(()));
        });
        let send = |number: usize| {
            std::thread::sleep(Duration::from_millis(15));
            let send = || api.submit_once(&number.to_string(), &format!("s{number}"), "a.py", source(number));
            eventually(|| Some(send()).filter(|reply| reply.status != 0)).id()
        };
        let ids = (0..30).map(send).collect();
        is_sent.store(true, Relaxed);
        ids
    });
    let server = scratch.serve("");
    for (number, &id) in ids.iter().enumerate() {
        assert_eq!(server.verdict(id), if source(number) == SUM_PY { "AC" } else { "WA" });
    }
    assert_eq!(server.all().len(), 30);
    assert_eq!(
        sql(&scratch, "SELECT count(*) || (SELECT * FROM pragma_integrity_check) FROM results"),
        "30ok"
    );
}

#[test]
fn a_key_gives_one_submission_for_each_student() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    let send = || server.submit_once("k", "ann", "a.py", SUM_PY).id();
    let ids =
        std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(send)).map(|thread| thread.join().unwrap()));
    assert_eq!(ids, [1; 6]);
    server.submit_once("k", "ann", "a.py", "print(1)").is(422, "another file");
    assert_eq!(server.submit_once("k", "bo", "a.py", SUM_PY).id(), 2);
}

#[test]
fn a_full_disk_refuses_and_damages_nothing() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    let room = |bytes| {
        prlimit(
            Some(server.daemon.pid()),
            Resource::Fsize,
            Rlimit { current: bytes, ..getrlimit(Resource::Fsize) },
        )
    };
    let padded = |kib: usize| format!("{SUM_PY}#{}", "x".repeat(kib << 10));
    room(Some(1 << 20)).unwrap();
    server.submit("ann", "a.py", padded(2048)).is(507, "disk is full");
    let replies: Vec<Reply> = (0..12).map(|_| server.submit("ann", "a.py", padded(200))).collect();
    replies[11].is(507, "nothing was stored");
    let accepted: Vec<i64> = replies.iter().filter(|reply| reply.status != 507).map(Reply::id).collect();
    assert!(!accepted.is_empty() && accepted.len() == server.all().len());

    room(getrlimit(Resource::Fsize).current).unwrap();
    assert_eq!(server.judged("bo", SUM_PY)["verdict"], "AC");
    accepted.iter().for_each(|&id| assert_eq!(server.verdict(id), "AC"));
    assert_eq!(sql(&scratch, "PRAGMA integrity_check"), "ok");
}

#[test]
fn a_stop_is_quick_and_what_was_being_judged_is_judged_afterwards() {
    let scratch = Scratch::sums();
    let mut server = scratch.serve("--time-limit 100s");
    let sleeper = Sleeper::new();
    let id = server
        .submit("ann", "a.c", c(&format!(r#"execl("/bin/sleep", "sleep", "{}", NULL);"#, sleeper.0)))
        .id();
    eventually(|| sleeper.is_alive().then_some(()));
    assert_eq!(server.daemon.terminate(), Some(143));
    assert!(!sleeper.is_alive() && server.daemon.log().contains("stopped"));
    assert_eq!(scratch.entries("docket-data"), ["docket.db", "lock"]);
    assert_eq!(sql(&scratch, "SELECT is_out || crashes || (SELECT count(*) FROM results) FROM queue"), "000");
    assert_eq!(scratch.serve("--time-limit 10ms").verdict(id), "TLE");
}

#[test]
fn a_submission_that_keeps_ending_the_server_is_given_up() {
    let scratch = Scratch::sums();
    let server = scratch.serve("--time-limit 100s");
    server.when(server.submit("ann", "a.py", slow(60.0)).id(), "running");
    drop(server);
    sql(&scratch, "UPDATE queue SET crashes = 24 RETURNING ticket");
    let view = scratch.serve("--time-limit 100s").when(1, "done");
    assert_eq!(view["run"]["cases"][0]["message"], "the server died 25 times while it judged this");
}

#[test]
fn a_folder_has_one_server_and_no_newer_database() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    scratch
        .docket("serve --listen 127.0.0.1:0")
        .exits(2)
        .says("another docket is already serving from docket-data");
    let taken = server.url.trim_start_matches("http://");
    scratch.docket(&format!("serve --data other --listen {taken}")).exits(2).says("cannot listen on");
    drop(server);

    let database = rusqlite::Connection::open(scratch.path("docket-data/docket.db")).unwrap();
    database.pragma_update(None, "user_version", 999).unwrap();
    drop(database);
    let bytes = || std::fs::read(scratch.path("docket-data/docket.db")).unwrap();
    let before = bytes();
    for command in ["serve --listen 127.0.0.1:0", "tokens revoke ann", "backup copy.db"] {
        scratch.docket(command).exits(2).says("version 999, from a newer docket");
    }
    assert!(before == bytes());
    scratch
        .write("junk/docket.db", "junk ".repeat(999))
        .docket("serve --data junk")
        .exits(2)
        .says("junk/docket.db");
}

#[test]
fn a_backup_of_a_running_server_has_everything() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    let ann = server.student("ann");
    ann.judged("ann", SUM_PY);
    let waiting = server.submit("bo", "a.py", slow(0.5)).id();
    scratch.shell("mkdir restored && $DOCKET backup restored/docket.db").exits(0);
    scratch.docket("backup restored/docket.db").exits(2).says("exists already");
    scratch.docket("backup --data nowhere x.db").exits(2).says("nowhere holds no database");

    let restored = scratch.serve("--data restored");
    assert_eq!(restored.verdict(waiting), "AC");
    assert_eq!(restored.gradebook(""), "ann,AC,100 bo,AC,100");
    assert_eq!(restored.with(Some(ann.token())).get("/api/submissions/1/file").text, SUM_PY);
}

#[test]
fn a_damaged_upload_or_result_is_no_mark_and_holds_up_nobody() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    ["ann", "bo", "cy"].iter().for_each(|name| drop(server.judged(name, SUM_PY)));
    sql(&scratch, "UPDATE results SET score = 900 WHERE submission = 2 RETURNING verdict");
    assert_eq!(server.gradebook(""), "ann,AC,100 bo,SKIP, cy,AC,100");
    server.get("/api/submissions/2").is(200, "the result of submission 2 is damaged; rejudge it");
    sql(&scratch, "UPDATE files SET bytes = CAST('print(4)' AS BLOB) WHERE submission = 1 RETURNING ''");
    server.post("/api/rejudge", "").is(202, "3");
    assert_eq!([1, 2, 3].map(|id| server.verdict(id)), ["JE", "AC", "AC"]);
    server.get("/api/submissions/1").is(200, "the stored file of submission 1 is damaged");
    assert_eq!(server.gradebook(""), "ann,JE, bo,AC,100 cy,AC,100");
}

#[test]
fn a_damaged_page_shows_in_the_health_check_and_stops_the_next_start() {
    let scratch = Scratch::sums();
    let mut server = scratch.serve("");
    server.judged("ann", SUM_PY);
    server.daemon.terminate();
    let page = sql(&scratch, "SELECT CAST(rootpage - 1 AS TEXT) FROM sqlite_schema WHERE name = 'files'");
    let mut server = scratch.serve("");
    let damage = format!("dd if=/dev/zero of=docket-data/docket.db bs=4096 seek={page} count=1 conv=notrunc");
    scratch.shell(&damage).exits(0);
    server.get("/healthz").is(200, "ok");
    server.post("/api/rejudge", "").is(202, "1");
    assert_eq!(server.verdict(1), "JE");
    server.get("/healthz").is(503, "the database is damaged");
    server.daemon.terminate();

    scratch.docket("serve --listen 127.0.0.1:0").exits(2).says("it is damaged").says("docket backup");
    scratch.write("docket-data/docket.db", "");
    for command in ["serve --listen 127.0.0.1:0", "tokens issue roster"] {
        scratch.write("roster", "ann").docket(command).exits(2).says("cut to 0 bytes");
    }
}
