//! Says whether an input is legal.

use anyhow::Context;

use super::checkers::build_jury;
use crate::check::{Inspection, JuryProgram, Task};
use crate::model::{RunError, Stop};
use crate::parallel;
use crate::problem::{NamedProblem, Problem, Validator};
use crate::program::{Builder, missing_toolchains};

#[derive(Default)]
pub struct Validators<'a> {
    pub programs: Vec<JuryProgram<'a>>,
    /// The built-in problem validates where there is no program to.
    built_in: Option<NamedProblem>,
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
        Ok(Self { built_in: problem.built_in.filter(|_| programs.is_empty()), programs, skipped })
    }

    pub fn exist(&self) -> bool {
        !self.programs.is_empty() || self.built_in.is_some()
    }

    /// An input is legal unless one of the validators objects to it.
    pub fn inspect(&self, task: Task<'_>, stop: Stop<'_>) -> Result<Inspection, RunError> {
        if let Some(problem) = self.built_in {
            let input = task.input.content.bytes().context("cannot read the input")?;
            return Ok(Inspection { objection: problem.violation(&input), bounds: problem.bounds(&input) });
        }
        let mut all = Inspection::default();
        for validator in &self.programs {
            let Inspection { objection, bounds } = validator.inspect(task, stop)?;
            all.bounds.extend(bounds);
            if let Some(objection) = objection {
                let name = validator.path.file_name().unwrap_or_default().display();
                all.objection =
                    Some(if self.programs.len() > 1 { format!("{name}: {objection}") } else { objection });
                break;
            }
        }
        Ok(all)
    }
}
