//! Anything that turns an input into an output. To the judge, all kinds look alike.

mod built_in;
mod function;
mod launch;
mod line;
mod outputs;
mod placeholders;
mod remote;
mod solutions;
mod unit_tests;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::bundle::Bundle;
use crate::check::Task;
use crate::content::Content;
use crate::model::{BuildError, Limits, RunError, Solver, Stop};
use crate::process::{Command, Ending, Exit, Finished, Resource, Stdio};
use crate::program::{Origin, Program};
pub use built_in::{Timed, malformed, within_limits};
pub use function::Function;
pub use launch::ProgramRunner;
pub use outputs::Outputs;
pub use remote::{BuildFacts, RemoteBuild, RemoteRunner};
pub use solutions::Chosen;
pub use unit_tests::Tested;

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
    Program(Box<ProgramRunner<'a>>),
    Outputs(Outputs<'a>),
    Tested(Box<Tested>),
    Remote(Box<RemoteRunner>),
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
    pub effects: Effects,
}

/// These are what a program left beside its output. Only those that are to be read are kept.
#[derive(Default)]
pub struct Effects {
    pub errors: Option<Content>,
    /// Each of the task's expected files is here, if it was written.
    pub files: Vec<Option<Content>>,
}

impl Attempt {
    /// Nothing cuts short the output of a solver in docket's own process, so it is measured afterwards.
    fn in_process(mut exit: Exit, output: Option<String>, output_limit: u64) -> Self {
        let output = output.unwrap_or_default().into_bytes();
        if output.len() as u64 > output_limit {
            exit.ending = Ending::Exceeded(Resource::Output);
        }
        Self { exit, output: Ok(Content::Bytes(output)), effects: Effects::default() }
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
            Self::Program(runner) => runner.program.limits,
            Self::Outputs(outputs) => outputs.limits,
            Self::Tested(tested) => tested.program.limits,
            Self::Remote(remote) => remote.facts().map_or(remote.limits, |facts| facts.limits),
        }
    }

    pub fn program(&self) -> Option<&Program> {
        match self {
            Self::Program(runner) => Some(&runner.program),
            Self::Tested(tested) => Some(&tested.program),
            _ => None,
        }
    }

    /// Has a tester start the program, whose standard error then goes to a file of its own.
    pub fn start_through(&mut self, tester: &Command) {
        if let Self::Program(runner) = self {
            let command = &mut runner.program.command;
            command.start_in_script(r#"exec "$@" 2>> "$0""#, placeholders::ERRORS);
            command.start_through(tester);
        }
    }

    pub fn remote(&self) -> Option<&RemoteRunner> {
        if let Self::Remote(remote) = self { Some(remote) } else { None }
    }

    pub fn facts(&self) -> BuildFacts {
        let of_program = |program: &Program| BuildFacts {
            limits: program.limits,
            source_digest: program.source_digest,
            is_sanitized: program.is_sanitized,
            notes: program.notes.iter().map(|note| note.text.clone()).collect(),
        };
        let known = self.program().map(of_program).or_else(|| self.remote()?.facts().cloned());
        known.unwrap_or_else(|| BuildFacts { limits: self.limits(), ..BuildFacts::default() })
    }

    /// Lists the user's files that went into the build.
    pub fn sources(&self) -> &[PathBuf] {
        let sent = || self.remote().map(|remote| &remote.sources);
        self.program().map(|program| &program.sources).or_else(sent).map_or(&[], Vec::as_slice)
    }

    /// Lists what the strategy's runtime prints when it is refused memory.
    pub fn out_of_memory(&self) -> &[String] {
        self.program().map_or(&[], |program| &program.out_of_memory)
    }

    pub fn is_sanitized(&self) -> bool {
        self.facts().is_sanitized
    }

    /// A build does not depend on the time limit, so that can be derived afterwards.
    pub fn limits_mut(&mut self) -> &mut Limits {
        match self {
            Self::BuiltIn(_, limits) | Self::Function(_, limits) => limits,
            Self::Program(runner) => &mut runner.program.limits,
            Self::Outputs(outputs) => &mut outputs.limits,
            Self::Tested(tested) => &mut tested.program.limits,
            Self::Remote(remote) => remote.limits_mut(),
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
            Self::Tested(_) => Err(RunError::Judge("a program under --unit-tests takes no input".to_owned())),
            Self::Outputs(_) => Err(RunError::Judge("ready outputs cannot answer a new input".to_owned())),
            Self::Remote(_) => Err(RunError::Judge("only workers can run this strategy".to_owned())),
            Self::Program(runner) => runner.run(task, attempt_limits, stop),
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
        match self {
            Self::Program(runner) => runner.run_interactive(task, pipes, attempt_limits, stop),
            _ => Err(RunError::Judge("an interactor can talk only to a program".to_owned())),
        }
    }
}
