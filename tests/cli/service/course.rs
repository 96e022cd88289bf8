use serde_json::{Value, json};

use super::harness::*;
use crate::support::*;

const HALF: &str = "print(3)\n";

fn notices(server: &Server) -> String {
    let listing = server.get("/api/assignments").json();
    let own = listing["assignments"].as_array().unwrap().iter().map(|one| one["notices"].to_string());
    listing["notices"].to_string() + &String::from_iter(own)
}

#[test]
fn a_terms_marks_follow_its_rules_and_say_who_changed_them() {
    let scratch = Scratch::new();
    scratch.assignment(
        "hw2",
        &format!("[assignment]\ndue = '{}'\nlate_penalty = 10\nweight = 3", in_hours(-25)),
    );
    scratch.assignment(
        "hw10",
        "[groups.tests]\ncases = '*'\npoints = 6\n[groups.style]\nmanual = true\npoints = 4",
    );
    scratch.assignment("total", &format!("[assignment]\nopens = '{}'", in_hours(1)));
    let server = scratch.serve("--course course");
    let (ann, _, assistant) = (server.student("ann"), server.student("bo"), server.assistant("Dee"));
    let late = ann.judged_in("hw2", "", SUM_PY);
    assert_eq!(
        (&late["score"], &late["penalty"], &late["run"]["mark"]["score"]),
        (&json!(100.0), &json!(20.0), &json!(80.0))
    );
    ann.judged_in("hw10", "", SUM_PY);
    assert_eq!(server.course_gradebook(), "name,hw2,hw10,total (assignment),total ann,80,,, bo,0,0,,0");

    let adjust = |assignment: &str, change| {
        assistant.put(&format!("/api/assignments/{assignment}/adjustments/ANN"), change)
    };
    adjust("hw10", json!({"groups": {"style": 5}})).is(400, "style takes 0 to 4");
    adjust("hw10", json!({"groups": {"style": 2}})).is(200, "");
    adjust("hw2", json!({"due": in_hours(-1)})).is(200, "");
    adjust("hw2", json!({"points": -10, "comment": "Copied a line"})).is(200, "");
    assistant.put("/api/assignments/hw2/adjustments/anne", json!({})).is(404, "the nearest is `ann`");
    assert!(server.course_gradebook().contains("ann,80,8,,80 "));
    let listing = ann.get("/api/assignments").json();
    let steps = listing["assignments"][0]["own"]["mark"]["steps"].as_array().unwrap();
    let shown = |step: &Value| {
        format!("{} {} {}", step["kind"], step["points"], step["signature"]["by"]).replace('"', "")
    };
    let expected = ["judged 100.0 null", "extension 0.0 Dee", "late -10.0 null", "adjustment -10.0 Dee"];
    assert_eq!(
        (Vec::from_iter(steps.iter().map(shown)), &listing["total"]),
        (expected.map(String::from).into(), &json!(80.0))
    );

    let sheet = server
        .get("/api/assignments/hw2/gradebook.csv")
        .is(200, "ann,AC,80,-10,-10,Copied a line")
        .text
        .clone();
    scratch.write("hw2.json", &server.get("/api/assignments/hw2/report.json").text);
    assert_eq!(scratch.docket("report hw2.json --gradebook -").out, sheet.trim_start_matches('\u{feff}'));
    adjust("hw2", json!({"points": null})).is(200, "Copied a line");
    let changes = &server.get("/api/assignments/hw2/marks").json()["changes"];
    assert_eq!(
        (&changes[0]["by"], &changes[0]["text"], &changes[2]["text"]),
        (&json!("Dee"), &json!("removed the adjustment"), &json!("set the adjustment to -10"))
    );
}

