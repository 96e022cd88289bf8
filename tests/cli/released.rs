//! What users have stored with a released docket must open whole in every later one. The files in
//! `fixtures/VERSION` were made by that version, and are never changed.

use serde_json::Value;

use crate::support::*;

fn version(number: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy_in(&format!("tests/cli/fixtures/{number}"));
    scratch
}

/// Later versions may add fields.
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

#[test]
fn reports_of_0_1_open_whole() {
    let scratch = version("0.1");
    for (command, code) in [("run", 1), ("grade", 0), ("compare", 1), ("stress", 1), ("validate", 1)] {
        let again = scratch.docket(&format!(
            "report {command}.json --json - --html a.html --junit a.xml --csv a.csv --markdown a.md"
        ));
        assert_holds(
            &again.exits(code).report(),
            &serde_json::from_str(&scratch.read(&format!("{command}.json"))).unwrap(),
            command,
        );
    }
}

#[test]
fn settings_of_0_1_keep_their_meaning() {
    let scratch = version("0.1");
    let judged = scratch.judge("");
    judged.exits(1).marks("near AC 10, always-one WA 2");
    let limits = serde_json::json!({"cpu_ms": 3000.0, "memory_kib": 262144, "output_bytes": 1048576});
    assert_holds(&judged.report()["runs"][0]["limits"], &limits, "limits");
    scratch.judge("--config checker.toml").exits(0).marks("copy AC 100");
    // Today's cases are those of the old report, and so are compared with it.
    let compared = scratch.docket("compare run.json#near always-one --json -");
    assert_eq!(
        compared.exits(1).report()["comparison"]["newly_failing"],
        serde_json::json!(["open/2", "secret/1"])
    );
}

#[test]
#[cfg(feature = "service")]
fn a_database_of_0_1_opens_whole() {
    let scratch = version("0.1");
    let server = scratch.serve("--data data");
    assert_eq!(server.verdict(4), "AC");
    let old: Value = serde_json::from_str(&scratch.read("submissions.json")).unwrap();
    for old in old.as_array().unwrap() {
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
}
