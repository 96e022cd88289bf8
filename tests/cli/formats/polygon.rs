use crate::support::*;

const XML: &str = "sum/problem.xml";
const PROBLEM: &str = r#"<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem short-name="sum">
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>1500</time-limit>
      <memory-limit>268435456</memory-limit>
      <test-count>4</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" sample="true" group="small" points="10"/>
        <test method="generated" cmd="gen 2 1" group="small" points="20"/>
        <test method="generated" cmd="gen 20 22" group="large" points="30"/>
        <test method="generated" cmd="gen 50 50" group="large" points="40"/>
      </tests>
      <groups>
        <group name="small" points-policy="each-test"/>
        <group name="large" points="70" points-policy="complete-group">
          <dependencies><dependency group="small"/></dependencies>
        </group>
      </groups>
    </testset>
  </judging>
  <files>
    <resources><file path="files/most.h"/></resources>
    <executables><executable><source path="files/gen.c" type="c.gcc"/></executable></executables>
  </files>
  <assets>
    <checker type="testlib"><source path="files/check.c" type="c.gcc"/></checker>
    <validators><validator><source path="files/val.c" type="c.gcc"/></validator></validators>
    <solutions>
      <solution tag="wrong-answer"><source path="solutions/three.c" type="c.gcc"/></solution>
      <solution tag="main"><source path="solutions/add.c" type="c.gcc"/></solution>
    </solutions>
  </assets>
</problem>
"#;
/// This checker takes the sum with either sign.
const CHECKER: &str = r#"long got, want; if (fscanf(fopen(argv[3], "r"), "%ld", &want) != 1) return 3;
    return fscanf(fopen(argv[2], "r"), "%ld", &got) != 1 || labs(got) != want;"#;
const VALIDATOR: &str = r#"long a, b; char end; int small = argc > 4 && !strcmp(argv[4], "small");
    return scanf("%ld %ld", &a, &b) != 2 || a > (small ? 9 : MOST) || scanf(" %c", &end) == 1;"#;

