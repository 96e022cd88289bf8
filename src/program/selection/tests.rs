use super::*;

/// Returns the start, and then the other files that are taken, with `+` after each that another includes.
fn selected(files: &[(&str, &str)]) -> String {
    let java = "public static void main(String[] a)";
    let files = Vec::from_iter(
        files.iter().map(|(path, text)| SourceFile::new(path.into(), text.replace("MAIN", java).into())),
    );
    let languages = Languages::new(&Default::default(), Some(&Default::default()), "".as_ref()).unwrap();
    let selection = match Selection::among(&files, &languages, &Hints::default()) {
        Ok(selection) => selection,
        Err(error) => return error.to_string(),
    };
    let others = selection.taken.iter().copied().filter(|&index| Some(index) != selection.start);
    let shown = |index: usize| {
        let mark = if selection.included.contains(&index) { "+" } else { "" };
        format!("{}{mark}", files[index].path.display())
    };
    let start = selection.start.map_or("none".to_owned(), shown);
    Vec::from_iter([start].into_iter().chain(others.map(shown))).join(" ")
}

const ADD: &str = "int add(int a) { return a; }";
const CALLS_ADD: &str = "int main() { int n = add(1); }";

#[test]
fn c_takes_what_its_main_includes_or_links() {
    for (files, expected) in [
        (&[("main.c", "#include \"add.c\"\nint main() {}"), ("add.c", ADD)][..], "main.c add.c+"),
        (
            &[("main.c", CALLS_ADD), ("test/add.c", ADD), ("tempCodeRunnerFile.c", "a + b")],
            "main.c test/add.c",
        ),
        (&[("hw.c", CALLS_ADD), ("add.c", ADD), ("add_old.c", ADD), ("old/add.c", ADD)], "hw.c add.c"),
        (
            &[
                ("hw.c", CALLS_ADD),
                ("tempCodeRunnerFile.c", "int main() {}"),
                ("draft.c", "int n; int f() {"),
            ],
            "hw.c",
        ),
        (&[("hw.c", CALLS_ADD), ("add.c", "int add() {}\n#ifdef TEST\nint main() {}\n#endif")], "hw.c add.c"),
        (&[("hw.c", "extern int n; int main() {}"), ("n.c", "int m = 1, n[2] = {3};")], "hw.c n.c"),
        (
            &[
                ("a.cpp", "#include \"Lib\\V.h\"\nint main() {}"),
                ("x/lib/v.h", ""),
                ("op.cpp", "#include \"v.h\"\nV operator+(V a) {}"),
            ],
            "a.cpp x/lib/v.h+ op.cpp",
        ),
        (
            &[("a.cpp", "int main() { A().f(); add(); }"), ("A.cpp", "void A::f() {}"), ("add.c", ADD)],
            "a.cpp A.cpp add.c",
        ),
        (
            &[("a.c", CALLS_ADD), ("a (1).c", "int main() {}"), ("bin/a.c", CALLS_ADD), ("plot.sh", "ls")],
            "a.c",
        ),
        (&[("hw.c", CALLS_ADD), ("ops.c", "int add(a, b) int a, b; { return a; }")], "hw.c ops.c"),
        (&[("hw.c", CALLS_ADD), ("ops.c", "DEFINE(sub, -) DEFINE(add, +)")], "hw.c ops.c"),
        (&[("hw.c", CALLS_ADD), ("main.c", "int main() { puts(\"Hello, World!\"); }")], "hw.c"),
        (&[("sum.c", ADD), ("test_sum.c", "#include \"unity.h\"\nint main() {}")], "none sum.c"),
    ] {
        assert_eq!(selected(files), expected);
    }
}

#[test]
fn java_go_and_kotlin_take_what_their_main_mentions() {
    let junit = "package org.example; import org.junit.Test; class MainTest { Main m; }";
    for (files, expected) in [
        (
            &[
                ("src/main/org/example/Main.java", "package org.example; class Main { MAIN {} }"),
                ("src/test/MainTest.java", junit),
            ][..],
            "src/main/org/example/Main.java",
        ),
        (
            &[
                ("Adder.java", "class Adder {}"),
                ("AdderTest.java", "class AdderTest { MAIN { Adder.add(); } }"),
                ("old/Adder.java", "class Adder {}"),
            ],
            "AdderTest.java Adder.java",
        ),
        (
            &[
                ("A.java", "class Main { MAIN { B.f(); } }"),
                ("B.java", "class B { MAIN {} }"),
                ("module-info.java", "module a {}"),
            ],
            "A.java B.java",
        ),
        (
            &[("Main.kt", "fun main() = f()"), ("f.kt", "fun <T> f() {}"), ("other.kt", "fun main() {}")],
            "Main.kt f.kt",
        ),
        (
            &[
                ("cmd/main.go", "package main\nfunc main() { util.F() }"),
                ("cmd/b.go", "package main\nfunc main() {}"),
                ("util/u.go", "package util"),
            ],
            "cmd/main.go util/u.go",
        ),
        (&[("A.cs", "class A {}"), ("B.cs", "class B {}"), ("test/C.cs", "class C {}")], "A.cs B.cs"),
    ] {
        assert_eq!(selected(files), expected);
    }
}

#[test]
fn a_script_starts_where_something_is_done() {
    let (acts, defines) = ("print(1)", "def f(): pass");
    for (files, expected) in [
        (&[("main.py", "from sum_test import f\nf()"), ("sum_test.py", defines)][..], "main.py sum_test.py"),
        (&[("main.py", defines), ("run.py", "import main\nmain.f()")], "run.py main.py"),
        (&[("hw.py", "import util\nutil.f()"), ("util.py", acts), ("unused.py", defines)], "hw.py util.py"),
        (
            &[("hw.py", acts), ("test_hw.py", "import hw, unittest\nunittest.main()"), ("old/main.py", acts)],
            "hw.py",
        ),
        (&[("run.py", "import solution\nsolution.f()"), ("solution.py", acts)], "run.py solution.py"),
        (&[("plot.py", "import main\nmain.f()"), ("main.py", acts)], "main.py"),
        (&[("hw.py", acts), ("main.py", "print_hi('PyCharm')"), ("htmlcov/a.js", "f()")], "hw.py"),
        (
            &[("app.js", "require('./lib').f()"), ("lib/index.js", "exports.f = () => 1")],
            "app.js lib/index.js",
        ),
        (&[("sum.c", CALLS_ADD), ("gen.py", acts)], "sum.c"),
        (
            &[("src/a.js", "require('../lib/b')()"), ("lib/b.js", "module.exports = () => 1")],
            "src/a.js lib/b.js",
        ),
    ] {
        assert_eq!(selected(files), expected);
    }
}

#[test]
fn a_real_tie_is_never_guessed() {
    for files in [
        [("a.py", "print(1)"), ("b.py", "print(2)")],
        [("one/main.c", CALLS_ADD), ("two/main.c", "int main() {}")],
        [("a.c", CALLS_ADD), ("b.py", "print(2)")],
    ] {
        let expected = format!("{} and {} could each be the start", files[0].0, files[1].0);
        assert!(selected(&files).starts_with(&expected));
    }
}
