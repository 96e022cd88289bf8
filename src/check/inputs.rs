//! Runs a problem's generator and its input validators.

use std::io::{self, Read};

use anyhow::Context;

use super::{JuryProgram, Task};
use crate::content::Content;
use crate::model::{Bound, RunError, Stop, Variable, readable};
use crate::problem::{Inputs, Protocol, SEED};
use crate::process::{Argument, Command, Ending, GivenFile, Job, Stdio};

const KATTIS_VALID: i32 = 42;
/// This option makes a testlib validator record which of its bounds an input reaches.
pub const OVERVIEW_OPTION: &str = "--testOverviewLogFileName";
const OVERVIEW_FILE: &str = "overview";

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Inspection {
    /// This says why the input is invalid, if it is.
    pub objection: Option<String>,
    pub bounds: Vec<Bound>,
}

impl JuryProgram<'_> {
    /// The seed comes first, unless the arguments have a place for it.
    pub fn generate(&self, seed: u64, inputs: &Inputs, stop: Stop<'_>) -> Result<Content, RunError> {
        let first = inputs.generator_args.iter().all(|word| !word.contains(SEED)).then_some(SEED);
        let words = first.into_iter().chain(inputs.generator_args.iter().map(String::as_str));
        let words = Vec::from_iter(words.map(|word| word.replace(SEED, &seed.to_string())));
        let printed = self.run_generator(&words, &[], stop)?.swap_remove(0);
        Ok(inputs.finish_generated(printed).context("cannot read what the generator printed")?)
    }

    /// Returns the files of these names that the generator wrote, or with no names what it printed.
    pub fn run_generator(
        &self,
        words: &[String],
        files: &[&str],
        stop: Stop<'_>,
    ) -> Result<Vec<Content>, RunError> {
        let arguments = Vec::from_iter(words.iter().map(|word| Argument::Text(word.as_ref())));
        let given = &self.program.with_working_files(Vec::new(), files);
        let mut finished =
            self.run_to_success(Job { arguments: &arguments, given, taken: files, ..self.job() }, stop)?;
        if files.is_empty() && finished.output.len() == 0 {
            return Err(self.failure("printed nothing; it must print one input", &finished));
        } else if files.is_empty() {
            return Ok(vec![finished.output]);
        }
        let written = std::mem::take(&mut finished.taken).into_iter().zip(files);
        written
            .map(|(file, name)| file.ok_or_else(|| self.failure(&format!("wrote no file {name}"), &finished)))
            .collect()
    }

    /// `arguments` are for this call alone.
    pub fn inspect(
        &self,
        task: Task<'_>,
        arguments: &[String],
        stop: Stop<'_>,
    ) -> Result<Inspection, RunError> {
        let Task { input, spec, files, .. } = task;
        let words = spec.validator_args.of(&self.path).chain(&spec.arguments);
        let words = words.filter(|_| self.protocol == Protocol::Kattis).chain(arguments);
        let mut arguments: Vec<_> = words.map(|word| Argument::Text(word.as_ref())).collect();
        let taken: &[&str] = if self.writes_overview { &[OVERVIEW_FILE] } else { &[] };
        arguments.extend(
            taken.iter().flat_map(|file| [Argument::Text(OVERVIEW_OPTION.as_ref()), Argument::Private(file)]),
        );
        // The case's files are put in the private folder, so that is where it must work.
        let beside_files =
            (!files.is_empty()).then(|| Command { folder: None, ..self.program.command.clone() });
        let job = Job {
            command: beside_files.as_ref().unwrap_or(&self.program.command),
            arguments: &arguments,
            stdio: Stdio::Captured(Some(input.content)),
            given: &self.program.with_working_files(task.files.iter().map(GivenFile::from).collect(), &[]),
            taken,
            ..self.job()
        };
        let finished = self.launchers.run(job, stop)?;
        let text = |content: &Content, most| content.readable_start(most);
        let unreadable = "cannot read what the validator wrote";
        let ending = match (finished.exit.ending, self.protocol == Protocol::Kattis) {
            (Ending::Exited(0), false) | (Ending::Exited(KATTIS_VALID), true) => {
                let log = finished.taken.iter().flatten().next().map(|log| text(log, 1 << 16)).transpose();
                let log = log.context(unreadable)?.unwrap_or_default();
                return Ok(Inspection { objection: None, bounds: bounds(&log) });
            }
            (Ending::Exited(KATTIS_VALID), false) => {
                "exit code 42, which means valid only under --protocol kattis".to_owned()
            }
            (Ending::Exited(0), true) => "exit code 0, where --protocol kattis wants 42".to_owned(),
            // This is how `assert` rejects.
            (Ending::Signalled(libc::SIGABRT), _) => "aborted".to_owned(),
            (ending, _) => {
                let code = self.exit_code(ending).map_err(|cause| self.failure(&cause, &finished))?;
                format!("exit code {code}")
            }
        };
        let stdout = text(&finished.output, 4096).context(unreadable)?;
        let printed = format!("{}\n{}", stdout.trim(), readable(&finished.exit.stderr));
        let objection =
            if printed.trim().is_empty() { ending } else { format!("{} ({ending})", printed.trim()) };
        Ok(Inspection { objection: Some(objection), bounds: Vec::new() })
    }
}

