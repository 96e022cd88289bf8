use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::harness::*;
use crate::support::*;

fn ensure_described(api: &Value, schema: &Value, reply: &Reply) {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:reply", json!({"allOf": [schema], "components": api["components"]})).unwrap();
    let index = compiler.compile("urn:reply", &mut schemas).unwrap();
    if let Err(error) = schemas.validate(&reply.json(), index) {
        panic!("{error:#}\n{reply:?}");
    }
}

const ROLES: [&str; 4] = ["none", "student", "assistant", "admin"];
const WORKSHEET: &str = "Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 1,ann,,,10\n";

/// Each thing that a route can destroy is made anew for it.
fn request(server: &Server, assignment: &str, path: &str, method: &str) -> (String, Vec<u8>) {
    let spare_person = || {
        server.student(&format!("{method}{}", path.len()));
        server.get("/api/people").json()["people"].as_array().unwrap().last().unwrap()["id"].as_i64().unwrap()
    };
    let id = match method {
        _ if path.starts_with("/api/people/") => spare_person(),
        "delete" => server.submit_to(assignment, "ann", "").id(),
        _ => 1,
    };
    let body = match (path.rsplit('/').next().unwrap(), method) {
        ("submissions", "post") => form("ann", "main.py", SUM_PY),
        ("tokens", "post") => b"cy".into(),
        ("fill" | "feedback.zip", "post") => WORKSHEET.into(),
        ("merge", "post") => br#"{"into": 1}"#.into(),
        (_, "put") => b"{}".into(),
        _ => Vec::new(),
    };
    (path.replace("{id}", &id.to_string()).replace("{name}", "di").replace("{assignment}", assignment), body)
}

fn try_every_route(server: &Server, assignment: &str) {
    let (ann, api) = (server.student("ann"), server.get("/openapi.json").json());
    let (revoked, assistant) = (server.student("bo"), server.assistant("ta"));
    server.student("di");
    server.call("DELETE", "/api/tokens/bo", &[], b"").is(204, "");
    ann.judged_in(assignment, "ann", "print(4)");
    assistant
        .put(&format!("/api/assignments/{assignment}/adjustments/ann"), json!({"points": 1}))
        .is(200, "");

    let paths = api["paths"].as_object().unwrap();
    let source = include_str!("../../../src/service/http/mod.rs").split(".route(").skip(1);
    let routed: BTreeSet<&str> = source.map(|rest| rest.split('"').nth(1).unwrap()).collect();
    assert_eq!(routed, paths.keys().map(String::as_str).collect());

    let strangers = [None, Some("wrong"), Some(revoked.token())].map(|token| (0, server.with(token)));
    let callers = [&strangers[..], &[(1, ann), (2, assistant), (3, server.api.clone())]].concat();
    for (path, method) in
        paths.keys().flat_map(|path| ["get", "post", "put", "delete"].map(|method| (path, method)))
    {
        let operation = &api["paths"][path][method];
        let (route, body) = request(server, assignment, path, method);
        let is_upload = method == "post" && path.ends_with("/submissions");
        let needs_assignment = assignment != "main"
            && (path.starts_with("/api/report.") || (is_upload && path == "/api/submissions"));
        for (role, caller) in &callers {
            let reply = caller.call(&method.to_uppercase(), &route, &[FORM][..usize::from(is_upload)], &body);
            let responses = operation["responses"].as_object();
            let success = responses.and_then(|all| all.keys().find(|status| status.starts_with('2')));
            let expected = match ROLES.iter().position(|least| operation["x-role"] == *least) {
                None => 405,
                Some(1..) if *role == 0 => 401,
                Some(least) if *role < least => 403,
                _ if needs_assignment => 404,
                _ if is_upload && ROLES[*role] == "assistant" => 403,
                _ => success.unwrap().parse().unwrap(),
            };
            // The pause keeps the student within their rate limit.
            std::thread::sleep(std::time::Duration::from_millis(if *role == 1 { 20 } else { 0 }));
            assert_eq!(reply.status, expected, "{method} {path} as {}: {reply:?}", ROLES[*role]);
            let described = if expected < 300 {
                &operation["responses"][expected.to_string()]
            } else {
                &api["components"]["responses"]["Error"]
            };
            for (kind, content) in described["content"].as_object().into_iter().flatten() {
                assert!(
                    reply.headers["content-type"].to_str().unwrap().starts_with(kind),
                    "{path}: {reply:?}"
                );
                content.get("schema").inspect(|schema| ensure_described(&api, schema, &reply));
            }
        }
    }
}

