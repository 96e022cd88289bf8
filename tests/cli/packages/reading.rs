use super::*;

#[test]
fn cases_go_in_the_formats_order_and_strays_are_warnings() {
    let scratch = package(CURRENT);
    for name in ["secret/g1/10", "secret/g1/2", "secret/g1/-x", "extra/1"] {
        scratch.data(name, &format!("{} 0", name.len() * 7 + usize::from(name.ends_with('0'))), "0");
    }
    scratch
        .write("sum/data/secret/gen.py", "")
        .write("sum/data/tools/random.cc", "")
        .write("sum/generate.sh", "")
        .write("sum/data/secret/1.txt", "")
        .write("sum/data/secret/g1/1.desc", "")
        .write("sum/.gitignore", "");
    scratch.executable("sum/submissions/accepted/a.out", "#!/bin/sh\ntouch ran\n");
    let outcome = scratch.judge("sum -s sum.py");
    let names = ["sample/1", "secret/g1/1", "secret/g1/10", "secret/g1/2", "secret/g2/1", "secret/g2/2"];
    assert_eq!(outcome.says("g1/-x.in is ignored").says("data/extra is in neither").names(), names);

    scratch.shell("rm sum/data/secret/g1/10.* sum/data/secret/g1/2.*").exits(0);
    let outcome = scratch.validate("sum");
    outcome.exits(0).finds(&["stray-file"; 5]).marks("accepted/add.c AC 100");
    outcome.says("data/secret/1.txt belongs to no case").says("a.out is no source");
    scratch.validate("sum --strict").exits(1);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name_and_line() {
    let current = |more: &str| format!("{CURRENT}{more}\n");
    for (file, text, words) in [
        ("problem.yaml", "name: Sum\nlimits:\n  memory: [1\n".to_owned(), "sum/problem.yaml, line "),
        ("problem.yaml", "name: Sum\nlimits:\n  memory: lots\n".to_owned(), "line 3: `lots` is not a number"),
        (
            "problem.yaml",
            "name: Sum\nvalidaton: custom\n".to_owned(),
            "line 2: unknown key `validaton`; did you mean `validation`?",
        ),
        ("problem.yaml", "name: a\nname: b\n".to_owned(), "line 2"),
        ("problem.yaml", "- 1\n".to_owned(), "line 1"),
        ("problem.yaml", "problem_format_version: 2031-01\n".to_owned(), "the version `2031-01`"),
        (
            "problem.yaml",
            current("type: submit-answer"),
            "line 4: docket does not judge problems of the type submit-answer",
        ),
        ("problem.yaml", current("type: [scoring, pass-fail]"), "contradicts itself"),
        ("problem.yaml", current("type: interactive"), "calls for an output validator"),
        ("problem.yaml", current("  compilation_memory: 9000"), "`compilation_memory`"),
        (
            "problem.yaml",
            "validator_flags: float_tolerence 1\n".to_owned(),
            "did you mean `float_tolerance`?",
        ),
        ("static_validator/check.py", String::new(), "static_validator"),
        ("output_validator/check.exe", String::new(), "holds no source"),
        ("data/secret/test_group.yaml", "static_validation_score: 3\n".to_owned(), "static_validator"),
        (
            "data/secret/test_group.yaml",
            "\nshuffle: true\n".to_owned(),
            "test_group.yaml, line 2: unknown key `shuffle`",
        ),
        (
            "data/secret/test_group.yaml",
            "input_validator_args: {chek: [a]}\n".to_owned(),
            "`chek`, which is no input validator",
        ),
        ("data/testdata.yaml", "grader_flags: summ\n".to_owned(), "did you mean `sum`?"),
        ("data/testdata.yaml", "grading: custom\n".to_owned(), "graders/"),
        (
            "submissions/submissions.yaml",
            "accepted:\n  permited: [AC]\n".to_owned(),
            "submissions.yaml, line 2",
        ),
    ] {
        package(CURRENT).write(format!("sum/{file}"), text).docket("run sum -s sum.py").exits(2).says(words);
    }
}

#[test]
fn aliases_are_read_and_cannot_blow_up() {
    let scratch = package("name: &n 'float_tolerance 50'\nvalidator_flags: *n\n");
    scratch.judge("sum -s three.py --time-limit 5").gives("AC AC AC AC");
    let level =
        |level: usize| format!("  l{level}: &l{level} [{}]\n", vec![format!("*l{}", level - 1); 9].join(","));
    let nested = format!("credits:\n  l0: &l0 lol\n{}", (1..12).map(level).collect::<String>());
    let long = format!("name: &a {}\nlanguages: [{}]\n", "x".repeat(500_000), ["*a"; 90].join(","));
    for bomb in [nested, long] {
        scratch
            .write("sum/problem.yaml", bomb)
            .docket("run sum -s sum.py")
            .exits(2)
            .says("problem.yaml, line");
    }
}

#[test]
fn a_zip_or_a_kpp_is_read_as_its_folder_and_leaves_nothing_behind() {
    let scratch = package(LEGACY);
    scratch.write("sum/submissions/wrong_answer/three.py", THREE);
    scratch
        .shell("python3 -m zipfile -c sum.kpp sum && cd sum && python3 -m zipfile -c ../flat.zip *")
        .exits(0);
    for archive in ["sum.kpp", "flat.zip"] {
        scratch.validate(archive).exits(0).marks("accepted/add.c AC 100, wrong_answer/three.py WA 50");
        scratch.judge(&format!("{archive} -s three.py")).gives("AC AC WA AC");
    }
    scratch.zip("bad.kpp", "add('p/problem.yaml', 'limits: 3'); add('p/data/secret/1.in', '')");
    scratch.docket("validate bad.kpp").exits(2).says("bad.kpp/problem.yaml, line 1");
    scratch.zip("unsafe.kpp", "add('problem.yaml', ''); add('../outside', '')");
    scratch.docket("validate unsafe.kpp").exits(2).says("not safe");
    assert_eq!(scratch.entries("tmp"), [""; 0]);
}

#[test]
fn limits_come_from_the_package_unless_the_user_gives_them() {
    let scratch = package(&format!("{CURRENT}  memory: 300\n  output: 2\n"));
    let limits = |options: &str| {
        let limits = &scratch.judge(&format!("sum -s sum.py {options}")).report()["runs"][0]["limits"];
        ["cpu_ms", "memory_kib", "output_bytes"].map(|field| limits[field].as_f64().unwrap() as u64)
    };
    assert_eq!(limits(""), [5000, 300 << 10, 2 << 20]);
    assert_eq!(limits("--time-limit 7 --memory-limit 400"), [7000, 400 << 10, 2 << 20]);
    scratch.write("config.toml", "[limits]\ntime = 6\n");
    assert_eq!(limits("")[0], 6000);
    // The settings now belong to another suite, so they do not override the package.
    scratch
        .case("1", "", "")
        .write("sum/problem.yaml", LEGACY)
        .write("sum/domjudge-problem.ini", "timelimit='8'\n");
    assert_eq!(limits(""), [8000, 2048 << 10, 8 << 20]);
}

#[test]
fn a_missing_time_limit_comes_from_the_accepted_submissions_and_is_remembered() {
    let scratch = package("limits:\n  time_multiplier: 30\n");
    let log = format!(r#"fputs("x", fopen("{}", "a"));"#, scratch.path("log").display());
    scratch.write("sum/submissions/accepted/add.c", c(&format!("{log} burn(0.1); {SUM}")));
    let limit = |outcome: &Outcome| outcome.report()["runs"][0]["limits"]["cpu_ms"].as_f64().unwrap();
    let first = limit(scratch.judge("sum -s sum.py --filter 'sample/*'").says("since accepted/add.c takes"));
    assert!(first >= 4000.0 && first % 1000.0 == 0.0 && first < 30_000.0, "{first}");
    assert_eq!((limit(&scratch.judge("sum -s sum.py")), scratch.read("log").len()), (first, 4));

    scratch.write("sum/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_resolution: 2.5}\n");
    assert_eq!((limit(scratch.validate("sum").exits(0)), scratch.read("log").len()), (2500.0, 8));
    scratch.shell("rm -r sum/submissions/accepted").exits(0);
    assert_eq!(limit(scratch.judge("sum -s sum.py").says("give --time-limit")), 2000.0);
    scratch.validate("sum").exits(1).finds(&["invalid-package"]);
}

#[test]
fn what_may_change_a_mark_is_told_by_every_command() {
    for (file, words) in [
        ("data/secret/9.IN", "9.IN belongs to no case"),
        ("data/secret/testdata.yml", "testdata.yml belongs to no case"),
        ("data/secret/g3/README", "g3 holds no cases"),
        ("output_validators/check.py", "output_validators is not used"),
    ] {
        package("limits: {time_limit: 5}")
            .write(format!("sum/{file}"), "")
            .docket("run sum -s sum.py")
            .exits(0)
            .prints(words);
    }
    let scratch = package(&format!("{CURRENT}type: scoring"));
    scratch.docket("run sum/data -s sum.py").exits(0).prints("without their package's validators");
    scratch
        .write("sum/data/secret/g3/test_group.yaml", "max_score: 9")
        .docket("run sum")
        .exits(2)
        .says("g3 is a group without cases");
    scratch.shell("rm -r sum/data/secret").exits(0);
    scratch.docket("run sum -s three.py").prints("no secret cases");
    scratch.validate("sum").exits(1).finds(&["invalid-package"]);
}
