//! Tests `[[generate]]` and `docket build`.

use crate::support::*;

const SETTINGS: &str = r#"validator = "valid.c"
strategy = "add.c"

[[generate]]
name = "small"
count = 2
generator = "gen.c"
args = "{number} 10"

[[generate]]
name = "secret/large"
generator = "gen.c"
args = "20 22"
"#;

/// The generator and the solution each log their runs.
fn described() -> Scratch {
    let scratch = Scratch::new();
    let log = |word| format!(r#"fputs("{word} ", fopen("{}", "a"));"#, scratch.path("log").display());
    scratch.files(&[
        ("config.toml", SETTINGS),
        ("gen.c", &c(&format!(r#"{} printf("%s %s\n", argv[1], argv[2]);"#, log("generated")))),
        ("add.c", &c(&format!("{} {SUM}", log("solved")))),
        ("valid.c", &c(r#"long a, b; return scanf("%ld %ld", &a, &b) != 2 || b > 99;"#)),
    ]);
    scratch
}

#[test]
fn cases_are_written_and_checked() {
    let scratch = described();
    scratch.docket("build --check").exits(1).prints("Missing cases/small/1.in");
    assert!(!scratch.path("cases").exists());
    scratch.docket("build").exits(0).prints("Wrote 6 files for 3 cases");
    scratch.docket("validate").prints("`docket build --check` makes them again");
    assert_eq!([scratch.read("cases/small/2.in"), scratch.read("cases/small/2.out")], ["2 10\n", "12\n"]);
    scratch.write("cases/small/2.out", "12\r\n").docket("build --check").exits(0);
    scratch
        .write("cases/small/2.out", "13\n")
        .docket("build --check")
        .exits(1)
        .prints("Differs cases/small/2.out");
    scratch.write("config.toml", SETTINGS.replace("count = 2", "count = 1"));
    scratch.docket("build").exits(0).prints("not described, and still judged: cases/small/2.in");
}

#[test]
fn only_what_changed_is_made_again() {
    let scratch = described();
    let runs = || {
        scratch.write("log", "").docket("build").exits(0);
        ["generated", "solved"].map(|word| scratch.read("log").matches(word).count())
    };
    assert_eq!(runs(), [3, 3]);
    assert_eq!(runs(), [0, 0]);
    scratch.write("config.toml", SETTINGS.replace("20 22", "20 23"));
    assert_eq!(runs(), [1, 1]);
    scratch.write("add.c", scratch.read("add.c") + "\n");
    assert_eq!(runs(), [0, 3]);
    scratch.write("gen.c", scratch.read("gen.c") + "\n");
    assert_eq!(runs(), [3, 0]);
    scratch.shell("for file in cache/docket/cases/*/*; do echo 7 7 > $file; done").exits(0);
    assert_eq!(runs(), [3, 3]);
}

#[test]
fn missing_cases_are_made_on_demand_beside_those_on_disk() {
    let scratch = described();
    let outcome = scratch.case("sample", "5 6\n", "11\n").judge("--cmd 'echo 11'");
    assert_eq!(outcome.gives("AC WA AC WA").names(), ["sample", "secret/large/1", "small/1", "small/2"]);
    assert_eq!(scratch.entries("cases").len(), 2);
}

#[test]
fn a_seed_depends_on_the_name_alone() {
    let scratch = described();
    scratch.write("config.toml", SETTINGS.replace("{number}", "{seed}")).docket("build").exits(0);
    assert_eq!(scratch.read("cases/small/1.in"), "2116476245 10\n");
}

#[test]
fn nothing_is_written_if_any_case_is_in_doubt() {
    let scratch = described();
    scratch.write("wrong.c", c(r#"puts("11");"#)).write("crash.c", c("abort();"));
    for (old, new, cause) in [
        ("20 22", "20 100", "secret/large/1"),
        (r#""add.c""#, r#"["add.c", "wrong.c"]"#, "wrong.c"),
        ("add.c", "crash.c", "crash.c"),
        ("gen.c", "crash.c", "crash.c"),
        ("{number}", "1", "would all be the same"),
        ("secret/large", "../large", "a folder inside the suite"),
        ("secret/large", "small", "two [[generate]] tables"),
        ("count = 2", "count = 1_000_000_000", "more than 100000"),
    ] {
        scratch.write("config.toml", SETTINGS.replace(old, new)).docket("build").exits(2).says(cause);
        assert!(!scratch.path("cases").exists(), "{new}");
    }
}

#[test]
fn a_change_to_a_file_that_a_script_names_makes_its_cases_again() {
    let scratch = described();
    scratch.write("config.toml", SETTINGS.replace("gen.c", "gen.py"));
    scratch
        .write("gen.py", "import pathlib\nprint(pathlib.Path(__file__).with_name('pair.txt').read_text())");
    scratch.write("pair.txt", "1 2").docket("build").exits(0);
    scratch.write("pair.txt", "1 3").docket("build --check").exits(1);
}
