//! The command line. Each command has a file, and is a thin use of the engine.

mod accept;
mod bisect;
mod build;
mod cache;
mod compare;
mod comparing;
mod doctor;
mod export;
mod generate;
mod grade;
mod help;
mod init;
mod interrupt;
mod manuals;
mod nats;
mod options;
mod report;
mod reports;
mod rerun;
mod run;
#[cfg(feature = "service")]
mod service;
mod solve;
mod stress;
mod validate;

use std::fmt::Display;
use std::io::{self, Write};
use std::os::unix::fs::FileTypeExt;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::model::{Outcome, Report};
use crate::render::{self, BAD, paint};
use crate::store::Lease;

const EXAMPLES: &str = "Examples:\n  docket init\n  docket run tests.zip -s main.cpp\n  docket grade submissions --gradebook marks.csv";
const FAILED: u8 = 1;
const COULD_NOT_JUDGE: u8 = 2;

/// Judge programs on a folder of cases: run them in parallel, compare the answers, time each run and report.
///
/// Without a command, docket does `run`.
#[derive(Parser)]
#[command(name = "docket", version, args_conflicts_with_subcommands = true, max_term_width = 100, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Run,
}

// Only the chosen command's options are built, which shortens every start.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Judge one or more strategies on a suite
    Run(Box<run::Run>),
    /// Judge everyone's programs or output files, and write their marks
    Grade(Box<grade::Grade>),
    /// Say whether a change broke a case, or made the solver slower or worse
    Compare(Box<compare::Compare>),
    /// Find the commit that broke a case, or made the solver slower or worse
    Bisect(Box<bisect::Bisect>),
    /// Make a strategy's outputs the answers, after showing what would change
    Accept(Box<accept::Accept>),
    /// Find an input on which a strategy differs from a reference, and shrink it
    Stress(Box<stress::Stress>),
    /// Say whether a suite is correct, and whether it is strong
    Validate(Box<validate::Validate>),
    /// Make the cases that a package or [[generate]] describes
    Build(Box<build::Build>),
    /// Write new cases and their answers
    Gen(Box<generate::Generate>),
    /// Render a saved report again, or merge the shards of one run
    Report(Box<report::Report>),
    /// Answer one Surveillance board from standard input
    Solve(Box<solve::Solve>),
    #[cfg(feature = "service")]
    #[command(flatten)]
    Service(service::Command),
    /// Write a config.toml for the cases and programs in this folder
    Init(init::Init),
    /// Show the toolchains found and the isolation available, and how to fix what is missing
    Doctor(doctor::Doctor),
    /// Show what the cache holds, clear it, or set its size limit
    Cache(cache::Cache),
    /// Print a script that completes docket's commands and options in a shell
    Completions(manuals::Completions),
    /// Print the man page, or write one for each command
    Man(manuals::Man),
}

impl Command {
    /// A server or a worker runs for too long to hold one lease, and takes one for each job.
    fn needs_lease(&self) -> bool {
        match self {
            #[cfg(feature = "service")]
            Self::Service(_) => false,
            Self::Report(_) | Self::Cache(_) | Self::Completions(_) | Self::Man(_) => false,
            _ => true,
        }
    }
}

pub fn main() -> ExitCode {
    crate::process::use_built_in_name_services();
    let matches = help::with_help(Arguments::command()).get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let matches = matches.subcommand().map_or(&matches, |(_, inner)| inner);
    let _lease = arguments.command.as_ref().is_none_or(Command::needs_lease).then(Lease::take);
    let outcome = match arguments.command {
        None => arguments.run.execute(matches),
        Some(Command::Run(run)) => run.execute(matches),
        Some(Command::Grade(grade)) => grade.execute(),
        Some(Command::Compare(compare)) => compare.execute(),
        Some(Command::Bisect(bisect)) => bisect.execute(),
        Some(Command::Accept(accept)) => accept.execute(),
        Some(Command::Stress(stress)) => stress.execute(),
        Some(Command::Validate(validate)) => validate.execute(),
        Some(Command::Build(build)) => build.execute(),
        Some(Command::Gen(generate)) => generate.execute(),
        Some(Command::Report(report)) => report.execute(),
        Some(Command::Solve(solve)) => solve.execute(),
        #[cfg(feature = "service")]
        Some(Command::Service(command)) => command.execute(),
        Some(Command::Init(init)) => init.execute(),
        Some(Command::Doctor(doctor)) => doctor.execute(),
        Some(Command::Cache(cache)) => cache.execute(),
        Some(Command::Completions(completions)) => completions.execute(),
        Some(Command::Man(man)) => man.execute(),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        print_error(&error);
        COULD_NOT_JUDGE
    }))
}

fn exit_code(report: &Report) -> u8 {
    match report.outcome() {
        Outcome::Success => 0,
        Outcome::Failure => FAILED,
        Outcome::Undecided => COULD_NOT_JUDGE,
    }
}

/// Prints on standard output. A reader that has gone is no error, and changes no exit code.
fn print(text: impl Display) -> anyhow::Result<()> {
    let is_device =
        || std::fs::metadata("/dev/stdout").map_or(true, |file| file.file_type().is_char_device());
    match anstream::stdout().write_all(text.to_string().as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        // A terminal that has hung up returns EIO, and `isatty` no longer recognises it.
        Err(error) if error.raw_os_error() == Some(libc::EIO) && is_device() => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

fn print_stderr(text: impl Display) {
    let _ = anstream::stderr().write_all(text.to_string().as_bytes());
}

fn print_labelled(label: &str, message: &str) {
    let lines: Vec<_> = render::lines(message).collect();
    print_stderr(format_args!("{} {}\n", paint(BAD, label), lines.join("\n")));
}

fn print_error(error: &anyhow::Error) {
    print_labelled("error:", &format!("{error:#}"));
}

#[cfg(all(test, feature = "service"))]
mod tests {
    use super::*;

    /// Parses each docket command in the text, and returns how many there were.
    fn check_commands_in(text: &str) -> usize {
        let check = |line: &str| {
            let words = shlex::split(line).unwrap_or_else(|| panic!("{line}"));
            let words = words.into_iter().take_while(|word| !["|", ">", "2>", "<", "&&"].contains(&&**word));
            Arguments::try_parse_from(words).map(drop).unwrap_or_else(|error| panic!("{line}\n{error}"));
        };
        let lines = text.replace("\\\n", "");
        let lines = lines
            .lines()
            .map(|line| line.trim_start().trim_start_matches("$ ").trim_start_matches("- run: "));
        lines.filter(|line| line.starts_with("docket ")).map(check).count()
    }

    #[test]
    fn every_help_has_an_example_that_parses() {
        let mut docket = Arguments::command().disable_help_subcommand(true);
        docket.build();
        let mut commands = vec![docket];
        while let Some(command) = commands.pop() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.contains("Example") && check_commands_in(&help) > 0, "{}", command.get_name());
            commands.extend(command.get_subcommands().cloned());
        }
    }

    #[test]
    fn every_command_in_the_docs_parses() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
        let pages = pages.chain([root.join("README.md")]).flat_map(std::fs::read_to_string);
        let count: usize = pages
            .map(|page| page.split("```").skip(1).step_by(2).map(check_commands_in).sum::<usize>())
            .sum();
        assert!(count > 40, "{count}");
    }
}
