use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A stamp holds enough of a file's metadata to notice, without reading the file, that it has changed.
#[derive(PartialEq, serde::Serialize)]
pub struct FileStamp {
    path: OsString,
    size_and_time: Option<SizeAndTime>,
}

#[derive(PartialEq, serde::Serialize)]
struct SizeAndTime {
    size: u64,
    seconds: i64,
    nanoseconds: i64,
}

impl FileStamp {
    pub fn of(path: PathBuf) -> Self {
        let size_and_time = path.metadata().ok().map(|file| SizeAndTime {
            size: file.len(),
            seconds: file.mtime(),
            nanoseconds: file.mtime_nsec(),
        });
        Self { path: path.into(), size_and_time }
    }

    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }
}
