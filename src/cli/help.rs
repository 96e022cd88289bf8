//! Shapes the help: one screen for docket itself, and only the common options of a command for `-h`.

use clap::Command;

use crate::render::{BOLD, paint};

/// Each group has a heading, and rows of commands with what they are for.
#[rustfmt::skip]
const GROUPS: &[(&str, &[(&str, &str)])] = &[
    ("Test a solver", &[
        ("run", "Judge programs on a suite (the default command)"),
        ("compare, bisect", "See whether a change did harm, and find the commit"),
        ("stress", "Find a small input on which a program is wrong"),
        ("accept", "Make a program's outputs the answers"),
    ]),
    ("Set a problem", &[
        ("validate", "Say whether a suite is correct and strong"),
        ("gen, build", "Write new cases, or those that a package describes"),
    ]),
    ("Grade a class", &[
        ("grade", "Judge everyone's work, and write their marks"),
        #[cfg(feature = "service")]
        ("serve, submit", "Take submissions on a web page, or send one there"),
        #[cfg(feature = "service")]
        ("people, tokens", "Manage the service's students and their tokens"),
        #[cfg(feature = "service")]
        ("backup, import", "Copy the service's data, or move it into a course"),
    ]),
    ("Other commands", &[
        ("init, doctor, cache", "Write settings, check this machine, manage the cache"),
        ("report, solve", "Show a saved report, or answer a Surveillance board"),
        #[cfg(feature = "service")]
        ("worker", "Judge for commands that are given --nats"),
        ("completions, man", "Print shell completions or the man page"),
    ]),
];

/// `-h` leaves out the shared groups of options, but for these.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "strategy", "cmd", "filter", "time-limit", "memory-limit", "config", "jobs", "compare", "tolerance", "checker", "generator",
    "validator", "json", "html", "verbose", "gradebook", "feedback", "deadline", "nats",
];
/// `-h` shows all the options of a command that has no more than these.
const FEW_OPTIONS: usize = 15;

pub fn with_help(docket: Command) -> Command {
    let is_given =
        |flags: &[&str]| std::env::args_os().skip(1).any(|word| flags.iter().any(|flag| word == *flag));
    if !is_given(&["-h", "--help", "help"]) {
        return docket;
    }
    let mut docket = docket.override_help(overview());
    if is_given(&["-h"]) {
        docket.build();
        docket.get_subcommands_mut().for_each(|command| *command = with_common_options(command.clone()));
    }
    docket
}

fn overview() -> String {
    let mut text = "Judge programs on a folder of cases: run, compare, time and report.\n".to_owned();
    text += &format!(
        "{} docket [COMMAND] [OPTIONS], such as docket run tests.zip -s main.cpp\n\n",
        paint(BOLD, "Usage:")
    );
    for (heading, rows) in GROUPS {
        text += &format!("{}\n", paint(BOLD, format_args!("{heading}:")));
        text.extend(rows.iter().map(|(commands, purpose)| format!("  {commands:<19} {purpose}\n")));
    }
    text + "\n`docket COMMAND -h` shows its common options, and `--help` all of them.\n"
}

/// A command's own options have no heading, and are always shown.
fn with_common_options(command: Command) -> Command {
    if command.get_arguments().count() <= FEW_OPTIONS {
        return command;
    }
    let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let after = format!(
        "{example}\n\nThese are the common options. `docket {} --help` shows all of them.",
        command.get_name()
    );
    command.after_help(after).mut_args(|option| {
        let is_shown = option.get_help_heading().is_none()
            || option.get_long().is_none_or(|name| COMMON.contains(&name));
        option.hide_short_help(!is_shown).help_heading(None)
    })
}

#[test]
fn the_overview_fits_one_screen_and_has_every_command() {
    use clap::CommandFactory;
    let text = anstream::adapter::strip_str(&overview()).to_string();
    assert!(text.lines().count() < 24 && text.lines().all(|line| line.len() <= 80), "{text}");
    let mut listed = Vec::from_iter(
        GROUPS.iter().flat_map(|(_, rows)| *rows).flat_map(|(commands, _)| commands.split(", ")),
    );
    let docket = super::Arguments::command();
    let mut all = Vec::from_iter(docket.get_subcommands().map(Command::get_name));
    listed.sort_unstable();
    all.sort_unstable();
    assert_eq!(listed, all);
}
