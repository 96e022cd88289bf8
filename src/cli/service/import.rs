use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;

use super::DataFolder;
use crate::cli::print_stderr;
use crate::model::printable;
use crate::render::count;
use crate::service::Database;

#[derive(Args)]
#[command(
    after_help = "Stop both servers first. A student keeps the token from the first import that has them.\n\n\
    Example:\n  docket import hw1-data --as hw1 --data term"
)]
pub struct Import {
    /// The data folder of a server for one problem. It may be the course's own
    source: PathBuf,
    /// The name of the assignment's folder in the course
    #[arg(long = "as", value_name = "NAME")]
    name: String,
    #[command(flatten)]
    folder: DataFolder,
}

impl Import {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let (name, data) = (self.name.trim_end_matches('/'), self.folder.path()?);
        ensure!(
            !name.is_empty() && !name.starts_with('.') && !name.contains('/'),
            "--as takes the name of a folder in the course, such as hw1"
        );
        let imported = Database::claim(&data)?.import(&self.source, name);
        let imported = imported.with_context(|| format!("cannot import {}", self.source.display()))?;
        print_stderr(format_args!(
            "Imported {} as {} in {}\n",
            count(imported, "submission"),
            printable(name),
            data.display()
        ));
        Ok(0)
    }
}
