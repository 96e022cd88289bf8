use crate::support::*;

/// This fixture is a JSON report in the first release's format.
const FIRST_FORMAT: &str = include_str!("fixtures/first_format.json");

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
        .prints("50 AC");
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

#[test]
fn two_reports_never_share_a_file() {
    let scratch = Scratch::sums();
    for options in ["--json - --csv -", "--html r --junit ./r"] {
        scratch.docket(&format!("run --cmd 'echo 3' {options}")).exits(2).says("two reports would go to");
    }
}

#[test]
fn every_report_fits_the_published_schema() {
    let scratch = Scratch::sums();
    scratch.case("2", "1 1", "2").write("class/a.py", "print(3)").write("class/b/1.out", "3");
    scratch.write("config.toml", "[groups.all]\ncases = '*'\npoints = 7\nhidden = true");
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("schema.json", scratch.docket("report --schema").exits(0).report()).unwrap();
    let schema = compiler.compile("schema.json", &mut schemas).unwrap();
    let first_format = serde_json::from_str(FIRST_FORMAT).unwrap();
    for mut report in [
        scratch.grade("class").report(),
        scratch.docket("compare class/a.py class/a.py --duration 1ms --json -").report(),
        scratch.docket("stress class/a.py --problem surveillance --json -").report(),
        scratch.docket("validate -s class/a.py --json -").report(),
        scratch.judge("--cmd false --shard 2/2").report(),
        first_format,
    ] {
        schemas.validate(&report, schema).unwrap();
        report["runs"][0]["cases"][0]["verdict"] = "OK".into();
        assert!(schemas.validate(&report, schema).is_err());
    }
}

#[test]
fn a_report_in_the_first_format_opens_whole() {
    let scratch = Scratch::new();
    let mut again = scratch
        .write("old.json", FIRST_FORMAT)
        .docket("report old.json --json - --html r.html")
        .exits(1)
        .report();
    assert_eq!(again.as_object_mut().unwrap().remove("command").unwrap(), "run");
    assert_eq!(again, serde_json::from_str::<serde_json::Value>(FIRST_FORMAT).unwrap());
}

#[test]
fn a_damaged_or_newer_report_is_refused_with_the_cause() {
    let scratch = Scratch::new();
    for (text, cause) in [
        (FIRST_FORMAT[..200].to_owned(), "not a whole report"),
        ("{\"format\": 2}".to_owned(), "from a newer docket"),
        (FIRST_FORMAT.replacen("\"WA\"", "\"AC\"", 1), "but its cases make it WA"),
        (FIRST_FORMAT.replace("\"cpu_ms\":2000.0", "\"cpu_ms\":-1"), "is not a time"),
    ] {
        scratch.write("r.json", text).docket("report r.json").exits(2).says("r.json").says(cause);
    }
}

#[test]
fn names_and_outputs_stay_text_in_every_report() {
    let scratch = Scratch::new();
    let name = "=1+1 <i>&\"|\x1b[31m\u{ffff}";
    scratch.case(name, "</script>", "3").write("said", "<marquee>]]>\x1b[31m\x01\n@everyone");
    scratch.write("a.sh", "cat said; cat said >&2; exit 1");
    let options = "--junit r.xml --csv r.csv --markdown r.md --html r.html";
    let outcome = scratch.docket(&format!("run --cmd 'cat said' --cmd 'sh a.sh' -v {options}"));
    for text in ["r.xml", "r.csv", "r.md", "r.html"]
        .map(|file| scratch.read(file))
        .iter()
        .chain([&outcome.exits(1).out])
    {
        assert!(text.contains("1+1") && !text.contains(['\x1b', '\x01']), "{text}");
    }
    for text in ["r.xml", "r.md", "r.html"].map(|file| scratch.read(file)) {
        assert!(!text.contains("<i>") && !text.contains("<marquee>"), "{text}");
    }
    assert_eq!(scratch.read("r.html").matches("</script>").count(), 3);
    let read = "import csv, xml.etree.ElementTree as E
for case in E.parse('r.xml').iter('testcase'): print(case.get('name'), case[0].tag, case[0].get('type'))
for row in csv.DictReader(open('r.csv', encoding='utf-8-sig', newline='')): print(row['case'], row['message'].split()[-1])";
    let shown = r#"=1+1 <i>&"|\x1B[31m\u{ffff}"#;
    assert_eq!(
        Outcome::of(scratch.command("python3").args(["-c", read])).out,
        format!(
            "{shown} failure WA\n{shown} failure RE\n'{shown} <marquee>]]>\\x1B[31m\\x01\n'{shown} '@everyone\n"
        )
    );
}

#[test]
fn junit_and_markdown_tell_failures_from_a_judge_error() {
    let scratch = Scratch::new();
    scratch.case("1", "", "3").case("2", "", "4").case("3", "", "3").write("cases/4.in", "");
    scratch.write("mine/1.out", "3").write("mine/2.out", "5").write("mine/4.out", "");
    let [junit, markdown] =
        ["junit", "markdown"].map(|form| scratch.docket(&format!("run --outputs mine --{form} -")));
    insta::assert_snapshot!(format!("{}\n{}", junit.exits(2).out, markdown.out));
}
