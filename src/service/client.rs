//! The HTTP client that `docket submit` uses.

use std::io::{Cursor, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::http::{Response, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::{SubmissionView, Token};
use crate::bundle::{Bundle, Entry};
use crate::content::Content;
use crate::model::{MIB, Size, Status, did_you_mean};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A request is made up to this many times, a second apart.
const TRIES: u32 = 30;
const MAX_REPLY_BYTES: u64 = 1024 * MIB;
const MAX_FILES: usize = 200_000;

pub struct Client {
    agent: Agent,
    server: String,
    token: Token,
}

#[derive(Deserialize)]
struct UploadRules {
    upload_limit: u64,
    #[serde(default)]
    course: bool,
}

#[derive(Deserialize)]
struct Listing {
    assignments: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
}

#[derive(Deserialize)]
struct Receipt {
    id: i64,
}

#[derive(Deserialize)]
struct ErrorBody {
    error: String,
}

impl Client {
    pub fn new(server: &str, token: Token) -> anyhow::Result<Self> {
        let server = server.trim().trim_end_matches('/').to_owned();
        let uri = server.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.with_context(|| {
            format!("`{server}` is not a server's address; give one like https://judge.example.org")
        })?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
        #[expect(deprecated, reason = "its successor needs a C library that takes minutes to build")]
        let _ = async_nats::rustls::crypto::ring::default_provider().install_default();
        let settings = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(2 * CONNECT_TIMEOUT))
            .timeout_global(Some(Duration::from_hours(1)));
        Ok(Self { agent: settings.build().into(), server, token })
    }

    /// Uploads a file, or a folder as a zip. All tries share one idempotency key, so the server keeps one submission.
    pub fn submit(
        &self,
        path: &Path,
        assignment: Option<&str>,
        name: Option<&str>,
        status: Status<'_>,
    ) -> anyhow::Result<i64> {
        // A mistyped address should not take half a minute to show.
        let UploadRules { upload_limit, course } = self.call(3, status, || self.get("me"))?;
        ensure!(course || assignment.is_none(), "this server has only one problem; drop --assignment");
        let route = if course { self.route_of(assignment, status)? } else { "submissions".to_owned() };
        let Attachment { file_name, bytes } =
            attach(path, upload_limit).with_context(|| format!("cannot submit {}", path.display()))?;
        let (key, boundary) = (Token::random()?, Token::random()?);
        let part = format!("--{}\r\nContent-Disposition: form-data; name=", boundary.reveal());
        let named = name.map(|name| format!("{part}\"name\"\r\n\r\n{name}\r\n")).unwrap_or_default();
        let file_name = file_name.replace(|c: char| c.is_control() || c == '"' || c == '\\', "_");
        let head = format!("{named}{part}\"file\"; filename=\"{file_name}\"\r\n\r\n");
        let form =
            [head.as_bytes(), &bytes, format!("\r\n--{}--\r\n", boundary.reveal()).as_bytes()].concat();
        let send = || {
            self.agent
                .post(format!("{}/api/{route}", self.server))
                .header(header::AUTHORIZATION, self.bearer())
                .header("idempotency-key", key.reveal())
                .content_type(format!("multipart/form-data; boundary={}", boundary.reveal()))
                .send(&form)
        };
        self.call(TRIES, status, send).map(|Receipt { id }| id)
    }

    /// Returns the route that takes an assignment's submissions. It never guesses which is meant.
    fn route_of(&self, assignment: Option<&str>, status: Status<'_>) -> anyhow::Result<String> {
        let Listing { assignments } = self.call(3, status, || self.get("assignments"))?;
        let names = Vec::from_iter(assignments.iter().map(|listed| &*listed.name));
        ensure!(!names.is_empty(), "no assignment is open");
        let name = assignment.with_context(|| format!("give --assignment one of {}", names.join(", ")))?;
        ensure!(
            names.contains(&name),
            "no assignment called `{name}` is open; {}",
            did_you_mean(name, names)
        );
        Ok(format!("assignments/{}/submissions", utf8_percent_encode(name, NON_ALPHANUMERIC)))
    }

    pub fn submission(&self, id: i64, status: Status<'_>) -> anyhow::Result<SubmissionView> {
        self.call(TRIES, status, || self.get(&format!("submissions/{id}")))
    }

    fn get(&self, route: &str) -> Result<Response<Body>, ureq::Error> {
        let url = format!("{}/api/{route}", self.server);
        self.agent.get(url).header(header::AUTHORIZATION, self.bearer()).call()
    }

    fn bearer(&self) -> String {
        format!("Bearer {}", self.token.reveal())
    }

    /// Sends a request and parses its reply. It retries while the server is busy or restarting.
    fn call<T: DeserializeOwned>(
        &self,
        tries: u32,
        show_status: Status<'_>,
        request: impl Fn() -> Result<Response<Body>, ureq::Error>,
    ) -> anyhow::Result<T> {
        let mut tries = 1..tries;
        loop {
            let reply = request().and_then(|reply| {
                Ok((reply.status(), reply.into_body().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?))
            });
            let (error, is_transient) = match reply {
                Ok((status, body)) if status.is_success() => {
                    return serde_json::from_slice(&body).with_context(|| {
                        format!("{} does not answer as docket does; check --server", self.server)
                    });
                }
                Ok((status, body)) => {
                    let message = serde_json::from_slice(&body).map(|ErrorBody { error }| error);
                    let message = message
                        .unwrap_or_else(|_| format!("{} answers {status}; check --server", self.server));
                    (anyhow!(message), matches!(status.as_u16(), 429 | 502..=504))
                }
                Err(error) => (anyhow!("cannot reach {}: {error}; check --server", self.server), true),
            };
            if !is_transient || tries.next().is_none() {
                return Err(error);
            }
            show_status(format!("Waiting: {}", crate::model::printable(&error.to_string())));
            std::thread::sleep(Duration::from_secs(1));
        }
    }
}

struct Attachment {
    file_name: String,
    bytes: Vec<u8>,
}

fn attach(path: &Path, limit: u64) -> anyhow::Result<Attachment> {
    let name = path.canonicalize()?.file_name().unwrap_or("work".as_ref()).to_string_lossy().into_owned();
    let too_large = || format!("it is larger than {}, the most that the server takes", Size(limit));
    if !path.is_dir() {
        let content = Content::open(path)?;
        ensure!(content.len() <= limit, too_large());
        let file_name = path.file_name().map_or(name, |own| own.to_string_lossy().into());
        return Ok(Attachment { file_name, bytes: content.bytes()?.into() });
    }
    let to_error = |error| anyhow!("{error}");
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let files = Bundle::gather(Entry::all_in(path)?, MAX_FILES, &|_| true).map_err(to_error)?.files;
    for file in files.iter().filter(|file| file.refusal().is_none()) {
        zip.start_file(&file.name, zip::write::SimpleFileOptions::default())?;
        zip.write_all(&file.open(1024 * MIB).map_err(to_error)?.bytes()?)?;
        ensure!(zip.get_ref().is_none_or(|written| written.position() <= limit), too_large());
    }
    Ok(Attachment { file_name: name + ".zip", bytes: zip.finish()?.into_inner() })
}
