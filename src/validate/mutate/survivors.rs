//! Tells the survivors that are likely holes in the suite from those that no case could be relied on to kill.

use std::path::Path;

use super::ranges::Ranges;
use super::{Mutant, Probes};
use crate::judge::{Engine, Setup, Workspace};
use crate::model::{BuildError, Note, RunError, Verdict};
use crate::options::RunOptions;
use crate::parallel;
use crate::program::{Prepared, Variants};
use crate::strategy::Built;
use crate::validate::{Audit, MutationPlan, Subject};

/// The variants are in the order in which survivors are listed.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Suspicion {
    Likely,
    /// Changes of this kind seldom matter.
    Unlikely,
    Undefined,
    /// No legal value is larger than this, which fits the narrower type.
    WithinBounds(f64),
}

impl Suspicion {
    pub fn advice(self) -> String {
        match self {
            Self::Likely => {
                "add a case that tells it from the source, or let --strengthen look for one".to_owned()
            }
            Self::Unlikely => {
                "a smaller type or array seldom matters; see that some case has the largest values".to_owned()
            }
            Self::Undefined => {
                "it is undefined behaviour, which these cases already catch under a sanitizer".to_owned()
            }
            Self::WithinBounds(most) => {
                format!("harmless: the validator's bounds allow at most {most}, which fits the smaller type")
            }
        }
    }
}

pub struct Source<'a> {
    pub path: &'a Path,
    pub language: Option<&'a str>,
    pub can_be_sanitized: bool,
}

pub(super) fn suspicions(
    subject: Subject<'_>,
    plan: &MutationPlan<'_>,
    source: &Source<'_>,
    probes: &Probes,
    survivors: &[Mutant<'_>],
    audit: &mut Audit<'_>,
) -> Result<Vec<Suspicion>, RunError> {
    let ranges = Ranges::new(
        &audit.bounds,
        subject.problem.inputs.validators.iter().map(|validator| &*validator.path),
    );
    let by_text = |Mutant { edit, .. }: &Mutant<'_>| {
        let usual = if edit.is_minor { Suspicion::Unlikely } else { Suspicion::Likely };
        edit.narrowing
            .as_ref()
            .and_then(|narrowing| ranges.largest_that_fits(narrowing))
            .map_or(usual, Suspicion::WithinBounds)
    };
    let mut suspicions = Vec::from_iter(survivors.iter().map(by_text));
    // A sanitizer would stop a wide type's mutant for its format alone, which says nothing of a missing overflow case.
    let is_open = |&index: &usize| match suspicions[index] {
        Suspicion::Likely => !survivors[index].edit.spoils_formats,
        other => other == Suspicion::Unlikely,
    };
    let open = Vec::from_iter((0..survivors.len()).filter(is_open));
    if source.can_be_sanitized && !open.is_empty() {
        (subject.status)("Trying the survivors under the sanitizers".to_owned());
        match undefined(
            subject,
            plan,
            source,
            probes,
            Vec::from_iter(open.iter().map(|&index| &survivors[index])),
        ) {
            Ok(found) => open
                .iter()
                .zip(found)
                .filter(|(_, is_so)| *is_so)
                .for_each(|(&index, _)| suspicions[index] = Suspicion::Undefined),
            Err(error) => {
                let cause = error.cause().ok_or(RunError::Stopped)?;
                audit.notes.push(Note::info(format!(
                    "the survivors were not tried under the sanitizers: {cause:.300}"
                )));
            }
        }
    }
    Ok(suspicions)
}

/// Returns, for each mutant, whether a sanitizer stops it on some case.
fn undefined(
    Subject { problem, suite, stop, .. }: Subject<'_>,
    plan: &MutationPlan<'_>,
    source: &Source<'_>,
    probes: &Probes,
    mutants: Vec<&Mutant<'_>>,
) -> Result<Vec<bool>, RunError> {
    let options = &RunOptions { sanitize: true, validates_inputs: false, ..plan.options.clone() };
    let workspace = Workspace::new(Setup { problem, options, suite }, std::slice::from_ref(&plan.source))?;
    let (builder, engine) = (workspace.builder(), Engine::without_strategies(&workspace, stop)?);
    let unbuilt = |error| match error {
        BuildError::Run(error) => error,
        BuildError::Compile(_) | BuildError::Missing(_) => {
            RunError::Judge("the source does not build with them".to_owned())
        }
    };
    let Prepared { variants, original } =
        Variants::prepare(&builder, source.path, source.language, problem.limits(), stop).map_err(unbuilt)?;
    let first_crash = |runner: &Built<'_>| {
        let results = probes
            .cases()
            .flat_map(|id| engine.cases.open(id))
            .map(|case| engine.attempt(runner, &case, stop).result);
        results.take_while(|_| !stop()).find(|result| result.verdict == Verdict::RuntimeError)
    };
    if let Some(result) = first_crash(&Ok(workspace.runner_of(original.program, stop)?)) {
        return Err(RunError::Judge(format!(
            "the source itself fails under them on {}; `validate --sanitize` shows why",
            result.name
        )));
    }
    let is_undefined = |mutant: &Mutant<'_>| {
        let variant = variants.build(Some(&mutant.file), stop).map_err(unbuilt)?;
        Ok(first_crash(&Ok(workspace.runner_of(variant.program, stop)?)).is_some())
    };
    engine.pool.install(|| parallel::try_map(mutants, is_undefined))
}
