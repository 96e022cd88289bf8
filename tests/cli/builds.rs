//! Tests compilation and the build cache.

use crate::support::*;

/// Configures a compiler that logs each call, and returns a function that counts the calls.
fn counting_compiler(scratch: &Scratch, settings: &str) -> impl Fn() -> usize {
    scratch.executable(
        "counted",
        &format!("#!/bin/sh\necho >> '{}'\nexec cc \"$@\"\n", scratch.path("log").display()),
    );
    scratch.write("log", "").write("config.toml", format!("[languages.c]\ntool = './counted'\n{settings}"));
    || scratch.read("log").lines().count()
}

#[test]
fn a_build_is_reused_until_its_content_changes() {
    let scratch = Scratch::sums();
    let builds = counting_compiler(&scratch, "");
    let source = "#include <stdio.h>\n#include \"../lib/a b.h\"\nint main() { printf(\"%d\", ANSWER); }";
    scratch.write("one/s/main.c", source).write("one/lib/a b.h", "#define ANSWER 3");
    scratch.judge("-s one/s/main.c").gives("AC");
    scratch.shell("cp -r one two").exits(0);
    scratch.judge("-s one/s/main.c -s two/s/main.c").exits(0);
    assert_eq!(builds(), 1);

    scratch
        .write("one/lib/a b.h", "#define ANSWER 4")
        .shell("touch -r 'two/lib/a b.h' 'one/lib/a b.h'")
        .exits(0);
    scratch.judge("-s one/s/main.c").gives("WA");
    scratch.judge("-s two/s/main.c").gives("AC");
    assert_eq!(builds(), 2);
}

#[test]
fn flags_and_new_headers_make_a_new_build() {
    let scratch = Scratch::sums();
    let body = "\n#if __has_include(\"local.h\") || defined(OFF) || !defined(ONLINE_JUDGE)\nputs(\"4\");\n#else\nputs(\"3\");\n#endif\n";
    scratch.judge_c(body, "").gives("AC");
    scratch.write("config.toml", "[languages.c]\nflags = '-DOFF'").judge_c(body, "").gives("WA");
    scratch.write("config.toml", "").write("local.h", "").judge_c(body, "").gives("WA");
}

#[test]
fn a_header_that_changes_during_the_build_is_not_trusted() {
    let scratch = Scratch::sums();
    scratch
        .executable("editing", "#!/bin/sh\ncc \"$@\" && sleep 0.05 && echo 4 > lib/n.txt\n")
        .write("lib/n.txt", "3");
    scratch.write("config.toml", "[languages.c]\ntool = './editing'");
    let body = "printf(\"%d\",\n#include \"lib/n.txt\"\n);";
    scratch.judge_c(body, "").gives("AC");
    scratch.judge_c(body, "").gives("WA");
}

#[test]
fn a_damaged_or_unwritable_cache_is_no_obstacle() {
    let scratch = Scratch::sums();
    scratch.judge_c(SUM, "").gives("AC");
    scratch.shell("truncate -c -s 100 cache/docket/builds/*/*/out/main").exits(0);
    scratch.judge_c(SUM, "").gives("AC");
    scratch.shell("XDG_CACHE_HOME=$PWD/main.c $DOCKET run -s main.c --json -").gives("AC");
    assert_eq!(scratch.entries("tmp"), [""; 0]);
}

#[test]
fn several_dockets_share_a_cache() {
    let scratch = Scratch::sums();
    scratch.write("main.c", c(SUM));
    let dockets: Vec<Running> = (0..4).map(|_| scratch.start("run -s main.c")).collect();
    for mut docket in dockets {
        assert!(docket.0.wait().unwrap().success());
    }
    assert_eq!(scratch.entries("cache/docket/builds").len(), 1);
}

