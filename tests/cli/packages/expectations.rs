use super::*;

const QUICK: &str = "limits: {time_limit: 0.3}\n";

/// Returns a C program that runs each given statement on the case with that index, and solves the other cases.
fn failing(deeds: &[(usize, &str)]) -> String {
    let deed = |(case, deed): &(usize, &str)| format!("if (a == {}) {{ {deed}; }}", [1, 2, 20, 0][*case]);
    c(&format!(
        r#"int a, b; if (scanf("%d %d", &a, &b) != 2) return 9; {} printf("%d\n", a + b);"#,
        deeds.iter().map(deed).collect::<String>()
    ))
}

const WA: &str = "b++";
const RE: &str = "return 1";
const TLE: &str = "burn(20)";

#[test]
fn each_folder_asks_what_its_version_says() {
    for (folder, deeds, legacy, current) in [
        ("accepted", &[(3, WA)][..], 1, 1),
        ("wrong_answer", &[], 1, 1),
        ("wrong_answer", &[(1, RE), (2, WA)], 1, 1),
        ("wrong_answer", &[(1, WA), (2, RE)], 0, 1),
        ("time_limit_exceeded", &[(1, WA), (2, TLE)], 0, 1),
        ("time_limit_exceeded", &[(2, TLE)], 0, 0),
        ("run_time_error", &[(1, WA), (2, RE)], 0, 1),
        ("Runtime-Error", &[(2, RE)], 0, 0),
        ("rejected", &[(1, WA), (2, RE)], 0, 0),
        ("brute_force", &[(1, WA)], 1, 1),
    ] {
        for (version, code) in [("legacy", legacy), ("2025-09", current)] {
            let scratch = package(&format!("problem_format_version: {version}\n{QUICK}"));
            let outcome =
                scratch.write(format!("sum/submissions/{folder}/tried.c"), failing(deeds)).validate("sum");
            let is_found =
                crate::validation::findings(&outcome).iter().any(|it| it.starts_with("unexpected-verdict"));
            assert_eq!(
                (outcome.code, is_found),
                (code, code == 1),
                "{version} {folder} {deeds:?}: {}",
                outcome.err
            );
        }
    }
}

#[test]
fn validate_leaves_out_what_does_not_count_at_any_number_of_jobs() {
    let scratch = package("limits: {time_limit: 600}\n");
    scratch.write("sum/submissions/wrong_answer/early.c", failing(&[(1, WA), (2, "sleep(300)")]));
    for jobs in [1, 4] {
        let outcome = scratch.validate(&format!("sum -j {jobs}"));
        assert_eq!(outcome.exits(0).column(1, "verdict"), ["AC", "WA", "SKIP", "SKIP"]);
    }
}

#[test]
fn the_time_limit_must_have_the_packages_margins() {
    let scratch = package("limits: {time_limit: 0.2, time_multiplier: 50, time_safety_margin: 20}\n");
    scratch.write("sum/submissions/accepted/add.c", failing(&[(0, "burn(0.01)")]));
    scratch.write("sum/submissions/time_limit_exceeded/near.c", failing(&[(2, "burn(0.4)")]));
    let outcome = scratch.validate("sum");
    outcome.exits(0).finds(&["tight-limit sample/1", "tight-limit secret/g2/1"]).says("wants at least 2000%");
}

#[test]
fn a_partial_submission_must_score_but_not_in_full() {
    let scratch = package("type: scoring\nlimits: {time_limit: 5}\n");
    scratch
        .write("sum/submissions/partially_accepted/p.py", THREE)
        .validate("sum")
        .finds(&["unexpected-verdict"]);
    scratch
        .write("sum/data/secret/g2/testdata.yaml", "grader_flags: always_accept")
        .validate("sum")
        .finds(&[]);
    scratch.write("sum/submissions/partially_accepted/p.py", SUM_PY).validate("sum").says("got AC with 4");
}

