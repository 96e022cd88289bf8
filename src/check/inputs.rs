//! The problem's own programs that deal in inputs: one that makes them, and one that says which are legal.

use std::ffi::OsString;

use anyhow::Context;

use super::{Jury, Task};
use crate::content::Content;
use crate::model::{Bound, RunError, Stop, readable};
use crate::problem::Protocol;
use crate::process::{Argument, Command, Ending, Job, Stdio};

const KATTIS_VALID: i32 = 42;
/// With this, a testlib validator writes down which of its bounds an input reaches.
pub const OVERVIEW_OPTION: &str = "--testOverviewLogFileName";
const OVERVIEW_FILE: &str = "overview";

/// What a validator makes of an input.
#[derive(Default)]
pub struct Inspection {
    /// Why it is not legal, if it is not.
    pub objection: Option<String>,
    pub bounds: Vec<Bound>,
}

impl Jury<'_> {
    pub fn generate(&self, seed: u64, more: &[String], stop: Stop<'_>) -> Result<Content, RunError> {
        let words: Vec<OsString> = [seed.to_string()].iter().chain(more).map(Into::into).collect();
        let arguments: Vec<_> = words.iter().map(|word| Argument::Text(word)).collect();
        let finished = self.run_to_success(Job { arguments: &arguments, ..self.job() }, stop)?;
        if finished.output.len() == 0 {
            return Err(self.failure("printed nothing; it must print one input", &finished));
        }
        Ok(finished.output)
    }

    pub fn inspect(&self, task: Task<'_>, stop: Stop<'_>) -> Result<Inspection, RunError> {
        let Task { input, spec, files, .. } = task;
        let words = spec.validator_args.of(&self.path).chain(&spec.arguments);
        let words = words.filter(|_| self.protocol == Protocol::Kattis);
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
            given: &self.program.files_beside(task.named_files().collect()),
            taken,
            ..self.job()
        };
        let finished = self.launchers.run(job, stop)?;
        let text = |content: &Content, most| content.readable_start(most);
        let unreadable = "cannot read what the validator wrote";
        let how = match (finished.exit.ending, self.protocol == Protocol::Kattis) {
            (Ending::Exited(0), false) | (Ending::Exited(KATTIS_VALID), true) => {
                let log = finished.taken.iter().flatten().next().map(|log| text(log, 1 << 16)).transpose();
                return Ok(Inspection {
                    objection: None,
                    bounds: bounds(&log.context(unreadable)?.unwrap_or_default()),
                });
            }
            (Ending::Exited(KATTIS_VALID), false) => {
                "exit code 42, which means valid only under --protocol kattis".to_owned()
            }
            (Ending::Exited(0), true) => "exit code 0, where --protocol kattis wants 42".to_owned(),
            // This is how `assert` rejects.
            (Ending::Signalled(libc::SIGABRT), _) => "aborted".to_owned(),
            (ending, _) => format!(
                "exit code {}",
                self.exit_code(ending).map_err(|cause| self.failure(&cause, &finished))?
            ),
        };
        let said = format!(
            "{}\n{}",
            text(&finished.output, 4096).context(unreadable)?.trim(),
            readable(&finished.exit.stderr)
        );
        let objection = if said.trim().is_empty() { how } else { format!("{} ({how})", said.trim()) };
        Ok(Inspection { objection: Some(objection), bounds: Vec::new() })
    }
}

/// Reads lines such as `"n": min-value-hit`, `feature "loops": hit` and `constant-bounds "n": 1 100`.
fn bounds(overview: &str) -> Vec<Bound> {
    let lines = overview.lines().filter_map(|line| {
        let (kind, rest) = line.split_once('"')?;
        rest.rsplit_once("\":").map(|(name, facts)| (kind.trim(), name, facts))
    });
    let of_line = |(kind, name, facts): (&str, &str, &str)| {
        let bound = |(index, (end, hit)): (usize, (&str, &str))| {
            let values =
                lines.clone().find(|line| (line.0, line.1) == ("constant-bounds", name)).map(|line| line.2);
            let value =
                values.and_then(|values| values.split_whitespace().nth(index)).filter(|value| *value != "?");
            let name = value.map_or_else(|| format!("the {end} {name}"), |value| format!("{name} = {value}"));
            Bound { name, is_reached: facts.contains(hit) }
        };
        match kind {
            "" => [("least", "min-value-hit"), ("greatest", "max-value-hit")]
                .into_iter()
                .enumerate()
                .map(bound)
                .collect(),
            "feature" => {
                vec![Bound { name: format!("the feature {name}"), is_reached: facts.contains("hit") }]
            }
            _ => Vec::new(),
        }
    };
    lines.clone().flat_map(of_line).collect()
}
