use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A stamp holds enough of a file's metadata to notice, without reading the file, that it has changed.
#[derive(PartialEq, serde::Serialize)]
pub struct FileStamp {
    path: OsString,
    size_and_time: Option<(u64, i64, i64)>,
}

impl FileStamp {
    pub fn of(path: PathBuf) -> Self {
        let size_and_time = path.metadata().ok().map(|file| (file.len(), file.mtime(), file.mtime_nsec()));
        Self { path: path.into(), size_and_time }
    }

    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }
}
