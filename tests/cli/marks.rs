//! Late penalties, adjustments and groups that are marked by hand, under `grade`.

use crate::support::*;

const HALF: &str = "print(3)\n";

pub fn two_cases() -> Scratch {
    let scratch = Scratch::sums();
    scratch.case("2", "2 2\n", "4\n");
    scratch
}

fn gradebook(scratch: &Scratch, arguments: &str) -> String {
    let graded = scratch.docket(&format!("grade class --gradebook - {arguments}"));
    Vec::from_iter(graded.exits(0).out.lines()).join(" ")
}

#[test]
fn adjustments_are_read_as_spreadsheets_save_them_and_are_explained() {
    let scratch = two_cases();
    scratch.files(&[("class/Ann B.py", SUM_PY), ("class/bo.py", HALF), ("class/cy.py", "print(4)")]);
    scratch.write("a.csv", "Changes;;\r\n\r\nName;Points;Comment;By\r\nann b;−2,5;=Style;Dee\r\n;;\r\nB, Ann;+1;Tests\r\nbo;-80;\r\n");
    let expected =
        "name,verdict,score,points,comment Ann B,AC,98.5,-1.5,'=Style; Tests bo,WA,0,-80, cy,WA,50,,";
    assert_eq!(gradebook(&scratch, "--adjust a.csv --feedback pages --json all.json"), expected);
    let page = scratch.read("pages/Ann B.html");
    assert!(
        ["<strong>98.5</strong>", "=Style; Tests", "−1.5"].iter().all(|text| page.contains(text)),
        "{page}"
    );
    scratch
        .docket("report all.json --gradebook -")
        .prints("Ann B,AC,98.5")
        .says("Judged 50 (out of 100), Adjustment −80");

    for (text, cause) in [
        ("name,points\nbp,1", "a.csv, line 2: `bp` is no one row"),
        ("name,points\n\nbo,5%", "line 3: `5%` is not a number of points"),
        ("name;points\nbo;1,000", "`1,000` is not a number"),
        ("name,points\nbo,1,5", "more cells than the heading"),
        ("name,pionts\nbo,1", "did you mean `points`?"),
        ("name,due\nbo,1/3/2027", "not a deadline"),
        ("bo,1", "no row has the headings"),
    ] {
        scratch.write("a.csv", text).docket("grade class --adjust a.csv").exits(2).says(cause);
    }
}

#[test]
fn a_group_that_is_marked_by_hand_withholds_the_mark_until_it_is() {
    let scratch = two_cases();
    scratch.write(
        "config.toml",
        "[groups.tests]\ncases = '*'\npoints = 8\n[groups.style]\nmanual = true\npoints = 2",
    );
    scratch.files(&[
        ("class/ann.py", SUM_PY),
        ("class/bo.py", HALF),
        ("roster", "ann\nbo\ncy"),
        ("a.csv", "name,Style\nann,1.5"),
    ]);
    let expected = "name,verdict,score,tests,style ann,AC,9.5,8,1.5 bo,WA,,0, cy,MISS,0,0,0";
    assert_eq!(gradebook(&scratch, "--adjust a.csv --roster roster"), expected);
    scratch.docket("grade class --adjust a.csv").prints("Judged: 1 of 2 students still to mark by hand");
    scratch.judge("-s class/ann.py").exits(0).marks("class/ann.py AC 8");
    scratch
        .write("a.csv", "name,style\nann,3")
        .docket("grade class --adjust a.csv")
        .exits(2)
        .says("style takes 0 to 2");
}

