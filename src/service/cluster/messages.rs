//! The messages between the server and its workers.

use std::sync::Arc;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use crate::model::{Digest, Report, Submitted, Verdict};
use crate::service::database::Ticket;
use crate::service::edition::Upload;

pub const JOBS: &str = "docket.jobs";
pub const RESULTS: &str = "docket.results";
pub const PROGRESS: &str = "docket.progress";
/// The server and its workers need the same version, since another might judge differently or misread the archive.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Returns an archive's name in the object store.
pub fn archive_name(server: &str, digest: Digest) -> String {
    format!("docket.kits.{server}.{digest}")
}

/// An address is the last two parts of a subject. With it, a worker can reply to a job that it cannot decode.
pub struct Address {
    pub server: String,
    pub ticket: Ticket,
}

impl Address {
    pub fn of(subject: &str) -> Option<Self> {
        let mut parts = subject.rsplit('.');
        Some(Self { ticket: Ticket(parts.next()?.into()), server: parts.next()?.into() })
    }

    pub fn subject(&self, topic: &str) -> String {
        format!("{topic}.{}.{}", self.server, self.ticket.0)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct EditionRef {
    #[serde(rename = "kit")]
    pub archive: Digest,
    /// The unpacked assignment must have this edition.
    pub edition: Digest,
    pub submitted: Option<Submitted>,
}

pub struct JobMessage {
    pub assignment: EditionRef,
    pub upload: Upload,
}

impl JobMessage {
    /// Writes a line with the version, a line of JSON with the assignment and the names, and then the file.
    pub fn encode(self) -> anyhow::Result<Vec<u8>> {
        let Upload { name, file_name, bytes } = self.upload;
        let head = format!("{VERSION}\n{}\n", serde_json::to_string(&(self.assignment, name, file_name))?);
        Ok([head.as_bytes(), &bytes].concat())
    }

    pub fn decode(job: &[u8]) -> anyhow::Result<Self> {
        let mut parts = job.splitn(3, |&byte| byte == b'\n');
        let mut part = || parts.next().context("the job is cut short");
        let version = String::from_utf8_lossy(part()?);
        ensure!(
            version == VERSION,
            "the server is docket {version:.20} and this worker is {VERSION}; run the same version on both"
        );
        let (assignment, name, file_name) = serde_json::from_slice(part()?).context("the job is damaged")?;
        Ok(Self { assignment, upload: Upload { name, file_name, bytes: part()?.into() } })
    }
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Judged {
        report: Box<Report>,
        edition: Digest,
    },
    /// Too many workers have died or fallen silent on this job.
    #[serde(rename = "Trouble")]
    JudgeError(String),
    /// This worker cannot judge the job, through no fault of the submission.
    Declined(String),
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub worker: String,
    /// These are the verdicts since the worker's last message.
    pub verdicts: Vec<CaseVerdict>,
}

/// A case's name and its verdict are sent as a JSON array.
#[derive(Serialize, Deserialize)]
pub struct CaseVerdict(pub Arc<str>, pub Verdict);
