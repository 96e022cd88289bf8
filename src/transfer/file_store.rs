//! The files that a worker has fetched, each under its digest.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, ensure};
use flate2::bufread::GzDecoder;
use serde::de::DeserializeOwned;
use tempfile::{NamedTempFile, TempDir};

use super::{Blob, Range};
use crate::content::{Content, digest_of};
use crate::model::Digest;
use crate::store;

/// Each range counts as at least this many bytes, so that a request is no larger than its reply may be.
const RANGE_BYTES: u64 = 128;
const NO_ROOM: &str = "cannot keep the files that were fetched; free some space or give the worker --data";

pub trait FileSource: Sync {
    /// One call of `read` may ask for this much.
    fn max_bytes(&self) -> u64;

    /// Returns the ranges' bytes, one after another.
    fn read(&self, ranges: &[Range]) -> anyhow::Result<Vec<u8>>;
}

pub struct FileStore {
    folder: PathBuf,
    /// These files are known to be whole. The lock is held during a fetch, so that no file is fetched twice.
    checked: Mutex<HashSet<Digest>>,
}

impl FileStore {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, checked: Mutex::default() }
    }

    /// Fetches those of the files that the store lacks, many small ones in one request.
    pub fn fetch(
        &self,
        blobs: &mut dyn Iterator<Item = &Blob>,
        source: &dyn FileSource,
    ) -> anyhow::Result<()> {
        let mut checked = self.checked.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut seen, mut missing) = (HashSet::new(), VecDeque::new());
        for blob in blobs {
            if let &Blob::Offered { digest, length } = blob
                && !checked.contains(&digest)
                && seen.insert(digest)
                && !self.has_whole(digest)
            {
                missing.push_back(Range { digest, offset: 0, length });
            }
        }
        let mut draft: Option<NamedTempFile> = None;
        while !missing.is_empty() {
            let ranges = next_request(&mut missing, source.max_bytes());
            let bytes = source.read(&ranges)?;
            let mut rest = &bytes[..];
            for (index, Range { digest, length, .. }) in ranges.iter().enumerate() {
                let piece = rest.split_off(..*length as usize).context("a file came cut short")?;
                let mut file = draft.take().map_or_else(|| self.draft(), Ok).context(NO_ROOM)?;
                file.write_all(piece).context(NO_ROOM)?;
                if index + 1 == ranges.len() && missing.front().is_some_and(|next| next.offset > 0) {
                    draft = Some(file);
                    continue;
                }
                let is_whole = digest_of(file.path())? == *digest;
                ensure!(is_whole, "a file changed while it was being judged; judge it again");
                file.persist(self.path_of(*digest)).context(NO_ROOM)?;
            }
        }
        checked.extend(seen);
        Ok(())
    }

    /// Opens a file that has been fetched.
    pub fn open(&self, blob: &Blob) -> io::Result<Content> {
        match blob {
            Blob::Text(text) => Ok(Content::Bytes(text.clone().into())),
            Blob::Offered { digest, .. } => Content::open(&self.path_of(*digest)),
        }
    }

    /// Returns the path of a file that has been fetched. A text is written out for it.
    pub fn path(&self, blob: &Blob) -> io::Result<PathBuf> {
        let digest = match blob {
            Blob::Offered { digest, .. } => return Ok(self.path_of(*digest)),
            Blob::Text(text) => Digest::of_stream(text.as_bytes())?,
        };
        if !self.has_whole(digest) {
            let mut file = self.draft()?;
            io::copy(&mut self.open(blob)?.reader(), &mut file)?;
            file.persist(self.path_of(digest))?;
        }
        Ok(self.path_of(digest))
    }

    /// Fetches and reads what [`super::Offer::add_value`] offered.
    pub fn value<T: DeserializeOwned>(&self, blob: &Blob, source: &dyn FileSource) -> anyhow::Result<T> {
        self.fetch(&mut [blob].into_iter(), source)?;
        let json = io::read_to_string(GzDecoder::new(self.open(blob)?.reader()))?;
        serde_json::from_str(&json).context("cannot read the job; run the same docket on every machine")
    }

    /// Makes a folder from which the store's files can be linked.
    pub fn temp_folder(&self) -> anyhow::Result<TempDir> {
        let make =
            || tempfile::Builder::new().prefix(store::UNFINISHED).tempdir_in(store::private(&self.folder)?);
        make().context(NO_ROOM)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        fs::create_dir_all(&self.folder)?;
        tempfile::Builder::new().prefix(store::UNFINISHED).tempfile_in(&self.folder)
    }

    /// A crash of the machine may have cut a file short, so its name alone is not trusted.
    fn has_whole(&self, digest: Digest) -> bool {
        let path = self.path_of(digest);
        let is_whole = digest_of(&path).is_ok_and(|found| found == digest);
        is_whole.then(|| store::mark_as_used(&path)).is_some()
    }

    fn path_of(&self, digest: Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }
}

/// Takes as much from the front as one reply can hold. The rest of a file that is cut stays in front.
fn next_request(missing: &mut VecDeque<Range>, mut room: u64) -> Vec<Range> {
    let mut ranges = Vec::new();
    while let Some(range) = missing.pop_front() {
        let length = range.length.min(room);
        ranges.push(Range { length, ..range });
        if length < range.length {
            missing.push_front(Range {
                offset: range.offset + length,
                length: range.length - length,
                ..range
            });
        }
        room = room.saturating_sub(length.max(RANGE_BYTES));
        if room == 0 {
            break;
        }
    }
    ranges
}
