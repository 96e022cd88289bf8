//! The commands of the grading service, and the options that they share.

mod backup;
mod serve;
mod submit;
mod tokens;
mod worker;

use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, Subcommand};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::interrupt::Interrupt;
use crate::process::allow_many_files;
use crate::service::{NatsConfig, Shutdown, Token};

const TOKEN_VARIABLE: &str = "DOCKET_TOKEN";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Take submissions over HTTP, judge them and keep the marks
    Serve(Box<serve::Serve>),
    /// Judge for `docket serve --nats`, which sends the cases and the settings
    Worker(worker::Worker),
    /// Send a program or a zip of outputs to `docket serve`, and wait for the verdict
    Submit(submit::Submit),
    /// Issue and revoke students' tokens, whether or not the service is running
    Tokens(tokens::Tokens),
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
            Self::Backup(backup) => backup.execute(),
        }
    }
}

#[derive(Args)]
struct DataFolder {
    /// The folder that holds the service's database
    #[arg(long, value_name = "DIR", default_value = "docket-data", global = true)]
    data: PathBuf,
}

#[derive(Args)]
#[command(next_help_heading = "Many machines")]
struct NatsOptions {
    /// The NATS server that carries the queue, such as nats://HOST:4222 or tls://USER:PASSWORD@HOST
    #[arg(long, value_name = "URL", env = "DOCKET_NATS", hide_env_values = true)]
    nats: Option<String>,
    /// A credentials file for NATS
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_creds: Option<PathBuf>,
    /// Require TLS, and trust this certificate authority
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_ca: Option<PathBuf>,
    /// Show this client certificate to NATS
    #[arg(long, value_name = "FILE", requires_all = ["nats", "nats_key"])]
    nats_cert: Option<PathBuf>,
    /// Use this private key for the client certificate
    #[arg(long, value_name = "FILE", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
}

impl NatsOptions {
    fn config(&self) -> Option<NatsConfig> {
        Some(NatsConfig {
            url: self.nats.clone()?,
            credentials: self.nats_creds.clone(),
            authority: self.nats_ca.clone(),
            certificate: self.nats_cert.clone(),
            key: self.nats_key.clone(),
        })
    }
}

#[derive(Args)]
struct Daemon {
    /// What to log on standard error: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
}

impl Daemon {
    /// Runs `work` with a log, until a signal asks it to stop.
    fn run(&self, work: impl FnOnce(Shutdown) -> anyhow::Result<()>) -> anyhow::Result<u8> {
        let interrupt = Interrupt::catch()?;
        allow_many_files();
        // Libraries' own logs could hold credentials.
        let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), self.log);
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
    anyhow::ensure!(!no_sandbox, "the service always confines what it is sent; drop --no-sandbox");
    Ok(())
}
