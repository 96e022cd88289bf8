use std::path::Path;

use super::JuryFile;
use crate::content::Content;
use crate::problem::CaseSpec;

/// One input as it is put to a strategy and to the problem's own programs.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub input: JuryFile<'a>,
    pub answer: Option<&'a Content>,
    pub spec: &'a CaseSpec,
    /// Those of the terms, opened.
    pub files: &'a [(String, Content)],
    pub pass: Pass<'a>,
}

impl<'a> Task<'a> {
    pub fn named_files(&self) -> impl Iterator<Item = (&'a str, &'a Content)> + use<'a> {
        self.files.iter().map(|(name, content)| (&**name, content))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pass<'a> {
    Only,
    First,
    /// With the feedback folder as the pass before it left it.
    Later(&'a Path),
}
