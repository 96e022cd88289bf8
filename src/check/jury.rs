//! Runs one of the problem's own programs. Whatever goes wrong with one is never the strategy's fault.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;

use super::protocol::{FEEDBACK_FILES, FEEDBACK_FOLDER, JUDGE_MESSAGE, Reply, Slot, TEAM_MESSAGE};
use super::{FeedbackFolder, Judgement, Pass, Task, misuse};
use crate::content::{Content, NamedContent};
use crate::model::{Limits, MIB, RunError, Size, Stop, Time, readable};
use crate::problem::{CaseSpec, CheckerScore, Protocol};
use crate::process::{
    Argument, Bounds, Command, Ending, FOLDER_BYTES, Finished, GivenFile, Job, Launchers, Resource, Stdio,
    signal_name,
};
use crate::program::Program;

const MAX_OUTPUT_BYTES: u64 = 64 * MIB;
const MESSAGE_BYTES: usize = 4096;

#[derive(Clone, Copy)]
pub struct JuryFile<'a> {
    pub content: &'a Content,
    /// The same bytes are on the disk here. Some programs look there for other files of the case.
    /// An answer is always a copy: under the wrong protocol, a program would write over it.
    pub path: Option<&'a Path>,
}

pub struct JuryProgram<'a> {
    /// Messages call the program by its role, such as `checker`.
    pub role: &'static str,
    pub path: PathBuf,
    pub program: Program,
    pub launchers: &'a Launchers,
    pub protocol: Protocol,
    pub arguments: Vec<OsString>,
    /// testlib writes its report over the file that its fourth argument names, so that is a copy of this.
    pub fourth_argument: Option<NamedContent>,
    /// If set, the program is a validator that can say which of its bounds an input reaches.
    pub writes_overview: bool,
    pub hides_judge_messages: bool,
    /// If set, any score that the program gives is the output's value.
    pub gives_values: bool,
    /// If set, the program is a manager whose output is for a checker, and is no score.
    pub reports_to_checker: bool,
}

pub struct JuryRun<'a> {
    pub finished: Finished,
    spec: &'a CaseSpec,
    /// An interactor is given no output.
    output: Option<&'a Content>,
    feedback: Option<Arc<FeedbackFolder>>,
}

