//! Fills in `{input}` and `{output}` in the words that start a program.

use std::ffi::OsStr;

use crate::check::Task;
use crate::process::{Argument, Command, OWN_PREFIX};

const INPUT: &str = "{input}";
pub const OUTPUT: &str = "{output}";

/// The placeholders that a command uses stand for these files in its private folder.
pub struct Placeholders {
    pub input: Option<String>,
    pub output: Option<String>,
}

impl Placeholders {
    /// Returns `None` for a command that has none.
    pub fn of(command: &Command, task: Task<'_>) -> Option<Self> {
        let mut arguments = command.words.iter().skip(1).filter_map(|word| word.to_str());
        // Many solvers tell an input's format and compression by its extensions.
        let input = arguments.clone().any(|word| word.contains(INPUT));
        let input = input.then(|| format!("{OWN_PREFIX}input{}", task.input_extensions));
        let output = arguments.any(|word| word.contains(OUTPUT)).then(|| format!("{OWN_PREFIX}output"));
        (input.is_some() || output.is_some()).then_some(Self { input, output })
    }

    pub fn fill<'a>(&'a self, word: &'a OsStr) -> Argument<'a> {
        let split = |(placeholder, file): (&str, &'a Option<String>)| {
            let (before, after) = word.to_str()?.split_once(placeholder)?;
            Some(vec![
                self.fill(before.as_ref()),
                Argument::Private(file.as_ref()?),
                self.fill(after.as_ref()),
            ])
        };
        let pieces = [(INPUT, &self.input), (OUTPUT, &self.output)].into_iter().find_map(split);
        pieces.map_or(Argument::Text(word), Argument::Joined)
    }
}
