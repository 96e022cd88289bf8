//! The messages between senders and workers.

use std::sync::Arc;

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::{Digest, Report, Submitted, Verdict};
use crate::service::database::Ticket;
use crate::transfer::Blob;

pub const JOBS: &str = "docket.jobs";
pub const RESULTS: &str = "docket.results";
pub const PROGRESS: &str = "docket.progress";
pub const FILES: &str = "docket.files";
pub const ROLL: &str = "docket.roll";
pub const PRESENT: &str = "docket.present";
/// The name of a batch's sender starts with this, and a server's never does.
pub const BATCH_PREFIX: &str = "batch-";
/// A sender and its workers need the same version, since another might judge differently or misread a job.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// An address is the last two parts of a subject. With it, a worker can reply to a job that it cannot decode.
pub struct Address {
    pub sender: String,
    pub ticket: Ticket,
}

impl Address {
    pub fn of(subject: &str) -> Option<Self> {
        let mut parts = subject.rsplit('.');
        Some(Self { ticket: Ticket(parts.next()?.into()), sender: parts.next()?.into() })
    }

    pub fn is_of_a_batch(&self) -> bool {
        self.sender.starts_with(BATCH_PREFIX)
    }

    pub fn subject(&self, topic: &str) -> String {
        format!("{topic}.{}.{}", self.sender, self.ticket.0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct EditionRef {
    pub manifest: Blob,
    /// The assignment that the manifest describes must have this edition.
    pub edition: Digest,
    pub submitted: Option<Submitted>,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    /// The submitted file follows.
    Submission { assignment: EditionRef, name: String, file_name: String },
    /// One of the engine's own jobs follows.
    Batch,
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Judged(Judged),
    /// The engine's own reply follows.
    Replied,
    /// Too many workers have died or fallen silent on this job.
    Abandoned(String),
    /// This worker cannot judge the job, through no fault of the submission.
    Declined {
        worker: String,
        cause: String,
        /// If the worker lacks the submission's language, this says so to the student.
        fallback: Option<Judged>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Judged {
    pub report: Box<Report>,
    pub edition: Digest,
}

impl Work {
    pub fn encode(&self, rest: &[u8]) -> anyhow::Result<Vec<u8>> {
        encode(&format!("{VERSION}\n"), self, rest)
    }

    pub fn decode(job: &[u8]) -> anyhow::Result<(Self, &[u8])> {
        let (version, job) = first_line(job).context("the job is cut short")?;
        let version = String::from_utf8_lossy(version);
        ensure!(
            version == VERSION,
            "the job is from docket {version:.20} and this worker is {VERSION}; run the same version on both"
        );
        decode(job).context("cannot read the job; run the same docket on every machine")
    }
}

impl Outcome {
    pub fn encode(&self, rest: &[u8]) -> anyhow::Result<Vec<u8>> {
        encode("", self, rest)
    }

    pub fn decode(result: &[u8]) -> anyhow::Result<(Self, &[u8])> {
        decode(result).context("a worker's result cannot be read; run the same docket on every machine")
    }
}

/// A message has a line of JSON, and then any bytes.
fn encode(start: &str, head: &impl Serialize, rest: &[u8]) -> anyhow::Result<Vec<u8>> {
    Ok([start.as_bytes(), &serde_json::to_vec(head)?, b"\n", rest].concat())
}

fn decode<T: DeserializeOwned>(message: &[u8]) -> anyhow::Result<(T, &[u8])> {
    let (head, rest) = first_line(message).unwrap_or((message, &[]));
    Ok((serde_json::from_slice(head)?, rest))
}

fn first_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(b'\n', bytes).map(|end| (&bytes[..end], &bytes[end + 1..]))
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub worker: String,
    /// These are a submission's verdicts since the worker's last message.
    pub verdicts: Vec<CaseVerdict>,
}

/// A case's name and its verdict are sent as a JSON array.
#[derive(Serialize, Deserialize)]
pub struct CaseVerdict(pub Arc<str>, pub Verdict);

/// A worker answers the roll with this.
#[derive(Serialize, Deserialize)]
pub struct Present {
    pub worker: String,
    pub jobs: usize,
}
