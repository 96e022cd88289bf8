//! A problem as plain, serialisable data: its cases, limits, checking, scoring and own programs.
//!
//! A reader builds it once, and nothing changes it afterwards. It says nothing of the format that it came from.

mod cases;
mod check;
mod groups;
pub mod identity;
mod named;
mod package;
mod pattern;
mod program;
mod recipes;
mod rule;
mod solution;
mod values;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::language::Languages;
use crate::model::{Limits, Note};
pub use cases::{
    Arguments, CASE_EXTENSIONS, CaseList, CaseSpec, Cases, CheckerScore, FileIo, Layout, ListedCase,
    NamedFile, ShellLine, ValidatorCall, is_called, is_case_file,
};
pub use check::{Check, CheckerArgument, Inputs, Protocol, SEED, Validator};
pub use groups::{GroupRule, GroupRules, all_required};
pub use named::{BUILT_IN_PROBLEMS, NamedProblem};
pub use package::{
    Constants, Conventions, DeclaredProgram, Example, ExampleKind, IncludePath, MAX_WORKING_FILES, Margins,
    Package,
};
pub use pattern::Pattern;
pub use program::ProgramRules;
pub use recipes::{Description, Fault, GeneratorCall, Hashes, InputOrigin, MAX_RECIPES, MadeCase, Recipe};
pub use rule::{Leniency, Mode, Rule, Spacing, Tolerance};
pub use solution::{Expectation, PartialScore, PathGlob, Solution, Subset, VerdictClass};
pub use values::Values;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Problem {
    pub cases: Cases,
    /// If there are any, these replace the groups that a list of cases brings.
    pub groups: GroupRules,
    /// If set, fewer points are better.
    pub is_minimizing: bool,
    pub limits: ProblemLimits,
    /// If set, inputs reach programs byte for byte.
    pub raw_input: bool,
    pub file_io: Option<FileIo>,
    pub program: ProgramRules,
    pub check: Check,
    pub inputs: Inputs,
    /// The cases are known to be of this built-in problem.
    pub built_in: Option<NamedProblem>,
    pub languages: Languages,
    /// The settings' `[languages]` table, as TOML, stands for the languages in stored digests.
    pub language_settings: String,
    pub package: Option<Package>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ProblemLimits {
    pub time: TimeLimit,
    pub memory: u64,
    pub output: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum TimeLimit {
    Fixed(Duration),
    /// The limit is still to be derived, by timing the package's solutions under `provisional`.
    /// A derived limit holds until one of the files in `depends_on` changes.
    FromSolutions {
        provisional: Duration,
        depends_on: Vec<PathBuf>,
    },
}

impl Default for ProblemLimits {
    fn default() -> Self {
        let Limits { time, memory, output } = Limits::default();
        Self { time: TimeLimit::Fixed(time), memory, output }
    }
}

impl Problem {
    /// Describes the cases in a folder or a zip, with everything else at its default.
    pub fn of_suite(path: PathBuf) -> Self {
        Self { cases: Cases { path, ..Cases::default() }, ..Self::default() }
    }

    pub fn with_time_limit(self, time: Duration) -> Self {
        Self { limits: ProblemLimits { time: TimeLimit::Fixed(time), ..self.limits }, ..self }
    }

    pub fn has_time_limit(&self) -> bool {
        matches!(self.limits.time, TimeLimit::Fixed(_))
    }

    /// Returns what a strategy may use now, which is provisional until the time limit has been derived.
    pub fn limits(&self) -> Limits {
        let (TimeLimit::Fixed(time) | TimeLimit::FromSolutions { provisional: time, .. }) = self.limits.time;
        Limits { time, memory: self.limits.memory, output: self.limits.output }
    }

    /// Lists the programs that check outputs, the generator and the validators.
    pub fn programs(&self) -> impl Iterator<Item = &Path> + Clone {
        let validators = self.inputs.validators.iter().map(|validator| &*validator.path);
        self.check.programs().chain(self.inputs.generator.as_deref()).chain(validators)
    }

    /// Returns whether a case that expects only an output needs a file that says which.
    pub fn needs_answers(&self) -> bool {
        let Check { checkers, interactor, unit_tests, .. } = &self.check;
        let is_left_to_checkers = self.cases.may_lack_answers && !checkers.is_empty();
        interactor.is_none()
            && unit_tests.is_none()
            && self.check.relative().is_none()
            && !is_left_to_checkers
    }

    /// Returns the solution whose unit tests are the cases, if the problem has unit tests.
    pub fn model(&self) -> Option<&Path> {
        self.check.unit_tests.as_ref().map(|_| &*self.cases.path)
    }

    pub fn best_file(&self) -> Option<&Path> {
        self.check.values.as_ref()?.best.as_deref()
    }

    pub fn solutions(&self) -> &[Solution] {
        self.package.as_ref().map_or(&[], |package| &package.solutions)
    }

    pub fn conventions(&self) -> Option<&Conventions> {
        self.package.as_ref().map(|package| &package.conventions)
    }

    /// Lists the names of the files that any case gives to a program, or takes from it.
    pub fn reserved_names(&self) -> Vec<PathBuf> {
        let given = self.cases.listed().iter().flat_map(|case| &case.spec.files).map(|file| &file.name);
        let names: HashSet<&String> = given.chain(self.file_io.iter().flat_map(FileIo::names)).collect();
        names.into_iter().map(|name| name.trim_start_matches("./").into()).collect()
    }

    /// Lists every path that judging a submission reads, so that a copy can be moved to another machine.
    pub fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        let Check { checkers, interactor, grader, values, arguments, .. } = &mut self.check;
        let mut paths = Vec::from_iter(checkers.iter_mut().chain(interactor).chain(grader));
        paths.extend(values.iter_mut().flat_map(|values| values.scorer.iter_mut().chain(&mut values.tester)));
        paths.extend(arguments.iter_mut().flat_map(|argument| &mut argument.file));
        paths.extend(self.program.support.iter_mut().chain(&mut self.program.defaults));
        paths.push(&mut self.cases.path);
        if let Some(list) = &mut self.cases.list {
            paths.push(&mut list.folder);
            for case in &mut list.cases {
                let CaseSpec { files, shown_input, shown_answer, .. } = Arc::make_mut(&mut case.spec);
                paths.extend(
                    files.iter_mut().map(|file| &mut file.path).chain(shown_input).chain(shown_answer),
                );
            }
        }
        if let Some(Package { conventions, .. }) = &mut self.package {
            let Conventions { folder, programs, include_path, included, included_otherwise, .. } =
                conventions;
            paths.extend(
                programs.iter_mut().flat_map(|program| program.linked.iter_mut().chain([&mut program.path])),
            );
            paths.extend(include_path.iter_mut().flat_map(|path| &mut path.folders));
            paths.extend(included.values_mut().flatten());
            paths.extend(included_otherwise.iter_mut().chain([folder]));
        }
        paths
    }
}
