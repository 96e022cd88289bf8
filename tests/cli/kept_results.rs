use crate::grading::two_sums;
use crate::support::*;

/// Returns a correct program that appends `mark` to the file `log` each time it runs.
fn logging(scratch: &Scratch, mark: &str) -> String {
    format!("open({:?}, 'a').write('{mark}')\n{SUM_PY}", scratch.path("log"))
}

/// Grades the class, and returns the sorted marks that the programs which ran left in `log`.
fn runs_in(scratch: &Scratch, arguments: &str) -> String {
    scratch.write("log", "").grade(&format!("class {arguments}")).exits(0);
    let mut marks: Vec<char> = scratch.read("log").chars().collect();
    marks.sort();
    marks.into_iter().collect()
}

#[test]
fn only_what_changed_is_judged_again() {
    let scratch = two_sums();
    scratch.write("class/a.py", logging(&scratch, "a")).write("class/typo.c", "not C");
    assert_eq!(runs_in(&scratch, ""), "aa");
    scratch.write("class/late.py", logging(&scratch, "l"));
    assert_eq!(runs_in(&scratch, ""), "ll");
    let outcome = scratch.grade("class");
    outcome.marks("a AC 100, late AC 100, typo CE 0").says("reused 6 of 6 results, 3 submissions in full");
    assert!(outcome.column(2, "message")[0].contains("not C"));

    scratch.case("2", "20 22\n", "43\n");
    assert_eq!(runs_in(&scratch, ""), "al");
    scratch.write("class/a.py", logging(&scratch, "b"));
    assert_eq!(runs_in(&scratch, ""), "bb");
    for changed in ["--time-limit 3s", "--compare lines", "--tolerance 1", "--fresh"] {
        assert_eq!(runs_in(&scratch, changed), "bbll", "{changed}");
    }
    scratch.write("config.toml", "[groups.one]\ncases = '1'\npoints = 5");
    scratch.grade("class").marks("a WA 5, late WA 5, typo CE 0").says("reused 6 of 6");
}

#[test]
fn a_changed_checker_or_anything_that_it_imports_judges_again() {
    let scratch = Scratch::sums();
    scratch
        .write("class/a.py", SUM_PY)
        .write("class/b/1.out", "3")
        .write("check.py", "import rule\nexit(rule.CODE)");
    let graded = || scratch.grade("class --checker check.py");
    scratch.write("rule.py", "CODE = 3");
    graded().exits(2);
    scratch.write("rule.py", "CODE = 0");
    graded().marks("a AC 100, b AC 100");
    graded().says("reused 2 of 2");
    scratch.write("class/b/1.out", "4");
    graded().says("reused 1 of 2");
    scratch.write("rule.py", "CODE = 1");
    graded().marks("a WA 0, b WA 0");
}

#[test]
fn a_killed_grading_resumes_whatever_it_left_half_written() {
    let scratch = two_sums();
    let (log, gate) = (scratch.path("log"), scratch.path("gate"));
    let waits = format!(
        "import os, time\na, b = map(int, input().split())\nopen({log:?}, 'a').write(str(a))
for _ in range(6000):\n    if a == 1 or os.path.exists({gate:?}): break\n    time.sleep(0.01)\nprint(a + b)"
    );
    let running = scratch
        .write("class/a.py", waits)
        .write("log", "")
        .start("grade class --no-sandbox -j 1 --time-limit 60");
    eventually(|| (scratch.read("log") == "120").then_some(()));
    drop(running);
    scratch
        .write("gate", "")
        .shell(r#"for file in cache/docket/results/*; do printf '\n{"Judged":["0' >> $file; done"#);
    assert_eq!(runs_in(&scratch, "--time-limit 60"), "02");
    assert_eq!(runs_in(&scratch, "--time-limit 60"), "");
}

#[test]
fn a_damaged_result_is_judged_again() {
    let scratch = Scratch::sums();
    scratch.case("2", "2 2", "4").write("class/a.py", "print(3)").grade("class").marks("a WA 50");
    scratch.shell("grep -q '\"score\":1.0' cache/docket/results/* && sed -i 's/\"score\":1.0/\"score\":9.0/' cache/docket/results/*").exits(0);
    scratch.grade("class").marks("a WA 50").says("reused 1 of 2");
}
