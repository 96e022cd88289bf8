//! Starts a real server, worker or NATS in a scratch folder, and provides a client for the server.

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::*;

pub const ADMIN: &str = "the-administrators-own-token";

/// A daemon is a background process whose output goes to a log file.
pub struct Daemon {
    process: Running,
    log: tempfile::TempPath,
}

impl Daemon {
    pub fn start(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let out = || Stdio::from(File::options().append(true).open(&log).unwrap());
        Self { process: Running(command.stdout(out()).stderr(out()).spawn().unwrap()), log }
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Waits until `words` appear in the log, and returns the rest of that line.
    #[track_caller]
    pub fn wait_for(&mut self, words: &str) -> String {
        eventually(|| {
            let (ending, log) = (self.process.0.try_wait().unwrap(), self.log());
            let rest = log.split_once(words).and_then(|(_, rest)| Some(rest.split_once('\n')?.0.to_owned()));
            assert!(rest.is_some() || ending.is_none(), "it ended without {words:?}:\n{log}");
            rest
        })
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.process.0)
    }

    /// Sends SIGTERM to the process, and returns its exit code.
    pub fn terminate(&mut self) -> Option<i32> {
        kill_process(self.pid(), Signal::TERM).unwrap();
        self.wait()
    }

    /// Waits for the process to end, and returns its exit code.
    pub fn wait(&mut self) -> Option<i32> {
        eventually(|| self.process.0.try_wait().unwrap()).code()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

impl Scratch {
    pub fn serve(&self, arguments: &str) -> Server {
        Server::start(self.command(DOCKET).env("DOCKET_TOKEN", ADMIN), arguments)
    }

    /// Writes an assignment of the course in the folder `course`, whose two cases are sums.
    pub fn assignment(&self, name: &str, settings: &str) -> &Self {
        let files = [
            ("open/1.in", "1 2\n"),
            ("open/1.out", "3\n"),
            ("covert/1.in", "8642 1\n"),
            ("covert/1.out", "8643\n"),
        ];
        files.iter().for_each(|(path, text)| _ = self.write(format!("course/{name}/cases/{path}"), text));
        self.write(format!("course/{name}/config.toml"), settings)
    }

    /// Starts a worker in this scratch folder, which should hold none of the server's files.
    pub fn worker(&self, nats: &str, arguments: &str) -> Daemon {
        let mut worker =
            Daemon::start(self.command(DOCKET).args(["worker", "--nats", nats]).args(words(arguments)));
        worker.wait_for("started");
        worker
    }

    pub fn nats(&self, address: &str, arguments: &str) -> Daemon {
        let (host, port) = address.split_once(':').unwrap();
        let path = std::env::var("PATH").unwrap() + ":/usr/sbin";
        let mut command = self.command("nats-server");
        command.env("PATH", path).args(["-js", "-sd", "nats", "-a", host, "-p", port]).args(words(arguments));
        let mut nats = Daemon::start(&mut command);
        nats.wait_for("Server is ready");
        nats
    }
}

pub struct Server {
    pub daemon: Daemon,
    /// This client uses the administrator's token.
    pub api: Api,
}

impl Server {
    pub fn start(command: &mut Command, arguments: &str) -> Self {
        command.arg("serve").args(words(arguments));
        if !arguments.contains("--listen") {
            command.args(["--listen", "127.0.0.1:0"]);
        }
        let mut daemon = Daemon::start(command);
        let api = Api::new(daemon.wait_for("listening on "));
        Self { daemon, api }
    }
}

impl std::ops::Deref for Server {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

#[derive(Clone)]
pub struct Api {
    pub url: String,
    token: Option<String>,
    agent: ureq::Agent,
}

#[derive(Debug)]
pub struct Reply {
    /// The HTTP status is 0 if the server did not answer.
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub text: String,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn is(&self, status: u16, words: &str) -> &Self {
        assert!(self.status == status && self.text.contains(words), "not {status} with {words:?}: {self:?}");
        self
    }

    #[track_caller]
    pub fn id(&self) -> i64 {
        self.is(202, "").json()["id"].as_i64().unwrap()
    }
}

pub const FORM: (&str, &str) = ("content-type", "multipart/form-data; boundary=the-edge");

pub fn form(name: &str, file_name: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    let part = "--the-edge\r\nContent-Disposition: form-data; name=";
    let head = format!("{part}\"name\"\r\n\r\n{name}\r\n{part}\"file\"; filename=\"{file_name}\"\r\n\r\n");
    [head.as_bytes(), content.as_ref(), b"\r\n--the-edge--\r\n"].concat()
}

impl Api {
    pub fn new(url: String) -> Self {
        let settings = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let settings =
            settings.max_idle_age(Duration::from_secs(2)).timeout_global(Some(Duration::from_secs(60)));
        Self { url, token: Some(ADMIN.to_owned()), agent: settings.build().into() }
    }

    pub fn with(&self, token: Option<&str>) -> Self {
        Self { token: token.map(str::to_owned), ..self.clone() }
    }

    /// Issues a new token for the student `name`, and returns a client that uses it.
    pub fn student(&self, name: &str) -> Self {
        self.with(
            self.call("PUT", &format!("/api/tokens/{name}"), &[], b"").json()["tokens"][0]["token"].as_str(),
        )
    }

    pub fn token(&self) -> &str {
        self.token.as_ref().unwrap()
    }

    pub fn call(&self, method: &str, route: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
        let mut request = ureq::http::Request::builder().method(method).uri(format!("{}{route}", self.url));
        let bearer = self.token.as_ref().map(|token| format!("Bearer {token}"));
        for (name, value) in
            headers.iter().copied().chain(bearer.as_deref().map(|bearer| ("authorization", bearer)))
        {
            request = request.header(name, value);
        }
        let reply = self.agent.run(request.body(body).unwrap()).and_then(|reply| {
            let (head, mut body) = reply.into_parts();
            let text =
                String::from_utf8_lossy(&body.with_config().limit(1 << 30).read_to_vec()?).into_owned();
            Ok(Reply { status: head.status.as_u16(), headers: head.headers, text })
        });
        reply.unwrap_or_else(|error| Reply {
            status: 0,
            headers: Default::default(),
            text: error.to_string(),
        })
    }

    pub fn get(&self, route: &str) -> Reply {
        self.call("GET", route, &[], b"")
    }

    pub fn post(&self, route: &str, body: &str) -> Reply {
        self.call("POST", route, &[], body.as_bytes())
    }

    pub fn put(&self, route: &str, body: Value) -> Reply {
        self.call("PUT", route, &[], body.to_string().as_bytes())
    }

    pub fn assistant(&self, name: &str) -> Self {
        self.with(self.post("/api/tokens?assistants=true", name).json()["tokens"][0]["token"].as_str())
    }

    /// Submits a Python program to one of a course's assignments.
    pub fn submit_to(&self, assignment: &str, name: &str, source: &str) -> Reply {
        self.call(
            "POST",
            &format!("/api/assignments/{assignment}/submissions"),
            &[FORM],
            &form(name, "main.py", source),
        )
    }

    #[track_caller]
    pub fn judged_in(&self, assignment: &str, name: &str, source: &str) -> Value {
        self.when(self.submit_to(assignment, name, source).id(), "done")
    }

    /// Returns a course's gradebook, with its rows joined with spaces.
    #[track_caller]
    pub fn course_gradebook(&self) -> String {
        Vec::from_iter(self.get("/api/gradebook.csv").is(200, "").text.trim_start_matches('\u{feff}').lines())
            .join(" ")
    }

    pub fn submit(&self, name: &str, file_name: &str, content: impl AsRef<[u8]>) -> Reply {
        self.call("POST", "/api/submissions", &[FORM], &form(name, file_name, content))
    }

    pub fn submit_once(&self, key: &str, name: &str, file_name: &str, content: &str) -> Reply {
        self.call(
            "POST",
            "/api/submissions",
            &[FORM, ("idempotency-key", key)],
            &form(name, file_name, content),
        )
    }

    #[track_caller]
    pub fn submission(&self, id: i64) -> Value {
        self.get(&format!("/api/submissions/{id}")).is(200, "").json()
    }

    #[track_caller]
    pub fn when(&self, id: i64, status: &str) -> Value {
        eventually(|| {
            // The pause keeps the polling within a student's rate limit.
            std::thread::sleep(Duration::from_millis(45));
            Some(self.submission(id)).filter(|submission| submission["status"] == status)
        })
    }

    #[track_caller]
    pub fn verdict(&self, id: i64) -> String {
        self.when(id, "done")["run"]["verdict"].as_str().unwrap().to_owned()
    }

    /// Submits a Python program, and waits until it has been judged.
    #[track_caller]
    pub fn judged(&self, name: &str, source: &str) -> Value {
        self.when(self.submit(name, "main.py", source).id(), "done")
    }

    /// Returns the submissions from every page of the listing.
    pub fn all(&self) -> Vec<Value> {
        let (mut all, mut next) = (Vec::new(), Some("/api/submissions?limit=7".to_owned()));
        while let Some(route) = next {
            let page = self.get(&route).is(200, "").json();
            all.extend(page["submissions"].as_array().unwrap().clone());
            next = page["next"].as_str().map(str::to_owned);
        }
        all
    }

    /// Returns the gradebook's rows, joined with spaces.
    #[track_caller]
    pub fn gradebook(&self, query: &str) -> String {
        let sheet = self
            .get(&format!("/api/gradebook.csv?{query}"))
            .is(200, "\u{feff}name,verdict,score")
            .text
            .clone();
        sheet.lines().skip(1).collect::<Vec<_>>().join(" ")
    }
}

/// Returns the time so many hours from now.
pub fn in_hours(hours: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(hours)).to_string()
}

/// Returns a correct Python program that sleeps before it answers.
pub fn slow(seconds: f64) -> String {
    format!("import time; time.sleep({seconds})\n{SUM_PY}")
}
