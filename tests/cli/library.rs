use std::time::Duration;

use docket::{Judge, Verdict};

use crate::support::*;

#[test]
fn a_function_gets_every_kind_of_verdict() {
    let scratch = Scratch::new();
    for (name, input) in [("1", &b"0.5\r\n"[..]), ("2", b"7"), ("3", b"boom"), ("4", b"\xff"), ("5", b"9")] {
        scratch.case(name, input, "0.51");
    }
    scratch.write(
        "own.toml",
        "[check]\ntolerance = 0.1\n[groups.all]\ncases = '*'\npoints = 10\nscoring = 'sum'",
    );
    let echo = |input: &str| {
        while input == "9\n" && rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).tv_sec < 1 {
        }
        input.trim().parse::<f64>().unwrap_or_else(|_| std::panic::resume_unwind(Box::new("no number")))
    };
    let judge = Judge::new(scratch.path("cases")).config(scratch.path("own.toml"));
    let report = judge.time_limit(Duration::from_millis(300)).jobs(1).run("echo", echo).unwrap();
    let cases: Vec<_> = report.cases().collect();
    assert_eq!(
        Vec::from_iter(cases.iter().map(|case| format!("{} {}", case.name(), case.verdict()))),
        ["1 AC", "2 WA", "3 RE", "4 JE", "5 TLE"]
    );
    assert!(cases[2].message().contains("panic: no number") && cases[3].cpu_time().is_none());
    assert_eq!((report.verdict(), report.score()), (Verdict::JudgeError, 2.0));
    assert!(report.to_string().ends_with("\nCould not judge: 1 of 5 cases\n"), "{report}");

    report.write_json(std::fs::File::create(scratch.path("saved.json")).unwrap()).unwrap();
    scratch.docket("report saved.json --json -").exits(2).marks("echo JE 2");
}

#[test]
fn what_the_library_cannot_honour_is_refused() {
    let scratch = Scratch::sums();
    scratch.write("check.py", "").write("own.toml", "[check]\nchecker = 'check.py'");
    let judge = Judge::new(scratch.path("cases"));
    for (judge, cause) in [
        (judge.clone().config(scratch.path("own.toml")), "cannot run a checker"),
        (judge.clone().jobs(0), "not a number of jobs"),
        (judge.time_limit(Duration::MAX), "not a time"),
        (Judge::new(scratch.path("tmp")), "holds no cases"),
    ] {
        let error = judge.run("three", |_| 3).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
