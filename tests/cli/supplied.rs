//! Tests the teacher's files, `--languages` and `--main`.

use crate::support::{SUM, SUM_PY, Scratch, c};

const ADD_C: &str = "long add(long a, long b) { return a + b; }\n";
const ADD_PY: &str = "def add(a, b):\n    return a + b\n";
const DRIVER_PY: &str = "from adder import add\nprint(add(*map(int, input().split())))\n";

fn driver() -> String {
    format!(
        "#include \"add.h\"\n{}",
        c(r#"long a, b; scanf("%ld %ld", &a, &b); printf("%ld\n", add(a, b));"#)
    )
}

fn with_drivers() -> Scratch {
    let scratch = Scratch::sums();
    scratch.files(&[
        ("support/c/main.c", &driver()),
        ("support/c/add.h", "long add(long, long);\n"),
        ("support/Python/main.py", DRIVER_PY),
    ]);
    scratch
}

#[test]
fn each_language_gets_its_own_driver_however_the_work_is_named_or_wrapped() {
    let scratch = with_drivers();
    scratch.files(&[
        ("class/ann.c", ADD_C),
        ("class/bo.py", &format!("{ADD_PY}if __name__ == '__main__':\n    print(add(5, 5))\n")),
        ("class/cy/report.txt", ""),
        ("class/cy/hw1/src/sum.c", ADD_C),
        ("class/cy/hw1/try.c", &c("")),
        ("class/cy/hw1/numbers.py", "print(1, 2)"),
        ("class/di/main.py", ADD_PY),
        ("class/ed.cpp", "#include <cstdio>\nint main() { std::puts(\"3\"); }"),
    ]);
    let graded = scratch.grade("class --support support");
    graded.marks("ann AC 100, bo AC 100, cy AC 100, di AC 100, ed CE 0");
    graded.says("there is no driver for cpp, only for c, python");
    scratch.judge("-s class/ann.c -s class/bo.py --support support").exits(0);
}

#[test]
fn both_are_told_when_the_teachers_file_replaces_a_different_one() {
    let scratch = with_drivers();
    scratch.files(&[
        ("class/ann/add.c", "long add(long a, long b) { return 0; }"),
        ("class/ann/main.c", &c("puts(\"3\");")),
        ("class/bo/add.c", ADD_C),
        ("class/bo/main.c", &driver().replace('\n', "\r\n")),
        ("class/cy/main.c", &c(SUM)),
    ]);
    let told = "main.c replaced a different file";
    let graded = scratch.grade("class --support support --feedback pages");
    graded.marks("ann WA 0, bo AC 100, cy CE 0").says(&format!("ann: the teacher's {told}"));
    assert!(scratch.read("pages/ann.html").contains(told) && !scratch.read("pages/bo.html").contains(told));
    scratch.judge("-s class/ann --support support").gives("WA").says(told);
}

#[test]
fn a_solution_left_among_the_teachers_files_passes_nobody_in_silence() {
    let scratch = with_drivers();
    scratch
        .files(&[("support/c/solution.c", ADD_C), ("class/ann.c", "long add(long a, long b) { return 0; }")]);
    scratch.write("class/bo.c", "int unrelated;").write("class/cy.c", ADD_C);
    let graded = scratch.grade("class --support support");
    assert_eq!(graded.column(0, "verdict"), ["CE"]);
    graded.says("bo: no call from the teacher's code into it was found");
}

#[test]
fn a_default_file_yields_to_the_students() {
    let scratch = Scratch::sums();
    scratch.files(&[
        ("starter/main.py", DRIVER_PY),
        ("starter/adder.py", "def add(a, b):\n    pass\n"),
        ("class/ann/adder.py", ADD_PY),
        ("class/bo/main.py", SUM_PY),
        ("class/cy.py", ADD_PY),
        ("class/di.c", &c(SUM)),
        ("class/ed/notes.txt", ""),
    ]);
    scratch.grade("class --defaults starter").marks("ann AC 100, bo AC 100, cy AC 100, di AC 100, ed MISS 0");
}

#[test]
fn libraries_are_linked_and_data_is_in_the_working_folder() {
    let scratch = Scratch::sums();
    let reads = c(r#"printf("%ld\n", add(fgetc(fopen("data/input.txt", "r")) - '0', twice(1)));"#);
    scratch.files(&[
        ("add.c", ADD_C),
        ("support/include/course.h", "long add(long, long), twice(long);\n"),
        ("support/twice.c", "long twice(long a) { return 2 * a; }\n"),
        ("support/data/input.txt", "1"),
        ("class/ann/main.c", &format!("#include <course.h>\n{reads}")),
        ("class/ann/data/input.txt", "7"),
        ("class/bo.py", "print(int(open('data/input.txt').read()) + 2)"),
    ]);
    scratch.shell("cc -c add.c && ar rc support/libadd.a add.o").exits(0);
    scratch.grade("class --support support").marks("ann AC 100, bo AC 100");
    scratch.write("support/data/input.txt", "2").grade("class --support support").marks("ann WA 0, bo WA 0");
}

#[test]
#[ignore = "needs a JDK"]
fn a_jar_is_on_the_class_path_and_main_may_name_a_class() {
    let scratch = Scratch::sums();
    let classes = "class Try { public static void main(String[] a) {} }\n\
                   class Sum { public static void main(String[] a) { System.out.println(course.Three.get()); } }";
    scratch
        .write("Three.java", "package course; public class Three { public static int get() { return 3; } }");
    scratch
        .shell("mkdir -p support/lib && javac -d . Three.java && jar cf support/lib/course.jar course")
        .exits(0);
    scratch.write("class/ann/src/Work.java", classes).grade("class --support support --main Sum").gives("AC");
}

#[test]
fn only_the_listed_languages_are_taken_and_main_chooses_the_start() {
    let scratch = Scratch::sums();
    scratch.files(&[
        ("class/ann/sum.c", &c(SUM)),
        ("class/ann/main.py", "print(0)"),
        ("class/bo.py", SUM_PY),
        ("class/cy/1.out", "3"),
        ("two/one.py", "print(0)"),
        ("two/sum.py", SUM_PY),
    ]);
    let graded = scratch.grade("class --languages C,c++");
    graded.marks("ann AC 100, bo CE 0, cy MISS 0").says("does not allow python, only c, cpp");
    scratch.judge("-s class/bo.py --languages c").gives("CE");
    scratch.docket("run -s two --languages pyton").exits(2).says("python");
    scratch.judge("-s two --main sum.py").gives("AC");
    scratch.judge("-s two --main other.py").gives("CE").says("it has no other.py to start from");
}

#[test]
fn the_teachers_folder_must_not_hold_the_answers() {
    let scratch = Scratch::sums();
    scratch
        .write("main.py", SUM_PY)
        .docket("run -s main.py --support .")
        .exits(2)
        .says("every program would get cases");
    scratch.docket("run -s main.py --support absent").exits(2).says("absent is not a folder");
}

#[test]
fn a_package_with_a_driver_refuses_a_language_that_has_none() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("pack/problem.yaml", "problem_format_version: 2025-09\nlimits:\n  time_limit: 5\n"),
        ("pack/data/secret/1.in", "1 2\n"),
        ("pack/data/secret/1.ans", "3\n"),
        ("pack/include/python3/main.py", DRIVER_PY),
        ("class/ann/adder.py", ADD_PY),
        ("class/bo.c", &c("puts(\"3\");")),
    ]);
    scratch.grade("class --cases pack").marks("ann AC 100, bo CE 0");
}

#[test]
#[cfg(feature = "mutation")]
fn only_the_authors_code_is_mutated_and_every_part_of_a_case_can_kill() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("support/main.py", "import sys\nfrom adder import add\nsys.exit(add(int(sys.argv[1]), 2 * 1))\n"),
        ("adder.py", ADD_PY),
        ("cases/1.args", "5"),
        ("cases/1.rc", "7"),
    ]);
    let mutated = scratch.docket("validate --mutate adder.py --support support --no-sandbox --json -");
    let mutation = &mutated.exits(0).report()["validation"]["mutation"];
    assert!(mutation["killed"].as_u64().unwrap() > 0 && !mutated.out.contains("main.py"), "{mutation}");
}