#[test]
fn late_work_is_charged_where_the_download_says_so() {
    let scratch = two_cases();
    scratch.files(&[
        ("class/HW_ann_attempt_2027-03-01-10-00-00_main.py", HALF),
        ("class/HW_ann_attempt_2027-03-03-10-00-00_main.py", SUM_PY),
        ("class/HW_bo_attempt_2027-03-02-00-00-01_main.py", SUM_PY),
        ("class/HW_bo_attempt_2027-03-09-00-00-00_report.pdf", ""),
        ("class/cy_LATE_7_70_main.py", SUM_PY),
        ("class/di.py", SUM_PY),
        ("config.toml", "[assignment]\ndue = 2027-03-01"),
        ("a.csv", "name,due\nbo,2027-03-02"),
    ]);
    let rows = |arguments| gradebook(&scratch, arguments).replace("name,verdict,score,late ", "");
    assert_eq!(rows(""), "ann,WA,50, bo,AC,0,-100 cy,AC,0,-100 di,AC,100,");
    assert_eq!(rows("--late-penalty 10"), "ann,AC,80,-20 bo,AC,90,-10 cy,AC,90,-10 di,AC,100,");
    assert_eq!(rows("--late-penalty 10% --adjust a.csv"), "ann,AC,80,-20 bo,AC,100, cy,AC,90,-10 di,AC,100,");
    scratch
        .docket("grade class")
        .prints("cannot tell when it was sent: di")
        .prints("ann: left out what came too late");

    for shard in 1..=2 {
        scratch
            .docket(&format!("grade class --late-penalty 10 --shard {shard}/2 --json {shard}.json"))
            .exits(0);
    }
    scratch.docket("report 1.json 2.json --gradebook -").prints("ann,AC,80,-20");
    scratch.write("config.toml", "").docket("grade class").prints("marked late, and graded all the same: cy");
    scratch.docket("grade class --late-penalty 10").prints("without a deadline, so give --deadline: ann, bo");
}

#[test]
fn copies_are_noted_and_sources_exported_without_the_teachers_files() {
    let scratch = Scratch::sums();
    let (driver, starter) =
        ("from work import add\nprint(add(*map(int, input().split())))\n", "def add(a, b): pass\n");
    scratch.files(&[
        ("support/main.py", driver),
        ("defaults/work.py", starter),
        ("class/ann/work.py", "def add(a, b):\n    return a + b\n"),
        ("class/ann/main.py", driver),
        ("class/ann/notes.txt", "mine"),
        ("class/bo/hw/work.py", "\r\ndef add(a,b):\r\n\treturn a+b"),
        ("class/cy/work.py", "def add(a, b): return b + a\n"),
        ("class/di/work.py", starter),
        ("class/ed/work.py", starter),
        ("out/old.txt", ""),
    ]);
    let graded =
        scratch.docket("grade class --support support --defaults defaults --export out --feedback pages");
    graded.exits(0).prints("identical but for white space: ann, bo\n").says("not of this grading: old.txt");
    assert_eq!(graded.out.matches("identical").count(), 1);
    assert!(!scratch.read("pages/ann.html").contains("identical"));
    let files = scratch.shell("find out -name '*.*' | sort").out;
    assert_eq!(files, "out/ann/work.py\nout/bo/work.py\nout/cy/work.py\nout/old.txt\n");
    scratch.docket("grade class --export .").exits(2).says("holds the submissions");
}

#[test]
fn gradescope_gets_one_submission_and_nothing_of_a_hidden_case() {
    let scratch = Scratch::new();
    scratch
        .case("open/1", "1 2\n", "3\n")
        .case("open/2", "2 2\n", "4\n")
        .case("covert/1", "8642 1\n", "8643\n");
    let groups = "[groups.a]\ncases = 'open/*'\npoints = 4\nscoring = 'sum'\n[groups.b]\ncases = 'covert/*'\npoints = 6\nhidden = true";
    scratch.files(&[
        ("config.toml", groups),
        ("sent/sums.py", "from util import three\nprint(three)"),
        ("sent/util.py", "three = 3"),
    ]);
    let graded = scratch.docket("grade sent --gradescope -");
    let results = graded.exits(0).report();
    let row = |test: &serde_json::Value| {
        ["name", "status", "score", "max_score", "visibility"].map(|key| test[key].to_string()).join(" ")
    };
    let rows =
        Vec::from_iter(results["tests"].as_array().unwrap().iter().map(row)).join(", ").replace('"', "");
    assert_eq!(
        rows,
        "open/1 passed 2.0 2.0 visible, open/2 failed 0.0 2.0 visible, Hidden case 1 failed 0.0 6.0 hidden"
    );
    assert!(results["score"] == 2.0 && graded.out.contains(r"Input:\n2 2") && !graded.out.contains("864"));

    scratch.write("config.toml", format!("{groups}\n[groups.style]\nmanual = true\npoints = 1"));
    assert_eq!(scratch.docket("grade sent --gradescope -").report()["score"], 2.0);
    scratch.write("check.py", "exit(3)");
    assert!(!scratch.docket("grade sent --gradescope - --checker check.py").exits(2).out.contains("score"));
    scratch.files(&[("class/a.py", SUM_PY), ("class/b.py", SUM_PY)]);
    scratch.docket("grade class --gradescope -").exits(2).says("is for one submission");
}
