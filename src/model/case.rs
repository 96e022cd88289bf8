use std::path::PathBuf;
use std::sync::Arc;

/// An input and the answer that it should get.
#[derive(Clone, Debug)]
pub struct Case {
    /// Shared with the case's result in every run.
    pub name: Arc<str>,
    pub input: PathBuf,
    /// Where the answer should be. It may be absent, which judging the case reports.
    pub answer: PathBuf,
}
