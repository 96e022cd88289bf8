//! Anything that turns an input into an output. To the judge, all kinds look alike.

mod built_in;

use std::io::{PipeReader, PipeWriter};

use crate::content::Content;
use crate::model::{Limits, Solver, Stop};
use crate::process::{Bounds, Exit, FOLDER_BYTES, Finished, Job, Launchers, Stdio, Unfinished};
use crate::program::{Builder, Origin, Program, Unready};
pub use built_in::{malformed, within_limits};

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

/// Files in a program's working folder that stand in for standard input and output.
#[derive(Clone, Debug, PartialEq)]
pub struct FileIo {
    pub input: String,
    pub output: String,
}

/// A strategy that is ready to run.
pub enum Runner<'a> {
    BuiltIn(Solver, Limits),
    Program { program: Box<Program>, launchers: &'a Launchers, file_io: Option<FileIo> },
}

/// What a strategy made of one input.
pub struct Attempt {
    pub exit: Exit,
    /// Otherwise the name of the file that it should have written.
    pub output: Result<Content, String>,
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
                let program = Box::new(builder.program(origin, limits, stop)?);
                Ok(Runner::Program { program, launchers: builder.launchers, file_io: file_io.cloned() })
            }
        }
    }
}

impl Runner<'_> {
    pub fn limits(&self) -> Limits {
        match self {
            Self::BuiltIn(_, limits) => *limits,
            Self::Program { program, .. } => program.limits,
        }
    }

    /// What its runtime prints when it is refused memory.
    pub fn out_of_memory(&self) -> &[String] {
        match self {
            Self::BuiltIn(..) => &[],
            Self::Program { program, .. } => &program.out_of_memory,
        }
    }

    pub fn is_sanitized(&self) -> bool {
        matches!(self, Self::Program { program, .. } if program.is_sanitized)
    }

    pub fn run(&self, input: &Content, output_limit: u64, stop: Stop<'_>) -> Result<Attempt, Unfinished> {
        match self {
            Self::BuiltIn(solver, limits) => built_in::run(solver, input, limits, output_limit, stop),
            Self::Program { program, launchers, file_io: None } => {
                let job = Job { stdio: Stdio::Captured(Some(input)), ..job(program, output_limit) };
                run(program, launchers, job, stop)
                    .map(|finished| Attempt { exit: finished.exit, output: Ok(finished.output) })
            }
            Self::Program { program, launchers, file_io: Some(files) } => {
                let job = Job {
                    given: &[(&files.input, input)],
                    taken: &[&files.output],
                    ..job(program, output_limit)
                };
                let Finished { exit, mut taken, .. } = run(program, launchers, job, stop)?;
                Ok(Attempt { exit, output: taken.pop().flatten().ok_or_else(|| files.output.clone()) })
            }
        }
    }

    /// Runs it with an interactor at the other end of these pipes.
    pub fn talk(
        &self,
        input: PipeReader,
        output: PipeWriter,
        stop: Stop<'_>,
    ) -> Result<Finished, Unfinished> {
        let Self::Program { program, launchers, file_io: None } = self else {
            return Err(Unfinished::Trouble(
                "an interactor can talk only to a program, and not with --file-io".to_owned(),
            ));
        };
        run(program, launchers, Job { stdio: Stdio::Piped { input, output }, ..job(program, 0) }, stop)
    }
}

fn run(
    program: &Program,
    launchers: &Launchers,
    job: Job<'_>,
    stop: Stop<'_>,
) -> Result<Finished, Unfinished> {
    let finished = launchers.run(job, stop)?;
    program.ensure_unchanged()?;
    Ok(finished)
}

fn job(program: &Program, output: u64) -> Job<'_> {
    let limits = program.limits;
    let bounds = Bounds {
        cpu: limits.cutoff(),
        wall: limits.wall(),
        memory: limits.memory,
        output,
        files: FOLDER_BYTES,
    };
    Job::new(&program.command, bounds)
}
