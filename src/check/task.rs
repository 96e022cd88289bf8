use std::path::Path;

use super::JuryFile;
use crate::content::{Content, NamedContent};
use crate::problem::CaseSpec;

/// A task is one input as it is given to a strategy and to the problem's own programs.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub input: JuryFile<'a>,
    pub answer: Option<&'a Content>,
    pub spec: &'a CaseSpec,
    /// These are the files that `spec` lists, opened.
    pub files: &'a [NamedContent],
    pub pass: Pass<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pass<'a> {
    Only,
    First,
    /// A later pass starts from the feedback folder that the pass before it left.
    Later(&'a Path),
}
