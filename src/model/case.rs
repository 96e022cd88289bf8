use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: Arc<str>,
    pub input: CaseFile,
    pub answer: Option<CaseFile>,
}

/// A case's files are known by their numbers in the suite.
#[derive(Clone, Copy, Debug)]
pub struct CaseFile(pub u32);
