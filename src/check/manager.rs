//! Connects a CMS manager. That is an interactor which has the input on standard input, prints what a checker would or
//! what one is to read, and talks through two pipes that its arguments name.

use std::time::Duration;

use super::{JuryProgram, Task};
use crate::model::{RunError, Stop};
use crate::process::{Argument, Command, Finished, GivenFile, Job, Stdio, Variable};

/// The pipes come as standard input and output, as for any interactor. These scripts move them, and name them.
const MANAGER: &str = r#"exec "$@" /dev/fd/3 /dev/fd/4 3<&0 4>&1 < "$DOCKET_INPUT" > "$DOCKET_OUTPUT""#;
const SOLVER: &str = r#"exec "$@" /dev/fd/3 /dev/fd/4 3<&0 4>&1 < /dev/null > /dev/null"#;

/// Gives a solver the names of its pipes, so that nothing that it prints reaches the manager.
pub fn name_pipes(solver: &mut Command) {
    solver.start_in_script(SOLVER, "solver");
}

impl JuryProgram<'_> {
    /// What the manager printed is returned as its output.
    pub(super) fn manage(
        &self,
        task: Task<'_>,
        pipes: Stdio<'_>,
        wall: Duration,
        stop: Stop<'_>,
    ) -> Result<Finished, RunError> {
        let mut command = self.program.command.clone();
        command.start_in_script(MANAGER, "manager");
        let file = |name, file| Variable { name, value: Argument::Private(file) };
        let input = GivenFile { name: "input", content: task.input.content };
        let job = Job {
            variables: &[file("DOCKET_INPUT", "input"), file("DOCKET_OUTPUT", "output")],
            stdio: pipes,
            given: &self.program.with_working_files(vec![input], &[]),
            taken: &["output"],
            ..Job::new(&command, self.bounds(wall))
        };
        let mut finished = self.launchers.run(job, stop)?;
        finished.output = finished.taken.pop().flatten().unwrap_or_default();
        Ok(finished)
    }
}