#[test]
fn every_route_answers_each_role_as_it_is_described() {
    try_every_route(&Scratch::sums().serve(""), "main");
}

#[test]
fn every_route_of_a_course_answers_each_role_as_it_is_described() {
    try_every_route(&Scratch::new().assignment("hw", "").serve("--course course"), "hw");
}

/// Returns all that a token gets from every route that only reads, for these assignments and the first few submissions.
fn all_that_is_seen(api: &Api, assignments: &[&str]) -> String {
    let described = api.get("/openapi.json").json();
    let paths = described["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, methods)| path.starts_with("/api") && methods["get"].is_object());
    let routes =
        paths.flat_map(|(path, _)| assignments.iter().map(|name| path.replace("{assignment}", name)));
    let routes = routes.flat_map(|route| (1..=3).map(move |id| route.replace("{id}", &id.to_string())));
    let read = |route: String| {
        format!("{route} {}\n", eventually(|| Some(api.get(&route)).filter(|reply| reply.status != 429)).text)
    };
    BTreeSet::from_iter(routes).into_iter().map(read).collect()
}

#[test]
fn a_student_reaches_nothing_of_another_or_of_an_assignment_that_has_not_opened() {
    let scratch = Scratch::new();
    scratch
        .assignment("hw", "")
        .assignment("future", &format!("[assignment]\ntitle = 'Surprise'\nopens = '{}'", in_hours(1)));
    scratch.assignment("unread", "nonsense").write("course/future/README.md", "Surprise");
    let server = scratch.serve("--course course");
    let (ann, other) = (server.student("ann"), server.student("zebedee"));
    other.judged_in("hw", "", "print('private')");
    server.put("/api/assignments/hw/adjustments/zebedee", json!({"comment": "private"})).is(200, "");
    server.judged_in("future", "ann", "print('Surprise')");
    ann.judged_in("hw", "", "print('mine')");
    for name in ["future", "unread", "absent"] {
        ann.submit_to(name, "", SUM_PY).is(404, "there is no such assignment");
    }
    let seen = all_that_is_seen(&ann, &["hw", "future", "unread"]);
    assert!(seen.contains("mine"));
    for secret in ["zebedee", "private", "Surprise", "\"future\"", "\"unread\""] {
        assert!(!seen.contains(secret), "{secret} in {seen}");
        assert!(all_that_is_seen(&server, &["hw", "future"]).contains(secret), "{secret}");
    }
}

#[test]
fn nothing_that_a_student_sees_depends_on_a_result_that_is_held_back() {
    let groups = "[groups.a]\ncases = 'open/*'\npoints = 13\n[groups.b]\ncases = 'covert/*'\npoints = 59\nhidden = true\n\
                  [groups.c]\ncases = 'open/*'\npoints = 28\nrequires = 'b'";
    let due = in_hours(1);
    let seen_with = |answer: &str| {
        let scratch = Scratch::new();
        scratch
            .assignment("hw", &format!("[assignment]\ndue = '{due}'\n{groups}"))
            .write("course/hw/cases/covert/1.out", answer);
        let server = scratch.serve("--course course");
        let ann = server.student("ann");
        let [first, _] = [SUM_PY, "print(3)"].map(|source| ann.judged_in("hw", "", source));
        assert_eq!(
            (&first["verdict"], &first["score"], &first["run"]["score"]),
            (&json!("AC"), &Value::Null, &json!(13.0))
        );
        let seen = all_that_is_seen(&ann, &["hw"]);
        server.put("/api/assignments/hw/rules", json!({"due": jiff::Timestamp::now()})).is(200, "");
        assert_eq!(ann.get("/api/assignments").json()["assignments"][0]["own"]["mark"]["score"], 100.0);
        server.put("/api/assignments/hw/adjustments/ann", json!({"due": due})).is(200, "");
        assert_eq!(ann.submission(1)["held_back"], true);
        let varying =
            regex::Regex::new(r#""(received|cpu_ms|wall_ms|memory_kib)":[^,]*|[\d.]+ (µs|ms|s|MiB)<"#)
                .unwrap();
        varying.replace_all(&seen, "").into_owned()
    };
    // Under the first answer only the first submission passes, and under the other only the second.
    assert_eq!(seen_with("8643\n"), seen_with("3\n"));
}

#[test]
fn a_zero_that_is_held_back_does_not_show_through_a_missing_language() {
    let scratch = Scratch::new();
    let groups =
        "[groups.b]\ncases = 'covert/*'\npoints = 1\nhidden = true\n[languages.c]\ntool = 'no-such-compiler'";
    let server = scratch
        .assignment("hw", &format!("[assignment]\ndue = '{}'\n{groups}", in_hours(1)))
        .serve("--course course");
    let ann = server.student("ann");
    ann.judged_in("hw", "", "print(0)");
    ann.when(
        ann.call("POST", "/api/assignments/hw/submissions", &[FORM], &form("", "a.c", c(SUM))).id(),
        "done",
    );
    let own = &ann.get("/api/assignments/hw").json()["own"];
    assert_eq!((&own["held_back"], &own["counted"]), (&json!(true), &Value::Null));
}

#[test]
fn a_student_acts_only_under_their_own_name() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    let (ann, other) = (server.student("ann"), server.student("%EA%B9%80%20a%2Fb"));
    ann.submit("김 a/b", "main.py", SUM_PY).is(403, "only for ann");
    let own = ann.submit("", "main.py", SUM_PY).id();
    let theirs = other.submit("\u{1100}\u{1175}\u{11b7} a/b", "main.py", SUM_PY).id();
    assert_eq!(server.when(theirs, "done")["name"], "김 a/b");
    for part in ["", "/feedback", "/file"] {
        let [hidden, absent] = [theirs, 99].map(|id| ann.get(&format!("/api/submissions/{id}{part}")));
        absent.is(404, &hidden.is(404, "no such submission").text);
    }
    assert_eq!(Vec::from_iter(ann.all().iter().map(|submission| &submission["id"])), [own]);
    ann.get("/api/submissions?name=bo").is(403, "only for ann");
    assert_eq!(ann.get(&format!("/api/submissions/{own}/file")).text, SUM_PY);
}

#[test]
fn nothing_of_a_hidden_case_reaches_a_student() {
    let scratch = Scratch::new();
    scratch.case("open/1", "1 2\n", "3\n").case("a-covert/1", "86420 1\n", "86421\n").case(
        "a-covert/2",
        "0 0\n",
        "0\n",
    );
    let groups = |open| {
        format!(
            "[groups.final]\ncases = 'a-*'\npoints = 60\nhidden = true\n[groups.first]\ncases = 'open/*'\npoints = 40\nhidden = {open}"
        )
    };
    scratch.write("config.toml", groups(false));
    let server = scratch.serve("-j 1 --time-limit 5s");
    let ann = server.student("ann");
    let leak = "import sys, time\nline = input()\nif line == '1 2': time.sleep(3)\nprint(line, file=sys.stderr)\nprint(3)\nsys.exit(line[0] == '8')";
    let id = ann.submit("ann", "main.py", leak).id();
    eventually(|| (server.submission(id)["progress"]["cases"].as_array()?.len() == 2).then_some(()));
    assert_eq!(ann.submission(id)["progress"], json!({"total": 1, "cases": []}));

    let done = ann.when(id, "done");
    assert_eq!((&done["hidden"], &done["run"]["score"]), (&json!({"WA": 1, "RE": 1}), &json!(40.0)));
    let broken = ann.judged("ann", "print(");
    assert!(broken["obstacle"].as_str().unwrap().contains("line 1"), "{broken}");
    let seen = || {
        ["/me", "/submissions", "/submissions/1", "/submissions/1/feedback", "/submissions/2"]
            .map(|route| ann.get(&format!("/api{route}")).text)
            .concat()
    };
    assert!(seen().contains("open/1") && !seen().contains("covert") && !seen().contains("86420 1"));
    server.get("/api/submissions/1").is(200, "covert").is(200, "86420 1");

    scratch.write("config.toml", groups(true));
    server.post("/api/rejudge?only=errors", "").is(202, r#""queued":0"#);
    assert!(!seen().contains("open/1"));
}

#[test]
fn a_judge_error_is_told_to_the_teacher_alone() {
    let scratch = Scratch::sums();
    scratch.write("check.py", "import sys\nprint('the answer is three', file=sys.stderr)\nsys.exit(3)");
    let server = scratch.serve("--checker check.py");
    let ann = server.student("ann");
    let view = ann.judged("ann", SUM_PY);
    assert_eq!((&view["verdict"], &view["score"]), (&json!("JE"), &Value::Null));
    assert!(!(view.to_string() + &ann.get("/api/submissions/1/feedback").text).contains("three"));
    server.get("/api/submissions/1").is(200, "the answer is three");
}

#[test]
fn a_submission_is_confined_whatever_the_settings_say() {
    let scratch = Scratch::sums();
    scratch.write("config.toml", "sandbox = false");
    scratch.docket("serve --no-sandbox").exits(2).says("always confines");
    let server = scratch.serve("");
    for file in ["cases/1.out", "docket-data/docket.db"] {
        let view = server.judged("ann", &format!("open({:?}, 'rb').read()\nprint(3)", scratch.path(file)));
        assert!(view["run"]["cases"][0]["message"].as_str().unwrap().contains("PermissionError"), "{view}");
    }
    assert_eq!(server.judged("ann", "import os\nprint(os.environ.get('DOCKET_TOKEN', 3))")["verdict"], "AC");
}

#[test]
fn tokens_come_from_a_roster_and_are_neither_stored_nor_logged() {
    let scratch = Scratch::sums();
    scratch.write("class.csv", "id;name\r\n1;Kim\r\n2;Kim\r\n3;=bo\r\n");
    let issued = scratch.docket("tokens issue class.csv");
    let rows: Vec<_> =
        issued.exits(0).says("Issued 3 tokens").out.lines().filter_map(|row| row.split_once(',')).collect();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.0)), ["name", "Kim (1)", "Kim (2)", "'=bo"]);

    let mut server = Server::start(scratch.command(DOCKET).env_remove("DOCKET_TOKEN"), "--log debug");
    let made = server.daemon.wait_for("only this once: ");
    let [admin, kim] = [&*made, rows[2].1].map(|token| server.with(Some(token)));
    kim.get(&format!("/api/me?token={}", kim.token())).is(200, r#""name":"Kim (2)""#);
    server.get("/api/me").is(401, "");
    let more = admin.post("/api/tokens", "=bo\ncy\n").json();
    assert_eq!(Vec::from_iter(more["tokens"].as_array().unwrap().iter().map(|one| &one["name"])), ["cy"]);
    admin.post("/api/tokens", "a,1\nb,2\n").is(400, "no column is headed `name`");

    scratch.docket("tokens revoke 'Kim (2)'").exits(0);
    scratch.docket("tokens revoke Kim").exits(2).says("could be Kim (1) or Kim (2)");
    scratch.docket("tokens renew CYY").exits(2).says("the nearest is `cy`");
    assert!(!issued.out.contains('\r'));
    kim.get("/api/me").is(401, "revoked");
    let renewed = scratch.docket("tokens renew 'Kim (2)'").out;
    server.with(renewed.trim().rsplit(',').next()).get("/api/me").is(200, "Kim (2)");
    assert_eq!(admin.gradebook(""), "Kim (1),MISS,0 Kim (2),MISS,0 '=bo,MISS,0 cy,MISS,0");

    assert_eq!(server.daemon.log().matches("dk_").count(), 1);
    scratch.shell("grep -r dk_ docket-data").exits(1);
    drop(server);
    let server = Server::start(scratch.command(DOCKET).env_remove("DOCKET_TOKEN"), "");
    server.with(Some(&made)).get("/api/me").is(200, "admin");
    assert!(!server.daemon.log().contains("dk_"));
}
