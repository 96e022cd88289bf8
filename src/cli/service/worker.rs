use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::{Daemon, NatsOptions, ensure_confined};
use crate::config::{Jobs, ServerSettings};
use crate::service;

#[derive(Args)]
#[command(after_help = "Example:\n  docket worker --nats nats://judge.example.org:4222")]
pub struct Worker {
    /// How many cases to run at a time [default: the usable cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<Jobs>,
    /// Where to keep the cases that it fetches [default: docket's cache]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Read `jobs`, and the log and NATS under [serve], from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[arg(long, hide = true)]
    sandbox: bool,
    #[arg(long, hide = true)]
    no_sandbox: bool,
    #[command(flatten)]
    daemon: Daemon,
    #[command(flatten)]
    nats: NatsOptions,
}

impl Worker {
    pub fn execute(self) -> anyhow::Result<u8> {
        ensure_confined(self.no_sandbox)?;
        let ServerSettings { serve, jobs } = ServerSettings::read(self.config.as_deref(), false)?;
        let nats =
            self.nats.laid_over(&serve)?.context("give --nats, with the URL that the other commands have")?;
        let jobs = self.jobs.or(jobs).unwrap_or_default().0;
        self.daemon.run(&serve, |shutdown| service::work(&nats, self.data, jobs, shutdown))
    }
}
