//! Times the grading of a class on 50 cases at 2 jobs, against a loop that compiles each submission and runs it on each
//! case. docket is confined, and starts each round with an empty cache, except in `go-warm`.
//!
//! Arguments after `--` choose among `bits`, `headers`, `java`, `python`, `go`, `go-warm` and `outputs`. `ROUNDS` repeats each.

mod support;

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use support::{JOBS, Ratios, alternate, cat_all, docket, in_parallel, run_chosen, seconds, succeed, write};
use tempfile::TempDir;

const CASES: usize = 50;
const CPP: &str = "g++ -O2 -std=gnu++20 -DONLINE_JUDGE -pthread -o main main.cpp -lm";

fn main() {
    run_chosen(&[
        ("bits", || faster("200 in C++ with bits/stdc++.h", 200, "main.cpp", &bits, CPP, "./main")),
        ("headers", || faster("200 in C++ with separate headers", 200, "main.cpp", &headers, CPP, "./main")),
        ("java", || faster("50 in Java", 50, "Main.java", &java, JAVAC, JAVA)),
        ("python", || {
            slower("50 in Python", "main.py", &python, "true", &format!("{} main.py", real_python()), None)
        }),
        ("go", || slower("50 in Go, whose own cache is warm", "main.go", &go, GO, "./main", None)),
        ("go-warm", || {
            let cache = tempfile::tempdir().unwrap();
            Class::of(1, "main.go", &go).grade(Some(cache.path()));
            slower("50 in Go, with both caches warm", "main.go", &go, GO, "./main", Some(cache.path()))
        }),
        ("outputs", outputs),
    ]);
}

/// Each program counts the different numbers in its input, in one of several ways.
const WAYS: [(&str, &str); 4] = [
    ("set", "set<long> all(v.begin(), v.end()); cout << all.size();"),
    ("algorithm", "sort(v.begin(), v.end()); cout << unique(v.begin(), v.end()) - v.begin();"),
    ("map", "map<long, int> seen; for (long x : v) seen[x]++; cout << seen.size();"),
    ("unordered_set", "unordered_set<long> all; for (long x : v) all.insert(x); cout << all.size();"),
];

fn cpp(student: usize, includes: &str) -> String {
    let (read, way) = ("vector<long> v(n); for (long &x : v) cin >> x;", WAYS[student % WAYS.len()].1);
    format!(
        "// Student {student}\n{includes}using namespace std;\nint main() {{ int n; cin >> n; if (n < -{student}) return 1; {read} {way} }}\n"
    )
}

fn bits(student: usize) -> String {
    cpp(student, "#include <bits/stdc++.h>\n")
}

/// Each student has the headers that they need and some that they do not, in an order of their own.
fn headers(student: usize) -> String {
    let mut random = fastrand::Rng::with_seed(student as u64);
    let spare = ["string", "cmath", "cstdio", "queue", "iomanip", "cstring", "climits"]
        .into_iter()
        .filter(|_| random.u8(..4) == 0);
    let mut names =
        Vec::from_iter(["iostream", "vector", WAYS[student % WAYS.len()].0].into_iter().chain(spare));
    random.shuffle(&mut names);
    cpp(student, &String::from_iter(names.iter().map(|name| format!("#include <{name}>\n"))))
}

const JAVAC: &str = "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 Main.java";
const JAVA: &str = "java -XX:+UseSerialGC Main";

/// Half of the class reads with `Scanner`, and half with `BufferedReader`.
fn java(student: usize) -> String {
    let read = match student % 2 {
        0 => {
            "Scanner in = new Scanner(System.in); for (int n = in.nextInt(); n > 0; n--) all.add(in.nextLong());"
        }
        _ => {
            "BufferedReader in = new BufferedReader(new InputStreamReader(System.in)); in.readLine(); for (String word : in.readLine().split(\" \")) all.add(Long.parseLong(word));"
        }
    };
    format!(
        "import java.io.*;\nimport java.util.*;\npublic class Main {{ public static void main(String[] a{student}) throws IOException {{ Set<Long> all = new TreeSet<>(); {read} System.out.println(all.size()); }} }}\n"
    )
}

fn python(student: usize) -> String {
    format!("n{student} = input()\nprint(len(set(input().split())))\n")
}

/// A shim would slow the loop alone, since docket looks behind it.
fn real_python() -> String {
    let said = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().unwrap();
    String::from_utf8(said.stdout).unwrap()
}

const GO: &str = "go build -o main main.go";

