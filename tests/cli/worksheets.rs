//! Marks that go back to Moodle and to Canvas.

use crate::marks::two_cases;
use crate::support::*;

const HALF: &str = "print(3)\n";

fn filled(scratch: &Scratch, sheet: &str, arguments: &str) -> Outcome {
    scratch
        .write("sheet.csv", sheet)
        .docket(&format!("grade class --fill sheet.csv --gradebook - {arguments}"))
}

fn names_in(scratch: &Scratch, zip: &str) -> String {
    scratch
        .shell(&format!(
            "python3 -c \"import zipfile; print(*zipfile.ZipFile('{zip}').namelist(), sep='|', end='')\""
        ))
        .out
}

#[test]
fn moodles_worksheet_is_filled_in_any_language_and_nothing_else_changes() {
    let scratch = two_cases();
    scratch.files(&[
        ("class/Ann B_11_assignsubmission_file_/main.py", SUM_PY),
        ("class/Ann B_12_assignsubmission_file_/main.py", HALF),
        ("class/Di_14_assignsubmission_file_/main.c", "int main;"),
        ("config.toml", "[languages.c]\ntool = 'no-such-compiler'"),
        ("a.csv", "name,points\nann,5"),
    ]);
    for [heading, word, sign] in [
        [
            "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments",
            "Participant ",
            ".",
        ],
        [
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung),Feedback",
            "Teilnehmer/in",
            ",",
        ],
        ["식별자,성명,이메일 주소,상태,성적,최고 성적,최종 수정,피드백", "참여자 ", "."],
    ] {
        let number =
            |whole: &str| if sign == "," { format!("\"{whole},00\"") } else { format!("{whole}.00") };
        let sheet = |[first, second]: [String; 2]| {
            let row = |id, name: &str, grade: &str, rest: &str| {
                format!("{word}{id},{name},x,{grade},{},-,{rest}\r\n", number("30"))
            };
            let rows = [
                row(11, "Ann B,ann@example.com", &first, "\"=Good,\nindeed\""),
                row(12, "Ann B,ab@example.com", &second, ""),
                row(13, "Cy,cy@example.com", &number("7"), ""),
                row(14, "Di,di@example.com", "", ""),
            ];
            format!("{heading}\r\n{}", rows.concat())
        };
        let graded = filled(
            &scratch,
            &format!("\u{feff}Title\r\n\r\n{}", sheet(["".into(), number("3")])),
            "--adjust a.csv",
        );
        assert_eq!(graded.exits(2).out, sheet([number("30"), number("15")]));
        graded
            .says("no mark yet: Di")
            .says("nothing was handed in: Cy")
            .says("takes no more: Ann B (11)")
            .says("replaced another mark");
    }
}

#[test]
fn teams_and_blind_marking_get_their_marks_and_their_feedback() {
    let scratch = two_cases();
    scratch.files(&[
        ("class/Owls-Participant_21_assignsubmission_file_/main.py", HALF),
        ("class/Owls-Participant_22_assignsubmission_file_/main.py", HALF),
        ("class/Larks_21_assignsubmission_file/main.py", SUM_PY),
    ]);
    let rows = [(21, "Owls"), (22, "Owls"), (23, "Larks"), (24, "Larks")]
        .map(|(id, team)| format!("Deelnemer_{id};In;{team};;10;-\n"));
    let graded = filled(
        &scratch,
        &format!("Id;Toestand;Ploeg;Cijfer;Maximum;Gewijzigd\n{}", rows.concat()),
        "--feedback back.zip",
    );
    let grades =
        Vec::from_iter(graded.exits(0).out.lines().skip(1).map(|row| row.split(',').nth(3).unwrap()));
    assert_eq!(grades, ["5.00", "5.00", "10.00", "10.00"]);
    assert!(!graded.err.contains("identical"));
    let expected =
        [21, 22, 23, 24].map(|id| format!("Deelnemer {id}_{id}_assignsubmission_file/feedback.html"));
    assert_eq!(names_in(&scratch, "back.zip"), expected.join("|"));
}

