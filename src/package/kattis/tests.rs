use crate::fuzz::read_package;
use crate::model::MIB;
use crate::problem::{CheckerScore, Mode, Problem, TimeLimit};

fn read(files: &[(&str, &str)]) -> Problem {
    read_package(&Vec::from_iter(files.iter().map(|(path, text)| (*path, text.as_bytes())))).unwrap()
}

#[test]
fn a_bare_package_gets_the_formats_defaults() {
    let problem = read(&[("problem.yaml", "")]);
    let cases = problem
        .cases
        .listed()
        .iter()
        .map(|case| format!("{} {:?} {}", case.input, case.answer, case.spec.is_hidden));
    assert_eq!(
        Vec::from_iter(cases)[..2],
        [r#"sample/1.in Some("sample/1.ans") false"#, r#"secret/a/1.in Some("secret/a/1.ans") true"#]
    );
    assert!(matches!(problem.limits.time, TimeLimit::FromSolutions { .. }));
    assert_eq!(
        (problem.limits.memory, problem.limits.output, problem.check.rule.mode),
        (2048 * MIB, Some(8 * MIB), Mode::Kattis)
    );
    assert_eq!(problem.package.unwrap().margins.headroom, 5.0);
}

#[test]
fn an_interactive_problems_validator_is_its_interactor() {
    let yaml = "problem_format_version: 2025-09\ntype: interactive\nlimits: {time_limit: 1.5}";
    let problem = read(&[("problem.yaml", yaml), ("output_validator/talk.py", "")]);
    assert!(
        problem.check.checkers.is_empty()
            && problem.check.interactor.as_ref().unwrap().ends_with("output_validator")
    );
    assert_eq!((problem.has_time_limit(), problem.limits().time.as_millis()), (true, 1500));
}

#[test]
fn groups_and_expectations_name_their_cases() {
    let problem = read(&[
        ("problem.yaml", "problem_format_version: 2025-09\ntype: scoring"),
        ("data/secret/a/test_group.yaml", "max_score: 30\nscore_aggregation: sum"),
        ("data/secret/b/test_group.yaml", "max_score: 70\nrequire_pass: a"),
        ("submissions/submissions.yaml", "accepted/a.c:\n  secret/b: {score: 70}"),
    ]);
    let list = problem.cases.list.as_ref().unwrap();
    let groups =
        list.groups.iter().map(|group| format!("{} {} {:?}", group.name, group.points, group.requires));
    assert_eq!(
        Vec::from_iter(groups),
        ["sample 0 []", "secret 100 []", "secret/a 30 []", "secret/b 70 [2]", "data 100 []"]
    );
    assert_eq!(list.cases[1].spec.checker_score, CheckerScore::UpTo(30.0));
    let expectation = &problem.solutions()[0].expectations[1];
    assert_eq!([expectation.covers("secret/a/1"), expectation.covers("secret/b/1")], [false, true]);
}
