//! Anything that turns an input into an output. To the judge, all kinds look alike.

mod built_in;
mod function;
mod outputs;
mod solutions;

use std::sync::Arc;
use std::time::Duration;

use crate::bundle::Bundle;
use crate::check::Task;
use crate::content::Content;
use crate::model::{BuildError, Digest, Limits, RunError, Solver, Stop};
use crate::problem::FileIo;
use crate::process::{
    Argument, Bounds, Ending, Exit, FOLDER_BYTES, Finished, GivenFile, Job, Launchers, Resource, Stdio,
};
use crate::program::{Origin, Program};
pub use built_in::{Timed, malformed, within_limits};
pub use function::Function;
pub use outputs::Outputs;
pub use solutions::Chosen;

#[derive(Clone)]
pub struct Strategy {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    BuiltIn(Solver),
    Function(Function),
    Program(Origin),
    /// The outputs are ready, in files that are named after the cases.
    Outputs(Arc<Bundle>),
    /// The submission holds nothing to run.
    Unusable(BuildError),
}

/// A runner is a strategy that is ready to run.
pub enum Runner<'a> {
    BuiltIn(Solver, Limits),
    Function(&'a Function, Limits),
    Program { program: Box<Program>, launchers: &'a Launchers, file_io: Option<FileIo> },
    Outputs(Outputs<'a>),
}

pub type Built<'a> = Result<Runner<'a>, BuildError>;

/// These limits hold for one attempt, beside the strategy's own.
#[derive(Clone, Copy)]
pub struct AttemptLimits {
    pub output: u64,
    /// A program is stopped only after this many times its time limit.
    pub time_factor: f64,
    /// The grace is added to the wall-clock limit.
    pub grace: Duration,
}

/// An attempt is what a strategy made of one input.
pub struct Attempt {
    pub exit: Exit,
    /// The error is the name of the file that the strategy should have written.
    pub output: Result<Content, String>,
}

impl Attempt {
    /// Nothing cuts short the output of a solver in docket's own process, so it is measured afterwards.
    fn in_process(mut exit: Exit, output: Option<String>, output_limit: u64) -> Self {
        let output = output.unwrap_or_default().into_bytes();
        if output.len() as u64 > output_limit {
            exit.ending = Ending::Exceeded(Resource::Output);
        }
        Self { exit, output: Ok(Content::Bytes(output)) }
    }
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
            Self::BuiltIn(_, limits) | Self::Function(_, limits) => *limits,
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

    /// Lists what the strategy's runtime prints when it is refused memory.
    pub fn out_of_memory(&self) -> &[String] {
        self.program().map_or(&[], |program| &program.out_of_memory)
    }

    pub fn is_sanitized(&self) -> bool {
        self.program().is_some_and(|program| program.is_sanitized)
    }

    /// A build does not depend on the time limit, so that can be derived afterwards.
    pub fn limits_mut(&mut self) -> &mut Limits {
        match self {
            Self::BuiltIn(_, limits) | Self::Function(_, limits) => limits,
            Self::Program { program, .. } => &mut program.limits,
            Self::Outputs(outputs) => &mut outputs.limits,
        }
    }

    pub fn run(
        &self,
        task: Task<'_>,
        attempt_limits: AttemptLimits,
        stop: Stop<'_>,
    ) -> Result<Attempt, RunError> {
        let input = task.input.content;
        match self {
            Self::BuiltIn(solver, limits) => {
                built_in::run(solver, input, limits, attempt_limits.output, stop)
            }
            Self::Function(function, limits) => function.0(input, limits, attempt_limits.output, stop),
            Self::Outputs(_) => Err(RunError::Judge("ready outputs cannot answer a new input".to_owned())),
            Self::Program { program, launchers, file_io } => {
                let stdio = Stdio::Captured(file_io.is_none().then_some(input));
                let Finished { exit, output, mut taken, .. } =
                    run(program, launchers, task, stdio, file_io.as_ref(), attempt_limits, stop)?;
                let written = |files: &FileIo| taken.pop().flatten().ok_or_else(|| files.output.clone());
                Ok(Attempt { exit, output: file_io.as_ref().map_or(Ok(output), written) })
            }
        }
    }

    /// Runs the strategy with an interactor at the other end of `pipes`.
    pub fn run_interactive(
        &self,
        task: Task<'_>,
        pipes: Stdio<'_>,
        attempt_limits: AttemptLimits,
        stop: Stop<'_>,
    ) -> Result<Finished, RunError> {
        let Self::Program { program, launchers, file_io: None } = self else {
            return Err(RunError::Judge(
                "an interactor can talk only to a program, and not with --file-io".to_owned(),
            ));
        };
        run(program, launchers, task, pipes, None, attempt_limits, stop)
    }
}

fn run(
    program: &Program,
    launchers: &Launchers,
    task: Task<'_>,
    stdio: Stdio<'_>,
    file_io: Option<&FileIo>,
    AttemptLimits { output, time_factor, grace }: AttemptLimits,
    stop: Stop<'_>,
) -> Result<Finished, RunError> {
    let limits = program.limits;
    let cpu = limits.cutoff().max(limits.time.mul_f64(time_factor));
    let allowed = limits.wall() + grace;
    let wall = allowed.max(cpu + Duration::from_secs(1));
    let arguments: Vec<_> = task.spec.arguments.iter().map(|word| Argument::Text(word.as_ref())).collect();
    let given = task
        .files
        .iter()
        .map(GivenFile::from)
        .chain(file_io.map(|files| GivenFile { name: &files.input, content: task.input.content }));
    let taken = file_io.map(|files| &*files.output);
    let mut given = program.with_working_files(given.collect());
    // A file that came with the program is not its answer.
    given.retain(|file| Some(file.name) != taken || file_io.is_some_and(|files| files.input == file.name));
    let job = Job {
        arguments: &arguments,
        stdio,
        given: &given,
        taken: taken.as_slice(),
        ..Job::new(&program.command, Bounds { cpu, wall, memory: limits.memory, output, files: FOLDER_BYTES })
    };
    let mut finished = launchers.run(job, stop)?;
    program.ensure_unchanged()?;
    let exit = &mut finished.exit;
    exit.stderr = program.without_build_paths(std::mem::take(&mut exit.stderr));
    // A later cutoff must not let through a program that slept past the wall-clock limit.
    if wall > allowed && exit.cpu <= limits.time && exit.wall.saturating_sub(exit.waited) > allowed {
        exit.ending = Ending::Exceeded(Resource::Wall);
    }
    Ok(finished)
}
