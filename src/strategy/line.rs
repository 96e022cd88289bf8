//! Runs a line for `sh` that starts a program, as `$PROGRAM` or as `./NAME`.

use std::os::unix::ffi::OsStrExt;

use crate::content::{Content, NamedContent};
use crate::problem::ShellLine;
use crate::process::{Argument, Command, Ending, Link, OWN_PREFIX, Variable};
use crate::program::Program;

/// A shell reports a signal as an exit code that is greater than this by the signal's number.
const SIGNAL_BASE: i32 = 128;
const LAST_SIGNAL: i32 = 31;

pub struct Shell<'a> {
    pub command: Command,
    /// A program that takes several words to start is started by a script.
    pub scripts: Vec<NamedContent>,
    pub links: Vec<Link>,
    program: &'a Program,
}

impl<'a> Shell<'a> {
    pub fn new(line: &ShellLine, program: &'a Program) -> Self {
        let script = match &*line.setup {
            "" => line.text.clone(),
            setup => format!("( {setup}\n) </dev/null >/dev/null 2>&1\n{}", line.text),
        };
        // Students name their files as they like, so a name that the line only assumes means the program too.
        let is_named = line.program_names.iter().any(|name| Some(name) == program.name.as_ref());
        let names = program.name.iter().chain(line.program_names.first().filter(|_| !is_named));
        let (mut scripts, mut links) = (Vec::new(), Vec::new());
        if let [executable] = &program.command.words[..] {
            links.extend(names.map(|name| Link { name: name.into(), target: executable.into() }));
        } else if !program.command.words.is_empty() {
            let names = [format!("{OWN_PREFIX}program")].into_iter().chain(names.cloned());
            scripts
                .extend(names.map(|name| NamedContent { name, content: starting_script(&program.command) }));
        }
        let words = ["/bin/sh", "-c", &script, "sh"].map(Into::into).into();
        Self { command: Command { words, folder: None, ..program.command.clone() }, scripts, links, program }
    }

    /// Returns `None` for a library, which only its tests can run.
    pub fn variable(&self) -> Option<Variable<'_>> {
        let value = match self.scripts.first() {
            Some(script) => Argument::Private(&script.name),
            None => Argument::Text(self.program.command.words.first()?),
        };
        Some(Variable { name: "PROGRAM", value })
    }
}

fn starting_script(command: &Command) -> Content {
    let words = command.words.iter().map(|word| word.as_bytes());
    let line = shlex::bytes::Quoter::new().allow_nul(true).join(words).unwrap_or_default();
    Content::Bytes([b"#!/bin/sh\nexec ", &line[..], b" \"$@\"\n"].concat())
}

/// Returns how the program ended, given how its shell did.
pub fn ending_behind(shell: Ending, expected_code: Option<i32>) -> Ending {
    match shell {
        Ending::Exited(code)
            if Some(code) != expected_code && (1..=LAST_SIGNAL).contains(&(code - SIGNAL_BASE)) =>
        {
            Ending::Signalled(code - SIGNAL_BASE)
        }
        other => other,
    }
}
