//! How a problem checks outputs, and how it makes and checks inputs.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Mode, Pattern, Rule, Values};
use crate::model::{Limits, MIB, Objective, choose, deserialize_as_typed};

#[derive(Clone, Serialize, Deserialize)]
pub struct Check {
    /// The rule decides where there is no checker.
    pub rule: Rule,
    /// What these match is cut from each line of the answer and the output, before either is looked at.
    pub ignore: Vec<Pattern>,
    pub checkers: Vec<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub grader: Option<PathBuf>,
    pub values: Option<Values>,
    /// This line for `sh` runs tests in a copy of each program. Each test is a case.
    pub unit_tests: Option<String>,
    /// A strategy is run at most this many times on one case.
    pub passes: usize,
    pub protocol: Protocol,
    pub arguments: Vec<CheckerArgument>,
    /// These limits are for the problem's own programs.
    pub limits: Limits,
    /// Otherwise an answer file is only data for the checker, which need not accept it as an output.
    pub answers_are_outputs: bool,
    /// If set, students see only the checker's message to the team, and never its message to the judges.
    pub hides_judge_messages: bool,
    /// If set, the interactor may take all of its own time limit, however short the solver's is.
    pub waits_for_interactor: bool,
    /// If set, a strategy talks with the interactor through two pipes that its arguments name.
    pub names_pipes: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CheckerArgument {
    pub word: String,
    /// If the word names a file, this is its canonical path.
    pub file: Option<PathBuf>,
}

impl Default for Check {
    fn default() -> Self {
        Self {
            rule: Rule::plain(Mode::default()),
            ignore: Vec::new(),
            checkers: Vec::new(),
            interactor: None,
            grader: None,
            values: None,
            unit_tests: None,
            passes: 1,
            protocol: Protocol::default(),
            arguments: Vec::new(),
            limits: Limits { time: Duration::from_secs(10), memory: 2048 * MIB, output: Some(64 * MIB) },
            answers_are_outputs: true,
            hides_judge_messages: false,
            waits_for_interactor: false,
            names_pipes: false,
        }
    }
}

impl Check {
    pub fn programs(&self) -> impl Iterator<Item = &Path> + Clone {
        let of_values = self.values.iter().flat_map(|values| values.scorer.iter().chain(&values.tester));
        self.checkers
            .iter()
            .chain(&self.interactor)
            .chain(&self.grader)
            .chain(of_values)
            .map(PathBuf::as_path)
    }

    pub fn has_programs(&self) -> bool {
        self.programs().next().is_some()
    }

    /// Returns how outputs get their values, if each earns its relative score.
    pub fn relative(&self) -> Option<&Values> {
        self.values.as_ref().filter(|values| values.is_relative)
    }

    pub fn objective(&self) -> Option<Objective> {
        self.values.as_ref().map(|values| values.objective)
    }

    /// Returns whether a right program's run leaves an output that can serve as the answer.
    pub fn reads_answers(&self) -> bool {
        !self.is_dialogue() || (self.passes == 1 && !self.checkers.is_empty())
    }

    /// Returns whether a strategy is told more as it goes, so that no one output is its answer.
    pub fn is_dialogue(&self) -> bool {
        self.interactor.is_some() || self.passes > 1
    }
}

/// This stands for the seed among a generator's arguments.
pub const SEED: &str = "{seed}";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    pub generator: Option<PathBuf>,
    pub generator_args: Vec<String>,
    pub validators: Vec<Validator>,
    /// Every input that is made starts with the header and ends with the footer.
    pub header: String,
    pub footer: String,
    /// If set, a generator's text loses its spare blanks, and the empty lines at its ends.
    pub is_tidied: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Validator {
    pub path: PathBuf,
    pub protocol: Protocol,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
    Cms,
}

impl Protocol {
    pub const ALL: [Self; 3] = [Self::Testlib, Self::Kattis, Self::Cms];

    pub fn name(self) -> &'static str {
        match self {
            Self::Testlib => "testlib",
            Self::Kattis => "kattis",
            Self::Cms => "cms",
        }
    }
}

impl FromStr for Protocol {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose(name, "a protocol", &Self::ALL.map(|protocol| (protocol.name(), protocol)))
    }
}

deserialize_as_typed!(Protocol);
