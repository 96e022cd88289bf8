//! The cache of made inputs and answers. Each is the one file in its key's folder, and is named after its own digest, so
//! that damage shows. An entry appears by one rename, so several dockets share the cache without locks.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use anyhow::Context;

use crate::content::{Content, digest_of};
use crate::model::{Digest, RunError};
use crate::store::{self, UNFINISHED};

const NO_ROOM: &str = "cannot keep the cases that are made; free some space or set XDG_CACHE_HOME";

pub struct Cache(PathBuf);

#[derive(Clone)]
pub struct Stored {
    pub path: PathBuf,
    pub digest: Digest,
}

impl Stored {
    pub fn at(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self {
            digest: digest_of(&path).with_context(|| format!("cannot read {}", path.display()))?,
            path: std::path::absolute(path)?,
        })
    }

    pub fn open(&self) -> anyhow::Result<Content> {
        Content::open(&self.path).with_context(|| format!("cannot read {}", self.path.display()))
    }
}

impl Cache {
    pub fn open() -> anyhow::Result<Self> {
        let folder = store::folder(store::CASES).context(NO_ROOM)?;
        store::prune(&folder);
        Ok(Self(folder))
    }

    pub fn find(&self, key: Digest) -> Option<Stored> {
        let folder = self.0.join(key.to_string());
        let stored = Stored::at(fs::read_dir(&folder).ok()?.next()?.ok()?.path()).ok()?;
        store::mark_as_used(&folder);
        stored.path.ends_with(stored.digest.to_string()).then_some(stored)
    }

    pub fn keep(&self, key: Digest, content: &Content) -> anyhow::Result<Stored> {
        let kept = || {
            let (draft, digest) =
                (tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(&self.0)?, content.digest()?);
            io::copy(&mut content.reader(), &mut File::create(draft.path().join(digest.to_string()))?)?;
            let folder = self.0.join(key.to_string());
            // If the place is taken, another docket was quicker, or what is there has been damaged.
            if fs::rename(draft.path(), &folder).is_err() {
                if let Some(stored) = self.find(key) {
                    return Ok(stored);
                }
                fs::remove_dir_all(&folder).and_then(|()| fs::rename(draft.path(), &folder))?;
            }
            io::Result::Ok(Stored { path: folder.join(digest.to_string()), digest })
        };
        kept().context(NO_ROOM)
    }

    pub fn find_or_make(
        &self,
        key: Digest,
        make: impl FnOnce() -> Result<Content, RunError>,
    ) -> Result<Stored, RunError> {
        self.find(key).map_or_else(|| Ok(self.keep(key, &make()?)?), Ok)
    }

    /// Runs a check, unless it has passed before.
    pub fn check_once(
        &self,
        key: Digest,
        check: impl FnOnce() -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        self.find_or_make(key, || check().map(|()| Content::default())).map(drop)
    }
}
