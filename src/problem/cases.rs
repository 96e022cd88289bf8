//! Where a problem's cases are, and what each brings beside its input and its answer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, io};

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::{Description, MadeCase, Rule};
use crate::model::{Group, Note, serde_as_text};

pub const CASE_EXTENSIONS: [&str; 3] = ["in", "out", "ans"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Cases {
    /// The folder or the archive has this path, as the user gave it. Under unit tests, it is the model solution's.
    pub path: PathBuf,
    /// A copy of the suite keeps here the name that the folder had.
    pub original_name: Option<String>,
    pub layout: Layout,
    /// If set, the user has said what inputs are called and nothing of answers, so a checker may do without them.
    pub may_lack_answers: bool,
    /// Without a list, the cases are searched for by their layout.
    pub list: Option<CaseList>,
    pub description: Description,
    /// These are the described cases that have been made for this run.
    pub made: Vec<MadeCase>,
}

impl Cases {
    /// Returns the canonical path. A package inside a contest's zip has that of the zip.
    pub fn real_path(&self) -> io::Result<PathBuf> {
        let zip = self.list.as_ref().and_then(|_| self.path.ancestors().find(|path| path.is_file()));
        let real = zip.unwrap_or(&self.path).canonicalize();
        // A suite that is only described need not have a folder yet.
        real.or_else(|error| {
            if self.description.recipes.is_empty() { Err(error) } else { std::path::absolute(&self.path) }
        })
    }

    /// Returns the folder that the paths of inputs and answers start from.
    pub fn folder(&self) -> &Path {
        self.list.as_ref().map_or(&self.path, |list| &list.folder)
    }

    /// Returns the name by which a case's line knows the suite's folder.
    pub fn folder_name(&self) -> String {
        let path = if self.path.file_name().is_some() { Ok(self.path.clone()) } else { self.real_path() };
        let own = path.ok().and_then(|path| {
            let name = if path.is_file() { path.file_stem() } else { path.file_name() };
            Some(name?.to_string_lossy().into_owned())
        });
        self.original_name.clone().or(own).unwrap_or_else(|| "tests".to_owned())
    }

    pub fn listed(&self) -> &[ListedCase] {
        self.list.as_ref().map_or(&[], |list| &list.cases)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Layout {
    /// Any layout that docket knows will do.
    #[default]
    Known,
    /// The first pattern matches inputs, and the second answers.
    Given([String; 2]),
}

impl Layout {
    pub fn given(input: String, answer: String) -> anyhow::Result<Self> {
        let stars = [&input, &answer].map(|pattern| pattern.matches('*').count());
        ensure!(
            stars[0] == stars[1] && stars[0] <= 3 && !input.eq_ignore_ascii_case(&answer),
            "`{input}` and `{answer}` must differ, and have the same number of `*`, up to 3, as `q*.txt` and `a*.txt` do"
        );
        Ok(Self::Given([input, answer]))
    }
}

/// A case list names its cases outright, in the order of judging.
#[derive(Clone, Serialize, Deserialize)]
pub struct CaseList {
    /// The cases' inputs and answers are relative to this folder.
    pub folder: PathBuf,
    pub cases: Vec<ListedCase>,
    /// A missing answer belongs under its case's name, with this ending.
    pub answer_ending: String,
    pub lone_answers: Vec<Arc<str>>,
    pub groups: Vec<Group>,
    pub notes: Vec<Note>,
    /// Links lead into these other folders, whose paths are canonical.
    pub linked: Vec<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ListedCase {
    pub name: Arc<str>,
    pub input: String,
    pub answer: Option<String>,
    pub spec: Arc<CaseSpec>,
}

/// A case's spec is all that it has beside its input and its answer.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CaseSpec {
    /// The strategy gets these arguments, and finds these files in its working folder.
    pub arguments: Vec<String>,
    pub files: Vec<NamedFile>,
    /// This line is run in place of the program, and starts it.
    pub line: Option<ShellLine>,
    /// With this given, another exit code is a wrong answer and not a crash.
    pub exit_code: Option<i32>,
    /// If set, an answer that is not text is compared byte for byte, and its input is not cleaned.
    pub may_be_binary: bool,
    /// This rule replaces the problem's own.
    pub rule: Option<Rule>,
    pub checker_args: Arguments,
    /// Of several checkers, only the one of this name is asked.
    pub only_checker: Option<String>,
    pub validator_args: Arguments,
    /// If the case has these, they are the only calls that validate its input.
    pub validator_calls: Option<Vec<ValidatorCall>>,
    pub checker_score: CheckerScore,
    /// The result says which of these texts were in the checker's message.
    pub expected_messages: Vec<String>,
    /// Feedback shows nothing of a hidden case but its verdict.
    pub is_hidden: bool,
    /// People see these files in place of the input and the answer, which may be for the checker alone.
    pub shown_input: Option<PathBuf>,
    pub shown_answer: Option<PathBuf>,
    /// After a failure here, the later cases whose names start with this do not count.
    pub ends: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ShellLine {
    pub text: String,
    /// This script runs first, and what it prints does not count.
    pub setup: String,
    /// If set, the case's input is on standard input. A line that names the input's file gets it only as that file.
    pub reads_input: bool,
    /// The line has `./NAME` for each of these, though the case gives no such file. One of them means the program.
    pub program_names: Vec<String>,
    /// Later commands name these words, which may be files that the program has to write.
    pub read_back: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NamedFile {
    pub name: String,
    pub path: PathBuf,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ValidatorCall {
    /// This is the name of the validator's file.
    pub name: String,
    pub arguments: Vec<String>,
}

/// These arguments go to all the programs of one kind, or to one by its name.
#[derive(Clone, Default, Serialize, Deserialize)]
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

/// A name matches with or without the program's extension.
pub fn is_called(program: &Path, name: &str) -> bool {
    [program.file_name(), program.file_stem()].contains(&Some(name.as_ref()))
}

/// A checker's score means one of these things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum CheckerScore {
    /// The score is a number from 0 to 1.
    #[default]
    Share,
    Ignored,
    /// The case can only pass or fail, so a score is the checker's mistake.
    PassOrFail,
    /// The checker gives points up to this maximum, or a multiplier of it.
    UpTo(f64),
    /// testlib's points are out of this many. Where that is 0, any points pass.
    OutOf(f64),
    Unbounded {
        is_required: bool,
    },
    /// The score is the output's value, which may be any finite number.
    Value,
}

/// These files in a program's working folder stand in for standard input, for standard output, or for both.
#[derive(Clone, Debug, PartialEq)]
pub struct FileIo {
    pub input: Option<String>,
    pub output: Option<String>,
}

impl FileIo {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.input.iter().chain(&self.output)
    }
}

impl FromStr for FileIo {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_name = |name: &str| !matches!(name, "." | "..") && !name.contains(['/', ':', '\0']);
        let file = |name: &str| (!name.is_empty()).then(|| name.to_owned());
        match text.split_once(':') {
            Some((input, output)) if is_name(input) && is_name(output) && input != output => {
                Ok(Self { input: file(input), output: file(output) })
            }
            _ => Err(format!(
                "`{text}` is not two different file names without folders, such as sum.in:sum.out"
            )),
        }
    }
}

impl fmt::Display for FileIo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [input, output] = [&self.input, &self.output].map(|name| name.as_deref().unwrap_or_default());
        write!(f, "{input}:{output}")
    }
}

serde_as_text!(FileIo);

/// Returns whether a file is named as part of a case, which it is even among a program's files.
pub fn is_case_file(path: &Path) -> bool {
    path.extension().is_some_and(|ours| CASE_EXTENSIONS.iter().any(|known| ours.eq_ignore_ascii_case(known)))
}
