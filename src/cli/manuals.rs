//! Shell completions and man pages, generated from the same definitions as `--help`.

use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Arguments, print};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  docket completions bash > ~/.local/share/bash-completion/completions/docket\n  \
    docket completions fish > ~/.config/fish/completions/docket.fish\n  docket completions zsh > \"${fpath[1]}/_docket\""
)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "docket", &mut script);
        print(String::from_utf8_lossy(&script)).map(|()| 0)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:\n  docket man | man -l -\n  docket man --out ~/.local/share/man/man1")]
pub struct Man {
    /// Write docket.1, docket-run.1 and the rest into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let command = Arguments::command().disable_help_subcommand(true);
        let Some(folder) = &self.out else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command).render(&mut page)?;
            return print(String::from_utf8_lossy(&page)).map(|()| 0);
        };
        let written =
            std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
        written
            .with_context(|| format!("cannot write pages in {}; choose another folder", folder.display()))?;
        Ok(0)
    }
}