#[test]
fn a_rule_is_what_was_last_said_of_it_on_the_page_or_in_the_settings() {
    let scratch = Scratch::sums();
    let rules = |server: &Server| {
        ["mark", "deadline"].map(|rule| server.get("/api/me").json()[rule].to_string()).join(" ")
    };
    let server = scratch.serve("--deadline 2030-01-01T00:00Z");
    server
        .put("/api/assignments/main/rules", json!({"mark": "latest", "due": "2031-01-01T00:00Z"}))
        .is(200, "");
    server.put("/api/assignments/main/rules", json!({"due": "soon"})).is(400, "not a deadline");
    server.put("/api/assignments/main/rules", json!({"manual": []})).is(400, "cannot be set here");
    drop(server);
    assert_eq!(rules(&scratch.serve("--deadline 2030-01-01T00:00Z")), r#""latest" "2031-01-01T00:00:00Z""#);
    let server = scratch.write("config.toml", "[assignment]\ndue = 2032-01-01T00:00:00Z").serve("");
    assert_eq!(rules(&server), r#""latest" "2032-01-01T00:00:00Z""#);
    // An editor may empty the file for a moment as it saves.
    scratch.write("config.toml", "");
    assert_eq!(server.get("/api/assignments/main/marks").json()["changes"][0]["by"], "the settings");
    assert_eq!(rules(&server), r#""latest" "2032-01-01T00:00:00Z""#);
}

#[test]
fn assignments_come_change_and_break_while_it_runs() {
    let scratch = Scratch::new();
    scratch.assignment("a", "[check]\nchecker = 'check.c'").write("course/a/check.c", c("return 0;"));
    scratch.assignment("stray", "").shell("rm course/stray/config.toml");
    let server = scratch.serve("--course course -j 1");
    let ann = server.student("ann");
    ann.judged_in("a", "", HALF);
    assert!(notices(&server).contains("no config.toml: stray"));

    scratch.write("course/a/check.c", "int main() { return 0 }").assignment("b", "");
    let waiting = ann.submit_to("a", "", SUM_PY).id();
    eventually(|| (ann.get("/api/assignments/b").status == 200).then_some(()));
    assert_eq!(ann.judged_in("b", "", HALF)["verdict"], "WA");
    assert_eq!(
        (&ann.submission(waiting)["status"], &ann.submission(waiting)["paused"]),
        (&json!("queued"), &json!(true))
    );
    assert!(
        notices(&server).contains("does not compile")
            && !ann.get("/api/assignments/a").text.contains("compile")
    );
    assert_eq!(server.course_gradebook(), "name,a,b,total ann,100,50,75");
    server.post("/api/rejudge?only=errors", "").is(202, r#""broken":["a"]"#);

    drop(server);
    let server = scratch.serve("--course course");
    assert_eq!(server.course_gradebook(), "name,a,b,total ann,,50,");
    scratch.write("course/a/check.c", c("return 1;"));
    assert_eq!(server.verdict(waiting), "WA");
    assert!(notices(&server).contains("the checker does not accept the answer file"));

    scratch.write("course/b/cases/open/2.in", "1 1\n").write("course/b/cases/open/2.out", "2\n");
    server.get("/api/assignments/b/report.html").is(200, "Out of date");
    let run = &server.get("/api/assignments/b/report.json").json()["runs"][0];
    assert_eq!(
        (&run["mark"]["score"], &run["cases"][1]["verdict"], &run["cases"][2]["verdict"]),
        (&json!(50.0), &json!("AC"), &json!("SKIP"))
    );
    scratch.shell("mv course/b course/.b").exits(0);
    eventually(|| notices(&server).contains("their submissions are kept: b").then_some(()));
}

#[test]
fn what_holds_nothing_to_judge_replaces_nothing_and_says_what_to_send() {
    let scratch = Scratch::sums();
    scratch.write("config.toml", "[languages.c]\ntool = 'no-such-compiler'");
    let server = scratch.serve("--mark latest");
    let ann = server.student("ann");
    ann.judged("", SUM_PY);
    for (file, content) in [
        ("a.pdf", "%PDF"),
        ("a.py", " \n"),
        ("a.cpp", ""),
        ("a.hs", "main"),
        ("a.zip", "junk"),
        ("a.c", "int main;"),
    ] {
        let view = ann.when(ann.submit("", file, content).id(), "done");
        let notes = view["run"]["notes"].to_string();
        assert!(
            view["unusable"] == true && notes.contains("send a source file") && notes.contains("python"),
            "{view}"
        );
        assert!(!notes.contains(" c,") && notes.contains("cannot run c") == (file == "a.c"), "{notes}");
        assert_eq!(server.gradebook(""), "ann,AC,100", "{file}");
    }
    ann.judged("", "print(");
    assert_eq!(server.gradebook(""), "ann,CE,0");
}

#[test]
fn a_driver_decides_the_languages_and_one_that_is_broken_is_pointed_out() {
    let scratch = Scratch::sums();
    let server = scratch
        .write("support/main.c", "int add(void);\nint main() { return add() }")
        .serve("--support support");
    assert!(
        server.get("/api/assignments/main").json()["wanted"].as_str().unwrap().ends_with("sources, in c")
    );
    assert_eq!(server.verdict(server.submit("ann", "add.c", "int add(void) { return 0; }").id()), "CE");
    assert!(notices(&server).contains("no submission compiles"));
}

#[test]
fn the_page_offers_grades_downloads() {
    let scratch = Scratch::new();
    let server = scratch.assignment("hw", "[assignment]\ntitle = 'Sums'").serve("--course course");
    server
        .post("/api/tokens", "name,email\nAnn B,a@example.com\nAnn B,b@example.com\nCy D,\nDi,")
        .is(200, "");
    for (name, source) in [("Ann B (a)", HALF), ("Ann B (b)", SUM_PY), ("Cy D", "print( 3 )")] {
        server.judged_in("hw", name, source);
    }
    let moodle = "ID,Name,Mail,Status,Bewertung,Bestwertung\nTeilnehmer/in7,Ann B,b@example.com,,,20\nTeilnehmer/in8,Cy D,,,,20\n";
    server
        .post("/api/assignments/hw/fill", moodle)
        .is(200, "b@example.com,,20.00,20")
        .is(200, "Cy D,,,10.00")
        .is(200, "no row in the sheet: Ann B (a)");
    server
        .post("/api/assignments/hw/feedback.zip", moodle)
        .is(200, "Ann B (b)_7_assignsubmission_file/feedback.html");
    let canvas =
        "Student,ID,Section,Sums (1),Essay (2)\nPoints Possible,,,4,4\n\"D, Cy\",9,,,\n\"B, Ann\",10,,,\n";
    server
        .post("/api/assignments/hw/fill", canvas)
        .is(200, ",9,,2.00,")
        .is(200, "no one row of marks: “B, Ann”");
    server
        .post("/api/assignments/hw/fill", "Identifier,Status,Grade,Maximum Grade\nParticipant 1,,,5")
        .is(400, "blind marking");
    server.get("/api/assignments/hw/sources.zip").is(200, "Cy D/main.py");
    server.get("/api/assignments/hw/report.json").is(200, "identical but for white space: Ann B (a), Cy D");
}

#[test]
fn each_option_has_a_setting_and_a_terminal_submits_to_a_course() {
    let (scratch, address) = (Scratch::new(), own_address());
    let settings = format!(
        "[serve]\ncourse = 'course'\ndata = 'term'\nlisten = '{address}'\nupload_limit = '1KiB'\nrate_limit = 1"
    );
    let rules = format!(
        "[assignment]\ndue = '{}'\n[groups.b]\ncases = 'covert/*'\npoints = 5\nhidden = true",
        in_hours(1)
    );
    scratch.assignment("hw", &rules).files(&[("config.toml", &settings), ("roster", "ann"), ("a.py", HALF)]);
    let token = scratch
        .docket("tokens issue roster")
        .says("in term")
        .out
        .trim()
        .rsplit(',')
        .next()
        .unwrap()
        .to_owned();
    let mut server = Daemon::start(scratch.command(DOCKET).arg("serve"));
    let ann = Api::new(server.wait_for("listening on ")).with(Some(&token));
    let submit = |arguments: &str| {
        scratch
            .shell(&format!("DOCKET_TOKEN={token} $DOCKET submit a.py --server http://{address} {arguments}"))
    };
    submit("").exits(2).says("give --assignment one of hw");
    assert!(
        !submit("-a hw").exits(0).prints("Cases: 1 AC").prints("Mark: held back until").out.contains("WA")
    );
    ann.submit_to("hw", "", SUM_PY).is(429, "in a minute is 1");
    ann.submit_to("hw", "", &"#".repeat(2000)).is(413, "");

    scratch.docket("serve --deadline 2030-01-01").exits(2).says("its own cases and deadline");
    scratch
        .write("course/config.toml", "[limits]\ntime = 1")
        .docket("serve --course course")
        .exits(2)
        .says("`limits` has no effect");
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_serves_every_assignment_and_fetches_each_once() {
    let (scratch, elsewhere, address) = (Scratch::new(), Scratch::new(), own_address());
    scratch
        .assignment("a", "")
        .assignment("b", "[limits]\ntime = 3")
        .assignment("broken", "cases = 'nowhere'");
    let (_nats, server) =
        (elsewhere.nats(&address, ""), scratch.serve(&format!("--course course --nats {address}")));
    let worker = elsewhere.worker(&address, "-j 1");
    let waiting = server.submit_to("broken", "ann", SUM_PY).id();
    for (assignment, limit) in [("a", 2000.0), ("b", 3000.0), ("a", 2000.0), ("b", 3000.0)] {
        let run = &server.judged_in(assignment, "ann", SUM_PY)["run"];
        assert_eq!((&run["verdict"], &run["limits"]["cpu_ms"]), (&json!("AC"), &json!(limit)));
    }
    assert_eq!(worker.log().matches("fetched files").count(), 2);
    scratch.assignment("broken", "[limits]\ntime = 4");
    assert_eq!(server.verdict(waiting), "AC");
}
