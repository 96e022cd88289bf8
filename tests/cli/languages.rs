//! Tests each language, outside the sandbox and inside it.

use crate::support::*;

const CPP: &str = "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }";
const RUST: &str = r#"fn main() { let text = std::fs::read_to_string("/dev/stdin").unwrap();
    println!("{}", text.split_whitespace().map(|word| word.parse::<i64>().unwrap()).sum::<i64>()); }"#;
const JAVA: &str = "public class Main { static int down(int n) { return n == 0 ? 0 : 1 + down(n - 1); }
    public static void main(String[] arguments) { var in = new java.util.Scanner(System.in);
    System.out.println(in.nextInt() + in.nextInt() + down(300000) - 300000); } }";
const JAVASCRIPT: &str = "const down = (n) => n && 1 + down(n - 1);
    const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' ').map(Number);
    console.log(a + b + down(300000) - 300000);";
const GO: &str =
    "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }";
const KOTLIN: &str = r#"fun main() { println(readLine()!!.trim().split(" ").sumOf { it.toInt() }) }"#;

/// Asserts that a source passes when it is saved with an awkward file name and a byte-order mark.
fn passes(extension: &str, source: &str, options: &str) {
    let name = format!("-내 풀이_test.{extension}");
    let outcome = Scratch::sums()
        .write(&name, format!("\u{feff}{source}"))
        .judge(&format!("-s './{name}' --time-limit 20 {options}"));
    outcome.gives("AC");
}

fn the_basic_languages_pass(options: &str) {
    for (extension, source) in [("c", &*c(SUM)), ("cpp", CPP), ("rs", RUST), ("py", SUM_PY)] {
        passes(extension, source, options);
    }
}

#[test]
fn c_cpp_rust_and_python() {
    the_basic_languages_pass("");
}

#[test]
#[ignore = "needs Landlock"]
fn c_cpp_rust_and_python_in_the_sandbox() {
    the_basic_languages_pass("--sandbox");
    passes("c", &c(SUM), "--sandbox --sanitize");
}

#[test]
#[ignore = "needs a JDK, Node.js, Go and Landlock"]
fn java_javascript_and_go() {
    for (extension, source) in [("java", JAVA), ("js", JAVASCRIPT), ("go", GO)] {
        passes(extension, source, "");
        passes(extension, source, "--sandbox");
    }
}

#[test]
#[ignore = "needs Kotlin and Landlock"]
fn kotlin() {
    passes("kt", KOTLIN, "");
    passes("kt", KOTLIN, "--sandbox");
}

#[test]
#[ignore = "needs a JDK"]
fn java_is_charged_for_what_it_keeps_and_not_for_its_garbage() {
    let scratch = Scratch::sums();
    let judged = |body: &str| {
        let source =
            format!("class A {{ public static void main(String[] x) {{ {body} System.out.println(3); }} }}");
        scratch.write("a.java", source).judge("-s a.java --memory-limit 256 --time-limit 20")
    };
    judged(
        "byte[][] kept = new byte[500][]; for (int i = 0; i < 20000; i++) kept[i % 500] = new byte[100000];",
    )
    .gives("AC");
    judged("x = new String[] {\"\" + new byte[190 << 20].length};").gives("AC");
    judged("x = new String[] {\"\" + new byte[300 << 20].length};").gives("MLE");
    scratch.write(
        "f/A.java",
        "package p; public class Main { public static void main(String[] x) { B.say(); } }",
    );
    scratch.write("f/p/B.java", "package p; public class B { static void say() { System.out.println(3); } }");
    scratch.judge("-s f").gives("AC");
    scratch.write("a.java", "class A {}").judge("-s a.java").gives("CE").says("`main`");
}

#[test]
fn a_source_may_be_a_folder() {
    let scratch = Scratch::sums();
    scratch
        .write("c/main.c", c("extern int three; printf(\"%d\", three);"))
        .write("c/lib/three.c", "int three = 3;");
    scratch.write("py/main.py", "from lib import three\nprint(three)").write("py/lib.py", "three = 3");
    scratch
        .write("rs/main.rs", "mod lib; fn main() { print!(\"{}\", lib::N) }")
        .write("rs/lib.rs", "pub const N: u8 = 3;");
    scratch.judge("-s c -s py -s rs -s py/main.py -s rs/main.rs").exits(0);
    assert_eq!(scratch.entries("py"), ["lib.py", "main.py"]);
    scratch.write("rs/lib.rs", "pub const N: u8 = 4;").judge("-s rs/main.rs").gives("WA");

    scratch
        .write("two/a.py", SUM_PY)
        .write("two/b.c", c(SUM))
        .judge("-s two")
        .gives("JE")
        .says("choose with --language");
    scratch.judge("-s two --language python").gives("AC");
    scratch.write("two/c.py", "print(4)").judge("-s two --language python").gives("JE").says("main.py");
}

