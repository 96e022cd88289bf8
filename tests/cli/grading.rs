use crate::support::*;
use crate::terminal::steady;

pub fn two_sums() -> Scratch {
    let scratch = Scratch::sums();
    scratch.case("2", "20 22\n", "42\n");
    scratch
}

#[test]
fn every_kind_of_entry_is_graded() {
    let scratch = two_sums();
    scratch
        .write("class/a.py", SUM_PY)
        .write("class/b/wrapped/twice/main.c", c(SUM))
        .write("class/b/essay.pdf", "");
    scratch.write("class/c.c", "not C").write("class/d/1.txt", "3").write("class/README.md", "");
    scratch.write("class/e/hw.py", "from util import f\nprint(f())");
    scratch.write("class/e/util.py", "def f(): return sum(map(int, input().split()))");
    scratch.zip("class/f.zip", "add('hw/1.out', '3'); add('hw/2.out', '41')");
    scratch
        .zip("class/g/inner.zip", "add('x/sum.py', 'print(42)'); add('x/1.out', '3'); add('x/2.out', '42')");
    scratch.write("class/h.rb", "puts 3").shell("mkdir class/i");
    let outcome = scratch.grade("class");
    outcome
        .exits(0)
        .marks("a AC 100, b AC 100, c CE 0, d MISS 50, e AC 100, f WA 50, g WA 50, h MISS 0, i MISS 0");
    insta::assert_snapshot!(steady(&outcome.err));

    scratch.write("class/README.md", "").shell("cd class && rm -r b c.c e h.rb i");
    scratch.grade("class --submitted programs").marks("a AC 100, d MISS 0, f MISS 0, g WA 50");
    scratch.grade("class --submitted outputs").marks("a MISS 0, d MISS 50, f WA 50, g AC 100");
}

#[test]
fn bulk_downloads_show_the_students_names() {
    let scratch = two_sums();
    let program = "P = 'print(sum(map(int, input().split())))'";
    scratch.zip(
        "moodle.zip",
        &format!(
            "{program}; add('Ann B_7_assignsubmission_file_/a.py', P); add('Ann B_7_assignsubmission_onlinetext_/onlinetext.html', '')
add('김가_8_assignsubmission_file/a.py'.encode('cp949'), 'print(3)'); add('Ann B_9_assignsubmission_file_/1.out', '3')"
        ),
    );
    scratch
        .grade("moodle.zip")
        .marks("Ann B (7) AC 100, Ann B (9) MISS 50, 김가 WA 50")
        .says("from namesakes");

    scratch.zip("canvas.zip", "add('bann_LATE_4_50_main-1.py', 'import util'); add('bann_LATE_4_51_util-1.py', 'print(3)'); add('cbo_5_52_2-1.out', '42')");
    scratch.write("roster.csv", "Student\n\"C, Bo\"\n\"B, Ann\"");
    scratch.grade("canvas.zip --roster roster.csv").marks("C, Bo MISS 50, B, Ann WA 50").says("marked late");

    scratch.zip("drive.zip", &format!("{program}; add('Sums/a - Ann B.py', P); add('Sums/a - Ann B(1).py', ''); add('Sums/b - Bo C.py', P)"));
    let marks = "Ann B (a - Ann B.py) AC 100, Ann B (a - Ann B(1).py) WA 0, Bo C AC 100";
    scratch.grade("drive.zip").marks(marks).says("took Sums as the whole class");
}

#[test]
fn a_lone_folder_is_one_student_if_it_holds_one_piece_of_work() {
    for files in
        [&["main.py", "extra.py"][..], &["hw/sum.py"], &["1.out", "2.out"], &["src/sum.py", "docs/a.md"]]
    {
        let scratch = two_sums();
        for file in files {
            scratch.write(format!("class/ann/{file}"), if file.ends_with(".py") { "print(3)" } else { "3" });
        }
        scratch.grade("class").marks("ann WA 50");
    }
}

