use std::path::PathBuf;
use std::time::SystemTime;

/// Enough of a file to notice, without reading it, that it has changed.
#[derive(Debug, PartialEq)]
pub struct Stamp {
    pub path: PathBuf,
    state: Option<(u64, Option<SystemTime>)>,
}

impl Stamp {
    pub fn of(path: PathBuf) -> Self {
        Self { state: path.metadata().ok().map(|file| (file.len(), file.modified().ok())), path }
    }
}
