use std::path::Path;

use clap::Args;

use super::print;
use crate::config::DEFAULT_FILE;
use crate::init::{InitOutcome, init};
use crate::model::printable;
use crate::problem::NamedProblem;
use crate::render::{BOLD, paint};

const SCHEMA: &str = include_str!("../../docs/settings.schema.json");

#[derive(Args)]
#[command(
    after_help = "It overwrites nothing.\n\nExamples:\n  docket init\n  docket init --problem surveillance"
)]
pub struct Init {
    /// Start from a built-in problem, with its cases if there are none here: surveillance
    #[arg(long, value_name = "NAME")]
    problem: Option<NamedProblem>,
    /// Print the JSON Schema of the settings, and write nothing
    #[arg(long, exclusive = true)]
    schema: bool,
}

impl Init {
    pub fn execute(&self) -> anyhow::Result<u8> {
        if self.schema {
            return print(SCHEMA).map(|()| 0);
        }
        let InitOutcome { found, lacks_cases, lacks_program, has_checker, class } =
            init(Path::new("."), self.problem.as_deref())?;
        let found: String = found.iter().map(|line| format!("  {}\n", printable(line))).collect();
        let grade = class.map(|class| format!("docket grade {}", printable(&class)));
        let next = match (lacks_cases, lacks_program) {
            (true, true) => {
                "put pairs such as 1.in and 1.out in a folder called cases, and run `docket run -s PROGRAM`"
            }
            (true, false) => {
                "put pairs such as 1.in and 1.out in a folder called cases, and run `docket run`"
            }
            _ if has_checker => "docket validate, which shows whether the checker works, and then docket run",
            _ if grade.is_some() => grade.as_deref().unwrap_or_default(),
            (false, true) => "docket run -s PROGRAM",
            (false, false) => "docket run",
        };
        print(format_args!("Wrote {DEFAULT_FILE}\n{found}{} {next}\n", paint(BOLD, "Next:")))?;
        Ok(0)
    }
}
