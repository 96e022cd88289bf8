use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: Arc<str>,
    /// A case that has arguments, files or a line may have no standard input.
    pub input: Option<CaseFile>,
    pub answer: Option<CaseFile>,
}

/// A case's files are known by their numbers in the suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CaseFile(pub u32);
