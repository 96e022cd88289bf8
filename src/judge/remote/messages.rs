//! A batch's jobs, and the replies to them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::case::SentCase;
use crate::model::{BuildError, CaseResult, Isolation, Note};
use crate::strategy::BuildFacts;
use crate::transfer::Blob;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub manifest: Blob,
    pub strategy: Blob,
    pub(super) cases: Vec<Arc<SentCase>>,
    /// The time limit may have been derived since the manifest was made.
    pub(super) time_limit: Duration,
    pub(super) time_factor: f64,
    pub(super) keeps_outputs: bool,
    pub(super) keeps_transcripts: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub worker: Arc<str>,
    /// The worker takes this long for the fixed work in `speed`.
    pub pace: Duration,
    /// The isolation is known if the job ran any program.
    pub isolation: Option<Isolation>,
    pub build: Result<BuildFacts, BuildError>,
    /// These are for the job's first cases, in order. The worker took `elapsed` for them, after the build.
    pub results: Vec<SentResult>,
    pub elapsed: Duration,
    /// Each note comes with the cases or the strategy that it is about.
    pub notes: Vec<(Note, BTreeSet<Arc<str>>)>,
}

#[derive(Serialize, Deserialize)]
pub struct SentResult {
    pub result: CaseResult,
    /// A report leaves these out of the checker's feedback.
    pub found: Vec<String>,
    pub is_plain: bool,
    pub remark: Option<String>,
    pub output: Option<Attachment>,
    pub transcripts: Vec<Transcript>,
}

#[derive(Serialize, Deserialize)]
pub struct Transcript {
    pub path: PathBuf,
    pub content: Attachment,
}

/// An attachment is this range of the bytes that follow a reply's line of JSON.
pub type Attachment = std::ops::Range<usize>;

impl Job {
    pub fn decode(bytes: &[u8]) -> anyhow::Result<Self> {
        serde_json::from_slice(bytes).context("the job is damaged")
    }
}

impl Reply {
    pub fn encode(&self, attachments: &[u8]) -> anyhow::Result<Vec<u8>> {
        Ok([&serde_json::to_vec(self)?, &b"\n"[..], attachments].concat())
    }

    /// Returns the reply and its attachments.
    pub fn decode(bytes: &[u8]) -> anyhow::Result<(Self, &[u8])> {
        let end = memchr::memchr(b'\n', bytes).context("a worker's reply is cut short")?;
        Ok((
            serde_json::from_slice(&bytes[..end]).context("a worker's reply cannot be read")?,
            &bytes[end + 1..],
        ))
    }
}
