use super::*;

/// This validator accepts the answer plus an offset, which is its optional first argument.
const OFFSET: &str = "import sys
wanted = int(open(sys.argv[2]).read()) + int((sys.argv[4:] or [0])[0])
sys.exit(42 if sys.stdin.buffer.read().strip() == str(wanted).encode() else 43)
";

#[test]
fn the_default_validators_flags_are_inherited_by_groups_and_cases() {
    let legacy = package("validator_flags: case_sensitive\nlimits: {time_limit: 5}\n");
    legacy.write("sum/data/secret/testdata.yaml", "output_validator_flags: float_absolute_tolerance 0.5");
    legacy.write("sum/data/secret/g1/testdata.yaml", "output_validator_flags: ''");
    let current = package(CURRENT);
    current.write("sum/data/secret/test_group.yaml", "output_validator_args: [float_tolerance, 1e-1]");
    current.write("sum/data/secret/g1/1.yaml", "output_validator_args: []");
    for scratch in [legacy, current] {
        scratch.write("near.py", "print(sum(map(int, input().split())) + 0.25)");
        scratch.judge("sum -s near.py").gives("WA WA AC AC");
        scratch.judge("sum -s near.py --abs-tolerance 0.3").gives("AC AC AC AC");
        scratch
            .judge("sum -s near.py --compare tokens")
            .gives("WA WA WA WA")
            .says("not in the package's own way");
    }
}

#[test]
fn output_validators_get_each_groups_arguments_and_must_all_agree() {
    let scratch = package(CURRENT);
    scratch.write("sum/output_validator/check.py", OFFSET);
    scratch.write("sum/data/secret/g2/test_group.yaml", "output_validator_args: ['-39']");
    scratch.judge("sum -s three.py").gives("AC AC AC WA");

    let scratch = package("limits: {time_limit: 5}\n");
    scratch.write("sum/output_validators/a.py", "exit(42)").write("sum/output_validators/b/check.py", OFFSET);
    scratch.write(
        "sum/output_validators/c.py",
        "exit(43 if open(__import__('sys').argv[1]).read()[0] == '0' else 42)",
    );
    scratch.validate("sum").finds(&["stray-file"]).says("does not say `validation: custom`");
    scratch.write("sum/problem.yaml", "validation: custom\nlimits: {time_limit: 5}\n");
    scratch.judge("sum -s three.py").gives("AC AC WA WA");
    scratch.write("sum/data/secret/g2/testdata.yaml", "output_validator_flags: {name: b, flags: '-39'}");
    scratch.judge("sum -s three.py").gives("AC AC AC WA");
}

#[test]
fn an_interactive_problem_talks_with_its_validator() {
    let talker = "import sys\nprint(open(sys.argv[1]).read(), end='', flush=True)\n";
    for (problem, folder) in [
        ("validation: custom interactive", "output_validators/v"),
        ("problem_format_version: 2023-07-draft\ntype: interactive", "output_validator/v"),
    ] {
        let scratch = package(problem);
        scratch.write(
            format!("sum/{folder}/talk.py"),
            format!("{talker}{}", OFFSET.replace(".read().strip", ".readline().strip")),
        );
        scratch
            .write("sum/data/sample/2.interaction", "<1 1\n>2\n")
            .write("sum/submissions/wrong_answer/three.py", THREE);
        scratch.validate("sum").exits(0).finds(&[]);
        scratch.judge("sum -s three.py").gives("AC AC WA AC");
    }
}

/// This validator expects the sum in the first pass and double the sum in the second. A file in the feedback
/// folder tells it which pass is running.
const TWO_PASSES: &str = "import os, sys
given, answer, folder = sys.argv[1:4]
if TALKS: print(open(given).read(), end='', flush=True)
said, wanted = int(input()), int(open(answer).read())
assert not os.path.exists(folder + 'nextpass.in')
if os.path.exists(folder + 'notes/first') and not ENDLESS:
    sys.exit(42 if said == 2 * wanted else 43)
if said != wanted and not ENDLESS: sys.exit(43)
os.makedirs(folder + 'notes', exist_ok=True)
open(folder + 'notes/first', 'w').close()
open(folder + 'nextpass.in', 'w').write(f'{said} {said}\\n')
sys.exit(42)
";

fn in_two_passes(options: &str) {
    for (kind, talks) in [("multi-pass", "False"), ("[multi-pass, interactive]", "True")] {
        let scratch = package(&format!("{CURRENT}type: {kind}\n"));
        let validator = |endless: &str| format!("TALKS, ENDLESS = {talks}, {endless}\n{TWO_PASSES}");
        scratch.write("sum/output_validator/passes.py", validator("False"));
        scratch.judge(&format!("sum -s sum.py {options}")).gives("AC AC AC AC");
        let outcome = scratch.judge(&format!("sum -s three.py {options}"));
        let in_second = outcome
            .gives("WA WA WA WA")
            .column(0, "message")
            .into_iter()
            .map(|it| it.starts_with("in pass 2"));
        assert_eq!(Vec::from_iter(in_second), [true, true, false, true]);
        scratch.write("sum/output_validator/passes.py", validator("True"));
        scratch.judge(&format!("sum -s sum.py {options}")).gives("JE JE JE JE").says("more than 2 passes");
        assert_eq!(scratch.entries("tmp"), [""; 0]);
    }
}

