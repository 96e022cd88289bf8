use std::io;
use std::path::Path;

use super::JuryFile;
use crate::content::{Content, NamedContent};
use crate::problem::CaseSpec;

/// A task is one input as it is given to a strategy and to the problem's own programs.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub input: JuryFile<'a>,
    /// The name of the input's file ends like this, as in `.cnf.xz`.
    pub input_extensions: &'a str,
    pub answer: Option<&'a Content>,
    pub spec: &'a CaseSpec,
    /// The working folder starts with these files.
    pub files: &'a [NamedContent],
    pub expected: &'a Expected,
    pub pass: Pass<'a>,
}

/// A case expects these beside its standard output and its exit code.
#[derive(Default)]
pub struct Expected {
    pub errors: Option<Content>,
    pub files: Vec<NamedContent>,
}

impl Task<'_> {
    /// Returns whether anything but the standard output is judged.
    pub fn expects_more(&self) -> bool {
        self.spec.exit_code.is_some() || self.expected.errors.is_some() || !self.expected.files.is_empty()
    }

    pub fn has_binary_answer(&self) -> bool {
        let is_binary = |answer: &Content| Ok(!answer.is_utf16()? && answer.is_binary()?);
        self.spec.may_be_binary
            && self.answer.map(is_binary).is_some_and(|found: io::Result<_>| found.unwrap_or(false))
    }

    /// Returns the size of the longest text that is expected.
    pub fn longest_answer(&self) -> u64 {
        let files = self.expected.files.iter().map(|file| &file.content);
        self.answer.into_iter().chain(&self.expected.errors).chain(files).map(Content::len).max().unwrap_or(0)
    }

    /// Returns whether a message about the case must say which of its parts differed.
    pub fn has_parts_to_compare(&self) -> bool {
        let is_given_more =
            self.spec.line.is_some() || !self.spec.arguments.is_empty() || !self.files.is_empty();
        self.expects_more() || (is_given_more && self.answer.is_some())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pass<'a> {
    Only,
    First,
    /// A later pass starts from the feedback folder that the pass before it left.
    Later(&'a Path),
}