/// Creates a standard package, which has only its first input.
fn package() -> Scratch {
    let scratch = Scratch::new();
    scratch.files(&[
        (XML, PROBLEM),
        ("sum/tests/01", "1 2\r\n"),
        ("sum/statements/english/example.01", "1 2\n"),
        ("sum/statements/english/example.01.a", "3\n"),
        ("sum/files/most.h", "#define MOST 99\n"),
        ("sum/files/gen.c", &c(r#"printf("%s %s\n", argv[1], argv[2]);"#)),
        ("sum/files/check.c", &c(CHECKER)),
        ("sum/files/val.c", &format!("#include \"most.h\"\n{}", c(VALIDATOR))),
        ("sum/solutions/add.c", &c(SUM)),
        ("sum/solutions/three.c", &c(r#"puts("3");"#)),
    ]);
    scratch
}

#[test]
fn a_standard_package_gives_its_cases_limits_and_checker() {
    let scratch = package();
    let outcome = scratch.judge("sum --cmd 'echo -3'");
    assert_eq!(outcome.gives("AC AC WA WA").names(), ["tests/01", "tests/02", "tests/03", "tests/04"]);
    let limits = &outcome.report()["runs"][0]["limits"];
    assert!(limits["cpu_ms"] == 1500.0 && limits["memory_kib"] == 262_144, "{limits}");
    assert_eq!(scratch.entries("sum/tests"), ["01"]);

    let outcome = scratch.judge("sum --cmd 'echo -3' --compare tokens --time-limit 3");
    assert_eq!(outcome.gives("WA WA WA WA").report()["runs"][0]["limits"]["cpu_ms"], 3000.0);
    scratch.judge("sum").marks("solutions/add.c AC 100");
}

#[test]
fn groups_have_their_policies_and_dependencies() {
    let scratch = package();
    for (wrong_on, score) in [(1, 20), (2, 10), (20, 30)] {
        scratch.write("a.sh", format!("read a b; [ $a = {wrong_on} ] || echo $((a + b))"));
        assert_eq!(scratch.judge("sum --cmd 'sh a.sh'").report()["runs"][0]["score"], f64::from(score));
    }
}

#[test]
fn each_solution_must_earn_its_tag() {
    let scratch = package();
    scratch.validate("sum").finds(&[]);
    for (tag, is_met) in [("accepted", false), ("time-limit-exceeded", false), ("rejected", true)] {
        scratch.write(XML, PROBLEM.replace("wrong-answer", tag)).validate("sum").exits(i32::from(!is_met));
    }
    for (group, code) in [("small", 0), ("large", 1)] {
        let extra =
            format!(r#"<extra-tags><extra-tag group="{group}" tag="accepted"/></extra-tags></solution>"#);
        scratch.write(XML, PROBLEM).edit(XML, "</solution>", &extra).validate("sum").exits(code);
    }
}

#[test]
fn a_validator_is_told_the_group() {
    let scratch = package();
    scratch.edit(XML, "gen 2 1", "gen 12 1").validate("sum").finds(&["invalid-input tests/02"]);
    scratch.judge("sum").gives("AC JE AC AC").exits(2);
}

#[test]
fn the_checker_and_the_validator_must_pass_their_own_tests() {
    let scratch = package();
    let testset = |folder: &str, verdict: &str| {
        let patterns = [("input", ""), ("output", ".o"), ("answer", ".a")].map(|(part, end)| {
            format!("<{part}-path-pattern>files/{folder}/%02d{end}</{part}-path-pattern>")
        });
        format!(
            r#"<testset>{}<tests><test verdict="{verdict}"/></tests></testset></{folder}>"#,
            patterns.concat()
        )
    };
    scratch.edit(XML, "</checker>", &testset("checker", "wrong-answer"));
    scratch.edit(XML, "</validator>", &testset("validator", "invalid"));
    scratch.write("sum/files/checker/01", "1 2\n").write("sum/files/checker/01.a", "3\n");
    scratch.write("sum/files/checker/01.o", "4\n").write("sum/files/validator/01", "100 1\n");
    assert_eq!(scratch.validate("sum").finds(&[]).names().len(), 4);
    scratch.write("sum/files/checker/01.o", "-3\n").write("sum/files/validator/01", "99 1\n");
    scratch.validate("sum").finds(&["weak-checker files/checker/01", "weak-validator files/validator/01"]);
}

#[test]
fn either_stream_may_be_a_file() {
    let scratch = package();
    scratch.edit(XML, r#"input-file="""#, r#"input-file="sum.in""#);
    scratch.write("sum/solutions/add.c", c(&format!(r#"freopen("sum.in", "r", stdin); {SUM}"#)));
    scratch.judge("sum").gives("AC AC AC AC");
    scratch.judge_c(SUM, "sum --filter tests/01").gives("RE");
    scratch
        .judge_c(&format!(r#"freopen("other", "r", stdin); {SUM}"#), "sum --file-io other:")
        .gives("AC AC AC AC");
}

#[test]
fn an_empty_program_fails_an_interactive_problem() {
    let scratch = package();
    let interactor = r#"<interactor><source path="files/talk.c" type="c.gcc"/></interactor></assets>"#;
    let talk = r#"long a, b, sum; fscanf(fopen(argv[1], "r"), "%ld %ld", &a, &b); printf("%ld %ld\n", a, b);
        fflush(stdout); if (scanf("%ld", &sum) != 1) return 1; fprintf(fopen(argv[2], "w"), "%ld\n", sum);"#;
    scratch.edit(XML, "</assets>", interactor).write("sum/files/talk.c", c(talk));
    scratch.judge("sum --cmd true").gives("WA WA WA WA");
    scratch.judge("sum -s sum/solutions/three.c").gives("AC AC WA WA");
}

#[test]
fn one_call_may_write_several_inputs() {
    let scratch = package();
    scratch.edit(XML, r#"cmd="gen 20 22""#, r#"cmd="gen" from-file="3""#);
    scratch.edit(XML, r#"cmd="gen 50 50""#, r#"cmd="gen" from-file="4""#);
    let generator = r#"if (argc > 1) puts("2 1"); else fputs("0 3\n", fopen("3", "w")), fputs("4 4\n", fopen("4", "w"));"#;
    scratch.write("sum/files/gen.c", c(generator)).judge("sum --cmd 'echo 3'").gives("AC AC AC WA");
}

#[test]
fn a_contest_may_hold_folders_and_zips() {
    let scratch = package();
    scratch.shell("mkdir -p contest/problems; cp -R sum contest/problems/a").exits(0);
    scratch.edit(XML, "wrong-answer", "accepted");
    scratch.shell("python3 -m zipfile -c contest/problems/b.zip sum/*").exits(0);
    let problems = scratch.validate("contest").exits(1).report()["validation"]["problems"].take();
    let findings = problems.as_array().unwrap().iter().map(|it| it["report"]["findings"][0]["code"].as_str());
    assert_eq!(Vec::from_iter(findings), [None, Some("unexpected-verdict")], "{problems}");
    scratch.shell("rm contest/problems/a/problem.xml").exits(0);
    scratch.validate("contest").exits(2).says("it needs one of problem.yaml, problem.xml");
}

#[test]
fn a_missing_toolchain_skips_its_solution() {
    let scratch = package();
    let solution =
        r#"<solution tag="accepted"><source path="solutions/a.zig" type="zig"/></solution></solutions>"#;
    scratch.edit(XML, "</solutions>", solution).write("sum/solutions/a.zig", "");
    scratch.validate("sum").exits(0).says("solutions/a.zig");
}

#[test]
fn other_commands_need_no_settings() {
    let scratch = package();
    scratch.write("class/ann.c", c(SUM)).write("class/bo.c", c(r#"puts("3");"#));
    scratch.grade("class --cases sum").marks("ann AC 100, bo WA 30");
    scratch.docket("stress class/ann.c --cases sum --count 3").exits(0);
    scratch.docket("accept sum -s class/bo.c --yes").exits(2).says("`docket build` writes them");
    scratch.docket("build sum").prints("Wrote 7 files for 4 cases");
    assert_eq!(scratch.read("sum/tests/03.a"), "42\n");
    scratch.shell("cd sum; $DOCKET init >&2 && $DOCKET run --json -").marks("solutions/add.c AC 100");
}

#[cfg(feature = "service")]
#[test]
fn the_service_makes_the_cases() {
    let scratch = package();
    let server = scratch.serve("--cases sum");
    assert_eq!(server.judged("ann", "print(-3)")["score"], 30.0);
}

#[test]
fn a_malformed_package_is_refused_with_its_line() {
    let scratch = package();
    scratch.write("outside.c", c(SUM)).shell("ln -s ../../outside.c sum/files/link.c").exits(0);
    for (old, new, cause) in [
        ("</time-limit>", "</time>", "problem.xml, line 5"),
        (">1500<", ">soon<", "problem.xml, line 5"),
        (">4<", ">5<", "lists 4 tests"),
        ("files/check.c", "../outside.c", "leads out of the package"),
        ("files/check.c", "files/link.c", "leads out of the package"),
        ("tests/%02d<", "/tmp/%02d<", "leads out of the package"),
        ("tests/%02d<", "tests/%999999999d<", "no pattern"),
        ("<problem ", "<!DOCTYPE problem [<!ENTITY a SYSTEM 'outside.c'>]><problem ", "line 2"),
        ("<assets>", &format!("<assets>{}", "<a>".repeat(50_000)), "line 28"),
        (r#"<dependency group="small""#, r#"<dependency group="large""#, "depends on itself"),
        ("wrong-answer", "wrong-anser", "wrong-answer"),
        ("gen 2 1", "other 2 1", "the generator `other`"),
        ("<judging ", r#"<judging run-count="2" "#, "runs a solution twice"),
    ] {
        scratch.refuses(XML, old, new, cause);
    }
}

#[test]
fn a_checkers_points_are_out_of_the_tests_or_else_have_no_maximum() {
    let scratch = package();
    let quitp = r#"int quitp = 0; fscanf(fopen(argv[2], "r"), "%d", &quitp); fprintf(stderr, "points %d", quitp); return 7;"#;
    scratch.write("sum/files/check.c", c(quitp));
    scratch.judge("sum --cmd 'echo 10'").gives("AC PC PC PC").marks("echo 10 PC 20");
    scratch.shell(r#"sed -i -E 's/points="[0-9]+"/points="0.0"/' sum/problem.xml"#).exits(0);
    let outcome = scratch.judge("sum --cmd 'echo 10' --cmd 'echo 0'");
    assert!(outcome.marks("echo 10 AC 40, echo 0 WA 0").report()["runs"][0]["max_score"].is_null());
}
