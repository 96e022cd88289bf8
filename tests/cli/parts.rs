//! Tests cases that have arguments, files, an exit code, a standard error or written files.

use crate::support::{Scratch, c};

pub fn counter() -> String {
    c(r#"if (argc < 2) { fputs("usage: count FILE\n", stderr); return 2; }
         FILE *file = fopen(argv[1], "r"); int bytes = 0;
         if (!file) return 1;
         while (fgetc(file) != EOF) bytes++;
         file = fopen("log.txt", "w"); fprintf(file, "%s\n", argv[1]); fclose(file);
         printf("%d\n", bytes);"#)
}

pub fn counting() -> Scratch {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/file.args", "'my file.txt'\n"),
        ("cases/file.files/my file.txt", "abc\n"),
        ("cases/file.out", "4\n"),
        ("cases/file.after/log.txt", "my file.txt\n"),
        ("cases/usage.args", ""),
        ("cases/usage.rc", "2\n"),
        ("cases/usage.err", "usage: count FILE\n"),
        ("cases/usage.desc", "no file\nis <named>\n"),
        ("right.c", &counter()),
    ]);
    scratch
}

#[test]
fn a_failure_names_each_part_that_differs_in_every_report() {
    let scratch = counting();
    let wrong = counter().replace("return 2", "return 3").replace("usage", "use").replace("log.txt", "log");
    let reports = "--junit j.xml --markdown m.md --html h.html";
    let run = scratch.write("wrong.c", wrong).judge(&format!("-s wrong.c -s right.c -v {reports}"));
    run.marks("wrong.c WA 0, right.c AC 100").says("no file is <named>");
    let messages = run.column(0, "message");
    assert_eq!(messages[0], "did not write the file log.txt\narguments: 'my file.txt'");
    assert!(messages[1].starts_with("exit code: expected 2, got 3; standard error: "), "{}", messages[1]);
    assert_eq!(run.report()["runs"][0]["cases"][1]["excerpts"]["part"], "standard error");
    for report in ["j.xml", "m.md", "h.html"].map(|name| scratch.read(name)) {
        for text in ["expected 2, got 3", "standard error", "did not write the file log", "no file is"] {
            assert!(report.contains(text), "no {text} in {report}");
        }
    }
}

#[test]
fn an_exit_code_is_wa_only_where_the_case_gives_one_and_a_signal_is_always_re() {
    let scratch = Scratch::new();
    for (name, arguments, code) in [("1", "3", "3"), ("2", "4", "3"), ("3", "0", "3"), ("4", "kill", "137")] {
        scratch.write(format!("cases/{name}.args"), arguments).write(format!("cases/{name}.rc"), code);
    }
    scratch.files(&[("cases/5.args", "3"), ("cases/5.out", "")]);
    scratch
        .judge_c("if (*argv[1] == 'k') kill(getpid(), 9); return atoi(argv[1]);", "")
        .gives("AC WA WA RE RE");
}

#[test]
fn standard_error_beside_a_plain_pair_does_not_count() {
    let scratch = Scratch::sums();
    scratch.write("cases/1.err", "debugging\n").judge_c("puts(\"3\");", "").gives("AC");
    scratch.write("cases/1.rc", "0").judge("-s main.c").gives("WA").says("standard error");
}

#[test]
fn a_malformed_part_is_a_judge_error_for_its_case_alone() {
    let scratch = counting();
    scratch.files(&[
        ("cases/1.args", "'open"),
        ("cases/1.out", ""),
        ("cases/2.args", ""),
        ("cases/2.rc", "two"),
        ("cases/3.args", ""),
        ("cases/3.rc", "256"),
        ("cases/4.args", "nothing expected"),
        ("cases/5.rc", "1"),
    ]);
    let run = scratch.judge("-s right.c");
    run.gives("JE JE JE JE AC AC")
        .says("a case needs an .in, .args, .files/ or .run, and something to expect: 5.rc");
    let causes = [
        "1.args: a quote is not closed",
        "2.rc: `two` is not an exit code",
        "3.rc: `256`",
        "4.args has no answer",
    ];
    for (message, cause) in run.column(0, "message").iter().zip(causes) {
        assert!(message.contains(cause), "{message}");
    }
    scratch.docket("validate").exits(1).prints("2.rc");
}

