use crate::support::*;

#[test]
fn outputs_pair_by_name_in_a_folder_or_a_zip() {
    let scratch = Scratch::new();
    for name in ["a/1", "a/2", "a/3", "b/1", "b/4"] {
        scratch.case(name, "", name);
    }
    scratch
        .write("mine/hw/a/1.txt", "\u{feff}a/1\r\n")
        .write("mine/hw/A/2", "wrong")
        .write("mine/4.out", "b/4");
    scratch.write("mine/4.in", "").write("mine/1.out", "b/1").write("mine/.DS_Store", "");
    scratch.judge("--outputs mine").exits(1).gives("AC WA MISS MISS AC").says("named after none: 1.out");
    // An output file belongs to the same case whichever cases are selected.
    scratch.judge("--outputs mine --filter 'b/*'").gives("MISS AC");
    scratch.zip("mine.zip", "add('x/y/b/1.ans', 'b/1'); add('__MACOSX/b/._4.out', '')");
    let outcome = scratch.judge("--outputs mine.zip");
    outcome.gives("MISS MISS MISS AC MISS").says("--outputs mine.zip --filter a/1");
    assert!(outcome.report()["runs"][0]["cases"][3]["cpu_ms"].is_null());
    scratch.docket("run --outputs absent").exits(2).says("cannot open absent");
}

#[test]
fn two_different_files_for_one_case_are_not_two_tries() {
    let scratch = Scratch::sums();
    scratch.write("mine/a/1.out", "3").write("mine/b/1.out", "3").judge("--outputs mine").gives("AC");
    scratch
        .write("mine/b/1.out", "4")
        .judge("--outputs mine")
        .gives("MISS")
        .says("keep one: a/1.out, b/1.out");
}

#[test]
fn outputs_meet_the_checker_and_the_output_limit() {
    let scratch = Scratch::sums();
    scratch.write("mine/1.out", "three").executable("check", "#!/bin/sh\ngrep -q three \"$2\"");
    scratch.judge("--outputs mine --checker ./check").gives("AC");
    scratch.judge("--outputs mine --output-limit 4B").gives("OLE");
}
