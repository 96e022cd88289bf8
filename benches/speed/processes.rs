//! Measures the overhead per case, on 2,000 cases of a program that adds two numbers.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{JOBS, Ratios, alternate, docket, in_parallel, seconds, succeed, write};
use crate::{baseline, native, row};

const CASES: usize = 2000;

fn write_cases(folder: &Path, inside: &str, answer: &str) {
    for case in 0..CASES {
        write(folder, &format!("{inside}/{case:04}.in"), format!("{case} 1\n"));
        write(folder, &format!("{inside}/{case:04}.{answer}"), format!("{}\n", case + 1));
    }
}

fn judge(folder: &Path, options: &[&str]) {
    succeed(docket(folder).args(["run", "cases", "-j", &JOBS.to_string()]).args(options));
}

pub fn against_the_bare_loop(folder: &Path) {
    write_cases(folder, "cases", "out");
    let program = native(&baseline("sum.c"), folder);
    let bare_loop = || {
        in_parallel(CASES, |case| {
            let input = File::open(folder.join(format!("cases/{case:04}.in"))).unwrap();
            succeed(Command::new(&program).env_clear().stdin(input));
        });
    };
    for (work, isolation) in [("2,000 processes", "--no-sandbox"), ("The same, confined", "--sandbox")] {
        let ratios = alternate(11, || judge(folder, &["-s", "sum", isolation]), bare_loop);
        row(&format!("{work}: times a bare spawn-and-reap loop"), ratios);
    }
}

/// Times docket against other judges. Each judge gets the cases in its own layout, and docket builds from
/// the source whenever the other judge does.
pub fn against_other_judges(folder: &Path) {
    write_cases(folder, "cases", "out");
    native(&baseline("sum.c"), folder);
    fs::copy(baseline("sum.c"), folder.join("sum.c")).unwrap();
    let modern = "problem_format_version: 2025-09\nname: Sum\nuuid: 0f0e5c1e-0000-4000-8000-000000000000\nlimits:\n  time_limit: 2\n";
    for (package, settings) in [("legacy", "name: Sum\n"), ("modern", modern)] {
        write_cases(folder, &format!("{package}/data/secret"), "ans");
        write(folder, &format!("{package}/problem.yaml"), settings);
        write(
            folder,
            &format!("{package}/submissions/accepted/sum.c"),
            fs::read(folder.join("sum.c")).unwrap(),
        );
    }
    write(folder, "legacy/problem_statement/problem.en.tex", "\\problemname{Sum}\n");
    write(folder, "modern/statement/problem.en.tex", "\\problemname{Sum}\n");
    for (line, strategy) in [
        (format!("oj test -c ./sum -d cases -j {JOBS}"), "sum"),
        (format!("bt run --problem modern --no-generate --no-bar -j {JOBS}"), "sum.c"),
        (format!("verifyproblem legacy -p submissions -t 2 -j {JOBS}"), "sum.c"),
    ] {
        let (program, arguments) = line.split_once(' ').unwrap();
        let work = format!("The whole command: times as fast as `{program}`");
        if which::which(program).is_err() {
            row(
                &work,
                "not run: pip install online-judge-tools bapctools problemtools; `bt` also needs pypy3",
            );
            continue;
        }
        let theirs = || {
            let mut command = Command::new(program);
            command.args(arguments.split(' ')).current_dir(folder).env_remove("LD_LIBRARY_PATH");
            succeed(command.env("TMPDIR", folder).stderr(Stdio::null()));
        };
        let ours = || {
            let _ = fs::remove_dir_all(folder.join(".cache"));
            judge(folder, &["-s", strategy]);
        };
        row(&work, alternate(3, theirs, ours));
    }
}

/// Measures the cost of progress bars. Both runs use a terminal, but the baseline's is a dumb one without bars.
pub fn progress_bars(folder: &Path) {
    write_cases(folder, "cases", "out");
    native(&baseline("sum.c"), folder);
    crate::growth::write_boards(folder, "boards", 0..50_000);
    for (work, options) in
        [("2,000 processes", "cases -s sum"), ("50,000 built-in cases", "boards -s branch-and-bound")]
    {
        let on_terminal = |kind: &str| {
            let mut script = Command::new("script");
            script
                .args(["-qec", &format!("\"$DOCKET\" run {options} -j {JOBS}"), "/dev/null"])
                .current_dir(folder);
            script
                .env("DOCKET", docket(folder).get_program())
                .env("TERM", kind)
                .env_remove("LD_LIBRARY_PATH");
            script.env("XDG_CACHE_HOME", folder.join(".cache")).stdin(Stdio::null());
            seconds(|| {
                let shown = String::from_utf8(script.output().unwrap().stdout).unwrap();
                assert!(shown.contains("Passed") && shown.contains(" left ") == (kind != "dumb"), "{shown}");
            })
        };
        let ratios = Ratios::of(41, || on_terminal("xterm") / on_terminal("dumb"));
        row(&format!("{work} with progress bars: times without"), format_args!("{:.3}", ratios.median()));
    }
}

/// Compares cases that have an argument and a file with plain pairs, on one program that reads either.
pub fn with_arguments(folder: &Path) {
    write_cases(folder, "cases", "out");
    for case in 0..CASES {
        write(folder, &format!("parts/{case:04}.args"), "numbers.txt\n");
        write(folder, &format!("parts/{case:04}.files/numbers.txt"), format!("{case} 1\n"));
        write(folder, &format!("parts/{case:04}.out"), format!("{}\n", case + 1));
    }
    native(&baseline("sum.c"), folder);
    for (work, isolation) in [("An argument and a file", "--no-sandbox"), ("The same, confined", "--sandbox")]
    {
        let run = |suite| {
            succeed(docket(folder).args(["run", suite, "-j", &JOBS.to_string(), "-s", "sum", isolation]))
        };
        row(&format!("{work}: times a plain pair"), alternate(11, || run("parts"), || run("cases")));
    }
}

/// Compares scored cases with a loop that starts the solver and then the scorer, with a file between them.
pub fn with_a_scorer(folder: &Path) {
    (0..CASES).for_each(|case| write(folder, &format!("cases/{case:04}.txt"), format!("{case} 1\n")));
    let [solver, scorer] = ["sum.c", "score.c"].map(|source| native(&baseline(source), folder));
    let bare_loop = || {
        in_parallel(CASES, |case| {
            let input = folder.join(format!("cases/{case:04}.txt"));
            let output = folder.join(format!("{:?}.out", std::thread::current().id()));
            let mut solve = Command::new(&solver);
            solve.env_clear().stdin(File::open(&input).unwrap()).stdout(File::create(&output).unwrap());
            assert!(solve.status().unwrap().success());
            succeed(Command::new(&scorer).env_clear().args([input, output]));
        });
    };
    let scored = || judge(folder, &["-s", "sum", "--objective", "max", "--scorer", "score"]);
    row("2,000 scored cases: times starting the solver and the scorer", alternate(11, scored, bare_loop));
}
