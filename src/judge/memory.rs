//! Finished results, kept by content, so that grading again costs only what changed.
//!
//! There is one file for each submission under each way of judging it, and each result is added to
//! it as one line as soon as it is known. A line that does not match its digest is passed over.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::config::{Reuse, Settings};
use crate::model::{CaseResult, Digest};
use crate::program::Stamp;
use crate::store;

pub struct Memory {
    folder: PathBuf,
    /// Of everything but the submission and the case that a verdict hangs on.
    conditions: Digest,
    is_fresh: bool,
}

/// What is kept of one submission.
pub struct Shelf(PathBuf);

#[derive(Default)]
pub struct Recalled {
    /// The compiler's words, if it refused the source.
    pub rejection: Option<String>,
    /// By the case's name and digest.
    pub results: HashMap<(Arc<str>, Digest), CaseResult>,
}

#[derive(Serialize, Deserialize)]
enum Line<W, R> {
    Rejected(W),
    Judged(Digest, R),
}

impl Memory {
    pub fn folder() -> Option<PathBuf> {
        store::folder("results")
    }

    /// `check` stands for the way in which outputs are checked, the checker's own files included.
    pub fn open(settings: &Settings, check: Digest) -> Option<Self> {
        let folder = Self::folder()?;
        store::prune(&folder);
        let shared = settings.sandbox_read.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name());
        let shared: Vec<Stamp> = shared.flatten().map(|file| Stamp::of(file.into_path())).collect();
        // Another docket may judge otherwise.
        let docket = std::env::current_exe().ok().map(Stamp::of);
        let conditions = Digest::cache_key(&(docket, check, settings.limits, settings.is_confined(), shared));
        // A transcript is written only by a run.
        let is_fresh = settings.reuse == Reuse::Fresh || settings.check.transcript.is_some();
        Some(Self { folder, conditions, is_fresh })
    }

    pub fn shelf(&self, submission: Digest) -> (Shelf, Recalled) {
        let path = self.folder.join(Digest::of([self.conditions.bytes(), submission.bytes()]).to_string());
        if self.is_fresh {
            let _ = fs::remove_file(&path);
            return (Shelf(path), Recalled::default());
        }
        store::mark_as_used(&path);
        let mut recalled = Recalled::default();
        for line in fs::read(&path).unwrap_or_default().split(|&byte| byte == b'\n') {
            match store::unsealed::<Line<String, CaseResult>>(&path, line) {
                Some(Line::Rejected(words)) => recalled.rejection = Some(words),
                Some(Line::Judged(case, result)) => {
                    drop(recalled.results.insert((result.name.clone(), case), result))
                }
                None => {}
            }
        }
        (Shelf(path), recalled)
    }
}

impl Shelf {
    pub fn keep(&self, case: Digest, result: &CaseResult) {
        self.add(&Line::Judged(case, result));
    }

    pub fn keep_rejection(&self, words: &str) {
        self.add(&Line::Rejected(words));
    }

    /// What cannot be kept is only judged again.
    fn add(&self, line: &Line<&str, &CaseResult>) {
        if let Some(line) = store::sealed(&self.0, line) {
            // The break comes first, to end a torn line.
            let bytes = [b"\n", &line[..]].concat();
            let _ = File::options()
                .create(true)
                .append(true)
                .open(&self.0)
                .and_then(|mut file| file.write_all(&bytes));
        }
    }
}