#[test]
fn submissions_yaml_adds_demands_and_changes_a_folders_own() {
    let scratch = package(&format!("{CURRENT}type: scoring\n"));
    scratch
        .write("sum/data/secret/g1/test_group.yaml", "max_score: 30")
        .write("sum/data/secret/g2/test_group.yaml", "max_score: 70");
    let checker = "import sys\nif sys.stdin.buffer.read().split() == open(sys.argv[2], 'rb').read().split(): sys.exit(42)\nopen(sys.argv[3] + 'judgemessage.txt', 'w').write('-' * 9000 + 'too small')\nopen(sys.argv[3] + 'teammessage.txt', 'w').write('only for the team')\nsys.exit(43)";
    scratch
        .write("sum/output_validator/check.py", checker)
        .write("sum/submissions/wrong_answer/three.py", THREE);
    for (yaml, found) in [
        (
            "wrong_answer/{three,four}.py: {score: [20, 30], message: small, sample: {permitted: [AC]}, secret/g2: {score: 0, required: [WA]}}",
            &[][..],
        ),
        ("wrong_answer/*: {score: 31}", &["unexpected-verdict"]),
        ("'*/three.py': {secret/g*: {score: 30}}", &["unexpected-verdict"]),
        ("wrong_answer: {message: large}", &["unexpected-verdict"]),
        ("wrong_answer/*: {secret/g1: {required: [WA]}}", &["unexpected-verdict"]),
        ("wrong_answer/*: {'*/g2/1': {permitted: [AC, TLE]}}", &["unexpected-verdict secret/g2/1"]),
        ("accepted/*: {required: [WA]}", &["unexpected-verdict"]),
        ("wrong_answer/*: {'secret/g{ 2 }{,x}': {required: [WA]}}", &[]),
        ("wrong_answer/*: {secret/g3: {permitted: [AC]}}", &["invalid-package"]),
        ("wrong_answer/*: {language: pyton3}", &["invalid-package"]),
        ("wrong_answer/*: {required: [WA], use_for_time_limit: upper}", &["unexpected-verdict"]),
        ("wrong_answer/*: {message: only for the team}", &["unexpected-verdict"]),
        ("accepted/four.py: {required: [WA]}", &["stray-file"]),
    ] {
        scratch.write("sum/submissions/submissions.yaml", yaml).validate("sum").finds(found);
    }
    scratch
        .write("sum/submissions/wrong_answer/three.py", "exit(1)")
        .write("sum/submissions/odd/three.py", THREE);
    let yaml = "wrong_answer: {permitted: [RTE], required: [RTE]}\n";
    scratch.write("sum/submissions/submissions.yaml", yaml).validate("sum").finds(&["stray-file"]);
    let outcome = scratch
        .write("sum/submissions/submissions.yaml", format!("{yaml}odd: {{score: 30}}"))
        .validate("sum");
    outcome.finds(&[]).marks("accepted/add.c AC 100, odd/three.py WA 30, wrong_answer/three.py RE 0");
}

#[test]
fn submissions_yaml_holds_for_the_groups_and_the_checker_of_the_settings() {
    let scratch = package(CURRENT);
    scratch.write("sum/submissions/wrong_answer/three.py", THREE);
    scratch.write("sum/config.toml", "[groups.'secret/g1']\ncases = 'secret/g1/*'\npoints = 40\n[groups.rest]\ncases = ['sample/*', 'secret/g2/*']\npoints = 60");
    let checker = "import sys\nif open(sys.argv[2]).read().split() != open(sys.argv[3]).read().split(): sys.exit('too small')";
    scratch.write("check.py", checker);
    for (yaml, found) in [
        ("wrong_answer: {secret/g1: {score: 40}, message: too small}", &[][..]),
        ("wrong_answer: {secret/g1: {score: 41}}", &["unexpected-verdict"]),
        ("wrong_answer: {message: too large}", &["unexpected-verdict"]),
    ] {
        scratch.write("sum/submissions/submissions.yaml", yaml);
        let outcome = scratch.validate("sum --config sum/config.toml --checker check.py");
        let mut findings = crate::validation::findings(&outcome);
        findings.retain(|finding| !finding.starts_with("stray-file"));
        assert_eq!(findings, found, "{}", outcome.err);
    }
}

#[test]
fn a_language_that_is_not_installed_skips_its_submissions_with_a_note() {
    let scratch = package(LEGACY);
    scratch
        .write("sum/submissions/accepted/add.sim", "")
        .write("sum/submissions/accepted/old.py", "#!/usr/bin/env python2\nprint 3");
    scratch.write("config.toml", "[languages.python2]\ntool = 'no-such-python'");
    let outcome = scratch.validate("sum");
    outcome.exits(0).marks("accepted/add.c AC 100").says("skipped accepted/old.py: python2 is not installed");
    outcome.says("skipped accepted/add.sim: docket does not know simula");
}

#[test]
fn cases_that_require_a_failed_group_count_as_not_run() {
    let scratch = package(&format!("{CURRENT}type: scoring\n"));
    scratch.write("sum/data/secret/g1/test_group.yaml", "max_score: 30");
    scratch.write("sum/data/secret/g2/test_group.yaml", "max_score: 70\nrequire_pass: secret/g1");
    scratch
        .write("sum/submissions/wrong_answer/w.c", failing(&[(1, WA), (2, RE)]))
        .validate("sum")
        .finds(&[]);
    scratch.write("sum/submissions/submissions.yaml", "wrong_answer: {secret/g2/2: {permitted: [AC]}}");
    scratch.validate("sum").finds(&["unexpected-verdict"]);
}

#[test]
fn an_accepted_submission_must_satisfy_the_grader_and_the_limit_that_it_gave() {
    let scratch = package("type: scoring\n");
    scratch.write("sum/data/testdata.yaml", "grading: custom").write("sum/graders/no.py", "print('WA 0')");
    scratch.validate("sum").exits(1).says("the grader gives it WA");
    let scratch = package("limits: {time_resolution: 0.1, time_multiplier: 1}\n");
    scratch.write("sum/submissions/accepted/add.c", failing(&[(0, "sleep(3)")]));
    scratch.validate("sum").exits(1).finds(&["unexpected-verdict sample/1"]);
}