#[test]
fn entries_that_could_be_one_person_each_keep_their_row_and_their_page() {
    let scratch = Scratch::sums();
    scratch.write("class/Ann.py", "").write("class/ann.py", SUM_PY).write("class/ann/1.out", "3");
    scratch.write("class/bo.py", SUM_PY).write("class/bo.pdf", "").write("class/bo (1).py", "");
    scratch.write("class/é.py", SUM_PY).write("class/e\u{301}.py", "");
    scratch
        .grade("class --feedback pages")
        .marks("Ann WA 0, ann (ann) AC 100, ann (ann.py) AC 100, bo AC 100, bo (1) WA 0, é (é.py) WA 0, é (é.py) (2) AC 100")
        .says("each has its own row: Ann.py, ann, ann.py")
        .says("not graded, as no program or outputs: bo.pdf");
    assert_eq!(scratch.entries("pages").len(), 7);
}

#[test]
fn a_broken_or_huge_submission_costs_only_its_own_mark() {
    let scratch = Scratch::sums();
    scratch.write("class/good.py", SUM_PY).write("class/cut.zip", "PK\x03\x04");
    scratch.zip("class/bomb.zip", "add('1.out', '3').file_size = 1 << 40");
    scratch.zip("class/crc.zip", "add('a.py', 'print(3)').CRC = 1");
    scratch.zip("class/deep.zip", "add('a/' * 5000 + 'a.py', 'print(3)')");
    scratch.zip("class/locked.zip", "add('a.py', 'print(3)').flag_bits |= 1");
    scratch.zip("class/long.zip", "add('a' * 300 + '.py', 'print(3)')");
    scratch.zip("class/many.zip", "[add(f'{n}.txt', '') for n in range(2, 10100)]");
    scratch.zip("class/overlap.zip", "add('a.c', ''); add('a.c/b.c', '')");
    scratch.zip("class/slip.zip", "add('../../a.py', 'print(3)')");
    scratch.write("class/mixed/a.c", "").write("class/mixed/b.py", "");
    scratch.shell("cd class; mkdir pipe; mkfifo pipe/1.out; truncate -s 1G sparse.c");
    scratch.write("class/video/a.py", SUM_PY).shell("truncate -s 1G class/video/demo.mp4");
    scratch.grade("class").exits(0).marks(
        "bomb OLE 0, crc CE 0, cut CE 0, deep CE 0, good AC 100, locked CE 0, long CE 0, many CE 0, mixed CE 0, \
         overlap CE 0, pipe MISS 0, slip CE 0, sparse CE 0, video AC 100",
    );
}

#[test]
fn no_link_is_followed_and_no_neighbour_is_included() {
    let scratch = Scratch::sums();
    scratch
        .write("right.py", SUM_PY)
        .write("class/secret.h", c(SUM))
        .write("class/e.c", "#include \"secret.h\"");
    scratch.zip("class/f.zip", "link('1.out', '../../cases/1.out')");
    scratch.shell("cd class; mkdir a b; ln -s ../../cases/1.out a; ln -s ../../cases b/out; ln -s ../cases c; ln -s ../right.py d.py");
    let outcome = scratch.grade("class");
    outcome.exits(0).marks("a MISS 0, b MISS 0, c MISS 0, d CE 0, e CE 0, f MISS 0, secret MISS 0");
    outcome.prints("1.out is a link, and links are never followed");
}

#[test]
fn the_runs_own_files_are_not_submissions() {
    let scratch = Scratch::new();
    scratch
        .write("class/data/cases/1.in", "1 2")
        .write("class/data/cases/1.out", "3")
        .write("class/a.py", SUM_PY);
    for _ in 0..2 {
        scratch
            .grade("class --cases class/data/cases --gradebook class/marks.csv --feedback class/pages")
            .marks("a AC 100");
    }
}

#[test]
fn a_judge_error_is_no_zero() {
    let scratch = Scratch::sums();
    scratch
        .write("class/a.py", SUM_PY)
        .write("class/b.c", c(SUM))
        .write("config.toml", "[languages.c]\ntool = 'no-such-compiler'");
    let outcome = scratch.grade("class --gradebook marks.csv --feedback pages");
    outcome
        .exits(2)
        .marks("a AC 100, b JE 0")
        .says("`no-such-compiler` was not found")
        .says("Could not grade: 1 of 2");
    assert_eq!(scratch.read("marks.csv"), "\u{feff}name,verdict,score\r\na,AC,100\r\nb,JE,\r\n");
    assert!(scratch.read("pages/b.html").contains("There is no mark yet"));
}