#[test]
fn a_namesake_who_is_not_on_the_sheet_gives_nobody_a_mark() {
    let scratch = two_cases();
    scratch.files(&[
        ("class/Kim Min_103_assignsubmission_file/a.py", SUM_PY),
        ("class/minkim_13_1_a.py", SUM_PY),
    ]);
    for (sheet, entry) in [
        (
            "Identifier,Full name,Status,Grade,Maximum Grade\r\nParticipant 102,Kim Min,,,10\r\n",
            "Kim Min_103",
        ),
        ("Student,ID,Section,A (1)\r\nPoints Possible,,,10\r\nKim Min,12,,\r\n", "minkim_13"),
    ] {
        scratch.shell(&format!("rm -rf one; mkdir one; cp -R 'class/{entry}'* one")).exits(0);
        let graded = scratch.write("sheet.csv", sheet).docket("grade one --fill sheet.csv --gradebook -");
        assert_eq!(graded.says("match nobody on the roster").out, sheet);
    }
}

#[test]
fn moodles_status_says_how_late_work_was() {
    let scratch = two_cases();
    scratch.files(&[("class/Ann_1_assignsubmission_file_/main.py", SUM_PY), ("class/bo.py", HALF)]);
    let sheet = "Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 1,Ann,Submitted for grading - 1 day 2 hours late - Graded,,10.00\n";
    filled(&scratch, sheet, "--late-penalty 10").exits(0).prints(",8.00,10.00");
    scratch.write("a.csv", "name,due\nAnn,2027-03-02");
    filled(&scratch, sheet, "--late-penalty 10 --adjust a.csv").exits(2).says("give --deadline");
    filled(&scratch, sheet, "--late-penalty 10 --adjust a.csv --deadline 2027-03-01").prints(",9.00,10.00");
    scratch.docket("grade class --feedback back.zip").exits(0);
    assert_eq!(names_in(&scratch, "back.zip"), "Ann_1_assignsubmission_file/feedback.html|bo.html");
    let on_a_scale = "Identifier,Full name,Status,Grade,Scale\nParticipant 1,Ann,x,,\"No\nYes\"\n";
    filled(&scratch, on_a_scale, "").exits(2).says("graded on a scale");
    filled(&scratch, "name,id\nAnn,1", "").exits(2).says("neither Moodle's");
}

#[test]
fn canvass_gradebook_is_filled_in_one_column() {
    let scratch = two_cases();
    scratch.files(&[
        ("class/bann_101_1_main.py", HALF),
        ("class/_102_2_main.py", SUM_PY),
        ("class/dicy_103_3_main.py", SUM_PY),
    ]);
    let sheet = |[first, second]: [&str; 2]| {
        format!(
            "Student,ID,SIS User ID,Section,Essay (7),Sums (2) (8),Total (9)\r\n,,,,Manual Posting,,\r\n    Points Possible,,,,10.00,7.00,(read only)\r\n\
             \"B, Ann\",101,007,A,9.50,{first},1\r\n김가,102,,A,,{second},2\r\n\"Di, Cy\",103,,A,,EX,3\r\n\"Student, Test\",104,,A,,,4\r\n"
        )
    };
    for column in ["'sums (2)'", "8", "'Sums (2) (8)'"] {
        assert_eq!(
            filled(&scratch, &sheet(["", ""]), &format!("--column {column}")).exits(0).out,
            sheet(["3.50", "7.00"])
        );
    }
    filled(&scratch, &sheet(["", ""]), "")
        .exits(2)
        .says("give --column one of `Essay (7)`, `Sums (2) (8)`\n");
    filled(&scratch, &sheet(["", ""]), "--column Total").exits(2).says("no assignment is called `Total`");
    scratch.write("config.toml", "[assignment]\ntitle = 'Essay'");
    filled(&scratch, &sheet(["", ""]), "").exits(0).prints("007,A,5.00,,1");
}
