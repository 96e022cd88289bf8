//! Tests `--failed` and `--watch`.

use serde_json::Value;

use crate::support::*;

fn three_cases() -> Scratch {
    let scratch = Scratch::new();
    for name in ["1", "2", "3"] {
        scratch.case(name, name, name);
    }
    scratch
}

#[test]
fn failed_runs_what_still_fails_and_then_everything() {
    let scratch = three_cases();
    let names = |program: &str, options: &str| {
        scratch.write("a.py", program).judge(&format!("-s a.py {options}")).names().join(" ")
    };
    assert_eq!(names("print(1)", "--failed"), "1 2 3");
    scratch.judge("--cmd 'echo 3'");
    // A failed case stays on the list when it is filtered out or skipped.
    assert_eq!(names("print(1)", "--filter 1"), "1");
    assert_eq!(names("print(1)", "--failed --fail-fast"), "2 3");
    scratch.judge("-s ./a.py --filter 1");
    assert_eq!(names("print(2)", "--failed"), "2 3");
    assert_eq!(scratch.judge("-s ./a.py --failed").names(), ["3"]);
    assert_eq!(scratch.judge("--cmd cat --failed").says("were judged: 1 of 3").names(), ["3"]);
    assert_eq!(names("print(input())", "--failed"), "3");
    assert_eq!(names("print(input())", "--failed"), "1 2 3");
}

#[test]
fn watch_judges_again_after_each_kind_of_change() {
    let scratch = three_cases();
    scratch
        .write("src/main.c", "#include \"../lib/value.h\"\n".to_owned() + &c("puts(VALUE);"))
        .write("lib/value.h", "#include \"more.h\"");
    let mut running = scratch.start("run -s src/main.c --watch --json cases/report.json");
    let shows = |verdicts: &str| {
        eventually(|| {
            let report: Value =
                serde_json::from_slice(&std::fs::read(scratch.path("cases/report.json")).ok()?).ok()?;
            let cases =
                report["runs"][0]["cases"].as_array()?.iter().filter_map(|case| case["verdict"].as_str());
            (cases.collect::<Vec<_>>().join(" ") == verdicts).then_some(())
        });
    };
    shows("CE CE CE");
    scratch.write("lib/more.h", "#define VALUE \"1\"");
    shows("AC WA WA");
    scratch.write("lib/value.h", "#define VALUE \"2\"");
    shows("WA AC WA");
    scratch.write("draft", "not C").shell("mv src/main.c src/main.c~ && mv draft src/main.c");
    shows("CE CE CE");
    scratch.write("draft", c("puts(\"3\");")).shell("mv draft src/main.c");
    shows("WA WA AC");
    scratch.case("4", "", "3");
    shows("WA WA AC AC");
    scratch.write("cases/1.out", "3");
    shows("AC WA AC AC");
    // The case that failed runs first, so the others are skipped.
    scratch.write("config.toml", "fail_fast = ").write("config.toml", "fail_fast = true");
    shows("SKIP WA SKIP SKIP");
    scratch.shell(&format!("kill -INT {}", running.0.id()));
    assert_eq!(running.0.wait().unwrap().code(), Some(130));
}
