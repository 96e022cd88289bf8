use serde_json::json;

use super::harness::*;
use crate::support::*;

fn new_names(server: &Server, roster: &str) -> Vec<String> {
    let reply = server.post("/api/tokens", roster).is(200, "").json();
    reply["tokens"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_roster_that_is_given_again_adds_only_those_who_are_new() {
    let scratch = Scratch::new();
    let server = scratch.assignment("hw", "").serve("--course course");
    assert_eq!(new_names(&server, "name,id\nAda Lovelace,1\nBo,2\nKim,3").len(), 3);
    server.call("DELETE", "/api/tokens/Bo", &[], b"").is(204, "");
    server.judged_in("hw", "kim", SUM_PY);
    assert_eq!(new_names(&server, "name,id\nADA LOVELACE,1\nBo,2\nKim,4\nKim,3\nCy,5"), ["Kim (4)", "Cy"]);
    server
        .post("/api/tokens", "Bo\nKim")
        .is(200, "still revoked")
        .is(200, "may or may not be")
        .is(200, r#""tokens":[]"#);
    server.post("/api/tokens", SUM_PY).is(400, "looks like a program");
    server.submit_to("hw", "Ada Lovelase", SUM_PY).is(404, "the nearest is `Ada Lovelace`");
    assert_eq!(
        server.course_gradebook(),
        "name,hw,total Ada Lovelace,0,0 Bo,0,0 Kim,100,100 Kim (4),0,0 Cy,0,0"
    );
}

#[test]
fn people_are_renamed_merged_and_removed_with_their_work() {
    let scratch = Scratch::sums();
    let server = scratch.serve("");
    let (ann, twin, bo) = (server.student("ann"), server.student("ann2"), server.student("bo"));
    for (student, source) in [(&ann, "print(0)"), (&twin, SUM_PY), (&bo, SUM_PY)] {
        student.verdict(student.submit_once("k", "", "a.py", source).id());
    }
    server.put("/api/assignments/main/adjustments/ann2", json!({"points": -1})).is(200, "");
    scratch.docket("people rename ann bo").exits(2).says("merge them");
    scratch.docket("people merge ann2 ann").exits(0);
    scratch.docket("people rename ann 'Ann B'").exits(0);
    scratch.docket("people identify 'Ann B' id 7").exits(0);
    scratch.docket("people list").prints("Ann B  7");
    assert_eq!(server.gradebook(""), "Ann B,AC,99,-1, bo,AC,100,,");
    assert_eq!(ann.submission(2)["run"]["name"], "Ann B");
    twin.get("/api/me").is(401, "");
    assert!(new_names(&server, "ann\nbo").is_empty());

    server.call("DELETE", "/api/submissions/2", &[], b"").is(204, "");
    server.get("/api/assignments/main/marks").is(200, "deleted submission 2");
    scratch.docket("people remove bo").exits(2).says("1 submission, which would be lost");
    scratch.docket("people remove bo --yes").exits(0);
    assert_eq!((server.gradebook(""), server.all().len()), ("Ann B,WA,0,-1,".to_owned(), 1));
    assert_eq!(ann.submit("", "a.py", SUM_PY).id(), 4);
}

#[test]
fn servers_for_one_problem_become_a_course() {
    let scratch = Scratch::new();
    scratch.assignment("a", "").assignment("b", "[limits]\ntime = 3");
    let old = |name: &str, students: [&str; 2]| {
        let server = scratch.serve(&format!("--config course/{name}/config.toml --data {name}"));
        let tokens = students.map(|student| server.student(student));
        tokens[0].judged("", SUM_PY);
        tokens[1].judged("", "print(3)");
        server.put("/api/assignments/main/adjustments/ann", json!({"points": 1})).is(200, "");
        tokens.map(|api| api.token().to_owned())
    };
    let ([ann, _], [cy, _]) = (old("a", ["ann", "bo"]), old("b", ["cy", "ANN"]));
    scratch
        .docket("serve --course course --data a --listen 127.0.0.1:0")
        .exits(2)
        .says("docket import a --data a --as NAME");
    scratch.docket("import a --data a --as a").exits(0).says("Imported 2 submissions");
    scratch.docket("import b --data a --as b").exits(0).says("Imported 2 submissions");
    scratch.docket("import b --data a --as b").exits(2).says("has submissions already");
    scratch.docket("import a --data b --as c").exits(2).says("it is a course's");

    let server = scratch.serve("--course course --data a");
    assert_eq!(server.course_gradebook(), "name,a,b,total ann,101,51,76 bo,50,0,25 cy,0,100,50");
    assert!(server.all().iter().all(|submission| submission["stale"] == false));
    assert_eq!([ann, cy].map(|token| server.with(Some(&token)).all().len()), [2, 1]);
    assert_eq!(server.get("/api/submissions/3/file").text, SUM_PY);
}
