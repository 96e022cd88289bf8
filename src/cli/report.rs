use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use super::reports::{MarkOptions, ReportOptions};
use super::{exit_code, print};
use crate::model::ReportKind;
use crate::render::Summary;
use crate::saved;

const SCHEMA: &str = include_str!("../../docs/report.schema.json");

#[derive(Args)]
#[command(after_help = "Example:\n  docket report shard-*.json --html report.html --junit report.xml")]
pub struct Report {
    /// A file that --json wrote, or one for each shard
    #[arg(value_name = "REPORT", required_unless_present = "schema")]
    paths: Vec<PathBuf>,
    /// Print the JSON Schema of the report, and nothing else
    #[arg(long, exclusive = true)]
    schema: bool,
    #[command(flatten)]
    marks: MarkOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

impl Report {
    pub fn execute(&self) -> anyhow::Result<u8> {
        if self.schema {
            return print(SCHEMA).map(|()| 0);
        }
        let paths = self.paths.iter().map(PathBuf::as_path);
        let report = &saved::merge(&self.paths)?;
        let is_allowed = report.command == ReportKind::Grade || self.marks.is_empty();
        ensure!(is_allowed, "--gradebook, --gradescope and --feedback need a report of `docket grade`");
        self.marks.ensure_complete_groups(report.suite.as_ref().map_or(&[], |suite| &suite.groups))?;
        self.reports.check(&self.marks, paths)?.write(Summary::new(report, None, self.reports.verbose))?;
        Ok(exit_code(report))
    }
}
