//! Tests `--build` and `--start`. The docs' examples try Make, CMake and Cargo.

use crate::support::{SUM, SUM_PY, Scratch, c};

#[test]
fn a_project_is_built_on_a_copy_and_only_once() {
    let scratch = Scratch::sums();
    scratch.files(&[("work/src/main.c", &c("printf(\"%d\\n\", K);")), ("work/Makefile", "")]);
    let log = scratch.path("log");
    let judge =
        || scratch.judge(&format!("-s work --build 'echo >> {}; cc -DK=3 -o hw src/main.c'", log.display()));
    judge().gives("AC");
    scratch.shell("touch work/src/main.c");
    judge().gives("AC");
    assert_eq!(
        (scratch.read("log").len(), scratch.entries("work")),
        (1, vec!["Makefile".into(), "src".into()])
    );
    scratch.write("work/src/main.c", c("puts(\"4\");"));
    judge().gives("WA");
    scratch.write("work/src/main.c", "K").judge("-s work").gives("CE").says("give --build 'make'");
}

#[test]
fn the_start_is_the_one_executable_that_the_build_made() {
    let scratch = Scratch::sums();
    let script = |outputs: &[&str]| {
        outputs.iter().map(|name| format!("cc -DN={name} -g3 -o {name} main.c\r\n")).collect::<String>()
    };
    for (student, outputs) in [("ann", &["sum", "unit_tests"][..]), ("bo", &["one", "two"]), ("cy", &[])] {
        scratch.write(format!("class/{student}/hw/main.c"), c(SUM));
        scratch.write(format!("class/{student}/hw/build.sh"), format!("#!/bin/sh\r\n{}", script(outputs)));
    }
    // An executable that was handed in is not one that the build made.
    scratch.shell("cd class/cy/hw && cc -o sum main.c").exits(0);
    let graded = scratch.grade("class --build ./build.sh");
    graded.marks("ann AC 100, bo CE 0, cy CE 0");
    assert!(graded.column(1, "message")[0].contains("several executables: one, two"));
    assert!(graded.column(2, "message")[0].contains("made no executable"));
    scratch.grade("class --build ./build.sh --start ./two").marks("ann CE 0, bo AC 100, cy CE 0");
}

#[test]
fn a_failed_build_is_ce_and_a_missing_tool_is_nobodys_zero() {
    let scratch = Scratch::sums();
    scratch.write("work/main.py", SUM_PY);
    scratch.judge("-s work --build 'echo oops; exit 3'").gives("CE").says("exited with code 3").says("oops");
    scratch.judge("-s work --build 'sleep 9' --build-time 100ms").gives("CE").says("took more than");
    scratch.judge("-s work --start no-such-tool").gives("JE").says("`no-such-tool` was not found");
    scratch.docket("run -s work --start 'a | b'").exits(2).says("without a shell");
}

#[test]
fn each_case_starts_from_the_projects_own_files() {
    let scratch = Scratch::new();
    let counts = "from app import step\ncount = int(open('count.txt').read()) + step.BY\nopen('count.txt', 'w').write(str(count))\nprint(count)\n";
    scratch.case("1", "", "3").case("2", "", "3").files(&[
        ("work/app/__main__.py", counts),
        ("work/app/step.py", "BY = 2\n"),
        ("work/count.txt", "1"),
    ]);
    scratch.judge("-s work --start 'python3 -m app' -j 1").gives("AC AC");
    scratch.write("flags.c", c("puts(argv[1]);")).judge("-s flags.c --start './main 3'").gives("AC AC");
}

#[test]
#[ignore = "needs Landlock"]
fn a_confined_build_and_its_program_see_no_answer() {
    let scratch = Scratch::sums();
    let answer = scratch.path("cases/1.out");
    let script = format!(
        "ln -s {0} link; cp {0} copy; printf '#!/bin/sh\\ncat link copy cases/1.out; true' > run",
        answer.display()
    );
    scratch.write("steal.sh", script);
    scratch.judge("-s . --build 'sh steal.sh' --sandbox").gives("WA");
    scratch.judge("-s . --build 'sh steal.sh' --compare numbers").gives("WA").says("got 3");
}

