//! Anything that turns an input into an output. To the judge, all kinds look alike.

mod built_in;

use crate::content::Content;
use crate::model::{Limits, Solver, Stop};
use crate::process::{Bounds, FOLDER_BYTES, FileIo, Finished, Launchers, Unfinished};
use crate::program::{Builder, Origin, Program, Unready};
pub use built_in::within_limits;

#[derive(Clone, Debug)]
pub struct Strategy {
    /// As the user gave it.
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    BuiltIn(Solver),
    Program(Origin),
}

/// A strategy that is ready to run.
pub enum Runner<'a> {
    BuiltIn(Solver, Limits),
    Program(Box<Program>, &'a Launchers),
}

impl Strategy {
    pub fn built_in(solver: Solver) -> Self {
        Self { name: solver.name.to_owned(), kind: Kind::BuiltIn(solver) }
    }

    pub fn origin(&self) -> Option<&Origin> {
        match &self.kind {
            Kind::Program(origin) => Some(origin),
            Kind::BuiltIn(_) => None,
        }
    }

    pub fn prepare<'a>(
        &self,
        builder: &Builder<'a>,
        limits: Limits,
        file_io: Option<&FileIo>,
        stop: Stop<'_>,
    ) -> Result<Runner<'a>, Unready> {
        match &self.kind {
            Kind::BuiltIn(solver) => Ok(Runner::BuiltIn(*solver, limits)),
            Kind::Program(origin) => {
                let mut program = builder.program(origin, limits, stop)?;
                program.command.file_io = file_io.cloned();
                Ok(Runner::Program(Box::new(program), builder.launchers))
            }
        }
    }
}

impl Runner<'_> {
    pub fn limits(&self) -> Limits {
        match self {
            Self::BuiltIn(_, limits) => *limits,
            Self::Program(program, _) => program.limits,
        }
    }

    /// What its runtime prints when it is refused memory.
    pub fn out_of_memory(&self) -> &[String] {
        match self {
            Self::BuiltIn(..) => &[],
            Self::Program(program, _) => &program.out_of_memory,
        }
    }

    pub fn run(&self, input: &Content, output_limit: u64, stop: Stop<'_>) -> Result<Finished, Unfinished> {
        match self {
            Self::BuiltIn(solver, limits) => built_in::run(solver, input, limits, output_limit, stop),
            Self::Program(program, launchers) => {
                let Program { command, limits, .. } = &**program;
                let files = FOLDER_BYTES + command.file_io.as_ref().map_or(0, |_| input.len() + output_limit);
                let bounds = Bounds {
                    cpu: limits.cutoff(),
                    wall: limits.wall(),
                    memory: limits.memory,
                    output: output_limit,
                    files,
                };
                launchers.run(command, input, bounds, stop)
            }
        }
    }
}
