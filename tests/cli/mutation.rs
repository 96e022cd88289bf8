use serde_json::Value;

use crate::support::*;
use crate::validation::{findings, validate};

/// This program and the four below print the input number, capped at 100.
const C: &str = "#include <stdio.h>\nint main(void) {\n  int n;\n  scanf(\"%d\", &n);\n  if (n > 100) n = 100;\n  printf(\"%d\\n\", n);\n}\n";
const CPP: &str = "#include <algorithm>\n#include <cstdio>\nint main() {\n  int n;\n  scanf(\"%d\", &n);\n  printf(\"%d\\n\", std::min(n, 100));\n}\n";
const PYTHON: &str = "print(min(int(input()), 100))\n";
const RUST: &str = "fn main() {\n    let n: u8 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();\n    let n = n.min(100);\n    println!(\"{n}\");\n}\n";
const JAVA: &str = "public class Main { public static void main(String[] x) {\n  System.out.println(Math.min(new java.util.Scanner(System.in).nextInt(), 100));\n} }\n";

fn weak_suite() -> Scratch {
    let scratch = Scratch::new();
    scratch.case("1", "7\n", "7\n").case("2", "8\n", "8\n");
    scratch
}

fn survivors(outcome: &Outcome) -> Vec<String> {
    let findings = outcome.report()["findings"].take();
    findings
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["message"].as_str().unwrap().to_owned())
        .collect()
}

fn mutation(outcome: &Outcome) -> Value {
    outcome.report()["validation"]["mutation"].take()
}

#[test]
fn survivors_are_listed_with_their_place_and_their_difference() {
    let scratch = weak_suite();
    for (file, text) in [("a.py", PYTHON), ("a.cpp", CPP)] {
        let outcome = validate(scratch.write(file, text), &format!("--mutate {file}"));
        let differences: Vec<String> =
            survivors(outcome.exits(0)).into_iter().filter(|line| line.contains("100")).collect();
        let (place, call) = if file == "a.py" { ("1:25", "int(input())") } else { ("6:30", "n") };
        assert_eq!(
            differences,
            [101, 99].map(|new| format!("{file}:{place}: ({call}, 100) → ({call}, {new})"))
        );
        assert!(mutation(&outcome)["killed"].as_u64() > Some(0));
    }
    validate(&scratch, "--mutate a.py --strict").exits(1).says("the suite kills 2 of 4 mutants of a.py (50%");
}

#[test]
fn what_does_not_compile_or_gives_the_same_code_is_not_counted() {
    let scratch = weak_suite();
    let source = "#include <stdio.h>\nint main(void) { char n[9]; int unused = 5; switch (getchar() - 55) { case 0: puts(\"7\"); break; case 1: puts(\"8\"); } }";
    let found = mutation(&validate(scratch.write("a.c", source), "--mutate a.c"));
    assert!(
        found["not_compiled"].as_u64() >= Some(2)
            && found["same_code"].as_u64() >= Some(4)
            && found["survived"] == 0,
        "{found}"
    );
}

#[test]
fn a_source_that_cannot_be_mutated_is_refused() {
    let scratch = weak_suite();
    scratch.executable("cat", "#!/bin/sh\ncat").write("good.py", PYTHON);
    for (file, text, cause) in [
        ("wrong.py", "print(7)", "it must pass the suite itself, and gets WA on 2"),
        ("typo.c", "not C", "it does not compile"),
        ("needy.py", "import good", "for more, give a folder"),
    ] {
        validate(scratch.write(file, text), &format!("-s good.py --mutate {file}")).exits(2).says(cause);
    }
    validate(&scratch, "--mutate wrong.py").exits(2).says("it must pass the suite itself");
    validate(&scratch, "--mutate ./cat").exits(2).says("no source in a language");
    validate(&scratch, "--mutate good.py --strengthen more").exits(2).says("give --generator");
}