#[test]
#[ignore = "needs git and Cargo"]
fn two_revisions_of_a_cargo_project_share_only_their_pinned_dependencies() {
    let scratch = Scratch::sums();
    let manifest = |name: &str| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    let counts_builds = format!(
        "use std::io::Write; fn main() {{ println!(\"cargo:rerun-if-changed=build.rs\"); writeln!(std::fs::File::options().append(true).create(true).open({:?}).unwrap()).unwrap(); }}",
        scratch.path("tmp/log")
    );
    let dependency = format!("[dependencies]\none.git = 'file://{}'\n", scratch.path("one").display());
    scratch.files(&[
        ("one/Cargo.toml", &manifest("one")),
        ("one/build.rs", &counts_builds),
        ("one/src/lib.rs", "pub const ONE: u8 = 1;"),
        ("sum/Cargo.toml", &(manifest("sum") + &dependency)),
        ("sum/src/main.rs", "fn main() { println!(\"{}\", one::ONE + 2); }"),
    ]);
    let commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm first";
    let in_sum = |line: &str| scratch.shell(&format!("export CARGO_HOME=$PWD/cache/cargo; cd sum && {line}"));
    scratch.shell(&format!("cd one && {commit}")).exits(0);
    in_sum(&format!("cargo generate-lockfile && {commit}")).exits(0);
    scratch.write("sum/src/main.rs", "fn main() { println!(\"{}\", one::ONE + 1); }");
    let compared =
        in_sum("$DOCKET compare HEAD:. . --cases ../cases --build 'cargo build --offline' --json -");
    compared.exits(1).marks("HEAD:. AC 100, . WA 0");
    assert_eq!(scratch.read("tmp/log"), "\n");
}

#[test]
fn empty_folders_reach_the_build_and_each_case_may_write_in_its_own() {
    let scratch = Scratch::new();
    for case in ["1", "2"] {
        scratch
            .write(format!("cases/{case}.args"), "")
            .write(format!("cases/{case}.after/out/sum.txt"), "built ran");
    }
    scratch.files(&[
        ("class/ann/obj/.gitkeep", ""),
        ("class/ann/run.sh", "echo ran >> obj/log; cp obj/log out/sum.txt"),
    ]);
    let options = "--build 'echo built > obj/log; mkdir out' --start 'sh run.sh' -j 1";
    scratch.grade(&format!("class {options}")).gives("AC AC");
    scratch.judge(&format!("-s class/ann {options}")).gives("AC AC");
}

#[test]
fn a_build_is_made_again_when_the_script_that_its_line_names_changes() {
    let scratch = Scratch::sums();
    scratch.write("work/main.c", c("printf(\"%d\", K);"));
    for (value, verdict) in [(3, "AC"), (4, "WA")] {
        scratch.write("build.sh", format!("cc -DK={value} main.c"));
        scratch.judge(&format!("-s work --build 'sh {}'", scratch.path("build.sh").display())).gives(verdict);
    }
}

#[test]
#[ignore = "needs git"]
fn no_revision_of_a_project_holds_the_suites_files() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("own/tests/input1.txt", ""),
        ("own/tests/output1.txt", "nothing"),
        ("own/tests/1.after/made.c", ""),
        (
            "own/run.sh",
            "touch made.c; find -L . -name '*put1.txt' -o -path '*after/made.c' | grep . || echo nothing",
        ),
    ]);
    let commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm first";
    let compare = "$DOCKET compare HEAD:. . --cases tests --start 'sh run.sh' --duration 1ms --json -";
    scratch.shell(&format!("cd own && {commit} && {compare}")).marks("HEAD:. AC 100, . AC 100");
}

#[test]
fn a_draft_with_a_build_file_is_never_graded_in_silence() {
    let scratch = Scratch::sums();
    for (folder, body) in [("ann/old", SUM), ("bo/backup", ""), ("bo/final", SUM)] {
        scratch
            .write(format!("class/{folder}/main.c"), c(body))
            .write(format!("class/{folder}/Makefile.txt"), "cc main.c");
    }
    let graded = scratch.write("class/ann/main.c", c("")).grade("class --build 'sh Makefile'");
    graded.marks("ann CE 0, bo AC 100").says("bo: took the folder final, and not backup/main.c");
}
