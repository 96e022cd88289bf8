//! Runs a program on one task, in a working folder with the task's files.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow};

use super::line::{Shell, ending_behind};
use super::placeholders::{OUTPUT, Placeholders};
use super::{Attempt, AttemptLimits, Effects};
use crate::check::Task;
use crate::content::Content;
use crate::model::{RunError, Stop};
use crate::problem::FileIo;
use crate::process::{
    Argument, Bounds, Command, Ending, FOLDER_BYTES, Finished, GivenFile, Job, Launchers, Link, Resource,
    Stderr, Stdio, add_where_free,
};
use crate::program::Program;

const SHOWN_BYTES: u64 = 8 << 10;

pub struct ProgramRunner<'a> {
    pub program: Program,
    pub launchers: &'a Launchers,
    pub file_io: Option<FileIo>,
    pub ok_exit: &'a [u8],
    /// If set, all of standard error is kept, whether or not the case expects any.
    pub keeps_stderr: bool,
}

impl ProgramRunner<'_> {
    pub(super) fn run(
        &self,
        task: Task<'_>,
        limits: AttemptLimits,
        stop: Stop<'_>,
    ) -> Result<Attempt, RunError> {
        let placeholders = Placeholders::of(&self.program.command, task);
        if placeholders.is_some() && (self.file_io.is_some() || task.spec.line.is_some()) {
            return Err(anyhow!(
                "{{input}} and {{output}} do not go with --file-io or a .run line; drop one"
            )
            .into());
        }
        let reads_input = self.file_io.as_ref().is_none_or(|files| files.input.is_none())
            && task.spec.line.as_ref().is_none_or(|line| line.reads_input);
        let stdio = Stdio::Captured(reads_input.then_some(task.input.content));
        let Finished { mut exit, output, mut stderr, mut taken } =
            self.launch(task, stdio, placeholders.as_ref(), limits, stop)?;
        if placeholders.as_ref().is_some_and(|placeholders| placeholders.errors.is_some()) {
            // The tester's lines come last, so that no score of the solver's own can stand for the tester's.
            let (own, testers) = (taken.pop().flatten().unwrap_or_default(), stderr.unwrap_or_default());
            let both = own.slice(own.len().saturating_sub(SHOWN_BYTES), usize::MAX).and_then(|end| {
                exit.stderr.splice(..0, self.program.without_build_paths(end.into()));
                Content::of_stream(own.reader().chain(&b"\n"[..]).chain(testers.reader()))
            });
            stderr = Some(both.context("cannot read standard error")?);
        }
        let placeholder = placeholders.and_then(|placeholders| placeholders.output).map(|_| OUTPUT);
        let output = match self.file_io.as_ref().and_then(|files| files.output.as_deref()).or(placeholder) {
            Some(name) => taken.pop().flatten().ok_or_else(|| name.to_owned()),
            None => Ok(output),
        };
        Ok(Attempt { exit, output, effects: Effects { errors: stderr, files: taken } })
    }

    pub(super) fn run_interactive(
        &self,
        task: Task<'_>,
        pipes: Stdio<'_>,
        limits: AttemptLimits,
        stop: Stop<'_>,
    ) -> Result<Finished, RunError> {
        if self.file_io.is_some() || Placeholders::of(&self.program.command, task).is_some() {
            let cause = "an interactor talks on standard input and output, and not with --file-io, {input} or {output}";
            return Err(RunError::Judge(cause.to_owned()));
        }
        self.launch(task, pipes, None, limits, stop)
    }

    /// The files that are taken are the task's, the one that stands in for standard output, and a tested solver's errors.
    fn launch(
        &self,
        task: Task<'_>,
        stdio: Stdio<'_>,
        placeholders: Option<&Placeholders>,
        AttemptLimits { output, time_factor, grace }: AttemptLimits,
        stop: Stop<'_>,
    ) -> Result<Finished, RunError> {
        let Self { program, launchers, file_io, ok_exit, keeps_stderr } = self;
        let limits = program.limits;
        let cpu = limits.cutoff().max(limits.time.mul_f64(time_factor));
        let allowed = limits.wall() + grace;
        let wall = allowed.max(cpu + Duration::from_secs(1));
        let bounds = Bounds { cpu, wall, memory: limits.memory, output, files: FOLDER_BYTES };

        let shell = task.spec.line.as_ref().map(|line| Shell::new(line, program));
        let command = shell.as_ref().map_or(&program.command, |shell| &shell.command);
        // Only the launcher knows the private folder, so words with placeholders travel as arguments.
        let bare = placeholders.map(|_| Command { words: command.words[..1].into(), ..command.clone() });
        let filled =
            placeholders.iter().flat_map(|files| command.words[1..].iter().map(|word| files.fill(word)));
        let arguments = task.spec.arguments.iter().map(|word| Argument::Text(word.as_ref()));
        let arguments = Vec::from_iter(filled.chain(arguments));
        let (input_file, output_file) = match (file_io, placeholders) {
            (Some(FileIo { input, output }), _) | (_, Some(Placeholders { input, output, .. })) => {
                (input.as_deref(), output.as_deref())
            }
            _ => (None, None),
        };
        let expected = task.expected.files.iter().map(|file| &*file.name);
        let errors_file = placeholders.and_then(|files| files.errors.as_deref());
        let taken = Vec::from_iter(expected.chain(output_file).chain(errors_file));
        let input = input_file.map(|name| GivenFile { name, content: task.input.content });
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
            stderr: if *keeps_stderr || task.expected.errors.is_some() {
                Stderr::Whole
            } else {
                Stderr::Ends
            },
            given: &given,
            links,
            taken: &taken,
            ..Job::new(bare.as_ref().unwrap_or(command), bounds)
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