#[test]
fn a_source_may_be_utf16() {
    let source: Vec<u8> = format!("\u{feff}{SUM_PY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    Scratch::sums().write("a.py", source).judge("-s a.py").gives("AC");
}

#[test]
fn the_settings_change_and_extend_the_table() {
    let scratch = Scratch::sums();
    scratch.write(
        "config.toml",
        "[languages.c]\ntime_multiplier = 10\n[languages.shell]\nextensions = ['sh']\nrun = 'sh {main}'",
    );
    let outcome = scratch.judge_c(&format!("burn(0.2); {SUM}"), "--time-limit 100ms");
    assert_eq!(outcome.gives("AC").report()["runs"][0]["limits"]["cpu_ms"], 1000.0);
    scratch.write("a.sh", "read a b; echo $((a + b))").judge("-s a.sh").gives("AC");
}

#[test]
fn a_shim_is_asked_once_and_then_bypassed() {
    let scratch = Scratch::sums();
    let python = scratch.shell("python3 -c 'import sys; print(sys.executable)'").out;
    scratch.executable("shims/python3", &format!("#!/bin/sh\necho >> log\nexec {} \"$@\"\n", python.trim()));
    scratch.case("2", "2 2", "4").write("a.py", SUM_PY);
    scratch.shell("PATH=$PWD/shims:$PATH $DOCKET run -s a.py --cmd 'python3 a.py'").exits(0);
    assert_eq!(scratch.read("log"), "\n");
}

#[test]
fn a_runtime_that_is_refused_memory_gets_mle() {
    Scratch::sums().write("a.py", "x = bytearray(1 << 60)").judge("-s a.py").gives("MLE").says("MemoryError");
}

#[test]
fn doctor_shows_what_is_there_and_how_to_get_the_rest() {
    let scratch = Scratch::new();
    let outcome = scratch.docket("doctor");
    assert!(
        outcome
            .exits(0)
            .prints("Sandbox:")
            .out
            .lines()
            .any(|line| line.starts_with("c ") && line.contains(" found ") && line.contains(" /"))
    );
    scratch.shell("PATH=/absent $DOCKET doctor").exits(0).prints("apt install g++");
}

#[test]
#[ignore = "needs a JDK, Node.js and Go"]
fn garbage_is_collected_before_it_passes_the_memory_limit() {
    let scratch = Scratch::sums();
    let java = "class A { public static void main(String[] x) { var kept = new byte[1400][];
        for (int i = 0; i < 9000; i++) kept[i % 1400] = new byte[100000]; System.out.println(3); } }";
    let javascript = "const kept = []; for (let i = 0; i < 9000; i++) kept[i % 1400] = new Array(12500).fill(i); console.log(3);";
    let go = "package main\nimport (\"bytes\"; \"fmt\")\nvar kept [1400][]byte
        func main() { for i := 0; i < 9000; i++ { kept[i%1400] = bytes.Repeat([]byte{1}, 100000) }; fmt.Println(3) }";
    for (name, source) in [("a.java", java), ("a.js", javascript), ("a.go", go)] {
        scratch
            .write(name, source)
            .judge(&format!("-s {name} --memory-limit 256 --time-limit 30"))
            .gives("AC");
    }
}

#[test]
#[ignore = "needs a JDK and Go"]
fn a_windows_code_page_compiles_and_a_go_library_does_not() {
    let scratch = Scratch::new();
    scratch.case("1", "", "입력예제").write("a.go", "package solution\n");
    scratch.write(
        "a.java",
        b"class A { public static void main(String[] x) { System.out.println(\"\xc0\xd4\xb7\xc2\xbf\xb9\xc1\xa6\"); } }",
    );
    scratch.judge("-s a.java").gives("AC");
    scratch.judge("-s a.go").gives("CE");
}

#[test]
fn any_c_compiler_will_do() {
    let scratch = Scratch::sums();
    let compiler = scratch.shell("command -v cc").out;
    let path = std::env::var("PATH").unwrap();
    scratch.executable("tools/clang", &format!("#!/bin/sh\nPATH='{path}' exec {} \"$@\"\n", compiler.trim()));
    scratch.write("main.c", c(SUM)).shell("PATH=$PWD/tools $DOCKET run -s main.c --json -").gives("AC");
}
