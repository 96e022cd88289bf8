use std::path::PathBuf;
use std::sync::Arc;

/// An input and the answer that it should get.
#[derive(Clone, Debug)]
pub struct Case {
    /// Shared with the case's result in every run.
    pub name: Arc<str>,
    pub input: CaseFile,
    pub answer: Option<CaseFile>,
}

#[derive(Clone, Debug)]
pub struct CaseFile {
    /// For a file in an archive, this leads through the archive as if it were a folder.
    pub path: PathBuf,
    /// Its index in the archive, if it is in one.
    pub entry: Option<u32>,
}
