//! Anything that turns an input into an output. To the judge, all kinds look alike.

mod built_in;
mod outputs;

use std::io::{PipeReader, PipeWriter};
use std::sync::Arc;

use crate::bundle::Bundle;
use crate::content::Content;
use crate::model::{Digest, Limits, Solver, Stop};
use crate::process::{Bounds, Exit, FOLDER_BYTES, Finished, Job, Launchers, Stdio, Unfinished};
use crate::program::{Origin, Program, Unready};
pub use built_in::{malformed, within_limits};
pub use outputs::Outputs;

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
    /// Ready outputs, named after the cases.
    Outputs(Arc<Bundle>),
    /// A submission with nothing in it to run, and why.
    Unusable(Unready),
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
    Outputs(Outputs<'a>),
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
            _ => None,
        }
    }
}

impl Runner<'_> {
    pub fn limits(&self) -> Limits {
        match self {
            Self::BuiltIn(_, limits) => *limits,
            Self::Program { program, .. } => program.limits,
            Self::Outputs(outputs) => outputs.limits,
        }
    }

    pub fn program(&self) -> Option<&Program> {
        if let Self::Program { program, .. } = self { Some(program) } else { None }
    }

    pub fn source_digest(&self) -> Option<Digest> {
        self.program()?.source_digest
    }

    /// What its runtime prints when it is refused memory.
    pub fn out_of_memory(&self) -> &[String] {
        self.program().map_or(&[], |program| &program.out_of_memory)
    }

    pub fn is_sanitized(&self) -> bool {
        self.program().is_some_and(|program| program.is_sanitized)
    }

    pub fn run(&self, input: &Content, output_limit: u64, stop: Stop<'_>) -> Result<Attempt, Unfinished> {
        match self {
            Self::BuiltIn(solver, limits) => built_in::run(solver, input, limits, output_limit, stop),
            Self::Outputs(_) => {
                Err(Unfinished::Trouble("ready outputs cannot answer a new input".to_owned()))
            }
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
