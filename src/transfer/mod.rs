//! What crosses to other machines, whatever carries it: files, which are known by their digests, and jobs.
//!
//! ```text
//! sender: Offer::add ──► Blob, or a Tree of them ── in a job ──► worker: FileStore::fetch
//!         Offer::read ◄── the ranges of the files that it lacks ──┘
//! ```
//!
//! Nothing is uploaded in advance, so a file that a worker has costs only its digest.

mod file_store;
mod offer;
mod queue;
mod tree;

use serde::{Deserialize, Serialize};

use crate::model::Digest;
pub use file_store::{FileSource, FileStore};
pub use offer::Offer;
pub use queue::{Batch, Declines, Ending, Job, JobId, Roster, Workers};
pub use tree::{Tree, is_below};

/// A blob stands for a file's content.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Blob {
    /// A short text costs less to send than to ask for.
    Text(String),
    Offered {
        digest: Digest,
        length: u64,
    },
}

impl Blob {
    /// Returns how much a worker that lacks the file has to fetch.
    pub fn offered_bytes(&self) -> u64 {
        if let Self::Offered { length, .. } = self { *length } else { 0 }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Range {
    pub digest: Digest,
    pub offset: u64,
    pub length: u64,
}

#[cfg(test)]
mod tests;
