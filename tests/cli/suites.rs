//! Tests untidy suites, with links, stray files, odd names, Windows text and zips.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::*;

const ADD: &str = "--cmd \"awk '{print $1 + $2}'\"";

fn zipped(statements: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.zip("cases.zip", statements);
    scratch
}

#[test]
fn litter_is_passed_over_and_half_cases_are_reported() {
    let scratch = Scratch::sums();
    for litter in [
        "._1.in",
        "._1.out",
        "__MACOSX/2.in",
        ".DS_Store",
        "1.in~",
        "1.in.bak",
        "README.md",
        ".ipynb_checkpoints/1.in",
    ] {
        scratch.write(format!("cases/{litter}"), "\0");
    }
    assert_eq!(scratch.judge(ADD).gives("AC").report()["notes"], serde_json::json!([]));
    scratch
        .write("cases/2.IN", "2 2\n")
        .write("cases/2.OUT", "4")
        .write("cases/3.out", "")
        .write("cases/4.out", "");
    scratch.judge(ADD).gives("AC AC").says("part of a case: 3.out, 4.out");
}

#[test]
fn a_setting_or_options_give_another_layout() {
    let scratch = Scratch::new();
    scratch.write("cases/q1.txt", "1 2\n").write("cases/a1.txt", "3");
    scratch.judge(ADD).exits(2).says("holds no cases, only a1.txt, q1.txt").says("--input-pattern");
    scratch.judge(&format!("{ADD} --input-pattern 'q*.txt' --answer-pattern 'a*.txt'")).gives("AC");
    scratch.write("config.toml", "[layout]\ninput = 'q*'\nanswer = 'a*'").judge(ADD).gives("AC");
}

#[test]
fn links_are_followed_and_a_loop_or_a_lost_folder_is_a_message() {
    let scratch = Scratch::sums();
    scratch.write("far/9.in", "4 5\n").write("far/9.out", "9");
    scratch
        .shell("cd cases && ln -s 1.in 2.in && ln -s 1.out 2.out && ln -s ../far more && ln -s . again")
        .exits(0);
    assert_eq!(scratch.judge(ADD).exits(0).says("loop of links").names(), ["1", "2", "more/9"]);
    scratch.shell("cd cases && ln -s 3.in 3.in && ln -s 1.out 3.out").exits(0);
    scratch.judge(ADD).gives("AC AC JE AC").says("symbolic links");
    scratch.shell("rm -r far").exits(0);
    scratch.judge(ADD).exits(2).says("the link cases/more leads nowhere");
}

#[test]
fn odd_names_keep_their_own_answers_and_can_be_chosen() {
    let scratch = Scratch::new();
    for (index, name) in
        ["é".as_bytes(), "e\u{301}".as_bytes(), b"\xc0\xd4\xb7\xc2\xbf\xb9\xc1\xa6"].into_iter().enumerate()
    {
        let path = |extension: &[u8]| OsStr::from_bytes(&[b"cases/", name, extension].concat()).to_owned();
        scratch.write(path(b".in"), format!("{index} 0\n")).write(path(b".out"), index.to_string());
    }
    assert_eq!(scratch.judge(ADD).exits(0).names(), ["é", "é (2)", "입력예제"]);
    assert_eq!(scratch.judge(&format!("{ADD} --filter 입력예제")).names(), ["입력예제"]);
}

#[test]
fn inputs_reach_the_program_clean_unless_they_are_raw_or_binary() {
    let scratch = Scratch::new();
    let utf16: Vec<u8> = "\u{feff}1\r\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
    scratch.case("bom", "\u{feff}1\r\n", "31 0a").case("unended", "1", "31 0a").case("utf16", utf16, "31 0a");
    scratch.case("z-binary", "\0\r\n1", "00 0d 0a 31");
    scratch.judge("--cmd 'od -An -tx1'").exits(0).says("leaves them): bom, unended, utf16\n");
    scratch.judge("--cmd 'od -An -tx1' --raw-input").gives("WA WA WA AC").says("expected 31, got ef");
}