#[test]
fn the_gradebook_has_exact_marks_by_group_and_no_formula() {
    let scratch = two_sums();
    let group = |name, cases| format!("[groups.{name}]\ncases = '{cases}'\npoints = {}\n", 100.0 / 3.0);
    let groups = [group("one", "1"), group("score", "2"), group("'@all'", "*")].concat();
    scratch.write("config.toml", format!("fail_fast = true\n{groups}"));
    scratch
        .write("class/김가.py", SUM_PY)
        .write("class/=A1, B.py", "print(42)")
        .grade("class --gradebook marks.csv");
    assert_eq!(
        scratch.read("marks.csv"),
        "\u{feff}name,verdict,score,'@all,one,score (group)\r\n\"'=A1, B\",WA,33.333333333,0,0,33.333333333\r\n\
         김가,AC,100,33.333333333,33.333333333,33.333333333\r\n"
    );
}

#[test]
fn feedback_explains_the_visible_cases_and_only_counts_the_hidden() {
    let scratch = Scratch::new();
    scratch.case("hid/1", "SECRET-in", "SECRET-answer").case("open/1", "shown-in", "shown-answer");
    let groups =
        "[groups.all]\ncases = '*'\npoints = 1\n[groups.hid]\ncases = 'hid/*'\npoints = 1\nhidden = true";
    scratch.write("config.toml", groups).write("class/echo.py", "print('<b>' + input())");
    scratch
        .write("class/crash.py", "raise SystemExit(input())")
        .write("class/typo.c", "int main() { return x_y_z; }");
    scratch
        .write("class/files/hid/1.out", "SECRET-output")
        .docket("grade class --no-sandbox --feedback pages --json r.json");
    scratch.docket("report r.json --feedback again").exits(0);
    for (name, shown) in [
        ("echo", &["shown-answer", "&#60;b&#62;shown-in", "Hidden cases: 1 WA"][..]),
        ("crash", &["exit code 1\nshown-in", "Hidden cases: 1 RE"]),
        ("typo", &["x_y_z", "return"]),
        ("files", &["no file is named after this case", "Hidden cases: 1 WA"]),
    ] {
        let page = scratch.read(&format!("pages/{name}.html"));
        assert!(shown.iter().all(|text| page.contains(text)) && !page.contains("SECRET"), "{page}");
        assert_eq!(page, scratch.read(&format!("again/{name}.html")));
    }
}

#[test]
#[ignore = "needs Landlock"]
fn programs_are_confined_unless_told_otherwise() {
    let scratch = Scratch::sums();
    let reader = |path: &str| format!("print(open({:?}).read())", scratch.path(path));
    scratch
        .write("class/a/1.out", "3")
        .write("class/b.py", reader("cases/1.out"))
        .write("class/c.py", reader("class/a/1.out"));
    scratch.write(
        "class/d.c",
        format!("int main() {{ __builtin_printf(\"%d\",\n#include {:?}\n); }}", scratch.path("cases/1.out")),
    );
    scratch.write("config.toml", "sandbox_read = '.'");
    scratch.docket("grade class --json -").marks("a AC 100, b RE 0, c RE 0, d CE 0");
    scratch.grade("class").marks("a AC 100, b AC 100, c AC 100, d AC 100").says("were not confined");
}

