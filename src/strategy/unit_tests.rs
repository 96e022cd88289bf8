//! Runs a line of unit tests in a copy of a program.

use std::collections::HashMap;

use super::ProgramRunner;
use super::line::{Shell, ending_behind};
use crate::check::Judgement;
use crate::model::{RunError, Stop};
use crate::problem::ShellLine;
use crate::process::{Argument, Bounds, FOLDER_BYTES, Finished, GivenFile, Job, Variable};
use crate::program::Program;

const REPORT: &str = ".docket-report.xml";

/// A tested program has had all of its unit tests run, at once.
pub struct Tested {
    pub program: Program,
    pub judgements: HashMap<String, Judgement>,
    /// A test that did not report gets this.
    pub unreported: Judgement,
}

impl Tested {
    pub fn judgement(&self, test: &str) -> Judgement {
        self.judgements.get(test).unwrap_or(&self.unreported).clone()
    }
}

impl ProgramRunner<'_> {
    /// The one file that is taken is the report.
    pub fn run_tests(&self, line: &str, stop: Stop<'_>) -> Result<Finished, RunError> {
        let limits = self.program.limits;
        let output = limits.output_for(0);
        let bounds = Bounds {
            cpu: limits.cutoff(),
            wall: limits.wall(),
            memory: limits.memory,
            output,
            files: FOLDER_BYTES,
        };
        let shell = Shell::new(&ShellLine { text: line.to_owned(), ..ShellLine::default() }, &self.program);
        let report = Variable { name: "REPORT", value: Argument::Private(REPORT) };
        // A name must not hide one of the program's own files from the tests.
        let is_free = |name: &str| {
            self.program.folders.iter().all(|folder| folder.join(name).symlink_metadata().is_err())
        };
        let scripts =
            Vec::from_iter(shell.scripts.iter().filter(|script| is_free(&script.name)).map(GivenFile::from));
        let job = Job {
            variables: &Vec::from_iter(shell.variable().into_iter().chain([report])),
            copied_from: &self.program.folders,
            given: &scripts,
            links: &shell.links,
            taken: &[REPORT],
            ..Job::new(&shell.command, bounds)
        };
        let mut finished = self.launchers.run(job, stop)?;
        self.program.ensure_unchanged()?;
        let exit = &mut finished.exit;
        exit.stderr = self.program.without_build_paths(std::mem::take(&mut exit.stderr));
        exit.ending = ending_behind(exit.ending, None);
        Ok(finished)
    }
}
