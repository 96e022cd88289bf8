//! Tests which of a submission's files form its program, and what the student and the teacher are told.

use crate::support::*;

const ADD_C: &str = "long add(long a, long b) { return a + b; }\n";
const CALLS_ADD: &str =
    "#include <stdio.h>\nlong add(long, long);\nint main() { printf(\"%ld\", add(1, 2)); }";

fn class(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::sums();
    for (path, text) in files {
        scratch.write(format!("class/{path}"), text);
    }
    scratch
}

#[test]
fn the_program_is_what_its_entry_point_reaches() {
    let scratch = class(&[
        ("a/main.py", "from sum_test import add\nprint(add(1, 2))"),
        ("a/sum_test.py", "def add(a, b): return a + b"),
        ("b/main.c", &format!("#include \"add.c\"\n{CALLS_ADD}")),
        ("b/add.c", ADD_C),
        ("c/main.c", &c(SUM)),
        ("c/tempCodeRunnerFile.c", "a + b"),
        ("d/hw.c", CALLS_ADD),
        ("d/examples/add.c", ADD_C),
        ("d/Makefile", "all:"),
        ("e/hw.py.txt", SUM_PY),
    ]);
    let outcome = scratch.grade("class --feedback pages");
    outcome.marks("a AC 100, b AC 100, c AC 100, d AC 100, e AC 100");
    for (name, note) in [
        ("c", "ran main.c, and not tempCodeRunnerFile.c"),
        ("d", "Makefile was not used"),
        ("e", "read hw.py without the `.txt`"),
    ] {
        outcome.says(&format!("{name}: {note}"));
        assert!(scratch.read(&format!("pages/{name}.html")).contains(note), "{note}");
    }
}

#[test]
fn no_candidate_is_tried_and_a_tie_is_listed_apart_from_compile_errors() {
    let scratch = class(&[
        ("tie/a.py", SUM_PY),
        ("tie/b.py", "print(4)"),
        ("typo.c", "int main() { return x; }"),
        ("wrong/main.py", "print(4)"),
        ("wrong/right.py", SUM_PY),
    ]);
    let outcome = scratch.grade("class");
    outcome.marks("tie CE 0, typo CE 0, wrong WA 0").says("were never compiled: tie\n");
}

#[test]
fn a_program_gets_its_data_but_no_stand_in_for_a_cases_file() {
    let scratch = class(&[
        ("a/main.py", "print(open('data/three.txt').read())"),
        ("a/data/three.txt", "3"),
        ("b/src/main.py", "import pathlib\nprint((pathlib.Path(__file__).parent / '../n.txt').read_text())"),
        ("b/n.txt", "3"),
        ("c/main.c", &c("putchar(getc(fopen(\"n.dat\", \"r\")));")),
        ("c/n.dat", "3"),
        (
            "d/main.c",
            &c(&format!("if (fopen(\"input.txt\", \"r\")) freopen(\"input.txt\", \"r\", stdin); {SUM}")),
        ),
        ("d/input.txt", "7 7"),
        ("e/main.py", "exec(open('worker.py').read())"),
        ("e/worker.py", SUM_PY),
    ]);
    let outcome = scratch.grade("class");
    outcome
        .marks("a AC 100, b AC 100, c AC 100, d AC 100, e AC 100")
        .says("d: left input.txt out of the working folder");

    let scratch = class(&[
        ("a/main.py", "print(open('sum.res').name)"),
        ("a/sum.res", "3"),
        ("b/main.py", "open('sum.res', 'w').write(str(sum(map(int, open('sum.dat').read().split()))))"),
        ("b/sum.dat", "7 7"),
    ]);
    scratch.grade("class --file-io sum.dat:sum.res").marks("a RE 0, b AC 100");
}

#[test]
fn the_likely_cause_of_a_zero_is_named() {
    let scratch = class(&[
        ("a.c", "\n"),
        ("b.C", "#include <stdlib.h>\nint main() { int *n = malloc(4); }"),
        ("c.c", "#include <stdio.h>\nvoid main() { printf(\"%d\\n\", 3); }"),
    ]);
    let outcome = scratch.grade("class");
    outcome.marks("a CE 0, b CE 0, c RE 0").says("a: a.c is empty").says("b: b.C failed as C++");
    outcome.says("c: `void main` leaves the exit code to chance");
    assert!(outcome.column(2, "message")[0].contains("right"), "{}", outcome.out);
}

#[test]
#[ignore = "needs Java, Kotlin and Go"]
fn projects_as_an_ide_lays_them_out() {
    let main = |class: &str, value: &str| {
        format!(
            "public class {class} {{ public static void main(String[] a) throws Exception {{ System.out.println({value}); }} }}"
        )
    };
    let resource = "new String(Main.class.getResourceAsStream(\"/n.txt\").readAllBytes())";
    let scratch = class(&[
        (
            "a/src/main/java/org/example/Main.java",
            &format!("package org.example; {}", main("Main", resource)),
        ),
        ("a/src/main/resources/n.txt", "3"),
        (
            "a/src/test/java/org/example/MainTest.java",
            "package org.example; import org.junit.Test; class MainTest {}",
        ),
        ("b/Adder.java", "class Adder { static int three() { return 3; } }"),
        ("b/AdderTest.java", &main("AdderTest", "Adder.three()")),
        ("c/Main.kt", "fun main() = println(3)"),
        ("c/Other.kt", "fun main() = println(4)"),
        ("d/go.mod", "module hw\ngo 1.18\n"),
        ("d/cmd/sum/main.go", "package main\nimport \"hw/util\"\nfunc main() { util.Say() }"),
        ("d/util/util.go", "package util\nimport \"fmt\"\nfunc Say() { fmt.Println(3) }"),
        ("d/util/util_test.go", "package util\nimport \"testing\"\nfunc TestSay(t *testing.T) {}"),
    ]);
    scratch.grade("class --time-limit 20").marks("a AC 100, b AC 100, c AC 100, d AC 100");
}