#[test]
fn projects_are_built_from_their_own_sources_and_every_choice_is_noted() {
    let scratch = Scratch::sums();
    let each = |files: &[(&str, &str)]| {
        for (path, text) in files {
            scratch.write(format!("class/{path}"), text);
        }
    };
    each(&[
        ("a/main.py", SUM_PY),
        ("a/env/pyvenv.cfg", ""),
        ("a/env/bin/main.py", ""),
        ("a/pack/__main__.py", ""),
    ]);
    each(&[("b/hw.py", SUM_PY), ("b/test_hw.py", "import hw"), ("b/old/main.py", ""), ("b/final.zip", "")]);
    each(&[("c/one/main.py", SUM_PY), ("c/two/main.py", "print(4)")]);
    let main =
        c("return sum();").replace("int main", "#include \"sum.h\"\n#include \"../include/sum.h\"\nint main");
    let header = format!("#pragma once\nint sum(void) {{ {SUM} return 0; }}");
    each(&[
        ("d/src/main.c", &main),
        ("d/include/sum.h", &header),
        ("d/build/CMakeFiles/id.c", "int main() {}"),
    ]);
    each(&[("e/1.txt", "4"), ("e/given/1.out", "3")]);
    scratch
        .write("class/f.py", [SUM_PY.as_bytes(), b"# \xb0\xa1"].concat())
        .grade("class")
        .marks("a AC 100, b AC 100, c CE 0, d AC 100, e WA 0, f CE 0")
        .says("a: ran main.py, and not pack/__main__.py\n")
        .says("b: ran hw.py, and not old/main.py, test_hw.py")
        .says("b: left b/final.zip unopened")
        .says("c gets 0: one/main.py and two/main.py could each be the start")
        .says("e: holds several files for one case, such as e/1.txt and e/given/1.out");
}

#[test]
fn two_versions_of_a_canvas_file_are_two_rows() {
    let scratch = Scratch::sums();
    scratch
        .write("class/bann_4_50_a.py", "")
        .write("class/bann_4_51_a-1.py", SUM_PY)
        .write("class/bann_4_52_essay.pdf", "");
    scratch
        .grade("class")
        .marks("bann (bann_4_50_a.py) WA 0, bann (bann_4_51_a-1.py) AC 100")
        .says("each has its own row");
}

#[test]
fn sections_and_downloads_inside_the_folder_are_opened() {
    let scratch = Scratch::sums();
    for path in ["A/ann.py", "A/bo/a.py", "B/x/cy.py", "B/x/di.py"] {
        scratch.write(format!("class/{path}"), SUM_PY);
    }
    scratch.zip(
        "class/m.zip",
        "add('Ed_1_assignsubmission_file_/1.out', '3'); add('Fay_2_assignsubmission_file_/1.out', '4')",
    );
    let outcome = scratch.write("roster", "ann\nbo\ncy\ndi\ned\nfay").grade("class --roster roster");
    outcome
        .marks("ann AC 100, bo AC 100, cy AC 100, di AC 100, ed AC 100, fay WA 0")
        .says("took B as a part of the class");
}

#[test]
fn marks_are_never_written_for_part_of_a_group_and_old_pages_are_named() {
    let scratch = two_sums();
    scratch.write("class/a/1.out", "3").write("class/b.py", "").write("pages/gone.html", "");
    scratch.write("config.toml", "[groups.all]\ncases = '*'\npoints = 1");
    scratch.grade("class --filter 1 --gradebook g.csv").exits(2).says("leaves out cases of the group all");
    for _ in 0..2 {
        let outcome = scratch.grade("class --feedback pages --csv class/a/r.csv");
        outcome.marks("a MISS 0, b WA 0").says("not of this grading: gone.html");
    }
}

#[test]
fn feedback_has_no_options_no_cache_paths_and_each_traceback_once() {
    let scratch = two_sums();
    scratch
        .write("class/crash/main.py", "import util\nutil.read()")
        .write("class/crash/util.py", "def read(): int(input())");
    scratch.write("class/spaces.py", "print(sum(map(int, input().split())), '')");
    let outcome = scratch.grade("class --compare exact --feedback pages");
    assert!(outcome.column(1, "message")[0].contains("--compare trailing would accept it"));
    assert!(!scratch.read("pages/spaces.html").contains("--compare"));
    let page = scratch.read("pages/crash.html").replace("&#34;", "\"").replace("&#39;", "'");
    assert_eq!(
        (page.matches("Traceback").count(), page.matches("File \"util.py\"").count()),
        (1, 1),
        "{page}"
    );
    assert!(
        page.contains("the same error as on 1, but with\nValueError") && page.contains("'20 22'"),
        "{page}"
    );
}
