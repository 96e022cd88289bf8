//! Caches finished results by content, so that grading again costs only what changed.
//!
//! There is one file for each submission under each way of judging it, and each result is added to
//! it as one line as soon as it is known. A line that does not match its digest is skipped.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::Setup;
use crate::model::{CaseResult, Digest};
use crate::options::Reuse;
use crate::program::FileStamp;
use crate::store;

pub struct ResultCache {
    folder: PathBuf,
    /// This digest covers all that a verdict depends on, but for the submission and the case.
    conditions: Digest,
    is_fresh: bool,
}

/// One submission's results are cached in this file.
pub struct ResultFile {
    path: PathBuf,
    is_fresh: bool,
}

#[derive(Default)]
pub struct CachedResults {
    pub compile_error: Option<String>,
    /// The keys are the cases' names and digests.
    pub results: HashMap<(Arc<str>, Digest), CaseResult>,
}

#[derive(Serialize, Deserialize)]
enum Line<M, R> {
    CompileError(M),
    Judged(Digest, R),
}

impl ResultCache {
    pub fn folder() -> Option<PathBuf> {
        store::folder("results")
    }

    /// `check` stands for the way in which outputs are checked, the checker's own files included.
    pub fn open(Setup { problem, options, .. }: Setup<'_>, check: Digest) -> Option<Self> {
        let folder = Self::folder()?;
        store::prune(&folder);
        let shared = options.sandbox_read.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name());
        let shared: Vec<FileStamp> = shared.flatten().map(|file| FileStamp::of(file.into_path())).collect();
        // Another build of docket may judge otherwise.
        let docket = std::env::current_exe().ok().map(FileStamp::of);
        let machine = (docket, options.is_confined(), options.workers.is_some(), shared);
        let conditions = Digest::cache_key(&(machine, check, problem.limits()));
        // Transcripts and outputs are written only by a run.
        Some(Self {
            folder,
            conditions,
            is_fresh: options.reuse == Reuse::Fresh
                || options.transcript.is_some()
                || options.saved_outputs.is_some(),
        })
    }

    pub fn file_of(&self, submission: Digest) -> ResultFile {
        let path = self.folder.join(Digest::of([self.conditions.bytes(), submission.bytes()]).to_string());
        if self.is_fresh {
            let _ = fs::remove_file(&path);
        }
        ResultFile { path, is_fresh: self.is_fresh }
    }
}

impl ResultFile {
    pub fn read(&self) -> CachedResults {
        store::mark_as_used(&self.path);
        let mut cached = CachedResults::default();
        for line in fs::read(&self.path)
            .ok()
            .filter(|_| !self.is_fresh)
            .unwrap_or_default()
            .split(|&byte| byte == b'\n')
        {
            match store::without_checksum::<Line<String, CaseResult>>(&self.path, line) {
                Some(Line::CompileError(message)) => cached.compile_error = Some(message),
                Some(Line::Judged(case, result)) => {
                    drop(cached.results.insert((result.name.clone(), case), result))
                }
                None => {}
            }
        }
        cached
    }

    pub fn add_result(&self, case: Digest, result: &CaseResult) {
        self.add(&Line::Judged(case, result));
    }

    pub fn add_compile_error(&self, message: &str) {
        self.add(&Line::CompileError(message));
    }

    /// A result that cannot be written is only judged again.
    fn add(&self, line: &Line<&str, &CaseResult>) {
        if let Some(line) = store::with_checksum(&self.path, line) {
            // The break comes first, to end a torn line.
            let bytes = [b"\n", &line[..]].concat();
            let _ = File::options()
                .create(true)
                .append(true)
                .open(&self.path)
                .and_then(|mut file| file.write_all(&bytes));
        }
    }
}
