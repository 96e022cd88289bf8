use super::*;

/// Returns each sender's files as `name#id=own names`. A file is its name, and perhaps `=` and its text.
fn read(files: &[&str]) -> Vec<String> {
    let entry = |file: &&str| {
        let (name, text) = file.split_once('=').unwrap_or((file, ""));
        Entry::uploaded(name.to_owned(), text.as_bytes())
    };
    let cases = CaseNames::new([&"t-1".into()].into_iter(), Default::default());
    let languages = Languages::default();
    let shown = |SenderFiles { sender, contents, .. }| {
        let own: Vec<String> = contents.into_iter().map(|entry: Entry| entry.name).collect();
        format!("{}#{}={}", sender.name, sender.id.unwrap_or_default(), own.join("+"))
    };
    let context = Context { roster: None, cases: &cases, languages: &languages };
    by_sender(files.iter().map(entry).collect(), context, &mut Vec::new()).into_iter().map(shown).collect()
}

#[test]
fn moodle_gives_a_name_and_an_id() {
    assert_eq!(
        read(&[
            "Ann B_7_assignsubmission_file_my_main.c",
            "Ann B_7_assignsubmission_onlinetext_onlinetext.html",
            "Ann B_8_assignsubmission_file_",
            "Default group_assignsubmission_file_a.py",
        ]),
        ["Ann B#7=my_main.c+onlinetext.html", "Ann B#8=file", "Default group#=a.py"]
    );
}

#[test]
fn canvas_files_get_their_own_names_back() {
    assert_eq!(
        read(&[
            "bann_LATE_41_900_main-2.c",
            "bann_LATE_41_901_my_1_2_util-1.h",
            "cbo_42_text.html",
            "김가_43_7_t-1.out",
            "anon_x7Qz2_55_a.py",
            "dcy_44_1_a.py",
            "dcy_44_2_a-1.py",
        ]),
        [
            "anon_x7Qz2#x7Qz2=a.py",
            "bann#41=main.c+my_1_2_util.h",
            "cbo#42=text.html",
            "dcy#44=a.py",
            "dcy#44=a.py",
            "김가#43=t-1.out",
        ]
    );
}

#[test]
fn classroom_has_the_name_on_either_side() {
    assert_eq!(
        read(&[
            "main - Ann B.c",
            "util - Ann B.h",
            "main - Ann B(1).c",
            "Hw 1 - sum - 김가.py",
            "Bo C - hw1.py"
        ]),
        ["Ann B#=main.c+util.h", "Ann B#=main.c", "Bo C#=hw1.py", "김가#=Hw 1 - sum.py"]
    );
    assert_eq!(read(&["Ann B - Sums.py", "Bo C - Sums.py"]), ["Ann B#=Sums.py", "Bo C#=Sums.py"]);
    assert_eq!(read(&["Sums - s1.py", "Sums - s2.py"]), ["s1#=Sums.py", "s2#=Sums.py"]);
    assert_eq!(read(&["Cy D - Sums.py", "t-1 - Ann.out"]), ["Ann#=t-1.out", "Cy D#=Sums.py"]);
    assert_eq!(read(&["Main - ann.java"]), ["ann#=Main.java"]);
}

#[test]
fn other_names_are_left_as_they_are() {
    let names =
        ["Kim_20_31_a.c", "hw_1_2031_a.c", "hw_1_2032_b.c", "hw_1_2033_c.c", "j.doe.c", "s01 - Copy.c"];
    assert_eq!(read(&names), names.map(|name| format!("{}#={name}", name.trim_end_matches(".c"))));
}

#[test]
fn only_what_canvas_added_is_taken_off_a_name() {
    for (files, own) in [
        (&["a_1_2_main-3f2b8c1e-9d4a-4c6b-8e21-7a5d0c9f1b34.py", "a_1_3_util-1-1.py"][..], "main.py+util.py"),
        (&["a_1_2_lab-3.c=#include \"lab-3.h\"", "a_1_3_lab-3.h"], "lab-3.c+lab-3.h"),
        (&["a_1_2_lab-3-1.c=#include \"lab-3.h\"", "a_1_3_lab-3-2.h"], "lab-3.c+lab-3.h"),
        (&["a_1_2_lab-3.c=#include \"lab.h\"", "a_1_3_lab-3.h"], "lab.c+lab.h"),
        (&["a_1_2_part-1.c=int main() {}", "a_1_3_part-2.c=int f() {}"], "part-1.c+part-2.c"),
        (&["a_1_2_work.tar-1.gz", "a_1_3_Makefile-2"], "Makefile+work.tar.gz"),
        (&["a_1_2_t-1-1.out"], "t-1.out"),
    ] {
        assert_eq!(read(files), [format!("a#1={own}")]);
    }
    assert_eq!(read(&["_41_2_main.py", "_41_3_util.py"]), ["_41#41=main.py+util.py"]);
    assert_eq!(read(&["a_1_2_m-1.py=print(1)", "a_1_3_m-2.py=print(2)"]), ["a#1=m.py", "a#1=m.py"]);
}

#[test]
fn blackboard_gives_each_user_their_latest_files() {
    assert_eq!(
        read(&[
            "Lab_2_ab_1_attempt_2027-03-01-10-15-42.txt=Name: Ann B (ab_1)",
            "Lab_2_ab_1_attempt_2027-03-01-10-15-42_main.py=print(1)",
            "Lab_2_ab_1_attempt_2027-03-01-10-15-42_my_util.py",
            "Lab_2_ab_1_attempt_2027-03-02-09-00-00_second.py=print(2)",
            "Lab_2_ab_2_attempt_2027-03-01-10-15-42.txt=Name: Al B (ab_2)",
        ]),
        ["ab_1#=my_util.py+second.py", "ab_2#=receipt.txt"]
    );
    assert_eq!(
        read(&["Lab_2_c_d_attempt_2027-03-01-10-15-42_a.c", "Lab_2_20_attempt_2027-03-01-10-15-42_a.c"]),
        ["20#=a.c", "c_d#=a.c"]
    );
}

#[test]
fn brightspace_gives_each_user_their_latest_files() {
    assert_eq!(
        read(&[
            "index.html",
            "41-7 - Ann B-C - Oct 10, 2025 1215 AM - first.py=print(1)",
            "41-7 - Ann B-C - Oct 10, 2025 105 PM - last - v2.py=print(3)",
            "41-7 - Ann B-C - Oct 10, 2025 1159 AM - second.py=print(2)",
            "41-7 - Ann B-C - Sep 30, 2025 1159 PM - util.py",
            "42-7 - Ann B-C- 9 October 2025 2022 - a.c",
            "43-7 - Cy D - 2025년 10월 9일 - a.c",
            "43-7 - Cy D - 2025년 10월 10일 - a.c",
        ]),
        ["Ann B-C#41=last - v2.py+util.py", "Ann B-C#42=a.c", "Cy D#43=a.c", "Cy D#43=a.c"]
    );
}

#[test]
fn a_doubled_extension_is_no_part_of_a_name() {
    let names = ["a.py.txt", "b.py.py", "c.tar.gz", "d.e.txt", "f.tar.xz"];
    let senders = ["a", "b", "c", "d.e", "f"];
    assert_eq!(read(&names), [0, 1, 2, 3, 4].map(|at| format!("{}#={}", senders[at], names[at])));
}
