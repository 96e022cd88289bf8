use std::sync::Arc;

/// An input and the answer that it should get.
#[derive(Clone, Debug)]
pub struct Case {
    /// Shared with the case's result in every run.
    pub name: Arc<str>,
    pub input: CaseFile,
    pub answer: Option<CaseFile>,
}

/// A file's number in its suite.
#[derive(Clone, Copy, Debug)]
pub struct CaseFile(pub u32);
