//! Runs a program on one task, in a working folder with the task's files.

use std::path::Path;
use std::time::Duration;

use super::AttemptLimits;
use super::line::{Shell, ending_behind};
use crate::check::Task;
use crate::model::{RunError, Stop};
use crate::problem::FileIo;
use crate::process::{
    Argument, Bounds, Ending, FOLDER_BYTES, Finished, GivenFile, Job, Launchers, Link, Resource, Stdio,
    add_where_free,
};
use crate::program::Program;

pub struct ProgramRunner<'a> {
    pub program: Program,
    pub launchers: &'a Launchers,
    pub file_io: Option<FileIo>,
    pub ok_exit: &'a [u8],
}

impl ProgramRunner<'_> {
    /// The files that are taken are the task's, and then the one that stands in for standard output.
    pub(super) fn launch(
        &self,
        task: Task<'_>,
        stdio: Stdio<'_>,
        AttemptLimits { output, time_factor, grace }: AttemptLimits,
        stop: Stop<'_>,
    ) -> Result<Finished, RunError> {
        let Self { program, launchers, file_io, ok_exit } = self;
        let limits = program.limits;
        let cpu = limits.cutoff().max(limits.time.mul_f64(time_factor));
        let allowed = limits.wall() + grace;
        let wall = allowed.max(cpu + Duration::from_secs(1));
        let bounds = Bounds { cpu, wall, memory: limits.memory, output, files: FOLDER_BYTES };

        let shell = task.spec.line.as_ref().map(|line| Shell::new(line, program));
        let arguments = Vec::from_iter(task.spec.arguments.iter().map(|word| Argument::Text(word.as_ref())));
        let expected = task.expected.files.iter().map(|file| &*file.name);
        let taken = Vec::from_iter(expected.chain(file_io.iter().map(|files| &*files.output)));
        let input = file_io.iter().map(|files| GivenFile { name: &files.input, content: task.input.content });
        let mut given = Vec::from_iter(task.files.iter().map(GivenFile::from).chain(input));
        let links = shell.as_ref().map_or(&[][..], |shell| &shell.links);
        add_where_free(&mut given, shell.iter().flat_map(|shell| &shell.scripts).map(Into::into), &taken);
        // A file that came with the program is not one that it wrote, nor the program itself.
        let read_back = task.spec.line.iter().flat_map(|line| &line.read_back).map(String::as_str);
        let written = taken.iter().copied().chain(read_back);
        let reserved = written.clone().chain(links.iter().filter_map(|link| link.name.to_str()));
        let given = program.with_working_files(given, &Vec::from_iter(reserved));
        let is_free = |link: &&Link| written.clone().all(|name| !Path::new(name).starts_with(&link.name));
        let links = &Vec::from_iter(links.iter().chain(program.links.iter().filter(is_free)).cloned());
        let variable = shell.as_ref().and_then(Shell::variable);
        let job = Job {
            arguments: &arguments,
            variables: variable.as_slice(),
            stdio,
            keeps_stderr: task.expected.errors.is_some(),
            given: &given,
            links,
            taken: &taken,
            ..Job::new(shell.as_ref().map_or(&program.command, |shell| &shell.command), bounds)
        };

        let mut finished = launchers.run(job, stop)?;
        program.ensure_unchanged()?;
        let exit = &mut finished.exit;
        exit.stderr = program.without_build_paths(std::mem::take(&mut exit.stderr));
        if task.spec.exit_code.is_none()
            && ok_exit.iter().any(|&code| exit.ending == Ending::Exited(code.into()))
        {
            exit.ending = Ending::Exited(0);
        } else if shell.is_some() {
            exit.ending = ending_behind(exit.ending, task.spec.exit_code);
        }
        // A later cutoff must not let through a program that slept past the wall-clock limit.
        if wall > allowed && exit.cpu <= limits.time && exit.wall.saturating_sub(exit.waited) > allowed {
            exit.ending = Ending::Exceeded(Resource::Wall);
        }
        Ok(finished)
    }
}
