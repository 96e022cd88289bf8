//! Caches finished results by content, so that grading or validating again costs only what changed.
//!
//! There is one file for each program under each way of judging it, and each result is added to
//! it as one line as soon as it is known. A line that does not match its digest is skipped.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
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

/// One program's results are cached in this file.
pub struct ResultFile {
    path: PathBuf,
    is_fresh: bool,
}

#[derive(Default)]
pub struct CachedResults {
    pub compile_error: Option<String>,
    results: HashMap<Digest, Vec<Cached>>,
}

/// A result holds for the terms on which it was judged.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Terms {
    /// The key covers the case's name and all that it has.
    pub case: Digest,
    /// The limit is the problem's, which may have been derived since the run began.
    pub time_limit: Duration,
    pub time_factor: f64,
}

#[derive(Serialize, Deserialize)]
struct Cached {
    terms: Terms,
    result: CaseResult,
    /// A report leaves these out of the checker's feedback.
    found: Vec<String>,
}

#[derive(Serialize, Deserialize)]
enum Line {
    CompileError(String),
    Judged(Box<Cached>),
}

impl CachedResults {
    /// A run that was allowed further past its limit says all that a shorter one would.
    pub fn get(&self, wanted: Terms) -> Option<CaseResult> {
        let fits = |cached: &&Cached| {
            cached.terms.time_limit == wanted.time_limit && cached.terms.time_factor >= wanted.time_factor
        };
        let Cached { result, found, .. } = self.results.get(&wanted.case)?.iter().rfind(fits)?;
        let mut result = CaseResult { reused: true, ..result.clone() };
        result.checker.iter_mut().for_each(|feedback| feedback.found.clone_from(found));
        Some(result)
    }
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
        let mut cached = CachedResults::default();
        for line in self.lines() {
            match line {
                Line::CompileError(message) => cached.compile_error = Some(message),
                Line::Judged(one) => cached.results.entry(one.terms.case).or_default().push(*one),
            }
        }
        cached
    }

    pub fn add_result(&self, terms: Terms, result: &CaseResult) {
        let found = result.checker.iter().flat_map(|feedback| feedback.found.clone()).collect();
        self.add(&Line::Judged(Cached { terms, result: result.clone(), found }.into()));
    }

    pub fn add_compile_error(&self, message: &str) {
        self.add(&Line::CompileError(message.to_owned()));
    }

    pub(super) fn lines<T: DeserializeOwned>(&self) -> Vec<T> {
        store::mark_as_used(&self.path);
        let text = fs::read(&self.path).ok().filter(|_| !self.is_fresh).unwrap_or_default();
        text.split(|&byte| byte == b'\n')
            .filter_map(|line| store::without_checksum(&self.path, line))
            .collect()
    }

    /// A result that cannot be written is only judged again.
    pub(super) fn add(&self, line: &impl Serialize) {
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
