use super::*;

fn with_scripts(options: &str) {
    let scratch = package(&format!("{CURRENT}constants: {{most: 30, yes: {{value: 42, no: 43}}}}\n"));
    let checker = r#"int said = 0, wanted = 1; if (scanf("%d", &said) + fscanf(fopen(argv[2], "r"), "%d", &wanted) != 2) return 43;
        return said == wanted ? {{yes}} : {{yes.no}};"#;
    scratch.write("sum/output_validator/check.c", c(checker));
    scratch.write(
        "sum/output_validator/build",
        "#!/bin/sh\nset -e\ntouch run\ncc check.c -o check\necho \"exec $PWD/check \\\"\\$@\\\"\" > run\nchmod +x run\n",
    );
    scratch.write("sum/input_validators/bound/run", "#!/bin/sh\nexec python3 bound.py\n");
    scratch.write(
        "sum/input_validators/bound/bound.py",
        "exit(42 if max(map(int, input().split())) <= {{most}} else 43)",
    );
    scratch.write("sum/submissions/accepted/shell/run", "read a b\necho $((a + b))\n");
    for _ in ["cold", "warm"] {
        scratch
            .validate(&format!("sum {options}"))
            .finds(&[])
            .marks("accepted/add.c AC 100, accepted/shell AC 100");
    }
    scratch.judge(&format!("sum -s three.py {options}")).gives("AC AC WA AC");
    assert_eq!(scratch.entries("sum/output_validator"), ["build", "check.c"]);
    scratch.write("sum/output_validator/build", "echo no luck >&2; exit 3");
    scratch.judge(&format!("sum -s three.py {options}")).gives("JE JE JE JE").says("no luck");
}

#[test]
fn build_and_run_scripts_work_on_a_copy_with_the_constants_filled_in() {
    with_scripts("");
}

