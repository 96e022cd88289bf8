use crate::support::*;

#[test]
fn paths_are_relative_to_the_settings_and_options_override_them() {
    let scratch = Scratch::new();
    scratch
        .write("p/data/1.in", "1 2")
        .write("p/data/1.out", "3")
        .write("p/three", "3")
        .write("p/s/sum.py", SUM_PY);
    scratch.write(
        "p/config.toml",
        "cases = 'data'\nstrategy = ['said', 'sum', 's/sum.py']\n[limits]\ntime = 1.5\nmemory = 64\n\
         [strategies.said]\ncommand = 'cat three'\n[strategies.sum]\nsource = 's/sum.py'\nexpect = 'AC'\n",
    );
    let report = scratch.judge("--config p/config.toml").exits(0).report();
    assert_eq!([0, 1, 2].map(|run| report["runs"][run]["name"].clone()), ["said", "sum", "s/sum.py"]);
    let report = scratch.judge("--config p/config.toml -s said --time-limit 3s").exits(0).report();
    let limits = &report["runs"][0]["limits"];
    assert_eq!((&limits["cpu_ms"], &limits["memory_kib"]), (&3000.0.into(), &65536.into()));
}

#[test]
fn a_name_in_the_settings_comes_before_a_built_in_and_that_before_a_file() {
    let scratch = Scratch::new();
    scratch.case("1", EMPTY_BOARD, "4").executable("rotate", "#!/bin/sh\necho 0\n");
    scratch.judge("-s rotate").gives("AC");
    scratch
        .write("config.toml", "[strategies.rotate]\ncommand = 'echo 5'")
        .judge("-s rotate")
        .gives("WA")
        .says("got 5");
}

#[test]
fn a_mistake_shows_its_line_and_the_fix() {
    let scratch = Scratch::sums();
    for (settings, words) in [
        (
            "jobs = 2\nstratgy = 'a'",
            "config.toml, line 2: unknown key `stratgy`; did you mean `strategy`?\n  2 | stratgy = 'a'",
        ),
        ("[limits]\n\nmemroy = 1", "line 3: unknown key `memroy`; did you mean `memory`?"),
        ("[limit]\ntime = 1", "line 1: unknown key `limit`; did you mean `limits`?"),
        ("[languages.c]\nflag = '-g'", "line 2: unknown key `flag`; did you mean `flags`?"),
        ("[limits]\ntime = 'soon'", "line 2: `soon` is not a time"),
        ("jobs = -1", "line 1: `-1` is not a number of jobs"),
        ("cases = “x”", "use straight quotes"),
        ("problem = 'survelance'", "did you mean `surveillance`?"),
        ("[strategies.a]\nsource = 'a'\ncommand = 'b'", "[strategies.a]: it needs exactly one of"),
    ] {
        scratch.write("config.toml", settings).docket("run --cmd cat").exits(2).says(words);
    }
    scratch.docket("run --config absent.toml").exits(2).says("cannot read absent.toml");
}

#[test]
fn settings_saved_on_windows_are_read() {
    let scratch = Scratch::new();
    let text = "\u{feff}# 설정\r\nproblem = \"surveillance\"\r\n";
    scratch.case("1", EMPTY_BOARD, "4");
    scratch.write("config.toml", text).judge("").gives("AC");
    scratch
        .write("config.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .judge("")
        .gives("AC");
}

#[test]
fn settings_are_read_as_people_type_them() {
    let scratch = Scratch::new();
    scratch.case("1", EMPTY_BOARD, "4.1");
    let typed = "problem =\u{a0}'Surveillance'\njobs = '2'\n[check]\ncompare = 'LINES'\ntolerance = '0.1'\n[groups.a]\ncases = '*'\npoints = '7'";
    assert_eq!(scratch.write("config.toml", typed).judge("").gives("AC").report()["runs"][0]["score"], 7.0);
    scratch.write("config.toml", b"# \xbc\xb3\xc1\xa4\nproblem = 'surveillance'").judge("").gives("WA");
    scratch.write("第1回\u{3000}a\u{a0}b/1.in", EMPTY_BOARD).write("第1回\u{3000}a\u{a0}b/1.out", "4");
    let spaced = "problem = 'surveillance'\rcases = '第1回\u{3000}a\u{a0}b'\r[limits]\rtime = '2\u{a0}s'\rmemory = '64\u{a0}MiB'";
    scratch.write("config.toml", spaced).judge("").gives("AC");
}
