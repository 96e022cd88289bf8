//! The problem's own programs, built once for a judging.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Context;

use crate::check::{Jury, OVERVIEW_OPTION, Protocol, named_file};
use crate::config::{Check, Settings};
use crate::content::Content;
use crate::model::{BuildError, Digest, RunError, Stop};
use crate::program::{Builder, Program};

pub struct Panel<'a> {
    pub checkers: Vec<Jury<'a>>,
    pub interactor: Option<Jury<'a>>,
    pub grader: Option<Jury<'a>>,
}

impl<'a> Panel<'a> {
    pub fn prepare(check: &Check, builder: &Builder<'a>, stop: Stop<'_>) -> Result<Self, RunError> {
        let jury = |role, path: &Path, arguments| jury(role, path, arguments, check, builder, stop);
        let interactor_arguments =
            if check.protocol == Protocol::Kattis { &check.arguments[..] } else { &[] };
        let (checkers, interactor) = rayon::join(
            || {
                check
                    .checkers
                    .iter()
                    .map(|path| jury("checker", path, &check.arguments))
                    .collect::<Result<_, _>>()
            },
            || {
                check
                    .interactor
                    .as_deref()
                    .map(|path| jury("interactor", path, interactor_arguments))
                    .transpose()
            },
        );
        let grader = check.grader.as_deref().map(|path| jury("grader", path, &[])).transpose()?;
        Ok(Self { checkers: checkers?, interactor: interactor?, grader })
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.checkers.iter().chain(&self.interactor).chain(&self.grader).map(|jury| &jury.program)
    }

    /// Of the way in which cases are run and checked. It is the same on every machine.
    pub fn digest(panel: Option<&Self>, settings: &Settings) -> Digest {
        let check = &settings.check;
        let sources: Vec<_> =
            panel.iter().flat_map(|panel| panel.programs()).map(|jury| jury.source_digest).collect();
        // A file counts by what it holds, and not by where it is.
        let meaning = |word: &String| {
            let file = named_file(&check.arguments_folder, word)
                .and_then(|path| Content::open(&path).ok()?.digest().ok());
            file.map_or(word.clone(), |digest| digest.to_string())
        };
        crate::problem::identity::of_check(
            settings,
            &Vec::from_iter(check.arguments.iter().map(meaning)),
            &sources,
        )
    }

    /// The same, and everything on this machine that its programs are made of.
    pub fn fingerprint(&self, settings: &Settings) -> Digest {
        let programs: Vec<Digest> = self.programs().map(Program::fingerprint).collect();
        let problem = settings.problem_of_cases.map(|problem| problem.name());
        Digest::cache_key(&(Self::digest(Some(self), settings), programs, problem))
    }
}

pub fn jury<'a>(
    role: &'static str,
    path: &Path,
    arguments: &[String],
    check: &Check,
    builder: &Builder<'a>,
    stop: Stop<'_>,
) -> Result<Jury<'a>, RunError> {
    let built = builder.jury_program(path, check.limits, stop);
    let mut program = built.map_err(|error| match error {
        BuildError::Compile(words) | BuildError::Missing(words) => {
            RunError::Jury(format!("the {role} {} does not compile\n{words}", path.display()))
        }
        BuildError::Run(error) => {
            error.cause().map_or(RunError::Stopped, |cause| RunError::Jury(format!("the {role}: {cause}")))
        }
    })?;
    // It works in a folder of its own, so the files that its arguments name are given in full.
    let mut in_full = |word: &String| match named_file(&check.arguments_folder, word) {
        Some(path) => {
            program.command.readable.push(path.clone().into());
            path.into()
        }
        None => word.into(),
    };
    let mut arguments: Vec<OsString> = arguments.iter().map(&mut in_full).collect();
    let overwritten = arguments
        .first()
        .map(Path::new)
        .filter(|path| check.protocol == Protocol::Testlib && path.is_absolute() && path.is_file());
    let copy = |path: &Path| {
        let content = Content::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        anyhow::Ok((format!("argument/{}", path.file_name().unwrap_or_default().display()), content))
    };
    let fourth_argument = overwritten.map(copy).transpose()?;
    arguments.drain(..usize::from(fourth_argument.is_some()));
    // Any other validator might take the option for the name of its input.
    let writes_overview = role == "validator" && program.mentions(OVERVIEW_OPTION);
    Ok(Jury {
        role,
        path: path.into(),
        program,
        writes_overview,
        launchers: builder.launchers,
        protocol: check.protocol,
        arguments,
        fourth_argument,
    })
}
