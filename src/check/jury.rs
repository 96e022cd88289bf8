//! Runs a checker or an interactor. Whatever goes wrong with one is never the solver's fault.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow};

use super::Judgement;
use super::protocol::{FEEDBACK_FILES, FEEDBACK_FOLDER, Protocol, Reply, Slot};
use crate::content::Content;
use crate::model::{Limits, MIB, Size, Stop, Time, readable};
use crate::process::{
    Argument, Bounds, Ending, FOLDER_BYTES, Finished, Job, Launchers, Resource, Stdio, Unfinished,
    signal_name,
};
use crate::program::Program;

const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 64 * MIB;
const MESSAGE_BYTES: usize = 4096;

/// What runtimes and shells print when a program fails. They then exit with 1 or 2, which testlib's
/// protocol would take for a wrong answer.
#[rustfmt::skip]
const CRASHES: &[&str] = &[
    "Traceback (most recent call last):\n", "\nSyntaxError: ", "\nIndentationError: ", "\nException in thread ", "\nNode.js v",
    "\npanic: ", "\nfatal error: ", ": syntax error near ", ": syntax error: ", ": Syntax error: ", "\nusage: ",
];
/// An interactor that dies of one of these met the end of a solver's output, as a testlib one would with exit code 8.
const ENDS_OF_INPUT: &[&str] = &["EOFError", "NoSuchElementException"];

/// A file to show the jury.
#[derive(Clone, Copy)]
pub struct Exhibit<'a> {
    pub content: &'a Content,
    /// Where these very bytes are on the disk. Some programs look there for other files of the case.
    /// An answer is always a copy: under the wrong protocol, a program would write over it.
    pub path: Option<&'a Path>,
}

pub struct Jury<'a> {
    /// Such as `checker`.
    pub role: &'static str,
    pub program: Program,
    pub launchers: &'a Launchers,
    pub protocol: Protocol,
    pub arguments: Vec<OsString>,
    /// Whether it is a validator that can say which of its bounds an input reaches.
    pub writes_overview: bool,
}

impl Jury<'_> {
    pub fn limits(time: Duration) -> Limits {
        Limits { time, memory: MEMORY, output: Some(OUTPUT) }
    }

    pub fn check(
        &self,
        input: Exhibit<'_>,
        answer: Option<&Content>,
        output: &Content,
        stop: Stop<'_>,
    ) -> Result<Finished, Unfinished> {
        let stdin = Some(output).filter(|_| !self.protocol.slots().contains(&Slot::Output));
        self.run(input, answer, Some(output), Stdio::Captured(stdin), self.program.limits.time, stop)
    }

    /// Without an `output` to read, a testlib program is given a file to write, which comes back as the one taken.
    pub(super) fn run(
        &self,
        input: Exhibit<'_>,
        answer: Option<&Content>,
        output: Option<&Content>,
        stdio: Stdio<'_>,
        wall: Duration,
        stop: Stop<'_>,
    ) -> Result<Finished, Unfinished> {
        let nothing = Content::default();
        let (mut arguments, mut given, mut taken) = (Vec::new(), Vec::new(), Vec::new());
        for slot in self.protocol.slots() {
            let (name, exhibit) = match slot {
                Slot::Input => ("input", Some(input)),
                Slot::Answer
                    if answer.is_none() && output.is_none() && self.protocol == Protocol::Testlib =>
                {
                    continue;
                }
                Slot::Answer => ("answer", Some(Exhibit { content: answer.unwrap_or(&nothing), path: None })),
                Slot::Output => ("output", output.map(|content| Exhibit { content, path: None })),
                Slot::FeedbackFolder => (FEEDBACK_FOLDER, None),
            };
            let path = exhibit.and_then(|exhibit| exhibit.path).filter(|_| !self.launchers.is_confined());
            arguments.push(path.map_or(Argument::Private(name), |path| Argument::Text(path.as_os_str())));
            match exhibit {
                Some(exhibit) => given.extend(path.is_none().then_some((name, exhibit.content))),
                None if slot == Slot::Output => taken.push(name),
                None => taken.extend(FEEDBACK_FILES),
            }
        }
        arguments.extend(self.arguments.iter().map(|word| Argument::Text(word)));
        let bounds = self.bounds(wall);
        let job = Job {
            command: &self.program.command,
            arguments: &arguments,
            stdio,
            given: &given,
            taken: &taken,
            bounds,
        };
        self.launchers.run(job, stop)
    }

    pub(super) fn bounds(&self, wall: Duration) -> Bounds {
        Bounds { cpu: self.program.limits.time, wall, memory: MEMORY, output: OUTPUT, files: FOLDER_BYTES }
    }

    /// `solver_ended` is for an interactor that may have met the end of the solver's output.
    pub fn judgement(&self, finished: &Finished, solver_ended: bool) -> Result<Judgement, Unfinished> {
        let text =
            |content: &Content| content.slice(0, MESSAGE_BYTES).map(|bytes| readable(&bytes).into_owned());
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
            if self.protocol == Protocol::Testlib && has_crashed(&reply.stderr, solver_ended) {
                return Err("crashed".to_owned());
            }
            reply.code = code;
            self.protocol.read(&reply)
        });
        read.map_err(|cause| {
            // A crash is explained on standard error, whatever else was written.
            let (message, stderr) = (self.protocol.message(&reply), reply.stderr.trim());
            let words = if message == stderr { message } else { format!("{message}\n{stderr}") };
            anyhow!("{}", format!("the {} {cause}\n{words}", self.role).trim_end()).into()
        })
    }

    /// Otherwise what became of it, in words that follow its role.
    pub(super) fn exit_code(&self, ending: Ending) -> Result<i32, String> {
        Err(match ending {
            Ending::Exited(code) => return Ok(code),
            Ending::Signalled(signal) => format!("was killed by {}", signal_name(signal)),
            Ending::Exceeded(Resource::Cpu | Resource::Wall) => self.too_slow(),
            Ending::Exceeded(Resource::Memory) => format!("used more than {} of memory", Size(MEMORY)),
            Ending::Exceeded(Resource::Output | Resource::Files) => {
                format!("wrote more than {}", Size(OUTPUT))
            }
            Ending::Starved => "got too little of this busy machine".to_owned(),
        })
    }

    pub(super) fn too_slow(&self) -> String {
        format!(
            "did not finish in {}; mend it, or raise --checker-time-limit",
            Time(self.program.limits.time)
        )
    }
}

fn has_crashed(stderr: &str, solver_ended: bool) -> bool {
    let holds = |signs: &[&str]| signs.iter().any(|sign| format!("\n{stderr}").contains(sign));
    holds(CRASHES) && !(solver_ended && holds(ENDS_OF_INPUT))
}
