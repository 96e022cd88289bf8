//! The options that say how programs are built, run and checked. Each fills in the setting of the same name.

use std::path::PathBuf;

use clap::Args;

use crate::config::{CheckTable, ExitCodes, LimitsTable, List, ProgramTable, ScoreTable, Table};
use crate::model::{Objective, Size, Time, Words};
use crate::problem::{FileIo, Mode, Protocol, Tolerance};

#[derive(Args)]
#[command(next_help_heading = "How to run it")]
pub struct RunningOptions {
    /// CPU time for one case; the wall-clock limit is twice that plus 1s [default: 2s]
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Time>,
    /// Resident memory of the whole process tree; a bare number means MiB [default: 512MiB]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Size>,
    /// Standard output [default: 64MiB, or twice the answer's size if that is more]
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<Size>,
    /// The program reads and writes these files in its working folder
    #[arg(long, value_name = "IN:OUT")]
    file_io: Option<FileIo>,
    /// Pass inputs on byte for byte, without fixing their line ends or their encoding
    #[arg(long)]
    raw_input: bool,
    /// Build C and C++ with the address and undefined-behaviour sanitizers
    #[arg(long)]
    sanitize: bool,
    /// Confine programs and their compilers [default: for `grade` and for mutants, and always for `serve`]
    #[arg(long, overrides_with = "no_sandbox")]
    sandbox: bool,
    /// Do not confine them, whatever the settings say
    #[arg(long)]
    pub no_sandbox: bool,
    #[command(flatten)]
    program: ProgramOptions,
}

#[derive(Args)]
#[command(next_help_heading = "How to build it")]
struct ProgramOptions {
    /// A folder of drivers, headers, libraries and data, which are laid over each program and win
    #[arg(long, value_name = "DIR")]
    support: Option<PathBuf>,
    /// Likewise, but the program's own file wins
    #[arg(long, value_name = "DIR")]
    defaults: Option<PathBuf>,
    /// Take only programs in these languages, such as c,cpp
    #[arg(long, value_name = "NAMES")]
    languages: Vec<String>,
    /// The file or class to start from
    #[arg(long, value_name = "FILE")]
    main: Option<String>,
    /// The name by which a case's .run line starts the program, as ./NAME [default: its main source's]
    #[arg(long, value_name = "NAME")]
    program_name: Option<String>,
    /// A line for sh, run in a copy of the program's folder in place of the language's compiler
    #[arg(long, value_name = "LINE")]
    build: Option<String>,
    /// Time for that line [default: 120s]
    #[arg(long, value_name = "TIME")]
    build_time: Option<Time>,
    /// What to run afterwards [default: the one executable that the build made]
    #[arg(long, value_name = "WORDS")]
    start: Option<Words>,
    /// Exit codes, besides 0, that are not RE, such as 10,20
    #[arg(long, value_name = "CODES")]
    ok_exit: Option<ExitCodes>,
}

impl ProgramOptions {
    fn table(&self) -> ProgramTable {
        ProgramTable {
            support: self.support.clone(),
            defaults: self.defaults.clone(),
            languages: List(self.languages.clone()),
            main: self.main.clone(),
            name: self.program_name.clone(),
            build: self.build.clone(),
            build_time: self.build_time,
            start: self.start.clone(),
            ok_exit: self.ok_exit.clone(),
        }
    }
}

