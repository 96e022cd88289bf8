//! What the server and its workers say to each other.

use std::sync::Arc;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use crate::grade::Submitted;
use crate::model::{Digest, Report, Verdict};
use crate::service::assignment::Upload;
use crate::service::database::Ticket;

pub const JOBS: &str = "docket.jobs";
pub const RESULTS: &str = "docket.results";
pub const PROGRESS: &str = "docket.progress";
/// Another version might judge otherwise, or misread the kit.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// In the object store.
pub fn kit_name(server: &str, digest: Digest) -> String {
    format!("docket.kits.{server}.{digest}")
}

/// The last two parts of a subject. A worker can answer a job by them without opening it.
pub struct Address {
    pub server: String,
    pub ticket: Ticket,
}

impl Address {
    pub fn of(subject: &str) -> Option<Self> {
        let mut parts = subject.rsplit('.');
        Some(Self { ticket: Ticket(parts.next()?.into()), server: parts.next()?.into() })
    }

    pub fn under(&self, topic: &str) -> String {
        format!("{topic}.{}.{}", self.server, self.ticket.0)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Order {
    pub kit: Digest,
    /// What the worker must find in the kit.
    pub edition: Digest,
    pub submitted: Option<Submitted>,
}

impl Order {
    /// A line with the version, one with the order and the names, and then the file.
    pub fn wrap(&self, Upload { name, file_name, bytes }: Upload) -> anyhow::Result<Vec<u8>> {
        let head = format!("{VERSION}\n{}\n", serde_json::to_string(&(self, name, file_name))?);
        Ok([head.as_bytes(), &bytes].concat())
    }

    pub fn unwrap(job: &[u8]) -> anyhow::Result<(Self, Upload)> {
        let mut parts = job.splitn(3, |&byte| byte == b'\n');
        let mut part = || parts.next().context("the job is cut short");
        let version = String::from_utf8_lossy(part()?);
        ensure!(
            version == VERSION,
            "the server is docket {version:.20} and this worker is {VERSION}; run the same version on both"
        );
        let (order, name, file_name) = serde_json::from_slice(part()?).context("the job is damaged")?;
        Ok((order, Upload { name, file_name, bytes: part()?.into() }))
    }
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Judged {
        report: Box<Report>,
        edition: Digest,
    },
    /// It has been too much for every worker.
    #[serde(rename = "Trouble")]
    JudgeError(String),
    /// This worker cannot judge it, through no fault of the submission's.
    Declined(String),
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub worker: String,
    /// Those since its last message.
    pub verdicts: Vec<(Arc<str>, Verdict)>,
}