#[test]
fn parts_may_be_saved_as_an_editor_on_windows_saves_them() {
    let scratch = counting();
    let utf16 = "\u{feff}2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    scratch.shell("cd cases && rm file.args usage.rc && mv file.files File.Files");
    scratch.write("cases/FILE.args.txt", "\u{feff}\"my file.txt\"\r\n\r\n").write("cases/usage.RC", utf16);
    scratch.write("cases/file.after/.DS_Store", "").write("cases/usage.err", "usage: count FILE\r\n");
    scratch.judge("-s right.c").gives("AC AC");
}

#[test]
fn a_folder_of_files_arrives_whole_from_a_folder_or_a_zip() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/1.files/README", ""),
        ("cases/1.files/deep/2.in", ""),
        ("cases/1.files/deep/2.out", ""),
        ("cases/1.out", ". ./README ./deep ./deep/2.in ./deep/2.out ./empty"),
    ]);
    scratch.executable("list.sh", "#!/bin/sh\nfind . | LC_ALL=C sort");
    scratch.shell("mkdir cases/1.files/empty && cd cases && python3 -m zipfile -c ../cases.zip *").exits(0);
    let digests = ["cases", "cases.zip"].map(|suite| {
        let run = scratch.judge(&format!("{suite} -s list.sh"));
        run.gives("AC").report()["suite"]["digest"].clone()
    });
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn a_file_that_comes_with_a_program_is_not_one_that_it_wrote() {
    let scratch = Scratch::new();
    scratch.files(&[
        ("cases/1.args", ""),
        ("cases/1.after/log.txt", "done\n"),
        ("class/ann/main.py", "name = 'log.txt'\n"),
        ("class/ann/log.txt", "done\n"),
        ("class/bo/main.py", "open('log.txt', 'w').write('done')\n"),
    ]);
    scratch.grade("class").marks("ann WA 0, bo AC 100");
}

#[test]
fn binary_answers_are_compared_byte_for_byte() {
    let scratch = Scratch::new();
    scratch.write("cases/1.args", "").write("cases/1.out", b"\n\0\0\0a");
    scratch.write("right.py", r"print(end='\n\0\0\0a')").write("wrong.py", r"print(end=' \0\0\0a')");
    scratch.judge("-s right.py -s wrong.py").marks("right.py AC 100, wrong.py WA 0");
}

#[test]
fn a_kept_result_is_not_reused_once_any_part_has_changed() {
    let scratch = counting();
    scratch.write("class/ann.c", counter()).grade("class").gives("AC AC");
    let reused = |run: &crate::support::Outcome| run.out.matches("\"reused\"").count();
    assert_eq!(reused(&scratch.write("cases/usage.desc", "reworded").grade("class")), 2);
    for (part, text, verdicts) in [
        ("usage.rc", "1", "AC WA"),
        ("usage.err", "other", "AC WA"),
        ("file.args", "absent", "RE AC"),
        ("file.files/my file.txt", "longer", "WA AC"),
        ("file.after/log.txt", "other", "WA AC"),
    ] {
        let (part, before) = (format!("cases/{part}"), scratch.read(&format!("cases/{part}")));
        scratch.write(&part, text).grade("class").gives(verdicts);
        scratch.write(&part, before);
    }
}

#[test]
fn validate_compare_and_shards_know_a_case_by_all_its_parts() {
    let scratch = counting();
    scratch.files(&[("cases/absent.args", "absent"), ("cases/absent.rc", "1")]);
    scratch.docket("validate -s right.c --strict").exits(0);
    scratch.write("new.c", counter().replace("return 2", "return 0"));
    scratch.docket("compare right.c new.c").exits(1).prints("usage");
    for part in 1..=2 {
        scratch.docket(&format!("run -s right.c --shard {part}/2 --json {part}.json")).exits(0);
    }
    scratch.docket("report 1.json 2.json --json -").gives("AC AC AC");
    scratch.files(&[("cases/again.args", "absent"), ("cases/again.rc", "3")]);
    scratch.docket("validate").exits(1).prints("they expect another exit code");
}

#[test]
fn a_saved_web_page_or_a_helper_beside_plain_pairs_is_no_case() {
    let scratch = Scratch::sums();
    scratch.files(&[
        ("cases/statement.htm", ""),
        ("cases/statement.files/image.png", ""),
        ("cases/all.run", "make"),
    ]);
    scratch.judge_c("puts(\"3\");", "").gives("AC").says("not judged");
}

#[test]
fn a_stray_file_with_a_cases_name_is_no_second_case() {
    let scratch = Scratch::new();
    scratch.files(&[("cases/1.args", ""), ("cases/1.out", "3\n"), ("cases/1", "")]);
    scratch.judge_c("puts(\"3\");", "").gives("AC").says("another case has the same name: 1");
}