impl JuryProgram<'_> {
    pub fn check<'t>(
        &self,
        task: Task<'t>,
        output: &'t Content,
        stop: Stop<'_>,
    ) -> Result<JuryRun<'t>, RunError> {
        let stdin = Some(output).filter(|_| !self.protocol.slots().contains(&Slot::Output));
        self.run(task, Some(output), Stdio::Captured(stdin), self.program.limits.time, stop)
    }

    pub fn prints_a_score(&self, task: Task<'_>, output: &Content, stop: Stop<'_>) -> bool {
        let printed =
            || self.check(task, output, stop).ok()?.finished.output.readable_start(MESSAGE_BYTES).ok();
        self.protocol == Protocol::Testlib && printed().is_some_and(|text| text.trim().parse::<f64>().is_ok())
    }

    /// Runs a checker or an interactor. Without an `output` to read, a testlib program is given a file to
    /// write, which is returned in `taken`.
    pub(super) fn run<'t>(
        &self,
        task @ Task { input, answer, spec, pass, .. }: Task<'t>,
        output: Option<&'t Content>,
        stdio: Stdio<'_>,
        wall: Duration,
        stop: Stop<'_>,
    ) -> Result<JuryRun<'t>, RunError> {
        if self.protocol == Protocol::Cms && output.is_none() {
            return Ok(JuryRun {
                finished: self.manage(task, stdio, wall, stop)?,
                spec,
                output,
                feedback: None,
            });
        }
        let earlier = if let Pass::Later(folder) = pass { Some(folder) } else { None };
        let feedback = (pass != Pass::Only).then(|| FeedbackFolder::after(earlier)).transpose();
        let feedback = feedback.context("cannot make a feedback folder; set TMPDIR to a folder with room")?;
        let feedback_path = feedback.as_ref().map(FeedbackFolder::argument);
        let empty = Content::default();
        let copied = |content| JuryFile { content, path: None };
        let omits_answer = answer.is_none() && output.is_none() && self.protocol == Protocol::Testlib;
        let (mut arguments, mut given, mut taken) = (Vec::new(), Vec::new(), Vec::new());
        for slot in self.protocol.slots() {
            let (name, file) = match slot {
                Slot::Input => ("input", Some(input)),
                Slot::Answer if omits_answer => continue,
                Slot::Answer => ("answer", Some(copied(answer.unwrap_or(&empty)))),
                Slot::Output => ("output", output.map(copied)),
                Slot::FeedbackFolder => match &feedback_path {
                    Some(folder) => {
                        arguments.push(Argument::Text(folder.as_os_str()));
                        continue;
                    }
                    None => (FEEDBACK_FOLDER, None),
                },
            };
            let path = file.and_then(|file| file.path).filter(|_| !self.launchers.is_confined());
            arguments.push(path.map_or(Argument::Private(name), |path| Argument::Text(path.as_os_str())));
            match file {
                Some(file) => {
                    given.extend(path.is_none().then_some(GivenFile { name, content: file.content }))
                }
                None if slot == Slot::Output => taken.push(name),
                None => {
                    given.push(GivenFile { name, content: &empty });
                    taken.extend(FEEDBACK_FILES);
                }
            }
        }
        if let Some(file) = &self.fourth_argument {
            arguments.push(Argument::Private(&file.name));
            given.push(file.into());
        }
        let more = spec.checker_args.of(&self.path).map(|word| word.as_ref());
        arguments.extend(self.arguments.iter().map(OsString::as_os_str).chain(more).map(Argument::Text));
        let writing = feedback
            .as_ref()
            .map(|folder| Command { writable: Some(folder.path().into()), ..self.program.command.clone() });
        let job = Job {
            command: writing.as_ref().unwrap_or(&self.program.command),
            arguments: &arguments,
            stdio,
            given: &self.program.with_working_files(given, &[]),
            taken: &taken,
            bounds: self.bounds(wall),
            ..self.job()
        };
        let mut finished = self.launchers.run(job, stop)?;
        if let Some(folder) = &feedback {
            let taken: Result<_, _> = FEEDBACK_FILES.iter().map(|name| folder.take(name)).collect();
            finished.taken = taken.context("cannot read the feedback folder")?;
        }
        Ok(JuryRun { finished, spec, output, feedback: feedback.map(Arc::new) })
    }

    pub(super) fn job(&self) -> Job<'_> {
        Job::new(&self.program.command, self.bounds(self.program.limits.time))
    }

    /// Runs a program that replies on its standard output, and so has failed unless it exits with 0.
    pub(super) fn run_to_success(&self, job: Job<'_>, stop: Stop<'_>) -> Result<Finished, RunError> {
        let finished = self.launchers.run(job, stop)?;
        match self.exit_code(finished.exit.ending).map_err(|cause| self.failure(&cause, &finished))? {
            0 => Ok(finished),
            code => Err(self.failure(&format!("exited with code {code}"), &finished)),
        }
    }

    pub(super) fn bounds(&self, wall: Duration) -> Bounds {
        let Limits { time, memory, output } = self.program.limits;
        Bounds { cpu: time, wall, memory, output: output.unwrap_or(MAX_OUTPUT_BYTES), files: FOLDER_BYTES }
    }

    pub(super) fn failure(&self, cause: &str, finished: &Finished) -> RunError {
        self.error(cause, &readable(&finished.exit.stderr))
    }

    pub(super) fn error(&self, cause: &str, details: &str) -> RunError {
        RunError::Jury(format!("the {} {cause}\n{details}", self.role).trim_end().to_owned())
    }

    /// Reads the verdict. `solver_ended` says that an interactor may have met the end of the solver's output.
    pub fn judgement(&self, jury_run: &JuryRun<'_>, solver_ended: bool) -> Result<Judgement, RunError> {
        let JuryRun { finished, spec, output, feedback } = jury_run;
        let is_in_output = |text: &str| {
            let start = output.and_then(|output| output.slice(0, MAX_OUTPUT_BYTES as usize).ok());
            start.is_some_and(|start| memchr::memmem::find(&start, text.as_bytes()).is_some())
        };
        let text = |content: &Content| content.readable_start(MESSAGE_BYTES);
        let unreadable = || format!("cannot read what the {} wrote", self.role);
        let stderr = readable(&finished.exit.stderr).into_owned();
        let mut reply =
            Reply { stdout: text(&finished.output).with_context(unreadable)?, stderr, ..Reply::default() };
        if self.protocol == Protocol::Kattis {
            for (slot, file) in reply.feedback.iter_mut().zip(&finished.taken) {
                *slot = file.as_ref().map(text).transpose().with_context(unreadable)?;
            }
        }
        let read = self.exit_code(finished.exit.ending).and_then(|code| {
            reply.code = code;
            if self.reports_to_checker && code == 0 {
                return Ok(Judgement::scored(1.0, String::new()));
            }
            if self.protocol == Protocol::Testlib
                && let Some(cause) = misuse::find(&reply, &is_in_output, solver_ended)
            {
                return Err(cause.to_owned());
            }
            let scoring = if self.gives_values { CheckerScore::Value } else { spec.checker_score };
            let mut judgement = self.protocol.read(&reply, scoring)?;
            if self.hides_judge_messages && self.protocol == Protocol::Kattis {
                let judge_message =
                    finished.taken[JUDGE_MESSAGE].as_ref().filter(|_| !spec.expected_messages.is_empty());
                let judge_message = judge_message.and_then(|file| file.bytes().ok()).unwrap_or_default();
                let is_found =
                    |text: &&String| memchr::memmem::find(&judge_message, text.as_bytes()).is_some();
                let remarks = judgement.remarks.get_or_insert_default();
                remarks.found = spec.expected_messages.iter().filter(is_found).cloned().collect();
                remarks.team_message =
                    Some(reply.feedback[TEAM_MESSAGE].as_deref().unwrap_or_default().trim().to_owned());
            }
            let only_pass = "wrote nextpass.in, which only a package of the type multi-pass allows";
            let next = reply.wants_another_pass().then(|| feedback.clone().ok_or(only_pass)).transpose()?;
            Ok(Judgement { next, ..judgement })
        });
        read.map_err(|cause| {
            // A crash is explained on standard error, whatever else was written.
            let (message, stderr) = (self.protocol.message(&reply), reply.stderr.trim());
            self.error(&cause, &if message == stderr { message } else { format!("{message}\n{stderr}") })
        })
    }

    /// Returns the exit code, or else a phrase that follows the program's role and says how it ended.
    pub(super) fn exit_code(&self, ending: Ending) -> Result<i32, String> {
        let Bounds { memory, output, .. } = self.bounds(Duration::ZERO);
        Err(match ending {
            Ending::Exited(code) => return Ok(code),
            Ending::Signalled(signal) => format!("was killed by {}", signal_name(signal)),
            Ending::Exceeded(Resource::Cpu | Resource::Wall) => self.too_slow(),
            Ending::Exceeded(Resource::Memory) => format!("used more than {} of memory", Size(memory)),
            Ending::Exceeded(Resource::Output | Resource::Files) => {
                format!("wrote more than {}", Size(output))
            }
            Ending::Starved => "got too little CPU time, since the machine is busy".to_owned(),
        })
    }

    pub(super) fn too_slow(&self) -> String {
        format!("did not finish in {}; fix it, or raise --checker-time-limit", Time(self.program.limits.time))
    }
}