#[test]
fn a_zip_is_judged_as_it_is() {
    let scratch = zipped(
        r"add('s/input/input2.txt', '1 2'); add('s\\output\\output2.txt', '3'); add('__MACOSX/s/._1.in', 'x')
add('big.in', '20 22' + ' ' * 300000); add('big.out', '42'); link('t/same.in', '../big.in'); link('t/same.ans', '../big.out')
link('u', 't'); add(b'\xc0\xd4\xb7\xc2\xbf\xb9\xc1\xa6.in', '0 1'); add(b'\xc0\xd4\xb7\xc2\xbf\xb9\xc1\xa6.out', '1')",
    );
    assert_eq!(
        scratch.judge(&format!("cases.zip {ADD}")).exits(0).names(),
        ["big", "s/2", "t/same", "u/same", "입력예제"]
    );
    assert_eq!(scratch.entries("tmp"), [""; 0]);
}

#[test]
fn a_zip_that_is_unsafe_or_past_a_limit_is_refused() {
    for (statements, words) in [
        ("add('../2.in', '')", "outside the archive"),
        (r"add('a\\..\\..\\2.in', '')", "outside the archive"),
        ("add('/2.in', '')", "outside the archive"),
        ("link('2.in', '../secret')", "leads outside the archive"),
        ("link('2.in', '3.in'); link('3.in', '2.in')", "loop of links"),
        ("link('a/b', '../a'); link('a/c', '../a')", "loop of links"),
        ("add('a/' * 32 + '2.in', '')", "more than 32 levels deep"),
        ("add('2.in', '').file_size = 2**31 + 1", "unpacks to more than 2GiB"),
        ("for i in range(9): add(f'{i}.x', '').file_size = 2**31", "unpacks to more than 16GiB"),
        ("z.filelist += [z.filelist[0]] * 199999", "the most is 200000"),
        ("add('./1.in', '')", "holds 1.in twice"),
        ("add('2.in', '').flag_bits |= 1", "has a password"),
    ] {
        let scratch = zipped(&format!("add('1.in', '1 2'); add('1.out', '3')\n{statements}"));
        scratch.docket(&format!("run cases.zip {ADD}")).exits(2).says(words);
    }
    Scratch::new()
        .write("cases.zip", "PK no")
        .docket("run cases.zip --cmd cat")
        .exits(2)
        .says("neither a folder nor a zip");
}

#[test]
fn a_damaged_file_in_a_zip_costs_only_its_own_case() {
    let scratch = zipped(
        "for i in '123': add(i + '.out', '3')
add('1.in', '1 2'); add('2.in', '1 2').CRC ^= 1; add('3.in', '1 2' + ' ' * 9999999).file_size = 3",
    );
    scratch.judge(&format!("cases.zip {ADD}")).gives("AC JE JE").says("cases.zip/2.in");
}

#[test]
fn a_zip_that_would_lose_cases_is_refused() {
    let scratch = zipped("for i in '12': add(i + '.in', '1 2'); add(i + '.out', '3')");
    let whole = std::fs::read(scratch.path("cases.zip")).unwrap();
    let mut miscounted = whole.clone();
    let counts = miscounted.len() - 14;
    miscounted[counts..][..4].copy_from_slice(&[2, 0, 2, 0]);
    for damaged in [miscounted, [&whole[..40], &whole].concat()] {
        scratch
            .write("cases.zip", damaged)
            .docket(&format!("run cases.zip {ADD}"))
            .exits(2)
            .says("fetch or make it again");
    }
}

#[test]
fn a_folder_named_like_litter_is_judged_and_a_broken_link_is_noted() {
    let scratch = Scratch::new();
    scratch
        .case("license/1", "1 2", "3")
        .case("v.old/1", "1 2", "3")
        .shell("ln -s gone cases/sub.task")
        .exits(0);
    scratch.judge(ADD).gives("AC AC").says("lead nowhere: cases/sub.task");
}
