//! Tests that data stored by a released docket opens without loss in every later version. The files in
//! `fixtures/VERSION` were made by that version, and are never changed.

use serde_json::Value;

use crate::support::*;

fn version(number: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy_in(&format!("tests/cli/fixtures/{number}"));
    scratch
}

/// Asserts that `new` contains everything in `old`. Later versions may add fields.
#[track_caller]
fn assert_holds(new: &Value, old: &Value, place: &str) {
    match old {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, old)| assert_holds(&new[key], old, &format!("{place}/{key}")))
        }
        Value::Array(items) if new.as_array().is_some_and(|new| new.len() == items.len()) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, old)| assert_holds(&new[index], old, &format!("{place}/{index}")));
        }
        _ => assert_eq!(new, old, "at {place}"),
    }
}

fn stored(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&scratch.read(&format!("{name}.json"))).unwrap()
}

fn assert_reports_open(number: &str, exit_codes: &[(&str, i32)]) {
    let scratch = version(number);
    for &(command, code) in exit_codes {
        let again = scratch.docket(&format!(
            "report {command}.json --json - --html a.html --junit a.xml --csv a.csv --markdown a.md"
        ));
        assert_holds(&again.exits(code).report(), &stored(&scratch, command), command);
    }
}

#[test]
fn reports_of_0_1_open_whole() {
    assert_reports_open("0.1", &[("run", 1), ("grade", 0), ("compare", 1), ("stress", 1), ("validate", 1)]);
}

#[test]
fn reports_of_0_2_open_whole() {
    assert_reports_open("0.2", &[("run", 0), ("grade", 0), ("compare", 1), ("validate", 1)]);
}

#[test]
fn settings_of_0_1_keep_their_meaning() {
    let scratch = version("0.1");
    let judged = scratch.judge("");
    judged.exits(1).marks("near AC 10, always-one WA 2");
    let limits = serde_json::json!({"cpu_ms": 3000.0, "memory_kib": 262144, "output_bytes": 1048576});
    assert_holds(&judged.report()["runs"][0]["limits"], &limits, "limits");
    scratch.judge("--config checker.toml").exits(0).marks("copy AC 100");
    // The current cases match those of the old report, so they are compared with it.
    let compared = scratch.docket("compare run.json#near always-one --json -");
    assert_eq!(
        compared.exits(1).report()["comparison"]["newly_failing"],
        serde_json::json!(["open/2", "secret/1"])
    );
}

/// Creates a package whose cases and programs use everything that a digest covers.
fn with_a_package() -> Scratch {
    let scratch = Scratch::sums();
    for (path, text) in [
        ("problem.yaml", "problem_format_version: 2025-09\ntype: scoring\nlimits: {time_limit: 1}"),
        ("data/secret/a/test_group.yaml", "max_score: 100\nscore_aggregation: sum"),
        ("data/secret/a/1.yaml", "args: [\"é \\\"x\"]\noutput_validator_args: float_tolerance 1e-7"),
        ("data/secret/a/1.files/d/x.txt", "x"),
        ("submissions/accepted/script/run", "echo 3"),
    ] {
        scratch.write(format!("p/{path}"), text);
    }
    for case in ["sample/1", "secret/a/1", "secret/a/2", "secret/a/3"] {
        scratch.write(format!("p/data/{case}.in"), "1 2\n").write(format!("p/data/{case}.ans"), "3\n");
    }
    scratch.shell("cp -R p q && mkdir q/output_validator").exits(0);
    let passes = "problem_format_version: 2025-09\ntype: [scoring, multi-pass]\nlimits: {time_limit: 1}";
    scratch.write("q/problem.yaml", passes).write("q/output_validator/v.py", "exit(42)");
    scratch.write("q/data/secret/a/2.yaml", "output_validator_args: {output_validator: [a, b]}");
    scratch
        .write("q/data/secret/test_group.yaml", "max_score: unbounded")
        .write("q/data/secret/a/test_group.yaml", "score_aggregation: sum\nmax_score: unbounded");
    scratch.write("sum.py", SUM_PY).write("check.py", "exit(0)");
    scratch
}

