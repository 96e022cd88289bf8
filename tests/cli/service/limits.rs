use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::harness::*;
use crate::support::*;

fn connect(server: &Server, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

fn rest_of(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

fn upload_head(token: &str, framing: &str) -> String {
    format!(
        "POST /api/submissions HTTP/1.1\r\nauthorization: Bearer {token}\r\n{}: {}\r\n{framing}\r\n\r\n",
        FORM.0, FORM.1
    )
}

#[test]
fn an_upload_past_the_limit_is_refused_however_it_is_sent() {
    let scratch = Scratch::sums();
    let server = scratch.serve("--upload-limit 1KiB");
    server.submit("ann", "a.py", "#".repeat(1024)).id();
    server.submit("ann", "a.py", "#".repeat(1025)).is(413, "larger than 1KiB");
    let unread = server.submit("ann", "a.py", "#".repeat(8 << 20));
    assert_eq!(unread.is(413, "larger than 1KiB").headers["connection"], "close");
    let promised = connect(&server, &upload_head(ADMIN, "content-length: 99999999999"));
    assert!(rest_of(promised).starts_with("HTTP/1.1 413"));
    let body = String::from_utf8(form("ann", "a.py", "#".repeat(5000))).unwrap();
    let chunked = upload_head(ADMIN, "connection: close\r\ntransfer-encoding: chunked")
        + &format!("{:x}\r\n{body}\r\n0\r\n\r\n", body.len());
    assert!(rest_of(connect(&server, &chunked)).starts_with("HTTP/1.1 413"));
    assert_eq!(server.all().len(), 1);
    scratch.docket("serve --upload-limit 513").exits(2).says("at most 512MiB");
}

#[test]
fn a_form_that_makes_no_sense_is_refused_with_its_cause() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    let send = |body: &[u8]| server.call("POST", "/api/submissions", &[FORM], body);
    server.submit("", "a.py", "").is(400, "no `name`");
    server.submit("a\nb", "a.py", "").is(400, "not a name");
    server.submit(&"n".repeat(201), "a.py", "").is(400, "1 to 200");
    server.submit("ann", "..", "").is(400, "needs a file name");
    server.submit_once(&"k".repeat(256), "ann", "a.py", "").is(400, "1 to 255");
    let whole = form("ann", "a.py", SUM_PY);
    send(&whole[..whole.len() - 20]).is(400, "cut short");
    send(&[&whole[..whole.len() - 14], &whole[..]].concat()).is(400, "one `name` and one `file`");
    server.post("/api/submissions", "{}").is(400, r#"{"error":"#);
    for route in
        ["/api/submissions?limit=many", "/api/gradebook.csv?mark=worst", "/api/gradebook.csv?deadlin=1"]
    {
        server.get(route).is(400, r#"{"error":"#);
    }
    server.submit("ann", &format!("{}.py", "n".repeat(253)), "").is(400, "up to 255 bytes");
    server.post("/api/tokens", &"n".repeat((2 << 20) + 1)).is(413, "larger than 2MiB");
    server.get("/api/submissions/1'--").is(404, "no such submission");
    server.post("/api/rejudge", r#"{"ids": [1]}"#).is(400, "unknown field");
    assert!(server.all().is_empty());
    let id = server.submit("'); DROP TABLE files;--", "../../up/main.py", SUM_PY).id();
    assert_eq!((server.verdict(id), &server.submission(id)["file"]), ("AC".to_owned(), &"main.py".into()));
}

#[test]
fn a_full_queue_and_a_hasty_student_are_told_to_wait() {
    let scratch = Scratch::sums();
    let server = scratch.serve("-j 1 --time-limit 100s --queue-limit 13 --rate-limit 99");
    let ann = server.student("ann");
    server.submit_once("k", "first", "a.py", &slow(90.0)).id();
    for _ in 0..10 {
        ann.submit("ann", "a.py", SUM_PY).id();
    }
    ann.submit("ann", "a.py", SUM_PY).is(429, "10 of your submissions are waiting");
    for _ in 0..2 {
        server.submit("bo", "a.py", SUM_PY).id();
    }
    assert!(server.submit("cy", "a.py", SUM_PY).is(429, "queue is full").headers.contains_key("retry-after"));
    server.submit_once("new", "cy", "a.py", SUM_PY).is(429, "queue is full");
    assert_eq!(server.submit_once("k", "first", "a.py", &slow(90.0)).id(), 1);

    let server = scratch.serve("--data other --rate-limit 1");
    let [ann, bo] = ["ann", "bo"].map(|name| server.student(name));
    ann.submit_once("k", "ann", "a.py", SUM_PY).id();
    ann.submit_once("k", "ann", "a.py", SUM_PY).id();
    ann.submit("ann", "a.py", SUM_PY).is(429, "the most submissions in a minute is 1");
    let refused = (0..5000).map(|_| ann.get("/api/submissions")).find(|reply| reply.status != 200);
    refused.unwrap().is(429, "20 requests a second");
    bo.submit("bo", "a.py", SUM_PY).id();
}

#[test]
fn one_students_burst_keeps_nobody_else_waiting() {
    let scratch = Scratch::sums();
    let server = scratch.serve("-j 1 --time-limit 100s");
    for _ in 0..20 {
        server.submit("ann", "a.py", slow(90.0)).id();
    }
    server.when(1, "running");
    let id = server.submit("bo", "a.py", SUM_PY).id();
    assert_eq!(server.submission(id)["ahead"], 1);
    let queue = server.get("/api/queue").json();
    assert_eq!([0, 1, 2, 3].map(|place| queue["submissions"][place]["id"].clone()), [1, 2, id, 3]);
    server
        .get("/metrics")
        .is(200, "docket_queued 20\n")
        .is(200, "docket_running 1\n")
        .is(200, "docket_submissions_total 21\n");
}

#[test]
fn slow_clients_are_cut_off_and_hold_nobody_up() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    let ann = server.student("ann");
    let silent = ["", "GET /healthz HTTP/1.1\r\nhost:"].map(|start| connect(&server, start));
    let mut stalled: Vec<_> =
        (0..17).map(|_| connect(&server, &upload_head(ann.token(), "content-length: 9999"))).collect();
    server.get("/healthz").is(200, "ok");
    // One byte a second is below the minimum rate, so these uploads still time out.
    for _ in 0..4 {
        std::thread::sleep(Duration::from_secs(1));
        stalled.iter_mut().for_each(|stream| drop(stream.write_all(b"-")));
    }
    let mut statuses: Vec<String> =
        stalled.into_iter().map(|stream| rest_of(stream)[9..12].to_owned()).collect();
    statuses.sort();
    assert_eq!(statuses, [&["408"; 16][..], &["429"]].concat());
    assert_eq!(silent.map(rest_of), ["", ""]);
    let long = connect(&server, &format!("GET / HTTP/1.1\r\nx: {}\r\n\r\n", "x".repeat(200 << 10)));
    assert!(rest_of(long).starts_with("HTTP/1.1 431"));
}

#[test]
fn replies_that_are_not_read_count_as_open_requests() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    let ann = server.student("ann");
    let id = ann.submit("ann", "large.bin", vec![0; 16 << 20]).id();
    let request =
        format!("GET /api/submissions/{id}/file HTTP/1.1\r\nauthorization: Bearer {}\r\n\r\n", ann.token());
    let unread: Vec<_> = (0..16).map(|_| connect(&server, &request)).collect();
    unread.iter().for_each(|stream| assert_eq!(stream.peek(&mut [0]).unwrap(), 1));
    ann.get("/api/me").is(429, "16 requests open");
    drop(unread);
    eventually(|| (ann.get("/api/me").status == 200).then_some(()));
}

#[test]
#[ignore = "needs 4,096 file descriptors"]
fn a_connection_past_the_limit_is_turned_away() {
    use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
    setrlimit(Nofile, Rlimit { current: getrlimit(Nofile).maximum, ..getrlimit(Nofile) }).unwrap();
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    let _held: Vec<_> = (0..2048).map(|_| connect(&server, "")).collect();
    assert!(rest_of(connect(&server, "")).starts_with("HTTP/1.1 503"));
}

#[test]
fn a_head_is_refused_just_past_its_limit() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    for (kib, status) in [(63, "200"), (65, "431"), (100, "431")] {
        let head =
            format!("GET /healthz HTTP/1.1\r\nconnection: close\r\nx: {}\r\n\r\n", "x".repeat(kib << 10));
        assert_eq!(&rest_of(connect(&server, &head))[9..12], status, "{kib} KiB");
    }
}
