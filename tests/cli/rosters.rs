use crate::support::*;

#[test]
fn everyone_has_a_row_and_strangers_are_listed() {
    let scratch = Scratch::sums();
    scratch
        .write("class/김가.py", SUM_PY)
        .write("class/ann_b.py", SUM_PY)
        .write("class/2031.py", "")
        .write("class/cyrill.py", SUM_PY);
    let text = "Class 3;\r\n\r\nID;Name\r\n1;김가\r\n;\r\n2031;Bo C\r\n3;ANN B\r\n4;Cyril\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{feff}{text}").into_bytes(), utf16, encoding_rs::EUC_KR.encode(text).0.into()] {
        let outcome = scratch.write("roster.csv", saved).grade("class --roster roster.csv");
        outcome.exits(0).marks("김가 AC 100, Bo C WA 0, ANN B AC 100, Cyril MISS 0, cyrill AC 100");
        outcome.says("match nobody on the roster, and are graded in the last rows: cyrill.py (from Cyril?)");
    }
}

#[test]
fn work_that_could_be_either_namesakes_goes_to_neither() {
    let scratch = Scratch::sums();
    scratch
        .write("roster.csv", "name,id\nAnn B,7\nAnn B,8\nAnn B,9\nBo C,10")
        .write("class/bann_8_70_a.py", SUM_PY);
    // Cy's platform ID happens to equal Bo's ID in the roster.
    scratch.write("class/Cy D_10_assignsubmission_file_/a.py", SUM_PY);
    let marks = "Ann B (7) MISS 0, Ann B (8) AC 100, Ann B (9) MISS 0, Bo C MISS 0, Cy D AC 100";
    scratch.grade("class --roster roster.csv").exits(0).marks(marks);
    let outcome = scratch.write("class/Ann B.py", SUM_PY).grade("class --roster roster.csv");
    outcome.exits(2).says("Ann B.py could be from Ann B (7) or Ann B (8) or Ann B (9)");
    outcome.marks("Ann B (7) JE 0, Ann B (8) AC 100, Ann B (9) JE 0, Bo C MISS 0, Ann B AC 100, Cy D AC 100");
}

#[test]
fn a_roster_that_cannot_be_trusted_stops_the_grading() {
    let scratch = Scratch::sums();
    scratch
        .write("class/a.py", SUM_PY)
        .zip("roster.xlsx", "add('xl/workbook.xml', '')")
        .write("roster.csv", "name\na\nA");
    scratch.grade("class --roster roster.xlsx").exits(2).says("roster.xlsx").says("save it as CSV");
    scratch.grade("class --roster roster.csv").exits(2).says("lines 2 and 3 both name A");
    scratch
        .write("roster.csv", "a")
        .grade("class --roster roster.csv --gradebook roster.csv")
        .exits(2)
        .says("reads that file");
}

#[test]
fn a_file_may_be_named_after_a_whole_email_address() {
    let scratch = Scratch::sums();
    scratch
        .write("roster.csv", "name,email\nBob Ray,bob@example.org\n")
        .write("class/bob@example.org.py", SUM_PY);
    scratch.grade("class --roster roster.csv").marks("Bob Ray AC 100");
}
