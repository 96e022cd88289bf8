//! Caches what else a validation runs beside the suite, such as a validator on an input, or the checker on junk.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::result_cache::ResultFile;
use crate::check::Task;
use crate::content::Content;
use crate::model::{Digest, RunError};

/// A memo without a file, or a key of `None`, remembers nothing.
#[derive(Default)]
pub struct Memo {
    file: Option<ResultFile>,
    earlier: HashMap<Digest, Value>,
    reused: AtomicUsize,
}

impl Memo {
    pub(super) fn in_file(file: ResultFile) -> Self {
        Self { earlier: file.lines().into_iter().collect(), file: Some(file), reused: 0.into() }
    }

    /// Returns a key for one `kind` of run on a task, and on any output.
    pub fn key(&self, kind: &str, task: Task<'_>, output: Option<&Content>) -> Option<Digest> {
        self.file.as_ref()?;
        let Task { input, input_extensions, answer, spec, files, expected, .. } = task;
        let files = Vec::from_iter([files, &expected.files].map(|files| {
            Vec::from_iter(files.iter().map(|file| Some((&file.name, file.content.digest().ok()?))))
        }));
        let digest = |content: Option<&Content>| content.map(Content::digest).transpose().ok();
        let contents = [Some(input.content), answer, expected.errors.as_ref(), output].map(digest);
        let is_whole = contents.iter().all(Option::is_some) && files.iter().flatten().all(Option::is_some);
        let spec = serde_json::to_string(spec).ok().filter(|_| is_whole)?;
        Some(Digest::cache_key(&(kind, contents, files, input_extensions, spec)))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Option<Digest>) -> Option<T> {
        T::deserialize(self.earlier.get(&key?)?).ok().inspect(|_| _ = self.reused.fetch_add(1, Relaxed))
    }

    pub fn add(&self, key: Option<Digest>, value: &impl Serialize) {
        self.file.iter().zip(key).for_each(|(file, key)| file.add(&(key, value)));
    }

    /// An error may be the machine's, so it is not remembered.
    pub fn get_or_run<T: Serialize + DeserializeOwned>(
        &self,
        key: Option<Digest>,
        run: impl FnOnce() -> Result<T, RunError>,
    ) -> Result<T, RunError> {
        self.get(key).map_or_else(|| run().inspect(|value| self.add(key, value)), Ok)
    }

    pub fn reused(&self) -> usize {
        self.reused.load(Relaxed)
    }
}