#[test]
fn new_cases_are_few_small_legal_and_right_and_kill_what_can_be_killed() {
    let scratch = weak_suite();
    scratch.write("a.c", C).write("gen.c", c(r#"printf("%d\n", atoi(argv[1]) * 7919 % 1000);"#));
    scratch.write("valid.c", c(r#"int n; return scanf("%d", &n) != 1 || n < 0 || n > 999;"#));
    let options = "--mutate a.c --validator valid.c --generator gen.c";
    let added = mutation(&validate(&scratch, &format!("{options} --strengthen cases/added --count 60")))["strengthening"].take();
    let written: Vec<String> = added["written"]
        .as_array()
        .unwrap()
        .iter()
        .map(|path| scratch.read(path.as_str().unwrap()))
        .collect();
    assert_eq!(written, ["101\n"]);
    let left = validate(&scratch, options);
    assert_eq!(added["possibly_equivalent"], Value::from(survivors(left.exits(0))));
    assert!(survivors(&left).contains(&"a.c:3:3: int n; → short n;".to_owned()));

    // No answer is written when another correct program disagrees with the source.
    let scratch = weak_suite();
    scratch.write("a.py", PYTHON).write("gen.py", "print(500)");
    let outcome =
        validate(&scratch, "--cmd cat --mutate a.py --generator gen.py --strengthen cases --count 1");
    assert_eq!(
        (&*findings(outcome.exits(1))[0], scratch.entries("cases").len()),
        ("disputed-answer seed 1", 4)
    );
}

#[test]
fn rust_is_mutated() {
    let outcome = validate(weak_suite().write("a.rs", RUST), "--mutate a.rs");
    assert!(
        survivors(&outcome).iter().any(|line| line.ends_with("(100) → (99)"))
            && mutation(&outcome)["killed"].as_u64() > Some(0)
    );
}

#[test]
#[ignore = "needs a JDK and Landlock"]
fn java_is_mutated_and_mutants_are_confined() {
    let outcome = validate(weak_suite().write("Main.java", JAVA), "--mutate Main.java");
    let found = mutation(&outcome);
    assert!(found["sandbox"] == true && found["survived"] == 2 && found["killed"] == 2, "{found}");
}

#[test]
fn a_folders_headers_are_mutated_too() {
    let scratch = weak_suite();
    scratch
        .write("a/main.c", C.replace("int main", "#include \"most.h\"\nint main").replace("100", "most"))
        .write("a/most.h", "long most = 100;");
    assert!(
        survivors(&validate(&scratch, "--mutate a"))
            .contains(&"most.h:1:13: most = 100 → most = 99".to_owned())
    );
}

#[test]
#[ignore = "needs the sanitizers' libraries"]
fn likely_holes_come_before_survivors_that_no_case_could_kill() {
    let scratch = weak_suite();
    let source = "#include <stdio.h>\nint seen[9];\nint main(void) {\n  int n;\n  scanf(\"%d\", &n);\n  seen[n] = n;\n  printf(\"%d\\n\", n > 99 ? n + n : seen[n]);\n}\n";
    let validator = r#"int n; if (argc > 2 && !strcmp(argv[1], "--testOverviewLogFileName"))
        fputs("\"n\": min-value-hit max-value-hit\nconstant-bounds \"n\": 1 3000\n", fopen(argv[2], "w"));
        return scanf("%d", &n) != 1;"#;
    scratch.write("a.c", source).write("valid.c", c(validator));
    let outcome = validate(&scratch, "--mutate a.c --validator valid.c");
    let findings = outcome.report()["findings"].take();
    let findings = findings.as_array().unwrap();
    let advice = |difference: &str| {
        let finding = findings.iter().find(|it| it["message"].as_str().unwrap().contains(difference));
        finding.unwrap_or_else(|| panic!("no {difference} in {}", outcome.err))["mend"].as_str().unwrap()
    };
    assert!(advice("n >= 99").starts_with("add a case"));
    assert!(advice("[8]").contains("under a sanitizer"), "{}", outcome.err);
    assert!(advice("short n").contains("at most 3000"), "{}", outcome.err);
    assert!(
        findings[0]["mend"] == advice("n >= 99") && findings[findings.len() - 1]["mend"] == advice("short n")
    );
}

#[test]
fn a_missing_overflow_case_is_a_hole_though_scanf_makes_the_mutant_undefined() {
    let scratch = Scratch::new();
    let source = "#include <stdio.h>\nlong long n;\nint main(void) { scanf(\"%lld\", &n); printf(\"%lld\\n\", n * n); }\n";
    scratch.case("1", "7\n", "49\n").write("a.c", source);
    validate(&scratch, "--mutate a.c").says("long long n; → int n;\n    fix: add a case");
}
