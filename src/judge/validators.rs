//! Says whether an input is legal.

use anyhow::Context;

use super::checkers::build_jury;
use crate::check::{Inspection, JuryProgram, Task};
use crate::model::{Digest, RunError, Stop};
use crate::parallel;
use crate::problem::{NamedProblem, Problem, Validator, is_called};
use crate::program::{Builder, missing_toolchains};

#[derive(Default)]
pub struct Validators<'a> {
    pub programs: Vec<JuryProgram<'a>>,
    /// The built-in problem validates where there is no program to.
    built_in: Option<NamedProblem>,
    are_packaged: bool,
    /// Each of these says which of a package's validators cannot run here, and why.
    pub skipped: Vec<String>,
}

impl<'a> Validators<'a> {
    pub(super) fn build(problem: &Problem, builder: &Builder<'a>, stop: Stop<'_>) -> Result<Self, RunError> {
        let (mut missing, mut skipped) = (missing_toolchains(problem), Vec::new());
        let can_run = |Validator { path, .. }: &&Validator| {
            let name = path.file_name().unwrap_or_default().display();
            missing(path).map(|cause| skipped.push(format!("{name}: {cause}"))).is_none()
        };
        let build = |Validator { path, protocol }: &Validator| {
            Ok::<_, RunError>(JuryProgram {
                protocol: *protocol,
                ..build_jury("validator", path, &[], &problem.check, builder, stop)?
            })
        };
        let programs = parallel::try_map(problem.inputs.validators.iter().filter(can_run), build)?;
        let is_packaged = |Validator { path, .. }: &Validator| {
            problem.conventions().is_some_and(|conventions| conventions.declared(path).is_some())
        };
        let are_packaged = problem.inputs.validators.iter().all(is_packaged);
        Ok(Self {
            built_in: problem.built_in.filter(|_| programs.is_empty()),
            are_packaged,
            programs,
            skipped,
        })
    }

    pub(super) fn cache_key(&self) -> Option<Digest> {
        let each = |jury: &JuryProgram<'_>| {
            Some((jury.program.identity()?, jury.path.file_name().map(ToOwned::to_owned), jury.protocol))
        };
        let programs: Vec<_> = self.programs.iter().map(each).collect::<Option<_>>()?;
        Some(Digest::cache_key(&("validators", programs, self.built_in, self.are_packaged)))
    }

    pub fn is_built_in(&self) -> bool {
        self.built_in.is_some()
    }

    pub fn exist(&self) -> bool {
        !self.programs.is_empty() || self.built_in.is_some()
    }

    /// A case's own calls are for the package's validators, and not for one that the user gave in their place.
    fn calls<'t>(&self, task: Task<'t>) -> Vec<(&JuryProgram<'a>, &'t [String])> {
        let Some(calls) = task.spec.validator_calls.as_ref().filter(|_| self.are_packaged) else {
            return self.programs.iter().map(|validator| (validator, &[][..])).collect();
        };
        let validator = |name| self.programs.iter().find(|validator| is_called(&validator.path, name));
        calls.iter().filter_map(|call| Some((validator(&call.name)?, &call.arguments[..]))).collect()
    }

    /// An input is legal unless one of the validators objects to it.
    pub fn inspect(&self, task: Task<'_>, stop: Stop<'_>) -> Result<Inspection, RunError> {
        if let Some(problem) = self.built_in {
            let input = task.input.content.bytes().context("cannot read the input")?;
            return Ok(Inspection { objection: problem.violation(&input), bounds: problem.bounds(&input) });
        }
        let mut all = Inspection::default();
        for (validator, arguments) in self.calls(task) {
            let Inspection { objection, bounds } = validator.inspect(task, arguments, stop)?;
            all.bounds.extend(bounds);
            if let Some(objection) = objection {
                let name = validator.path.file_name().unwrap_or_default().display();
                let call = format!("{name} {}", arguments.join(" "));
                let is_only_call = self.programs.len() == 1 && arguments.is_empty();
                all.objection =
                    Some(if is_only_call { objection } else { format!("{}: {objection}", call.trim_end()) });
                break;
            }
        }
        Ok(all)
    }
}