impl RunningOptions {
    pub fn added_to(&self, options: Table) -> Table {
        let limits =
            LimitsTable { time: self.time_limit, memory: self.memory_limit, output: self.output_limit };
        Table {
            limits,
            file_io: self.file_io.clone(),
            raw_input: self.raw_input,
            sanitize: self.sanitize,
            program: self.program.table(),
            sandbox: (self.sandbox || self.no_sandbox).then_some(!self.no_sandbox),
            ..options
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "How to check the output")]
pub struct CheckOptions {
    /// tokens, lines, trailing, exact, numbers or kattis [default: tokens]
    #[arg(long, value_name = "MODE")]
    compare: Option<Mode>,
    /// Pass a number whose absolute or relative error is at most this
    #[arg(long, value_name = "ERROR")]
    tolerance: Option<Tolerance>,
    /// Pass a number whose absolute error is at most this
    #[arg(long, value_name = "ERROR")]
    abs_tolerance: Option<Tolerance>,
    /// Pass a number whose relative error is at most this
    #[arg(long, value_name = "ERROR")]
    rel_tolerance: Option<Tolerance>,
    /// Take capital and small ASCII letters as the same
    #[arg(long)]
    ignore_case: bool,
    /// Cut what matches, such as a prompt, from each line of the answer and the output; may be repeated
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    ignore: Vec<String>,
    /// A program that judges each output: a source file, a source folder or an executable
    #[arg(long, value_name = "PROGRAM")]
    checker: Option<PathBuf>,
    /// A program that talks with the strategy and judges it
    #[arg(long, value_name = "PROGRAM")]
    interactor: Option<PathBuf>,
    /// How the checker and the interactor are called: testlib, kattis or cms [default: testlib]
    #[arg(long, value_name = "NAME")]
    protocol: Option<Protocol>,
    /// More arguments for the checker, or the flags of --compare kattis
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    checker_args: Option<Words>,
    /// Time for the checker or the interactor on one case [default: 10s]
    #[arg(long, value_name = "TIME")]
    checker_time_limit: Option<Time>,
    /// A line for sh that runs unit tests in a copy of each program, and writes JUnit XML to $REPORT or prints TAP
    #[arg(long, value_name = "LINE")]
    unit_tests: Option<String>,
    /// The solution whose unit tests are the cases [default: the settings' strategy]
    #[arg(long, value_name = "PROGRAM")]
    model: Option<PathBuf>,
    /// Keep what the strategy and the interactor said, in a file for each case
    #[arg(long, value_name = "DIR")]
    transcript: Option<PathBuf>,
}

impl CheckOptions {
    pub fn table(&self) -> CheckTable {
        CheckTable {
            compare: self.compare,
            tolerance: self.tolerance,
            abs_tolerance: self.abs_tolerance,
            rel_tolerance: self.rel_tolerance,
            ignore_case: self.ignore_case,
            ignore: List(self.ignore.clone()),
            checker: self.checker.clone(),
            interactor: self.interactor.clone(),
            protocol: self.protocol,
            checker_args: self.checker_args.clone(),
            checker_time_limit: self.checker_time_limit,
            unit_tests: self.unit_tests.clone(),
            model: self.model.clone(),
            transcript: self.transcript.clone(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "How good the output is")]
pub struct ScoreOptions {
    /// Each output has a value, and lower (min) or higher (max) is better; cases need no answers
    #[arg(long, value_name = "min|max")]
    objective: Option<Objective>,
    /// A program that is called with the input and the output, and prints `Score = N`, as AtCoder's vis does
    /// [default: the strategy prints that on standard error]
    #[arg(long, value_name = "PROGRAM")]
    scorer: Option<PathBuf>,
    /// A program that is called with the strategy's command and talks with it, as AtCoder's tester does
    #[arg(long, value_name = "PROGRAM")]
    tester: Option<PathBuf>,
    /// Take a value of 0 as legal; scorers print it for illegal outputs
    #[arg(long)]
    allow_zero: bool,
    /// A CSV of the best known value of each case; `run` adds to it
    #[arg(long, value_name = "FILE")]
    best: Option<PathBuf>,
}

impl ScoreOptions {
    pub fn table(&self) -> ScoreTable {
        ScoreTable {
            objective: self.objective,
            scorer: self.scorer.clone(),
            tester: self.tester.clone(),
            allow_zero: self.allow_zero,
            best: self.best.clone(),
        }
    }
}
