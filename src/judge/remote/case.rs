//! An open case, as it is sent to a worker.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::check::Expected;
use crate::content::{Content, NamedContent};
use crate::judge::OpenCase;
use crate::problem::CaseSpec;
use crate::transfer::{Blob, FileStore, Offer};

#[derive(Serialize, Deserialize)]
pub struct SentCase {
    pub name: Arc<str>,
    input: Blob,
    input_extensions: String,
    answer: Option<Blob>,
    was_cleaned: bool,
    /// Most cases are a plain pair of files, and their messages stay short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    parts: Option<Box<SentParts>>,
}

#[derive(Serialize, Deserialize)]
struct SentParts {
    /// The spec has none of its paths, which mean nothing on a worker.
    spec: Option<CaseSpec>,
    shown_input: Option<Blob>,
    shown_answer: Option<Blob>,
    given: Vec<NamedBlob>,
    errors: Option<Blob>,
    written: Vec<NamedBlob>,
}

#[derive(Serialize, Deserialize)]
struct NamedBlob {
    name: String,
    blob: Blob,
}

impl SentCase {
    /// `paths` are the case's files on the disk, which need no copy if opening has not changed them.
    pub fn of(case: &OpenCase, paths: &[PathBuf], offer: &Offer) -> io::Result<Self> {
        let OpenCase { spec, files, expected, .. } = case;
        let add = |content: &Content| offer.add(content, paths);
        let named = |files: &[NamedContent]| -> io::Result<Vec<_>> {
            files
                .iter()
                .map(|file| Ok(NamedBlob { name: file.name.clone(), blob: add(&file.content)? }))
                .collect()
        };
        let parts = || {
            let mut spec = spec.as_deref().map(|spec| CaseSpec { files: Vec::new(), ..spec.clone() });
            let shown = |path: Option<PathBuf>| offer.add_file(path?).ok();
            io::Result::Ok(Box::new(SentParts {
                shown_input: spec.as_mut().and_then(|spec| shown(spec.shown_input.take())),
                shown_answer: spec.as_mut().and_then(|spec| shown(spec.shown_answer.take())),
                spec,
                given: named(files)?,
                errors: expected.errors.as_ref().map(add).transpose()?,
                written: named(&expected.files)?,
            }))
        };
        let has_parts = spec.is_some() || !files.is_empty() || case.task().expects_more();
        Ok(Self {
            name: case.name.clone(),
            input: add(&case.input)?,
            input_extensions: case.input_extensions.clone(),
            answer: case.answer.as_ref().map(add).transpose()?,
            was_cleaned: case.was_cleaned,
            parts: has_parts.then(parts).transpose()?,
        })
    }

    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let further = self.parts.iter().flat_map(|parts| {
            let files = parts.given.iter().chain(&parts.written).map(|file| &file.blob);
            files.chain(&parts.errors).chain(&parts.shown_input).chain(&parts.shown_answer)
        });
        further.chain([&self.input]).chain(&self.answer)
    }

    /// Opens the case, whose files have been fetched.
    pub fn open(&self, store: &FileStore) -> io::Result<OpenCase> {
        let open = |blob: &Option<Blob>| blob.as_ref().map(|blob| store.open(blob)).transpose();
        let mut case = OpenCase {
            name: self.name.clone(),
            input: store.open(&self.input)?,
            input_path: None,
            input_extensions: self.input_extensions.clone(),
            answer: open(&self.answer)?,
            was_cleaned: self.was_cleaned,
            spec: None,
            files: Vec::new(),
            expected: Expected::default(),
            parse_error: OnceLock::new(),
        };
        let Some(parts) = &self.parts else { return Ok(case) };
        let path = |blob: &Option<Blob>| blob.as_ref().map(|blob| store.path(blob)).transpose();
        let named = |files: &[NamedBlob]| -> io::Result<Vec<_>> {
            files
                .iter()
                .map(|file| Ok(NamedContent { name: file.name.clone(), content: store.open(&file.blob)? }))
                .collect()
        };
        let (shown_input, shown_answer) = (path(&parts.shown_input)?, path(&parts.shown_answer)?);
        case.spec = parts.spec.clone().map(|spec| CaseSpec { shown_input, shown_answer, ..spec }.into());
        case.files = named(&parts.given)?;
        case.expected = Expected { errors: open(&parts.errors)?, files: named(&parts.written)? };
        Ok(case)
    }
}