fn go(student: usize) -> String {
    format!(
        "package main\nimport (\"bufio\"; \"fmt\"; \"os\")\nfunc main() {{ in, all := bufio.NewReader(os.Stdin), map[int]int{{}}; var n, x int; for fmt.Fscan(in, &n); n > 0; n-- {{ fmt.Fscan(in, &x); all[x] = {student} }}; fmt.Println(len(all)) }}\n"
    )
}

type Program<'a> = &'a dyn Fn(usize) -> String;

fn faster(work: &str, students: usize, file: &str, program: Program<'_>, compile: &str, run: &str) {
    let class = Class::of(students, file, program);
    let ratios = Ratios::of(rounds(), || 1.0 / class.against_the_loop(compile, run, None));
    println!("{work}: {ratios} times as fast as the loop");
}

fn slower(work: &str, file: &str, program: Program<'_>, compile: &str, run: &str, cache: Option<&Path>) {
    // This warms the compiler's own cache. Each round then has new programs, which that cache does not hold.
    Class::of(1, file, program).compile_and_run(0..1, compile, run);
    let ratios = Ratios::of(rounds().max(3), || {
        let class = Class::of(50, file, &|student| program(student + fastrand::usize(..1 << 30)));
        class.against_the_loop(compile, run, cache)
    });
    println!("{work}: {ratios} times the loop's time");
}

fn outputs() {
    let class = Class::of(200, "0.out", &|_| String::new());
    for (student, case) in (0..class.students).flat_map(|student| (0..CASES).map(move |case| (student, case)))
    {
        write(class.folder.path(), &format!("class/{student}/{case}.out"), format!("{}\n", case + 1));
    }
    let ratios = alternate(21, || class.grade(None), || cat_all(&class.folder.path().join("class")));
    println!("200 folders of outputs: {ratios} times the time of `cat`");
}

fn rounds() -> usize {
    std::env::var("ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

struct Class {
    folder: TempDir,
    students: usize,
}

impl Class {
    /// The loop has its own copy of each submission, since it builds in place.
    fn of(students: usize, file: &str, program: Program<'_>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for case in 0..CASES {
            let numbers = Vec::from_iter((0..100).map(|index| (index % (case + 1)).to_string()));
            write(folder.path(), &format!("cases/{case}.in"), format!("100\n{}\n", numbers.join(" ")));
            write(folder.path(), &format!("cases/{case}.out"), format!("{}\n", case + 1));
        }
        for (student, text) in (0..students).map(|student| (student, program(student))) {
            ["class", "loop"]
                .iter()
                .for_each(|copy| write(folder.path(), &format!("{copy}/{student}/{file}"), &text));
        }
        Self { folder, students }
    }

    /// Returns docket's time over the loop's. A machine's speed drifts over minutes, so half of the loop runs on each side.
    fn against_the_loop(&self, compile: &str, run: &str, cache: Option<&Path>) -> f64 {
        let half = self.students / 2;
        let before = seconds(|| self.compile_and_run(0..half, compile, run));
        let own = seconds(|| self.grade(cache));
        let after = seconds(|| self.compile_and_run(half..self.students, compile, run));
        println!("docket took {own:.1} s, and the loop {before:.1} + {after:.1} s");
        own / (before + after)
    }

    fn compile_and_run(&self, students: Range<usize>, compile: &str, run: &str) {
        let command = |line: &str, folder: &Path| {
            let mut words = line.split_whitespace();
            let mut command = Command::new(words.next().unwrap());
            command.args(words).current_dir(folder).env_remove("LD_LIBRARY_PATH");
            command
        };
        in_parallel(students.len(), |index| {
            let folder = self.folder.path().join(format!("loop/{}", students.start + index));
            succeed(&mut command(compile, &folder));
            for case in 0..CASES {
                let input = File::open(self.folder.path().join(format!("cases/{case}.in"))).unwrap();
                succeed(command(run, &folder).stdin(input));
            }
        });
    }

    /// Grades with the given cache, or else an empty one. The caller drops the returned folder, so that deleting it is not timed.
    fn grade(&self, cache: Option<&Path>) -> TempDir {
        let (empty, mut command) = (tempfile::tempdir().unwrap(), docket(self.folder.path()));
        command
            .args(["grade", "class", "-j", &JOBS.to_string(), "--gradebook", "-"])
            .env("XDG_CACHE_HOME", cache.unwrap_or(empty.path()));
        let marks = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert_eq!(marks.matches(",AC,100").count(), self.students);
        empty
    }
}