#[test]
fn a_multi_pass_problem_runs_until_its_validator_asks_no_more() {
    in_two_passes("");
    let scratch = package(CURRENT);
    scratch.write("sum/output_validator/passes.py", format!("TALKS = ENDLESS = False\n{TWO_PASSES}"));
    scratch.judge("sum -s sum.py").gives("JE JE JE JE").says("multi-pass");
}

#[test]
#[ignore = "needs Landlock"]
fn passes_work_in_the_sandbox() {
    in_two_passes("--sandbox");
}

#[test]
fn input_validators_get_their_arguments_and_the_files_as_they_are() {
    let scratch = package(CURRENT);
    let bound =
        "import sys\nsys.exit(42 if all(int(n) <= int(sys.argv[1]) for n in input().split()) else 43)";
    scratch.write("sum/input_validators/bound.py", bound);
    scratch.write("sum/data/test_group.yaml", "input_validator_args: {bound: ['5']}");
    scratch.validate("sum").exits(1).finds(&["invalid-input secret/g2/1"]).says("bound.py: exit code 43");
    scratch.write("sum/data/secret/g2/test_group.yaml", "input_validator_args: ['22']");
    scratch.validate("sum").exits(0).finds(&[]);
    scratch.write("sum/data/sample/1.in", "1 2");
    scratch.validate("sum").finds(&["invalid-input sample/1"]);
}

#[test]
fn a_grammar_is_run_where_its_checker_is_installed_and_listed_where_it_is_not() {
    let scratch = package(CURRENT);
    scratch.write("sum/input_validators/small.ctd", "INT(0, 9) SPACE INT(0, 9) NEWLINE");
    scratch.write("config.toml", "[languages.checktestdata]\ntool = 'no-such-checktestdata'");
    let outcome = scratch.validate("sum");
    outcome
        .exits(0)
        .says("Not run: invalid-input, weak-validator: small.ctd: checktestdata is not installed");
}

#[test]
#[ignore = "needs Checktestdata"]
fn checktestdata_checks_inputs() {
    let scratch = package(CURRENT);
    scratch.write("sum/input_validators/small.ctd", "INT(0, 9) SPACE INT(0, 9) NEWLINE");
    scratch.validate("sum").finds(&["invalid-input secret/g2/1"]);
}

#[test]
fn the_packages_examples_test_its_validators() {
    let scratch = package(CURRENT);
    scratch.write("sum/data/invalid_input/bad.in", "1 2").write("sum/data/invalid_input/fine.in", "1 2\n");
    for (name, input, output) in [
        ("invalid_output/bad", "1 2", "4"),
        ("invalid_output/fine", "1 2", "3"),
        ("valid_output/bad", "1 2", "3.0"),
        ("valid_output/fine", "1 2", " 3"),
        ("valid_output/illegal", "1", "3"),
        ("valid_output/near", "1 2", "3.1"),
    ] {
        scratch.data(name, input, "3").write(format!("sum/data/{name}.out"), output);
    }
    scratch.write("sum/data/valid_output/near.yaml", "output_validator_args: [float_tolerance, 0.1]");
    scratch.write("sum/data/sample/1.out", "4");
    scratch.judge("sum -s sum.py").gives("AC AC AC AC");
    scratch.validate("sum").exits(1).finds(&[
        "invalid-input valid_output/illegal",
        "weak-checker sample/1",
        "weak-checker invalid_output/fine",
        "weak-checker valid_output/bad",
        "weak-validator invalid_input/fine",
    ]);
}

#[test]
fn an_answer_file_need_not_be_an_output_but_a_validator_must_refuse_junk() {
    let scratch = package(CURRENT);
    let by_input = "import sys\nwanted = sum(map(int, open(sys.argv[1]).read().split()))\nsys.exit(42 if sys.stdin.buffer.read().split() == [b'%d' % wanted] else 43)";
    scratch.write("sum/output_validator/check.py", by_input).write("sum/data/secret/g1/1.ans", "unused\n");
    scratch.validate("sum").exits(0).finds(&[]);
    scratch
        .write("sum/output_validator/check.py", "exit(42)")
        .write("sum/input_validators/check.py", "exit(42)");
    scratch
        .validate("sum")
        .finds(&["weak-checker sample/1 secret/g1/1 secret/g2/1 secret/g2/2", "weak-validator"]);
}

#[test]
fn an_interactor_has_its_own_time_however_long_the_solver_must_wait() {
    let scratch = package("validation: custom interactive\nlimits: {time_limit: 0.1}");
    let talk = r#"burn(1.5); puts("1 2"); fflush(stdout); int said; return scanf("%d", &said) == 1 && said == 3 ? 42 : 43;"#;
    scratch.write("sum/output_validators/talk.c", c(talk)).judge("sum --filter 'sample/*'").gives("AC");
}

#[test]
fn feedback_shows_the_output_that_the_statement_shows() {
    for file in ["1.out", "1.ans.statement"] {
        let scratch = package(CURRENT);
        scratch.write("sum/output_validator/v.py", "exit(43)").write("sum/data/sample/1.ans", "JURY-ONLY");
        scratch.write(format!("sum/data/sample/{file}"), "SHOWN").write("class/a.py", THREE);
        scratch.grade("class --cases sum --feedback pages");
        let page = scratch.read("pages/a.html");
        assert!(page.contains("SHOWN") && !page.contains("JURY-ONLY"), "{page}");
    }
}
