//! Fills in `{input}` and `{output}` in the words that start a program.

use std::ffi::OsStr;

use crate::check::Task;
use crate::process::{Argument, Command, OWN_PREFIX};

const INPUT: &str = "{input}";
pub const OUTPUT: &str = "{output}";
pub const ERRORS: &str = "{docket-errors}";

/// The placeholders that a command uses stand for these files in its private folder.
pub struct Placeholders {
    pub input: Option<String>,
    pub output: Option<String>,
    pub errors: Option<String>,
}

impl Placeholders {
    /// Returns `None` for a command that has none.
    pub fn of(command: &Command, task: Task<'_>) -> Option<Self> {
        let file = |placeholder, name: &str| {
            let mut arguments = command.words.iter().skip(1);
            arguments.any(|word| split(word, placeholder).is_some()).then(|| format!("{OWN_PREFIX}{name}"))
        };
        // Many solvers tell an input's format and compression by its extensions.
        let input = file(INPUT, "input").map(|name| name + task.input_extensions);
        let (output, errors) = (file(OUTPUT, "output"), file(ERRORS, "errors"));
        (input.is_some() || output.is_some() || errors.is_some()).then_some(Self { input, output, errors })
    }

    pub fn fill<'a>(&'a self, word: &'a OsStr) -> Argument<'a> {
        let pieces = |(placeholder, file): (&str, &'a Option<String>)| {
            let (before, after) = split(word, placeholder)?;
            Some(vec![
                self.fill(before.as_ref()),
                Argument::Private(file.as_ref()?),
                self.fill(after.as_ref()),
            ])
        };
        let files = [(INPUT, &self.input), (OUTPUT, &self.output), (ERRORS, &self.errors)];
        files.into_iter().find_map(pieces).map_or(Argument::Text(word), Argument::Joined)
    }
}

/// Splits a word at a placeholder. After a `$`, that is a shell's variable.
fn split<'a>(word: &'a OsStr, placeholder: &str) -> Option<(&'a str, &'a str)> {
    let word = word.to_str()?;
    let (at, _) = word.match_indices(placeholder).find(|&(at, _)| !word[..at].ends_with('$'))?;
    Some((&word[..at], &word[at + placeholder.len()..]))
}
