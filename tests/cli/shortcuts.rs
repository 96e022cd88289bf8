use crate::support::*;

const HEADERS: &str = "#include <cstdio>\n#include <vector>\n";

fn sum(student: usize) -> String {
    format!(
        r#"int main() {{ std::vector<long> n{student}(2); scanf("%ld %ld", &n{student}[0], &n{student}[1]); printf("%ld\n", n{student}[0] + n{student}[1]); }}"#
    )
}

fn cached(scratch: &Scratch, pattern: &str) -> usize {
    scratch.shell(&format!("find cache -name '{pattern}'")).out.lines().count()
}

#[test]
fn a_class_shares_a_precompiled_header_that_changes_no_verdict() {
    let scratch = Scratch::sums();
    for student in 0..2 {
        scratch.write("alone.cpp", format!("{HEADERS}{}", sum(student))).judge("-s alone.cpp").gives("AC");
    }
    assert_eq!(cached(&scratch, "*.gch"), 0);

    (0..8).for_each(|student| {
        _ = scratch.write(format!("class/a{student}.cpp"), format!("{HEADERS}{}", sum(student)))
    });
    let checked = "int main() { std::vector<int> none(1); none[1] = 0; puts(\"3\"); }";
    scratch.files(&[
        ("class/lacks.cpp", &format!("#include <cstdio>\n{}", sum(0))),
        ("class/macro.cpp", &format!("#define _GLIBCXX_ASSERTIONS\n{HEADERS}{checked}")),
        ("class/typo.cpp", &format!("{HEADERS}int main() {{ std::vector<int> n; n.push_back(\"\"); }}")),
        ("class/uses.cpp", &format!("{HEADERS}{}", sum(9))),
    ]);
    // The compiler notes each precompiled header that it is given.
    scratch.executable("bin/g++", "#!/bin/sh\necho \"$@\" >> \"$LOG\"\nexec c++ \"$@\"\n");
    let grade = "PATH=$PWD/bin:$PATH LOG=$PWD/log $DOCKET grade --no-sandbox -j 1 --json -";
    let class = scratch.shell(&format!("{grade} class"));
    let passed = String::from_iter((0..8).map(|student| format!("a{student} AC 100, ")));
    class.marks(&format!("{passed}lacks CE 0, macro RE 0, typo CE 0, uses AC 100"));
    let log = scratch.read("log");
    let has_used = |name: &str| log.lines().any(|line| line.contains(name) && line.contains("-include"));
    assert_eq!(["lacks.cpp", "macro.cpp", "typo.cpp", "uses.cpp"].map(has_used), [false, false, true, true]);
    assert_eq!(cached(&scratch, "*.gch"), 1);

    let alone = scratch.shell(&format!("rm -r cache; mkdir one; cp class/typo.cpp one; {grade} one"));
    assert_eq!(class.column(10, "message"), alone.column(0, "message"));
}

#[test]
#[ignore = "needs javac"]
fn a_java_class_shares_an_archive_for_javac_that_changes_no_output() {
    let scratch = Scratch::sums();
    let program = |number: usize| {
        format!(
            r#"class Main {{ public static void main(String[] a{number}) {{ System.out.println(a{number}.length + "-" + new Object().hashCode()); }} }}"#
        )
    };
    (0..9).for_each(|number| _ = scratch.write(format!("{number}.java"), program(number)));
    let alone = scratch.judge("-s 0.java --sandbox");
    assert!(alone.message().contains("got 0-") && cached(&scratch, "*.jsa") == 0);
    let all = String::from_iter((1..9).map(|number| format!("-s {number}.java ")));
    let run = scratch.judge(&format!("{all} --sandbox -j 1"));
    assert!((0..8).all(|number| run.column(number, "message")[0] == alone.message()), "{}", run.err);
    assert_eq!(cached(&scratch, "*.jsa"), 1);
}