/// Digests must match those of 0.1. If one changed, stored results would become stale or fail to merge.
#[test]
fn a_time_limit_that_0_1_derived_holds_until_the_package_changes() {
    let scratch = Scratch::new();
    scratch.write("p/problem.yaml", "name: Sum\n").write("p/submissions/accepted/sum.c", c(SUM));
    scratch.write("p/data/secret/1.in", "1 2\n").write("p/data/secret/1.ans", "3\n").write("sum.py", SUM_PY);
    let is_kept = || scratch.judge("p -s sum.py").report()["runs"][0]["limits"]["cpu_ms"] == 77_000.0;
    let cache_as_0_1 = |last_used: &str| {
        let old = r#"["0f", {"time": {"secs": 77, "nanos": 0}, "note": "the time limit is 77s"}]"#;
        let copy =
            format!("cp old cache/docket/time-limits/* && touch -d {last_used} cache/docket/time-limits/*");
        scratch.write("old", old).shell(&copy).exits(0);
    };
    assert!(!is_kept());
    cache_as_0_1("yesterday");
    assert!(!is_kept());
    cache_as_0_1("tomorrow");
    assert!(is_kept() && is_kept());
    scratch.write("p/data/secret/1.in", "2  1\n");
    assert!(!is_kept());
}

#[test]
fn digests_are_those_of_0_1() {
    let scratch = with_a_package();
    let digests = |arguments: &str| {
        let report = scratch.judge(arguments).report();
        let all = [
            &report["suite"]["digest"],
            &report["suite"]["check_digest"],
            &report["runs"][0]["source_digest"],
        ];
        all.map(|digest| digest.as_str().unwrap()[..12].to_owned()).join(" ")
    };
    let pinned = [
        ("-s sum.py", "7f9610ee63aa a6c2c7278644 168776efc4a0"),
        (
            "-s sum.py --compare lines --ignore-case --abs-tolerance 0.5 --raw-input --file-io a:b",
            "7f9610ee63aa e7350cfe69b0 168776efc4a0",
        ),
        ("-s sum.py --compare exact --sanitize", "7f9610ee63aa c705e7865367 168776efc4a0"),
        (
            "-s sum.py --checker check.py --protocol cms --checker-args 'a \"b c\"'",
            "7f9610ee63aa cf9bf28d6b8d 168776efc4a0",
        ),
        ("-s sum.py --interactor check.py", "7f9610ee63aa 33f923de7402 168776efc4a0"),
        ("p --rel-tolerance 1e-9", "cf109b3f74f8 a768acd3202e d96358070833"),
        ("p", "13ddee2a8c06 b406de400b93 d96358070833"),
        ("q", "72d1479f54e1 ec6813e80505 d96358070833"),
    ];
    assert_eq!(pinned.map(|(arguments, _)| digests(arguments)), pinned.map(|(_, digests)| digests));
}

#[test]
#[cfg(feature = "service")]
fn the_services_editions_are_those_of_0_1() {
    let scratch = with_a_package();
    let languages = "[languages.python]\ntime_multiplier = 2\nenv = { A = 'b \"c\"' }\n[languages.c]\nflags = '-O0'\nbuild_time = 5.5";
    scratch
        .write("groups.toml", format!("{languages}\n[groups.all]\ncases = '*'\npoints = 7.5\nhidden = true"));
    let edition = |(number, arguments): (usize, &str)| {
        let server = scratch.serve(&format!("--data {number} {arguments}"));
        server.verdict(server.submit_once("k", "ann", "sum.py", SUM_PY).id());
        let query = format!(
            "print(*__import__('sqlite3').connect('{number}/docket.db').execute('SELECT edition FROM results').fetchone(), end='')"
        );
        Outcome::of(scratch.command("python3").args(["-c", &query])).out
    };
    let editions = ["--config groups.toml --submitted programs --memory-limit 100MB", "--cases p"]
        .into_iter()
        .enumerate()
        .map(edition);
    assert_eq!(
        Vec::from_iter(editions),
        ["e79932b63a4d2d4c65d95212ffe26e0c", "e6a35674332a5acb4f5ebc39a3a9c2eb"]
    );
}

