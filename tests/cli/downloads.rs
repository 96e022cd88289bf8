//! Tests the ways in which students and learning platforms pack and name submissions.

use crate::support::*;

#[test]
fn a_tar_is_opened_whatever_it_is_called_and_other_archives_are_named() {
    let scratch = Scratch::sums();
    scratch
        .write("hw/main.py", SUM_PY)
        .write("class/e.rar", "Rar!\x1a\x07")
        .write("class/f.zip", "Rar!\x1a\x07");
    scratch
        .shell(
            "tar cf class/a.tar hw hw/main.py && tar czf class/b.tar.gz ./hw && tar cf class/c.tgz hw \
             && tar czf class/d.zip hw && head -c 100 class/b.tar.gz > class/g.tgz \
             && ln -s ../cases/1.out hw && tar cf class/h.tar hw/1.out && tar czf class.tgz class",
        )
        .exits(0);
    for class in ["class", "class.tgz"] {
        scratch
            .grade(class)
            .marks("a AC 100, b AC 100, c AC 100, d AC 100, e CE 0, f CE 0, g CE 0, h MISS 0")
            .says("e.rar is an unsupported kind of archive")
            .says("f.zip: it is in the RAR format, which is unsupported")
            .says("g.tgz: it is cut short");
    }
}

#[test]
fn a_name_with_a_version_or_the_assignment_in_it_finds_its_student() {
    let scratch = Scratch::sums();
    for path in ["s02.py.txt", "s03-1.py", "hw1-ann-b/main.py", "ruiz_sums.py"] {
        scratch.write(format!("class/{path}"), SUM_PY);
    }
    scratch.write(
        "roster.csv",
        "identifier,github_username,name\ns02,,\ns03,,\nAnn B,ann-b,\nJo Ruiz,,\nKim Ga,,",
    );
    scratch
        .grade("class --roster roster.csv")
        .marks("s02 AC 100, s03 AC 100, Ann B AC 100, Jo Ruiz MISS 0, Kim Ga MISS 0, ruiz_sums AC 100")
        .says("without the `hw1` in the name: hw1-ann-b")
        .says("handed in nothing: Kim Ga\n")
        .says("Jo Ruiz gets 0: no entry has this name, but ruiz_sums.py looks like it");
}

#[test]
fn moodles_teams_and_blind_marking_match_its_worksheet() {
    let scratch = Scratch::sums();
    for folder in ["Team-1-Ann B-C_11", "Participant_12", "Team 2_5"] {
        scratch.write(format!("class/{folder}_assignsubmission_file_/a.py"), SUM_PY);
    }
    let sheet = "Identifier,Full name,Group\nParticipant 11,Ann B-C,Team-1\nParticipant 12,,\n\
                 Participant 13,Cy D,Team 2\nParticipant 14,Di E,Team 2\nParticipant 5,Ed F,Team 3";
    scratch
        .write("roster.csv", sheet)
        .grade("class --roster roster.csv")
        .marks("Ann B-C AC 100, Participant 12 AC 100, Cy D AC 100, Di E AC 100, Ed F MISS 0")
        .says("counts for each of its team: Cy D, Di E");
}

#[test]
fn the_latest_of_several_uploads_counts_and_its_sender_is_told() {
    let scratch = Scratch::sums();
    let (main, util) = ("from util import three\nprint(three)", "three = 3");
    for (path, text) in [
        ("board/HW_1_ab_attempt_2027-03-01-10-15-42.txt", "Name: Ann B (ab)\n"),
        ("board/HW_1_ab_attempt_2027-03-01-10-15-42_main.py", "print(4)"),
        ("board/HW_1_ab_attempt_2027-03-02-08-00-00_main.py", main),
        ("board/HW_1_ab_attempt_2027-03-02-08-00-00_util.py", util),
        ("space/index.html", ""),
        ("space/41-7 - Ann B - Mar 1, 2027 1159 AM/main.py", "print(4)"),
        ("space/41-7 - Ann B - Mar 1, 2027 1159 AM/util.py", util),
        ("space/41-7 - Ann B - Mar 1, 2027 105 PM/main.py", main),
    ] {
        scratch.write(path, text);
    }
    for download in ["board", "space"] {
        let note = "graded the latest files of 2 uploads, and not the earlier main.py";
        let outcome = scratch
            .write("roster", "Class list\nAnn B")
            .grade(&format!("{download} --roster roster --feedback pages"));
        outcome.marks("Ann B AC 100").says(note).says("took `Class list` as the roster's title");
        assert!(scratch.read("pages/Ann B.html").contains(note));
    }
}

#[test]
fn only_a_later_program_replaces_an_earlier_one() {
    let scratch = Scratch::sums();
    let upload =
        |user: &str, day: u8, name: &str| format!("class/HW_{user}_attempt_2027-03-0{day}-10-15-42_{name}");
    let project = |three: u8| {
        format!("add('hw/main.py', 'import util; print(util.n)'); add('hw/util.py', 'n = {three}')")
    };
    scratch.zip(&upload("a", 1, "hw.zip"), &project(3)).zip(&upload("a", 2, "shots.zip"), "add('a.png', '')");
    scratch.zip(&upload("b", 1, "hw.zip"), &project(4)).write(upload("b", 2, "util.py"), "n = 3");
    scratch
        .write(upload("c", 1, "main.py"), SUM_PY)
        .write(upload("c", 2, "check.py"), "import unittest\nunittest.main()");
    scratch
        .zip(&upload("d", 1, "hw.zip"), &project(3))
        .zip(&upload("d", 2, "new.zip"), "add('sum.py', 'print(4)')");
    scratch.grade("class").marks("a AC 100, b AC 100, c AC 100, d WA 0");
}