impl Inputs {
    pub fn finish_generated(&self, text: Content) -> io::Result<Content> {
        self.framed(if self.is_tidied && !text.is_binary()? { tidied(&text)? } else { text })
    }

    pub fn has_frame(&self) -> bool {
        !self.header.is_empty() || !self.footer.is_empty()
    }

    pub fn framed(&self, text: Content) -> io::Result<Content> {
        if !self.has_frame() {
            return Ok(text);
        }
        Content::of_stream(self.header.as_bytes().chain(text.reader()).chain(self.footer.as_bytes()))
    }
}

fn tidied(text: &Content) -> io::Result<Content> {
    // Empty lines are held back until another line follows, and there are none to hold before the first.
    let mut held: Option<usize> = None;
    text.edit_lines(|line, out| {
        let words =
            Vec::from_iter(line.split(|byte| b" \r\n".contains(byte)).filter(|word| !word.is_empty()));
        if words.is_empty() {
            held = held.map(|count| count + 1);
        } else {
            out.extend(std::iter::repeat_n(b'\n', held.replace(0).unwrap_or(0)));
            out.extend(words.join(&b' ').iter().chain(b"\n"));
        }
    })
}

/// Reads lines such as `"n": min-value-hit`, `feature "loops": hit` and `constant-bounds "n": 1 100`.
fn bounds(overview: &str) -> Vec<Bound> {
    let lines = overview.lines().filter_map(|line| {
        let (kind, rest) = line.split_once('"')?;
        rest.rsplit_once("\":").map(|(name, facts)| (kind.trim(), name, facts))
    });
    let mut bounds = Vec::new();
    for (kind, name, facts) in lines.clone() {
        if kind == "feature" {
            bounds.push(Bound {
                name: format!("the feature {name}"),
                is_reached: facts.contains("hit"),
                variable: None,
            });
        } else if kind.is_empty() {
            let constants =
                lines.clone().find(|&(kind, other, _)| kind == "constant-bounds" && other == name);
            let mut values = constants.map_or("", |(_, _, values)| values).split_whitespace();
            for (end, hit) in [("least", "min-value-hit"), ("greatest", "max-value-hit")] {
                let value = values.next().filter(|value| *value != "?");
                let variable = Some(Variable {
                    name: name.to_owned(),
                    limit: value.and_then(|value| value.parse().ok()),
                });
                let name =
                    value.map_or_else(|| format!("the {end} {name}"), |value| format!("{name} = {value}"));
                bounds.push(Bound { name, is_reached: facts.contains(hit), variable });
            }
        }
    }
    bounds
}
