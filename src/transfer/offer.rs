//! The files that a sender lets its workers fetch.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;

use super::{Blob, Range};
use crate::content::Content;
use crate::model::Digest;

const LONGEST_TEXT: usize = 128;

pub struct Offer {
    places: Mutex<HashMap<Digest, Place>>,
    /// This file has the contents that are short, or that lie nowhere else as they are.
    spool: File,
}

#[derive(Clone)]
enum Place {
    File(PathBuf),
    Spool { offset: u64 },
}

impl Offer {
    pub fn new() -> anyhow::Result<Self> {
        let spool =
            tempfile::tempfile().context("cannot make a temporary file; free some space or set TMPDIR")?;
        Ok(Self { places: Mutex::default(), spool })
    }

    /// Offers a content. If it is the file at one of `paths`, it is read from there and not copied.
    pub fn add(&self, content: &Content, paths: &[PathBuf]) -> io::Result<Blob> {
        if let Content::Bytes(bytes) = content
            && bytes.len() <= LONGEST_TEXT
            && let Ok(text) = str::from_utf8(bytes)
        {
            return Ok(Blob::Text(text.to_owned()));
        }
        let digest = content.digest()?;
        if let Entry::Vacant(entry) = self.places().entry(digest) {
            entry.insert(match paths.iter().find(|path| is_at(content, path)) {
                Some(path) => Place::File(path.clone()),
                None => {
                    let offset = (&self.spool).stream_position()?;
                    io::copy(&mut content.reader(), &mut &self.spool)?;
                    Place::Spool { offset }
                }
            });
        }
        Ok(Blob::Offered { digest, length: content.len() })
    }

    pub fn add_file(&self, path: PathBuf) -> anyhow::Result<Blob> {
        let added = Content::open(&path).and_then(|content| self.add(&content, std::slice::from_ref(&path)));
        added.with_context(|| format!("cannot send {} to the workers", path.display()))
    }

    /// Offers a value as gzipped JSON, which [`super::FileStore::value`] reads.
    pub fn add_value(&self, value: &impl Serialize) -> anyhow::Result<Blob> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&serde_json::to_vec(value)?)?;
        Ok(self.add(&Content::Bytes(encoder.finish()?), &[])?)
    }

    /// Returns `None` for a file that is not on offer. The worker finds out if a file has changed, by its digest.
    pub fn read(&self, Range { digest, offset, length }: Range) -> Option<Vec<u8>> {
        let place = self.places().get(&digest)?.clone();
        let mut bytes = vec![0; length as usize];
        let _ = match place {
            Place::File(path) => File::open(path).and_then(|file| file.read_exact_at(&mut bytes, offset)),
            Place::Spool { offset: start } => {
                self.spool.read_exact_at(&mut bytes, start.checked_add(offset)?)
            }
        };
        Some(bytes)
    }

    fn places(&self) -> MutexGuard<'_, HashMap<Digest, Place>> {
        self.places.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_at(content: &Content, path: &Path) -> bool {
    let Content::File { file, .. } = content else { return false };
    let both = file.metadata().ok().zip(path.metadata().ok());
    both.is_some_and(|(open, named)| open.dev() == named.dev() && open.ino() == named.ino())
}
