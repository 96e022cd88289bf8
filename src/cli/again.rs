//! The command that runs one case again: the one that was typed, narrowed to that case and strategy.

use std::ffi::OsStr;

use clap::{ArgMatches, parser::ValueSource};

use crate::model::{glob_for, printable, readable};

/// Options that choose what runs, or that only shape the reports.
#[rustfmt::skip]
const NARROWED: &[&str] = &[
    "strategy", "cmd", "outputs", "filter", "shard", "jobs", "fail_fast", "failed", "watch", "json", "junit", "csv", "markdown", "html", "verbose",
];

pub struct Again {
    /// From the program's name to the last option that is kept.
    start: Vec<String>,
    /// The words that name each run, if the command line named them.
    strategies: Vec<[String; 2]>,
}

impl Again {
    pub fn new(command: &clap::Command, matches: &ArgMatches) -> Self {
        let program = std::env::args_os().next().unwrap_or_else(|| "docket".into());
        let values = |id: &str| matches.get_raw(id).into_iter().flatten().map(quoted);
        let mut start = vec![quoted(&program), command.get_name().to_owned()];
        for option in command.get_arguments() {
            let id = option.get_id().as_str();
            if NARROWED.contains(&id) || matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            match option.get_long() {
                None => start.extend(values(id)),
                Some(long) if option.get_action().takes_values() => {
                    start.extend(values(id).map(|value| given(long, &value)))
                }
                Some(long) => start.push(format!("--{long}")),
            }
        }
        let named = |id: &'static str| values(id).map(move |value| [id.to_owned(), value]);
        Self { start, strategies: ["strategy", "cmd", "outputs"].into_iter().flat_map(named).collect() }
    }

    /// `name` is that of a run that the settings chose, where they chose several.
    pub fn command(&self, run: usize, name: Option<&str>, case: &str) -> String {
        let strategy = match self.strategies.get(run) {
            Some([option, value]) => Some(given(option, value)),
            None => name.map(|name| given("strategy", &quoted(name.as_ref()))),
        };
        let filter = given("filter", &quoted(glob_for(case).as_ref()));
        self.start.iter().cloned().chain(strategy).chain([filter]).collect::<Vec<_>>().join(" ")
    }
}

fn given(option: &str, value: &str) -> String {
    match (option, value.trim_start_matches(['\'', '"', '$']).starts_with('-')) {
        (_, true) => format!("--{option}={value}"),
        ("strategy", false) => format!("-s {value}"),
        (_, false) => format!("--{option} {value}"),
    }
}

/// For a shell. What cannot be shown is written in the `$'\xNN'` form of bash and zsh.
fn quoted(word: &OsStr) -> String {
    let bytes = word.as_encoded_bytes();
    let text = readable(bytes);
    match shlex::try_quote(&text) {
        Ok(quoted) if word.to_str() == Some(&printable(&text)) => quoted.into_owned(),
        _ => format!("$'{}'", bytes.escape_ascii()),
    }
}
