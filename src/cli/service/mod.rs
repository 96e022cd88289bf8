//! The commands of the grading service, and the options that they share.

mod backup;
mod import;
mod people;
mod serve;
mod submit;
mod tokens;
mod worker;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::interrupt::Interrupt;
use super::nats::NatsAccess;
use super::options::SettingsFile;
use crate::config::{ServeTable, ServerSettings};
use crate::process::allow_many_files;
use crate::service::{NatsConfig, Shutdown, Token};

const DEFAULT_DATA: &str = "docket-data";
const TOKEN_VARIABLE: &str = "DOCKET_TOKEN";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Take submissions over HTTP, judge them and keep the marks
    Serve(Box<serve::Serve>),
    /// Judge for `run`, `grade`, `validate` and `serve`, when they are given --nats
    Worker(worker::Worker),
    /// Send a program or a zip of outputs to `docket serve`, and wait for the verdict
    Submit(submit::Submit),
    /// Issue and revoke students' tokens, whether or not the service is running
    Tokens(tokens::Tokens),
    /// List, rename, merge and remove students and assistants
    People(people::People),
    /// Make a server's data for one problem into one assignment of a course
    Import(import::Import),
    /// Copy the service's database, with every submission in it, even while it runs
    Backup(backup::Backup),
}

impl Command {
    pub fn execute(self) -> anyhow::Result<u8> {
        match self {
            Self::Serve(serve) => serve.execute(),
            Self::Worker(worker) => worker.execute(),
            Self::Submit(submit) => submit.execute(),
            Self::Tokens(tokens) => tokens.execute(),
            Self::People(people) => people.execute(),
            Self::Import(import) => import.execute(),
            Self::Backup(backup) => backup.execute(),
        }
    }
}

#[derive(Args)]
struct DataFolder {
    /// The folder that holds the service's database [default: `data` under [serve] in ./config.toml, or docket-data]
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
}

impl DataFolder {
    fn laid_over(&self, file: &ServeTable) -> PathBuf {
        self.data.clone().or(file.data.clone()).unwrap_or(DEFAULT_DATA.into())
    }

    /// Returns the folder for a command that reads no other setting.
    fn path(&self) -> anyhow::Result<PathBuf> {
        let file = SettingsFile { config: None };
        Ok(self.laid_over(&ServerSettings::read(file.path().filter(|_| self.data.is_none()), false)?.serve))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Many machines")]
struct NatsOptions {
    /// The NATS server that carries the queue, such as nats://HOST:4222 or tls://USER:PASSWORD@HOST
    #[arg(long, value_name = "URL", env = "DOCKET_NATS", hide_env_values = true)]
    nats: Option<String>,
    #[command(flatten)]
    access: NatsAccess,
}

impl NatsOptions {
    fn laid_over(&self, file: &ServeTable) -> anyhow::Result<Option<NatsConfig>> {
        self.access.config(self.nats.as_ref().or(file.nats.as_ref()), file)
    }
}

#[derive(Args)]
struct Daemon {
    /// What to log on standard error: error, warn, info or debug [default: info]
    #[arg(long, value_name = "LEVEL")]
    log: Option<LevelFilter>,
}

impl Daemon {
    /// Runs `work` with a log, until a signal asks it to stop.
    fn run(
        &self,
        file: &ServeTable,
        work: impl FnOnce(Shutdown) -> anyhow::Result<()>,
    ) -> anyhow::Result<u8> {
        let own_level = file.log.as_deref().map(str::parse).transpose().context("`log` under [serve]")?;
        let interrupt = Interrupt::catch()?;
        allow_many_files();
        // Libraries' own logs could hold credentials.
        let ours = Targets::new()
            .with_target(env!("CARGO_CRATE_NAME"), self.log.or(own_level).unwrap_or(LevelFilter::INFO));
        let lines = tracing_subscriber::fmt::layer()
            .with_writer(std::io::stderr)
            .with_target(false)
            .log_internal_errors(false);
        tracing_subscriber::registry().with(lines).with(ours).init();
        let asked = interrupt.clone();
        work(Shutdown::when(move || asked.is_received()))?;
        Ok(interrupt.exit_code().unwrap_or(0))
    }
}

/// Reads `DOCKET_TOKEN`. A token is never an option, which anyone could read in the list of processes.
fn token_from_environment() -> anyhow::Result<Option<Token>> {
    let text = std::env::var_os(TOKEN_VARIABLE).filter(|text| !text.is_empty());
    text.map(|text| text.to_string_lossy().parse()).transpose().context(TOKEN_VARIABLE)
}

fn ensure_confined(no_sandbox: bool) -> anyhow::Result<()> {
    ensure!(!no_sandbox, "the service always confines what it is sent; drop --no-sandbox");
    Ok(())
}
