//! What one case brings with it beside its input and its answer. Only a package's cases bring anything.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::JuryFile;
use crate::content::Content;
use crate::model::Digest;
use crate::problem::Rule;

#[derive(Clone, Debug, Default)]
pub struct CaseSpec {
    /// For the strategy.
    pub arguments: Vec<String>,
    /// For its working folder, by their names there.
    pub files: Vec<(String, PathBuf)>,
    /// In place of the settings' own.
    pub rule: Option<Rule>,
    pub checker_args: Arguments,
    /// The one checker to ask, where there are several.
    pub only_checker: Option<String>,
    pub validator_args: Arguments,
    pub checker_score: CheckerScore,
    /// Texts to look for in what the checker tells the judges.
    pub sought: Vec<String>,
    /// Feedback shows nothing of it but its verdict.
    pub is_hidden: bool,
    /// People are shown these in place of the input and the answer, which may be for the checker alone.
    pub shown_input: Option<PathBuf>,
    pub shown_answer: Option<PathBuf>,
    /// After a failure here, the later cases whose names start with this do not count.
    pub ends: Option<String>,
}

impl CaseSpec {
    pub fn are_a_packages(&self) -> bool {
        self.checker_score != CheckerScore::Share
    }

    /// Of all that a case's result hangs on. It is the same on every machine.
    pub fn digest(&self) -> io::Result<Digest> {
        let files = self.files.iter().map(|(_, path)| Content::open(path)?.digest());
        Ok(crate::problem::identity::of_case_spec(self, &files.collect::<io::Result<Vec<_>>>()?))
    }
}

/// For some of the problem's own programs.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Arguments {
    pub for_all: Vec<String>,
    pub by_name: BTreeMap<String, Vec<String>>,
}

impl Arguments {
    pub fn of(&self, program: &Path) -> impl Iterator<Item = &String> {
        let own = self.by_name.iter().filter(move |(name, _)| is_called(program, name));
        self.for_all.iter().chain(own.flat_map(|(_, words)| words))
    }
}

/// With or without its extension.
pub fn is_called(program: &Path, name: &str) -> bool {
    [program.file_name(), program.file_stem()].contains(&Some(name.as_ref()))
}

/// What a Kattis checker's score means for a case.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CheckerScore {
    /// A number from 0 to 1.
    #[default]
    Share,
    /// Nothing.
    Ignored,
    /// That the checker is at fault: the case can only pass or fail.
    PassOrFail,
    /// Points up to these, or a share of them.
    UpTo(f64),
    /// Any number of points.
    Unbounded { is_required: bool },
}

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