#[test]
fn an_error_shows_the_compilers_words_and_a_warning_is_none() {
    let scratch = Scratch::sums();
    scratch.case("2", "1 2", "3");
    let outcome = scratch.judge_c("return never_declared;", "");
    outcome.gives("CE CE").exits(1).says("main.c:").says("never_declared");
    assert!(outcome.column(0, "message").iter().all(|message| message.contains("never_declared")));
    scratch.judge_c(&format!("\n#warning careful\n{SUM}"), "").gives("AC AC");
    scratch.judge_c("\n#error No space left on device\n", "").gives("CE CE");
    scratch.write("slip.py", "print(3").judge("-s slip.py").gives("CE CE").says("SyntaxError");
}

#[test]
fn a_missing_or_broken_toolchain_is_not_the_solvers_fault() {
    let scratch = Scratch::sums();
    scratch
        .write("main.c", c(SUM))
        .shell("PATH=/absent $DOCKET run -s main.c --json -")
        .gives("JE")
        .exits(2)
        .says("install GCC");
    scratch
        .write("a.py", SUM_PY)
        .write("config.toml", "[languages.python]\nflags = '-Z'")
        .judge("-s a.py")
        .gives("JE");
    scratch
        .write("config.toml", "[languages.c]\nflags = '--no-such-flag'")
        .judge("-s main.c")
        .gives("JE")
        .says("no-such-flag");
}

#[test]
fn a_build_that_times_out_is_tried_once_more() {
    let scratch = Scratch::sums();
    scratch
        .executable("slow", "#!/bin/sh\nmkdir tried && sleep 60\ncp \"$1\" \"$2\"\n")
        .executable("stuck", "#!/bin/sh\nsleep 60\n");
    let settings = |tool: &str| {
        let compile = format!("compile = \"sh -c 'cd $TMPDIR/../.. && ./{tool} $0 $1' a.txt {{build}}/a\"");
        scratch.write(
            "config.toml",
            format!(
                "[languages.text]\nextensions = ['txt']\n{compile}\nrun = 'cat {{build}}/a'\nbuild_time = 1"
            ),
        )
    };
    scratch.write("a.txt", "3");
    settings("slow").judge("-s a.txt").gives("AC");
    settings("stuck").judge("-s a.txt").gives("CE").says("the compiler took more than 1s");
}

#[test]
#[ignore = "needs the sanitizers' libraries"]
fn a_sanitizers_finding_is_a_runtime_error_and_a_leak_is_none() {
    let scratch = Scratch::sums();
    let overflow = format!("volatile int most = 2147483647; most += argc; {SUM}");
    scratch.judge_c(&overflow, "").gives("AC");
    scratch.judge_c(&overflow, "--sanitize").gives("RE").says("signed integer overflow");
    let stale = format!("volatile char *volatile p = malloc(9); free((void *)p); argc = p[0]; {SUM}");
    scratch.judge_c(&stale, "--sanitize").gives("RE").says("heap-use-after-free");
    scratch.judge_c(&format!("touch(60); {SUM}"), "--sanitize --memory-limit 64").gives("AC");
}

#[test]
fn a_build_that_hangs_on_an_absent_header_or_a_variable_is_not_kept() {
    let scratch = Scratch::sums();
    let body = "\n#if __has_include(\"lib/tune.h\")\nreturn 1;\n#endif\nputs(\"3\");";
    scratch.judge_c(body, "").gives("AC");
    scratch.write("lib/tune.h", "").judge_c(body, "").gives("RE");
    scratch.write("a.rs", r#"fn main() { print!(env!("SAID")) }"#);
    scratch.shell("SAID=3 $DOCKET run -s a.rs --json -").gives("AC");
    scratch.shell("SAID=4 $DOCKET run -s a.rs --json -").gives("WA");
}

#[test]
fn a_program_that_changes_while_it_is_judged_is_not_judged() {
    let scratch = Scratch::sums();
    scratch
        .write("a.py", "open(__file__, 'a').write('# more'); print(3)\n")
        .judge("-s a.py")
        .gives("JE")
        .says("changed while");
}

#[test]
fn sanitize_says_where_it_has_no_effect() {
    Scratch::sums().judge("--cmd 'echo 3' --sanitize").gives("AC").says("--sanitize has no effect");
}
