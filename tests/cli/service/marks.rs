use serde_json::Value;

use crate::support::*;

#[test]
fn the_gradebook_takes_the_best_or_the_latest_mark_before_the_deadline() {
    let scratch = Scratch::sums();
    scratch.case("2", "2 2\n", "4\n");
    let server = scratch.serve("");
    server.student("zoe");
    let history = [("s10", "print(3)"), ("s10", SUM_PY), ("s10", "print("), ("s9", "print(4)")];
    let views = history.map(|(name, source)| server.judged(name, source));
    assert_eq!(server.gradebook(""), "zoe,MISS,0 s9,WA,50 s10,AC,100");
    assert_eq!(server.gradebook("mark=latest"), "zoe,MISS,0 s9,WA,50 s10,CE,0");
    let deadline = views[0]["received"].as_str().unwrap();
    assert_eq!(server.gradebook(&format!("deadline={deadline}")), "zoe,MISS,0 s9,MISS,0 s10,WA,50");
    scratch.write("class.json", &server.get("/api/report.json").text);
    scratch.docket("report class.json --gradebook -").exits(0).prints("s9,WA,50");

    drop(server);
    let server =
        scratch.serve(&format!("--mark latest --deadline {}", views[2]["received"].as_str().unwrap()));
    assert_eq!(server.gradebook(""), "zoe,MISS,0 s9,MISS,0 s10,CE,0");
    assert_eq!(
        Vec::from_iter(server.all().iter().map(|submission| &submission["late"])),
        [true, false, false, false]
    );
    scratch.docket("serve --deadline tomorrow").exits(2).says("not a deadline");
}

#[test]
fn a_rejudge_reads_the_cases_again_and_keeps_the_old_result_meanwhile() {
    let scratch = Scratch::sums();
    let server = scratch.serve("-j 1 --time-limit 10s");
    let slow_on_new_cases =
        "import time\na, b = map(int, input().split())\ntime.sleep(2 * (a == 5))\nprint(3)";
    server.judged("ann", slow_on_new_cases);
    server.judged("bo", "print(3)");

    scratch.case("2", "5 5\n", "10\n").write("config.toml", "nonsense");
    server.post("/api/rejudge", "").is(409, "config.toml");
    server.post("/api/rejudge?id=9", "").is(409, "nothing was queued");
    scratch.write("config.toml", "[groups.all]\ncases = '*'\npoints = 10\nscoring = 'sum'");
    server.post("/api/rejudge?id=9", "").is(404, "no such submission");
    server.post("/api/rejudge", r#"{"name": "ann"}"#).is(202, r#""queued":1"#);
    let meanwhile = server.when(1, "running");
    assert_eq!((&meanwhile["run"]["verdict"], &meanwhile["stale"]), (&"AC".into(), &Value::Bool(true)));
    assert_eq!(server.gradebook(""), "ann,AC,100 bo,AC,100");

    assert_eq!(server.verdict(1), "WA");
    assert_eq!(server.gradebook(""), "ann,WA,5,5 bo,AC,100,");
    server.get("/api/report.html").is(200, "until a rejudge: bo");
    assert_eq!(server.get("/api/queue").json()["stale"], 1);
    server.post("/api/rejudge?only=stale", "").is(202, r#""queued":1"#);
    assert_eq!(server.verdict(2), "WA");
    assert_eq!(server.gradebook(""), "ann,WA,5,5 bo,WA,5,5");
}

#[test]
fn a_judge_error_is_never_a_mark() {
    let scratch = Scratch::sums();
    scratch.write("config.toml", "[languages.c]\ntool = 'no-such-compiler'");
    let server = scratch.serve("");
    server.judged("ann", "print(0)");
    assert_eq!(server.verdict(server.submit("ann", "a.c", c(SUM)).id()), "JE");
    assert_eq!([server.gradebook(""), server.gradebook("skip_unjudged=true")], ["ann,JE,", "ann,WA,0"]);
    scratch.write("config.toml", "");
    server.post("/api/rejudge?only=errors", "").is(202, r#""queued":1"#);
    assert_eq!((server.verdict(2), server.gradebook("")), ("AC".to_owned(), "ann,AC,100".to_owned()));
}

#[test]
fn a_server_that_could_judge_nothing_does_not_start() {
    let scratch = Scratch::sums();
    scratch
        .case("2", "", "")
        .write("bad.c", "oops")
        .write("groups.toml", "[groups.a]\ncases = '*'\npoints = 1");
    for (arguments, cause) in [
        ("--cases nowhere", "cannot open nowhere"),
        ("--checker bad.c", "does not compile"),
        ("--shard 1/2", "no whole marks"),
        ("--config groups.toml --filter 1", "no whole marks"),
        ("--data cases/1.in", "cannot keep data in"),
        ("--nats ://", "not a URL"),
        ("--nats localhost --nats-creds bad.c", "not a NATS credentials file"),
    ] {
        scratch.docket(&format!("serve --listen 127.0.0.1:0 {arguments}")).exits(2).says(cause);
    }
}

#[test]
fn whatever_a_mark_hangs_on_makes_it_stale() {
    let scratch = Scratch::sums();
    scratch.write("check.py", "").write("list.txt", "a");
    let server = scratch.serve("--checker check.py --checker-args list.txt");
    server.judged("ann", SUM_PY);
    for (file, text) in
        [("list.txt", "b"), ("check.py", "pass"), ("config.toml", "[languages.python]\ntime_multiplier = 3")]
    {
        server.post("/api/rejudge?only=stale", "").is(202, r#""queued":0"#);
        scratch.write(file, text);
        server.post("/api/rejudge?only=stale", "").is(202, r#""queued":1"#);
        assert_eq!(server.when(1, "done")["stale"], false);
    }
    // The server notices a removed case, and gives no submission `JE` for it.
    scratch.shell("mv cases/1.in cases/2.in && mv cases/1.out cases/2.out").exits(0);
    assert_eq!(server.judged("bo", SUM_PY)["verdict"], "AC");
    assert_eq!(server.submission(1)["stale"], true);
}

#[test]
fn a_changed_shell_checker_makes_results_stale_even_where_a_newer_one_is_better() {
    let scratch = Scratch::sums();
    let server = scratch.executable("check.sh", "#!/bin/sh\nexit 1").serve("--checker check.sh");
    server.judged("ann", SUM_PY);
    scratch.executable("check.sh", "#!/bin/sh\nexit 0");
    assert_eq!(
        (&server.judged("ann", SUM_PY)["stale"], &server.submission(1)["stale"]),
        (&false.into(), &true.into())
    );
    server.get("/api/report.html").is(200, "Out of date");
}

#[test]
fn a_better_value_lowers_the_marks_of_earlier_submissions() {
    let scratch = crate::values::scored("10 20");
    let server = scratch.serve("");
    let first = server.judged("ann", "print(int(input()) * 2)");
    assert_eq!(server.gradebook(""), "ann,AC,100");
    server.judged("bo", "print(input())");
    server.judged("cy", "print('junk')");
    assert_eq!(server.gradebook(""), "ann,AC,50 bo,AC,100 cy,WA,0");
    assert_eq!(server.submission(first["id"].as_i64().unwrap())["run"]["score"], 50.0);

    drop(server);
    let server = scratch.write("best.csv", "case,value\n0000,5\n").serve("--best best.csv");
    assert_eq!(server.gradebook(""), "ann,AC,37.5 bo,AC,75 cy,WA,0");

    drop(server);
    assert_eq!(scratch.serve("--time-limit 3s").gradebook(""), "ann,AC,50 bo,AC,100 cy,WA,0");
}
