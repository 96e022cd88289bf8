use super::*;

fn outline<'a>(name: &'a str, text: &'a str) -> Outline<'a> {
    Outline::of(name.as_ref(), text)
}

#[test]
fn an_entry_point_is_found_only_where_the_compiler_would_see_one() {
    use Start::*;
    for (name, text, start) in [
        ("a.c", "int\nmain (void) {}", Sure),
        ("a.c", "main(argc, argv) int argc; char **argv; {}", Sure),
        ("a.c", "char c = '{', *s = \"{\"; struct p { int x; } q = {1}; int main() {}", Sure),
        ("a.c", "/* int main() {} */ // int main() {}\nint main(void); int f() { main(); }", Never),
        ("a.c", "#if 0\nint main() {}\n#endif", Never),
        ("a.c", "#ifdef TEST\nint main() {}\n#endif", Possible),
        (
            "a.cpp",
            "int n = 1'000'000; using namespace std; namespace a { int f() {} } auto main() -> int {}",
            Sure,
        ),
        ("a.cpp", "struct A { int main() {} }; int A::main() {}", Never),
        ("a.go", "package main\nimport (\"fmt\")\nfunc main() {}", Sure),
        ("a.go", "package main\nfunc (t T) main() {}", Never),
        ("a.rs", "fn f<'a>(x: &'a str) {} fn main() {}", Sure),
        ("a.rs", "mod t { fn main() {} }", Never),
        ("a.py", "def f():\n    pass\nif __name__ == '__main__':\n    f()", Sure),
        ("a.py", "import sys; print(1)", Sure),
        ("a.py", "\"\"\"\nprint(1)\n\"\"\"\nimport sys\nN = 5\n@cache\ndef f(\na):\n    print(a)", Never),
        ("a.py", "answer = solve()", Possible),
        ("a.py", "import solver", Possible),
        ("a.js", "function f() {\nconsole.log(1)\n}\nf()", Sure),
        ("a.js", "function f() {}\nmodule.exports = { f };", Never),
        ("a.java", "class A { void main(int n) {} /* void main(String[] a) {", Never),
    ] {
        assert_eq!(outline(name, text).start, start, "{text}");
    }
}

#[test]
fn finds_the_file_name_and_the_class_to_run() {
    for (name, source, stem, class) in [
        ("a.java", "public class Main { @ }", Some("Main"), "Main"),
        ("a.java", "class A { public class B {} } class Solution { @ }", None, "Solution"),
        ("a.java", "/* c */ package a.b; public final class 풀이<T> { @ }", Some("풀이"), "a.b.풀이"),
        (
            "a.java",
            "public class A { Object o = A.class; int record; static class B { @ } }",
            Some("A"),
            "A$B",
        ),
        (
            "a.java",
            "// public class X {\nclass A { char c = '}'; String s = \"\\\"} class Y\"; @ }",
            None,
            "A",
        ),
        ("a.java", "class T { @ } public record R(int x) { @ }", Some("R"), "R"),
        ("a.java", "void main() { }", Some("Main"), "Main"),
        ("my-sum.kt", "package a.b\nimport c.d\nfun main() {}", None, "a.b.My_sumKt"),
        ("1.kt", "suspend fun main() {}", None, "_1Kt"),
        ("a.kt", "@file:JvmName(\"App\")\nfun main() {}", None, "App"),
        ("a.kt", "class A { companion object { @JvmStatic fun main(a: Array<String>) {} } }", None, "A"),
    ] {
        let source = source.replace("@ ", "public static void main(String[] a) { } ");
        let outline = outline(name, &source);
        assert_eq!((outline.file_stem, outline.main_classes[0].as_str()), (stem, class), "{source}");
    }
}

#[test]
fn imports_are_read_as_paths() {
    for (name, text, imports) in [
        (
            "a.c",
            "#include <stdio.h>\n# include \"lib/a.h\" // b\n#if 0\n#include \"c.h\"\n#endif",
            "stdio.h lib/a.h",
        ),
        (
            "a.py",
            "import a.b as c, d\ndef f():\n    from ..e import (g,\n h)",
            "a/b d ./../e/g ./../e/h ./../e",
        ),
        (
            "a.js",
            "const a = require('./a'), fs = require('fs');\nimport { b } from \"../b.js\";",
            "./a ../b.js",
        ),
        ("a.rs", "mod a; pub mod b; mod c {}", "a b"),
    ] {
        assert_eq!(outline(name, text).imports.join(" "), imports);
    }
}

#[test]
fn no_text_is_too_broken_for_an_outline() {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "main", "(", ")", "{", "}", ";", "\"", "'", "`", "\"\"\"", "\\", "\n", " ", "#if 0", "#endif", "#include", "/*", "=", "é",
        "class", "fun", "func", "package", "void", "import", "from", ".", ":", "operator", "namespace", "R\"(", "file", "#",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..24))
            .filter_map(|_| random.choice(PIECES))
            .flat_map(|piece| [*piece, " "])
            .collect();
        for name in ["a.c", "a.cpp", "a.java", "é.kt", "a.go", "a.rs", "a.py", "a.js", "a.rb"] {
            assert!(outline(name, &text).start != Start::Sure || !text.trim().is_empty());
            assert!(outline(name, &text.replace(' ', "")).imports.len() <= text.len());
        }
    }
}

#[test]
fn a_statement_of_many_braces_is_read_once() {
    let text = "{}".repeat(100_000) + "; int main() {}";
    assert_eq!(outline("a.c", &text).start, Start::Sure);
}

#[test]
fn a_long_name_is_not_copied_whole_for_each_name_in_it() {
    let long = vec!["a".repeat(200); 16].join(".");
    for (name, text) in [
        ("a.kt", format!("@file:JvmName(\"{long}\") package {long} val b fun main()")),
        ("a.java", format!("package {long}; {} void main()", format!("class {:.200} {{", long).repeat(16))),
        ("a.py", format!("from {long} import b")),
    ] {
        let Outline { definitions, main_classes, imports, .. } = outline(name, &text);
        let copies = definitions.into_iter().map(|it| it.identity).chain(main_classes).chain(imports);
        assert!(copies.map(|copy| copy.len()).max().unwrap() <= 2 * LONGEST_PREFIX, "{name}");
    }
}
