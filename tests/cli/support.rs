use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const DOCKET: &str = env!("CARGO_BIN_EXE_docket");
pub const EMPTY_BOARD: &str = "2 2\n0 0\n0 0\n";
/// These C statements solve the case that `Scratch::sums` writes.
pub const SUM: &str =
    r#"{ long a, b; if (scanf("%ld %ld", &a, &b) != 2) return 9; printf("%ld\n", a + b); fflush(stdout); }"#;
pub const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

/// Returns a C program with `body` as its `main`. The body may call `burn(seconds)` and `touch(mib)`.
pub fn c(body: &str) -> String {
    format!(
        "{}\nint main(int argc, char **argv) {{ {body}\nreturn 0; }}\n",
        include_str!("fixtures/prelude.h")
    )
}

/// Returns a C program for Surveillance with one of the common mistakes: `ORDER`, `MODULO`, `GREEDY` or `NONE`.
pub fn mistaken(mistake: &str) -> String {
    format!("#define {mistake}\n{}", include_str!("fixtures/mistaken.c"))
}

/// A scratch folder is one test's working folder, with its own cache and temporary folder.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        fs::create_dir(scratch.path("tmp")).unwrap();
        scratch
    }

    /// Creates a scratch folder with the single case 1 + 2 = 3.
    pub fn sums() -> Self {
        let scratch = Self::new();
        scratch.case("1", "1 2\n", "3\n");
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn files(&self, files: &[(&str, &str)]) -> &Self {
        files.iter().fold(self, |scratch, (name, content)| scratch.write(name, content))
    }

    /// Writes an executable file through a child process. If this process held the file open, even briefly,
    /// executing it could fail with `ETXTBSY`.
    pub fn executable(&self, name: &str, content: &str) -> &Self {
        self.write(format!("{name}.draft"), content)
            .shell(&format!("mv {name}.draft draft && cp draft {name} && rm draft"));
        fs::set_permissions(self.path(name), Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Self {
        self.write(format!("cases/{name}.in"), input).write(format!("cases/{name}.out"), answer)
    }

    /// Makes a zip with Python statements, in which `z` is the archive and `add` and `link` fill it.
    pub fn zip(&self, path: &str, statements: &str) -> &Self {
        self.write(path, "");
        let script = include_str!("fixtures/make_zip.py");
        Outcome::of(self.command("python3").args(["-c", script, path, statements])).exits(0);
        self
    }

    /// Copies the contents of one of the repository's folders into the scratch folder.
    pub fn copy_in(&self, folder: &str) {
        Outcome::of(
            self.command("cp").arg("-R").arg(format!("{}/{folder}/.", env!("CARGO_MANIFEST_DIR"))).arg("."),
        )
        .exits(0);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn entries(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.path("")).stdin(Stdio::null());
        command
            .env("XDG_CACHE_HOME", self.path("cache"))
            .env("TMPDIR", self.path("tmp"))
            .env("TZ", "UTC")
            .env("DOCKET", DOCKET);
        command
            .env_remove("CLICOLOR_FORCE")
            .env_remove("CLICOLOR")
            .env_remove("NO_COLOR")
            .env("TERM", "xterm");
        command
    }

    /// Runs a script, in which `$DOCKET` is the binary.
    pub fn shell(&self, script: &str) -> Outcome {
        Outcome::of(self.command("/bin/sh").args(["-c", script]))
    }

    pub fn docket(&self, arguments: &str) -> Outcome {
        Outcome::of(self.command(DOCKET).args(words(arguments)))
    }

    /// Runs `docket run`, with the report on standard output and the summary on standard error.
    pub fn judge(&self, arguments: &str) -> Outcome {
        self.docket(&format!("run --json - {arguments}"))
    }

    /// Runs `docket grade` with the report on standard output, and without the sandbox, which some machines lack.
    pub fn grade(&self, arguments: &str) -> Outcome {
        self.docket(&format!("grade --no-sandbox --json - {arguments}"))
    }

    pub fn judge_c(&self, body: &str, arguments: &str) -> Outcome {
        self.write("main.c", c(body)).judge(&format!("-s main.c {arguments}"))
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running(
            self.command(DOCKET)
                .args(words(arguments))
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

pub fn words(text: &str) -> Vec<String> {
    shlex::split(text).unwrap()
}

/// Returns a random loopback address, so that no other test takes the port while its server restarts.
pub fn own_address() -> String {
    let host = format!("127.{}.{}.{}", fastrand::u8(1..), fastrand::u8(..), fastrand::u8(1..255));
    format!("{host}:{}", fastrand::u16(10_000..30_000))
}

pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Self { code: output.status.code().unwrap(), out, err }
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no report: {self:?}"))
    }

    /// Returns one text field of every case in a run.
    pub fn column(&self, run: usize, field: &str) -> Vec<String> {
        let text = |case: &Value| case[field].as_str().unwrap().to_owned();
        self.report()["runs"][run]["cases"].as_array().unwrap().iter().map(text).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.column(0, "name")
    }

    pub fn message(&self) -> String {
        self.column(0, "message").remove(0)
    }

    /// Returns a numeric field of the first run's first case.
    pub fn figure(&self, field: &str) -> f64 {
        self.report()["runs"][0]["cases"][0][field].as_f64().unwrap()
    }

    /// Asserts the first run's verdicts, given with spaces between them.
    #[track_caller]
    pub fn gives(&self, verdicts: &str) -> &Self {
        assert_eq!(self.column(0, "verdict").join(" "), verdicts, "{}", self.err);
        self
    }

    /// Asserts each run's name, verdict and score, given with `, ` between the runs.
    #[track_caller]
    pub fn marks(&self, marks: &str) -> &Self {
        let mark = |run: &Value| {
            let [name, verdict] = ["name", "verdict"].map(|field| run[field].as_str().unwrap());
            format!("{name} {verdict} {}", run["score"].as_f64().unwrap())
        };
        let all: Vec<String> = self.report()["runs"].as_array().unwrap().iter().map(mark).collect();
        assert_eq!(all.join(", "), marks, "{}", self.err);
        self
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{self:?}");
        self
    }

    /// Asserts that standard error holds this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.err.contains(text), "no {text:?} on standard error:\n{}", self.err);
        self
    }

    /// Asserts that standard output holds this text.
    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        assert!(self.out.contains(text), "no {text:?} on standard output:\n{}", self.out);
        self
    }
}

#[track_caller]
pub fn eventually<T>(mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(Instant::now() < deadline, "waited a minute in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A sleeper is a `sleep` process whose unique duration distinguishes it from other tests' processes.
pub struct Sleeper(pub String);

impl Sleeper {
    pub fn new() -> Self {
        Self(format!("90.{:09}", fastrand::u32(..1_000_000_000)))
    }

    /// Returns C statements that start the sleeper as an orphan in its own session.
    pub fn detach(&self) -> String {
        let sleep = format!(r#"execl("/bin/sleep", "sleep", "{}", NULL);"#, self.0);
        format!("if (!fork()) {{ setsid(); if (!fork()) {sleep} _exit(0); }} wait(0); usleep(50000);")
    }

    pub fn is_alive(&self) -> bool {
        let line = format!("sleep\0{}\0", self.0);
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        processes.any(|process| {
            fs::read(process.path().join("cmdline")).is_ok_and(|theirs| theirs.ends_with(line.as_bytes()))
        })
    }
}
