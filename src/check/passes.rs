//! The feedback folder of a multi-pass problem, in which a checker keeps what it likes from pass to pass.
//!
//! Each run gets a copy of what the pass before it left, so a run that is tried again starts as it did at first.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::protocol::FEEDBACK_FOLDER;
use crate::content::Content;
use crate::process::private_folder;

const NEXT_INPUT: &str = "nextpass.in";

#[derive(Debug)]
pub struct FeedbackFolder(TempDir);

impl FeedbackFolder {
    pub(super) fn after(earlier: Option<&Path>) -> io::Result<Self> {
        let folder = private_folder(&std::env::temp_dir().canonicalize()?)?;
        for entry in earlier.into_iter().flat_map(|earlier| WalkDir::new(earlier).min_depth(1)) {
            let entry = entry?;
            let copy = folder.path().join(entry.relative_path());
            if entry.file_type().is_dir() {
                fs::create_dir(copy)?;
            } else if entry.file_type().is_file() && entry.relative_path() != Path::new(NEXT_INPUT) {
                fs::copy(entry.path(), copy)?;
            }
        }
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Returns the path with the trailing slash that the protocol requires.
    pub(super) fn argument(&self) -> PathBuf {
        self.path().join("")
    }

    /// Opens only a plain file, since a link could lead out of the sandbox.
    pub(super) fn take(&self, name: &str) -> io::Result<Option<Content>> {
        let path = self.path().join(name.trim_start_matches(FEEDBACK_FOLDER));
        path.symlink_metadata().is_ok_and(|file| file.is_file()).then(|| Content::open(&path)).transpose()
    }

    pub fn next_input(&self) -> io::Result<Content> {
        self.take(NEXT_INPUT)?.ok_or(io::ErrorKind::NotFound.into())
    }
}