fn with_included_files(options: &str) {
    let scratch = package(&format!("{CURRENT}constants: {{zero: 0}}\n"));
    scratch.write("sum/include/c/driver.c", c(r#"int a, b, add(int, int); if (scanf("%d %d", &a, &b) == 2) printf("%d\n", add(a, b) + {{zero}});"#));
    scratch.write("sum/submissions/accepted/add.c", "int add(int a, int b) { return a + b; }");
    scratch
        .write("sum/include/default/zero.txt", "{{zero}}")
        .write("sum/include/default/numbers_in.py", "read = lambda: map(int, input().split())");
    scratch.write("sum/submissions/accepted/plain.py", SUM_PY);
    scratch.write(
        "sum/submissions/accepted/two/b.py",
        "import numbers_in\nprint(sum(numbers_in.read()) + int(open('zero.txt').read()))",
    );
    scratch
        .write("sum/submissions/accepted/two/a.py", THREE)
        .write("sum/submissions/accepted/two/zero.txt", "7");
    scratch.write("sum/submissions/submissions.yaml", "accepted/two: {entrypoint: b.py}");
    scratch.validate(&format!("sum {options}")).exits(0).finds(&[]);
    scratch
        .write("mine.c", "int add(int a, int b) { return a * b; }")
        .judge(&format!("sum -s mine.c {options}"))
        .gives("WA WA WA WA");

    scratch.write("sum/include/python3/main.py", "import mine\nprint(mine.add(*map(int, input().split())))");
    scratch
        .write("mine.py", "add = lambda a, b: a + b")
        .judge(&format!("sum -s mine.py {options}"))
        .gives("AC AC AC AC");
}

#[test]
fn included_files_join_every_submission() {
    with_included_files("");
}

fn with_arguments_and_files(options: &str) {
    let scratch = package(CURRENT);
    scratch.write("sum/data/secret/g1/1.yaml", "args: [10]").write("sum/data/secret/g1/1.ans", "13\n");
    scratch
        .write("sum/data/secret/g2/2.files/deep/more.txt", "100")
        .write("sum/data/secret/g2/2.ans", "103\n");
    let more =
        "import glob, sys\nmore = sys.argv[1:] + [open(name).read() for name in glob.glob('deep/*')]\n";
    scratch.write("more.py", format!("{more}print(sum(map(int, input().split() + more)))"));
    scratch
        .judge(&format!("sum -s more.py --cmd 'python3 more.py' {options}"))
        .marks("more.py AC 100, python3 more.py AC 100");
    scratch.write("sum/input_validators/none.py", format!("{more}exit(43 if more else 42)"));
    let outcome = scratch.validate(&format!("sum {options}"));
    assert_eq!(crate::validation::findings(&outcome)[0], "invalid-input secret/g1/1 secret/g2/2");
}

#[test]
fn a_case_may_bring_arguments_and_files() {
    with_arguments_and_files("");
}

#[test]
fn a_language_or_a_length_that_the_problem_forbids_is_a_compile_error() {
    let scratch = package(&format!("{CURRENT}  code: 1\nlanguages: [cpp, python3]\n"));
    scratch.write("long.py", format!("{SUM_PY}#{}", "-".repeat(1024))).write("sum.c", c(SUM));
    let outcome = scratch.judge("sum -s sum.py -s long.py -s sum.c");
    outcome.marks("sum.py AC 100, long.py CE 0, sum.c CE 0").says("allows 1KiB").says("does not allow c");
}

#[test]
#[ignore = "needs Landlock"]
fn the_sandbox_confines_a_packages_programs() {
    with_scripts("--sandbox");
    with_included_files("--sandbox");
    with_arguments_and_files("--sandbox");

    let scratch = package(CURRENT);
    let (mark, answer) = (scratch.path("mark"), scratch.path("sum/data/secret/g2/1.ans"));
    scratch.write("sum/output_validator/build", format!("touch {}; echo 'exit 42' > run", mark.display()));
    scratch.write("peek.py", format!("print(open({answer:?}).read())"));
    scratch.judge("sum -s peek.py --sandbox").gives("RE RE RE RE");
    assert!(!mark.exists());
    scratch.judge("sum -s peek.py").gives("AC AC AC AC");
    assert!(mark.exists());
}

#[test]
#[ignore = "needs Landlock, a JDK, Go, PyPy, Mono, OCaml, Free Pascal, PHP and Ruby"]
fn more_languages_are_known_in_a_package() {
    let scratch = package(&CURRENT.replace("limit: 5", "limit: 20"));
    let files = [
        (
            "include/java/Main.java",
            "public class Main { public static void main(String[] x) { var s = new java.util.Scanner(System.in); System.out.println(Add.add(s.nextInt(), s.nextInt())); } }",
        ),
        (
            "include/go/main.go",
            "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(add(a, b)) }",
        ),
        (
            "submissions/accepted/a.java",
            "public class Add { static int add(int a, int b) { return a + b; } }",
        ),
        ("submissions/accepted/a.go", "package main\nfunc add(a, b int) int { return a + b }"),
        (
            "submissions/accepted/a.cs",
            "class A { static void Main() { var w = System.Console.ReadLine().Split(); System.Console.WriteLine(int.Parse(w[0]) + int.Parse(w[1])); } }",
        ),
        ("submissions/accepted/a.ml", "let () = Scanf.scanf \" %d %d\" (fun a b -> print_int (a + b))"),
        ("submissions/accepted/a.pas", "var a, b: longint; begin read(a, b); writeln(a + b) end."),
        ("submissions/accepted/a.php", "<?php echo array_sum(explode(' ', trim(fgets(STDIN))));"),
        ("submissions/accepted/a.py", "import __pypy__\nprint(sum(map(int, input().split())))"),
        ("submissions/accepted/a.rb", "puts gets.split.sum(&:to_i)"),
        ("submissions/accepted/a.sh", "read a b; echo $((a + b))"),
    ];
    for (name, text) in files {
        scratch.write(format!("sum/{name}"), text);
    }
    for options in ["", "--sandbox"] {
        let outcome = scratch.judge(&format!("sum {options}"));
        assert_eq!(outcome.exits(0).report()["runs"].as_array().unwrap().len(), 10, "{}", outcome.err);
    }
}

#[test]
fn constants_keep_their_spelling_and_a_named_language_is_used() {
    let words = ["N", "no", "010", "1e9", "0.10", "1000000000000000000000", "a b"];
    let constants = words.iter().enumerate().map(|(index, word)| format!("  c{index}: {word} # é\n"));
    let scratch =
        package(&format!("{CURRENT}languages: c\nconstants:\n{}  c7: 'N'\n", constants.collect::<String>()));
    let filled: Vec<_> = (0..8).map(|index| format!("{{{{c{index}}}}}")).collect();
    let source = format!("assert '{}' == '{} N'\n{SUM_PY}", filled.join(" "), words.join(" "));
    scratch
        .write("sum/submissions/accepted/sum.txt", source)
        .write("sum/submissions/submissions.yaml", "accepted/*.txt: {language: python3}");
    let outcome = scratch.validate("sum");
    outcome
        .marks("accepted/add.c AC 100, accepted/sum.txt AC 100")
        .finds(&["stray-file"])
        .says("does not allow python");
}

#[test]
fn a_packages_cpp_is_cpp23() {
    let scratch = package(CURRENT);
    let source = "#include <cstdio>\nint main() { int a, b; std::scanf(\"%d %d\", &a, &b); std::printf(\"%zu\", a + b + 0uz); }";
    scratch.write("new.cpp", format!("static_assert(__cplusplus > 202002L);\n{source}"));
    scratch.judge("sum -s new.cpp").gives("AC AC AC AC");
}
