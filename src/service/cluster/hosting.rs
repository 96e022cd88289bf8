//! The problems that a worker has fetched and keeps ready: the service's assignments, and those of batches.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::ensure;
use tempfile::TempDir;

use super::messages::EditionRef;
use crate::judge::remote::{Manifest, Site, Unpacked};
use crate::model::Stop;
use crate::options::RunOptions;
use crate::service::Edition;
use crate::store::Lease;
use crate::transfer::{Blob, FileSource, FileStore};

pub struct Assignment {
    pub edition: Edition,
    _folder: TempDir,
}

impl Assignment {
    pub fn fetch(
        site: &Site,
        jobs: usize,
        wanted: &EditionRef,
        source: &dyn FileSource,
        stop: Stop<'_>,
    ) -> anyhow::Result<Self> {
        let _lease = Lease::take();
        let files = FileStore::new(site.folder.clone());
        let Unpacked { problem, options, folder, .. } =
            files.value::<Manifest>(&wanted.manifest, source)?.unpack(&files, source)?;
        let options = RunOptions { secrets: site.secrets.clone(), jobs, keeps_times: true, ..options };
        let edition = Edition::new(&problem, options, wanted.submitted, stop)?;
        ensure!(
            edition.digest == wanted.edition,
            "the cases or the checker are not those that the server read; rejudge, so that it reads them again"
        );
        Ok(Self { edition, _folder: folder })
    }
}

/// This keeps what was made of each manifest, until it has not been used for a while.
pub struct Hosted<T> {
    entries: Mutex<HashMap<Blob, Entry<T>>>,
    lifetime: Duration,
}

struct Entry<T> {
    value: Arc<Mutex<Option<Arc<T>>>>,
    used: Instant,
}

impl<T> Hosted<T> {
    pub fn for_up_to(lifetime: Duration) -> Self {
        Self { entries: Mutex::default(), lifetime }
    }

    /// Calls `work` on what `fetch` makes of a manifest. After a failure it is fetched again, since it may be at fault.
    pub fn with<R>(
        &self,
        manifest: &Blob,
        fetch: impl FnOnce() -> anyhow::Result<T>,
        work: impl FnOnce(&T) -> anyhow::Result<R>,
    ) -> anyhow::Result<R> {
        let entry = {
            let mut entries = self.entries();
            let new = || Entry { value: Arc::default(), used: Instant::now() };
            let entry = entries.entry(manifest.clone()).or_insert_with(new);
            entry.used = Instant::now();
            entry.value.clone()
        };
        let mut slot = entry.lock().unwrap_or_else(PoisonError::into_inner);
        let value = slot.clone().map_or_else(|| fetch().map(Arc::new), Ok)?;
        *slot = Some(value.clone());
        drop(slot);
        work(&value).inspect_err(|_| drop(self.entries().remove(manifest)))
    }

    pub fn forget_unused(&self) {
        let unused =
            Vec::from_iter(self.entries().extract_if(|_, entry| entry.used.elapsed() >= self.lifetime));
        drop(unused);
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<Blob, Entry<T>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
