use std::path::PathBuf;

use clap::Args;

use super::DataFolder;
use crate::cli::interrupt::Interrupt;
use crate::service::back_up;

#[derive(Args)]
#[command(after_help = "To restore it, put the copy in an empty data folder as docket.db.\n\n\
    Example:\n  docket backup --data hw1 hw1-monday.db")]
pub struct Backup {
    /// The copy, which must not exist yet
    file: PathBuf,
    #[command(flatten)]
    folder: DataFolder,
}

impl Backup {
    pub fn execute(&self) -> anyhow::Result<u8> {
        // Signals are caught so that the copy is finished.
        let _interrupt = Interrupt::catch()?;
        back_up(&self.folder.path()?, &self.file)?;
        Ok(0)
    }
}
