use crate::support::*;

#[test]
fn the_json_report_has_the_documented_shape() {
    let scratch = Scratch::new();
    scratch.case("a", EMPTY_BOARD, "4").case("b", EMPTY_BOARD, "15").write("cases/c.in", EMPTY_BOARD);
    let mut report = scratch.judge("-s backtrack").report();
    for case in &mut report["runs"][0]["cases"].as_array_mut().unwrap()[..2] {
        for figure in ["cpu_ms", "wall_ms"] {
            assert!(case[figure].as_f64().unwrap() > 0.0);
            case[figure] = "measured".into();
        }
    }
    insta::assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_the_run() {
    let scratch = Scratch::sums();
    for path in ["absent/r.json", "cases", "cases/1.in/r.json", "new/"] {
        scratch
            .docket(&format!("run --cmd 'touch ran' --json {path}"))
            .exits(2)
            .says("cannot write a report");
    }
    assert!(!scratch.path("ran").exists());
}

#[test]
fn a_report_that_cannot_be_finished_leaves_the_old_one_whole() {
    let scratch = Scratch::new();
    for name in 0..50 {
        scratch.case(&name.to_string(), EMPTY_BOARD, "4");
    }
    scratch.write("reports/r.json", "old");
    scratch
        .shell("ulimit -f 1; $DOCKET run -s base4 --json reports/r.json")
        .exits(2)
        .says("cannot write the report")
        .says("50 AC");
    assert_eq!(
        (scratch.read("reports/r.json"), scratch.entries("reports")),
        ("old".into(), vec!["r.json".into()])
    );
}

#[test]
fn a_report_is_written_through_a_link_and_to_a_device() {
    let scratch = Scratch::sums();
    scratch
        .write("real.json", "old")
        .shell("ln -s real.json link.json && $DOCKET run --cmd 'echo 3' --json link.json")
        .exits(0);
    assert!(
        scratch.path("link.json").is_symlink() && scratch.read("real.json").contains(r#""verdict":"AC""#)
    );
    scratch.shell("mkfifo pipe; cat pipe > got & $DOCKET run --cmd 'echo 3' --json pipe; wait").exits(0);
    assert!(scratch.read("got").contains(r#""verdict":"AC""#));
}

#[test]
fn a_report_never_replaces_what_the_run_reads() {
    let scratch = Scratch::sums();
    scratch.write("a.py", SUM_PY).write("config.toml", "").write("log", "earlier\n");
    for path in ["a.py", "./config.toml", "cases/1.out"] {
        scratch.docket(&format!("run -s a.py --json {path}")).exits(2).says("this run reads that file");
    }
    scratch.shell("$DOCKET run -s a.py --json /dev/fd/3 3>> log").exits(0);
    assert!(scratch.read("log").starts_with("earlier\n{"));
}
