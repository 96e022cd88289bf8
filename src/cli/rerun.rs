//! Builds the command that reruns one case: the user's own command, narrowed to that case and strategy.

use std::ffi::OsStr;

use clap::{ArgMatches, parser::ValueSource};

use crate::config::Variant;
use crate::model::{glob_for, printable, readable};

/// A rerun drops these options, which choose what runs and where, or only shape the reports. A URL may hold a password.
#[rustfmt::skip]
const DROPPED_OPTIONS: &[&str] = &[
    "strategy", "cmd", "outputs", "param", "save_outputs", "filter", "shard", "jobs", "fail_fast", "failed", "watch", "json", "junit", "csv", "markdown", "html", "verbose",
    "nats", "nats_creds", "nats_ca", "nats_cert", "nats_key",
];

pub struct RerunCommand {
    common_args: Vec<String>,
    strategy_args: Vec<String>,
}

impl RerunCommand {
    pub fn new(command: &clap::Command, matches: &ArgMatches) -> Self {
        let program = std::env::args_os().next().unwrap_or_else(|| "docket".into());
        let values = |id: &str| matches.get_raw(id).into_iter().flatten().map(quoted);
        let mut common_args = vec![quoted(&program), command.get_name().to_owned()];
        for option in command.get_arguments() {
            let id = option.get_id().as_str();
            if DROPPED_OPTIONS.contains(&id) || matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            match option.get_long() {
                None => common_args.extend(values(id)),
                Some(long) if option.get_action().takes_values() => {
                    common_args.extend(values(id).map(|value| format_option(long, &value)))
                }
                Some(long) => common_args.push(format!("--{long}")),
            }
        }
        let named = |id: &'static str| values(id).map(move |value| format_option(id, &value));
        let strategy_args = ["strategy", "cmd", "outputs"].into_iter().flat_map(named).collect();
        Self { common_args, strategy_args }
    }

    /// Returns the command for one case. If the settings chose the strategy, it is named only if it `is_one_of_several`.
    pub fn command(&self, variant: &Variant, is_one_of_several: bool, case: &str) -> String {
        let option = |name, value: &str| format_option(name, &quoted(value.as_ref()));
        let by_name = || is_one_of_several.then(|| option("strategy", &variant.source_name));
        let strategy = self.strategy_args.get(variant.source).cloned().or_else(by_name);
        let settings = variant.settings.iter().map(|setting| option("param", setting));
        let words = self.common_args.iter().cloned().chain(strategy).chain(settings);
        Vec::from_iter(words.chain([option("filter", &glob_for(case))])).join(" ")
    }
}

fn format_option(option: &str, value: &str) -> String {
    match (option, value.trim_start_matches(['\'', '"', '$']).starts_with('-')) {
        (_, true) => format!("--{option}={value}"),
        ("strategy", false) => format!("-s {value}"),
        (_, false) => format!("--{option} {value}"),
    }
}

/// Quotes a word for a shell. Unprintable bytes are written in the `$'\xNN'` form of bash and zsh.
fn quoted(word: &OsStr) -> String {
    let bytes = word.as_encoded_bytes();
    let text = readable(bytes);
    match shlex::try_quote(&text) {
        Ok(quoted) if word.to_str() == Some(&printable(&text)) => quoted.into_owned(),
        _ => format!("$'{}'", bytes.escape_ascii()),
    }
}
