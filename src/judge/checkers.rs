//! Builds the problem's own programs, once for a judging.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Context;

use super::Setup;
use crate::check::{JuryProgram, OVERVIEW_OPTION};
use crate::content::{Content, NamedContent, digest_of};
use crate::model::{BuildError, Digest, RunError, Stop};
use crate::problem::{Check, CheckerArgument, Protocol, identity};
use crate::program::{Builder, Program};

/// These are the programs that take part in giving a verdict.
pub struct Checkers<'a> {
    pub checkers: Vec<JuryProgram<'a>>,
    pub interactor: Option<JuryProgram<'a>>,
    pub grader: Option<JuryProgram<'a>>,
    pub scorer: Option<JuryProgram<'a>>,
    pub tester: Option<JuryProgram<'a>>,
    /// The drivers and the data that each program gets take part too.
    supplied: Option<Digest>,
}

impl<'a> Checkers<'a> {
    pub fn build(check: &Check, builder: &Builder<'a>, stop: Stop<'_>) -> Result<Self, RunError> {
        let build = |role, path: &Path, arguments| build_jury(role, path, arguments, check, builder, stop);
        let interactor_arguments =
            if check.protocol == Protocol::Kattis { &check.arguments[..] } else { &[] };
        let checkers =
            || check.checkers.iter().map(|path| build("checker", path, &check.arguments)).collect();
        let interactor =
            || check.interactor.as_deref().map(|path| build("interactor", path, interactor_arguments));
        let (checkers, interactor): (Result<_, _>, _) = rayon::join(checkers, interactor);
        let plain = |role, path: Option<&Path>| path.map(|path| build(role, path, &[])).transpose();
        let grader = plain("grader", check.grader.as_deref())?;
        let scorer = plain("scorer", check.relative().and_then(|values| values.scorer.as_deref()))?;
        let tester = plain("tester", check.relative().and_then(|values| values.tester.as_deref()))?;
        let supplied = builder.reader.supplied_digest()?;
        Ok(Self {
            checkers: checkers?,
            interactor: interactor.transpose()?,
            grader,
            scorer,
            tester,
            supplied,
        })
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        let others = [&self.interactor, &self.grader, &self.scorer, &self.tester].into_iter().flatten();
        self.checkers.iter().chain(others).map(|jury| &jury.program)
    }

    /// Identifies the way in which cases are run and checked. The digest is the same on every machine.
    pub fn digest(built: Option<&Self>, Setup { problem, options, .. }: Setup<'_>) -> Digest {
        let sources =
            Vec::from_iter(built.into_iter().flat_map(Self::programs).map(|program| program.source_digest));
        // A file counts by what it holds, and not by where it is.
        let meaning = |CheckerArgument { word, file }: &CheckerArgument| {
            let digest = file.as_ref().and_then(|path| digest_of(path).ok());
            digest.map_or(word.clone(), |digest| digest.to_string())
        };
        identity::of_check(
            problem,
            options.sanitize,
            &Vec::from_iter(problem.check.arguments.iter().map(meaning)),
            &sources,
            built.and_then(|built| built.supplied),
        )
    }

    /// Adds to the digest everything on this machine that the programs are made of.
    pub fn cache_key(&self, setup: Setup<'_>) -> Option<Digest> {
        let programs: Vec<_> = self.programs().map(Program::identity).collect::<Option<_>>()?;
        // What a unit test's result says depends on which others there are, and on whether any is hidden.
        let Setup { problem, suite, .. } = setup;
        let tests = problem
            .model()
            .map(|_| (suite.size(), suite.facts.tests_write_report, suite.facts.has_hidden_groups));
        Some(Digest::cache_key(&(Self::digest(Some(self), setup), programs, problem.built_in, tests)))
    }
}

pub fn build_jury<'a>(
    role: &'static str,
    path: &Path,
    arguments: &[CheckerArgument],
    check: &Check,
    builder: &Builder<'a>,
    stop: Stop<'_>,
) -> Result<JuryProgram<'a>, RunError> {
    let mut program = builder.jury_program(path, check.limits, stop).map_err(|error| match error {
        BuildError::Compile(output) | BuildError::Missing(output) => {
            RunError::Jury(format!("the {role} {} does not compile\n{output}", path.display()))
        }
        BuildError::Run(error) => {
            error.cause().map_or(RunError::Stopped, |cause| RunError::Jury(format!("the {role}: {cause}")))
        }
    })?;
    program.command.readable.extend(arguments.iter().flat_map(|argument| &argument.file).map(Into::into));
    // The program works in a folder of its own, so the files that its arguments name are given in full.
    let in_full =
        |argument: &CheckerArgument| argument.file.as_ref().map_or((&argument.word).into(), OsString::from);
    let overwritten = arguments
        .first()
        .and_then(|first| first.file.as_deref())
        .filter(|_| check.protocol == Protocol::Testlib);
    let copy = |path: &Path| {
        let content = Content::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let name = format!("argument/{}", path.file_name().unwrap_or_default().display());
        anyhow::Ok(NamedContent { name, content })
    };
    Ok(JuryProgram {
        role,
        path: path.into(),
        // Any other validator might take the option for the name of its input.
        writes_overview: role == "validator" && program.mentions(OVERVIEW_OPTION),
        program,
        launchers: builder.launchers,
        protocol: check.protocol,
        arguments: arguments.iter().skip(overwritten.iter().len()).map(in_full).collect(),
        fourth_argument: overwritten.map(copy).transpose()?,
        reports_to_checker: role == "interactor"
            && check.protocol == Protocol::Cms
            && !check.checkers.is_empty(),
        hides_judge_messages: check.hides_judge_messages,
        gives_values: check.relative().is_some_and(|values| values.scorer.is_none()),
    })
}