#[test]
#[cfg(feature = "service")]
fn a_database_of_0_1_opens_whole() {
    let scratch = version("0.1");
    let server = scratch.serve("--data data");
    assert_eq!(server.verdict(4), "AC");
    for old in stored(&scratch, "submissions").as_array().unwrap() {
        assert_holds(&server.submission(old["id"].as_i64().unwrap()), old, "submission");
    }
    assert_eq!(server.gradebook(""), "s01,AC,10,4,6 김가,AC,10,4,6 s03,CE,0,0,0");
    let tokens = scratch.read("tokens.csv");
    let [first, .., revoked] =
        &Vec::from_iter(tokens.lines().skip(1).map(|row| server.with(row.rsplit(',').next())))[..]
    else {
        panic!()
    };
    assert_eq!(first.submit_once("first", "s01", "near.py", &scratch.read("near.py")).id(), 1);
    assert_eq!(first.get("/api/submissions/1/file").text, scratch.read("near.py"));
    revoked.get("/api/me").is(401, "");
    server.post("/api/tokens", "s01\ns03").is(200, r#""tokens":[]"#);

    let old = rusqlite::Connection::open(scratch.path("data/docket-v1.db")).unwrap();
    let query = "SELECT user_version || (SELECT count(*) FROM submissions) FROM pragma_user_version";
    assert_eq!(old.query_row(query, [], |row| row.get::<_, String>(0)).unwrap(), "14");
}

#[test]
#[cfg(feature = "service")]
fn a_database_of_0_1_becomes_an_assignment_and_is_not_upgraded_under_its_server() {
    let scratch = version("0.1");
    let lock = std::fs::File::create(scratch.path("data/lock")).unwrap();
    lock.lock().unwrap();
    scratch.docket("people list --data data").exits(2).says("an older docket is serving");
    scratch.docket("import data --as hw --data term").exits(0).says("Imported 4 submissions");
    assert!(!scratch.path("data/docket-v1.db").exists());

    scratch.shell("mkdir -p course/hw && cp -R config.toml suite *.py course/hw").exits(0);
    let server = scratch.serve("--course course --data term");
    assert_eq!(server.verdict(4), "AC");
    assert_eq!(server.course_gradebook(), "name,hw,total s01,10,100 김가,10,100 s03,0,0");
    assert_eq!(server.submission(1)["stale"], false);
}

#[test]
fn settings_of_0_2_keep_their_meaning() {
    let scratch = version("0.2");
    let swept = scratch.judge("");
    swept.exits(0).marks("k=1 times AC 100, k=2 times AC 50");
    assert_eq!(
        [0, 1, 2].map(|case| swept.report()["runs"][1]["cases"][case]["value"].clone()),
        [8.0, 20.0, 40.0]
    );
    let compared = scratch.docket("compare 'run.json#k=1 times' 'run.json#k=2 times' --json -");
    assert_holds(
        &compared.exits(1).report()["comparison"],
        &stored(&scratch, "compare")["comparison"],
        "comparison",
    );

    let graded = scratch
        .grade("class --config course/sums/config.toml --roster course/roster.csv --adjust adjust.csv");
    graded.marks("s01 AC 8, 김가 MISS 0, s03 WA 4");
    let marks = |report: &Value| [0, 1, 2].map(|run| report["runs"][run]["mark"]["score"].clone());
    assert_eq!(marks(&graded.report()), marks(&stored(&scratch, "grade")));
}

#[test]
#[cfg(feature = "service")]
fn a_course_of_0_2_opens_whole() {
    let scratch = version("0.2");
    let server = scratch.serve("--config course/config.toml");
    for (route, old) in stored(&scratch, "replies").as_object().unwrap() {
        assert_holds(&server.get(route).is(200, "").json(), old, route);
    }
    assert_eq!(
        server.course_gradebook(),
        "name,echo,sums,total s01,0,8,53.333333333 김가,100,0,33.333333333 s03,0,5,33.333333333"
    );
    let tokens = scratch.read("tokens.csv");
    let first = server.with(tokens.lines().nth(1).unwrap().rsplit(',').next());
    assert_eq!(first.get("/api/submissions/2/file").text, scratch.read("class/s01.py"));
}
