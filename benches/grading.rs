//! Times the grading of 200 submissions on 50 cases at 2 jobs, against plain loops that do only the unavoidable
//! work. The two alternate, and docket starts each round with an empty cache.

mod support;

use std::fs::File;
use std::path::Path;
use std::process::Command;

use support::{JOBS, alternate, cat_all, docket, in_parallel, succeed, write};

const STUDENTS: usize = 200;
const CASES: usize = 50;

fn program(student: usize) -> String {
    format!(
        "#include <iostream>\nint main() {{ long n{student}; std::cin >> n{student}; std::cout << n{student} + 1; }}"
    )
}

fn compile_and_run(folder: &Path) {
    in_parallel(STUDENTS, |student| {
        let (source, program) =
            (folder.join(format!("programs/{student}.cpp")), folder.join(format!("{student}")));
        succeed(Command::new("g++").args(["-O2", "-std=gnu++20", "-o"]).args([&program, &source]));
        for case in 0..CASES {
            succeed(
                Command::new(&program)
                    .env_clear()
                    .stdin(File::open(folder.join(format!("cases/{case}.in"))).unwrap()),
            );
        }
    });
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let write = |path: String, text: String| write(folder, &path, text);
    for case in 0..CASES {
        write(format!("cases/{case}.in"), format!("{case}\n"));
        write(format!("cases/{case}.out"), format!("{}\n", case + 1));
        (0..STUDENTS)
            .for_each(|student| write(format!("outputs/{student}/{case}.out"), format!("{}\n", case + 1)));
    }
    (0..STUDENTS).for_each(|student| write(format!("programs/{student}.cpp"), program(student)));

    let grade = |class: &str| {
        let cache = tempfile::tempdir().unwrap();
        let mut command = docket(folder);
        command
            .args(["grade", class, "-j", &JOBS.to_string(), "--gradebook", "-"])
            .env("XDG_CACHE_HOME", cache.path());
        let marks = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert_eq!(marks.matches(",AC,100").count(), STUDENTS);
        // The cache is returned so that it is deleted after the timing ends.
        cache
    };
    let outputs = alternate(21, || grade("outputs"), || cat_all(&folder.join("outputs")));
    println!("Folders of outputs, against `cat`: {outputs}");
    let programs = alternate(3, || grade("programs"), || compile_and_run(folder));
    println!("C++ programs, against compiling and running: {programs}");
}
