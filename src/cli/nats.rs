//! The options that reach NATS, for the service and for a batch.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use clap::Args;

use crate::config::ServeTable;
#[cfg(feature = "service")]
use crate::service::{NatsConfig, NatsWorkers};
use crate::transfer::Workers;

#[derive(Args)]
#[command(next_help_heading = "Many machines")]
pub struct WorkerOptions {
    // Unlike the service's, this option has no variable and no setting, so that nothing is sent away unasked.
    /// Have `docket worker`s do the judging, through this NATS server, such as nats://HOST:4222
    #[arg(long, value_name = "URL")]
    nats: Option<String>,
    #[command(flatten)]
    access: NatsAccess,
}

#[derive(Args)]
pub struct NatsAccess {
    /// A credentials file for NATS
    #[arg(long, value_name = "FILE")]
    nats_creds: Option<PathBuf>,
    /// Require TLS, and trust this certificate authority
    #[arg(long, value_name = "FILE")]
    nats_ca: Option<PathBuf>,
    /// Show this client certificate to NATS
    #[arg(long, value_name = "FILE")]
    nats_cert: Option<PathBuf>,
    /// Use this private key for the client certificate
    #[arg(long, value_name = "FILE")]
    nats_key: Option<PathBuf>,
}

impl WorkerOptions {
    #[cfg(feature = "service")]
    pub fn connect(&self) -> anyhow::Result<Option<Arc<dyn Workers>>> {
        let Some(nats) = self.access.config(self.nats.as_ref(), &ServeTable::default())? else {
            return Ok(None);
        };
        Ok(Some(Arc::new(NatsWorkers::connect(&nats, crate::render::print_above_bars)?)))
    }

    #[cfg(not(feature = "service"))]
    pub fn connect(&self) -> anyhow::Result<Option<Arc<dyn Workers>>> {
        ensure!(
            self.nats.is_none(),
            "this docket was built without the `service` feature; install it with the default features"
        );
        Ok(None)
    }
}

#[cfg(feature = "service")]
impl NatsAccess {
    pub fn config(&self, url: Option<&String>, file: &ServeTable) -> anyhow::Result<Option<NatsConfig>> {
        let either = |own: &Option<PathBuf>, theirs: &Option<PathBuf>| own.clone().or(theirs.clone());
        let config = NatsConfig {
            url: url.cloned().unwrap_or_default(),
            credentials: either(&self.nats_creds, &file.nats_creds),
            authority: either(&self.nats_ca, &file.nats_ca),
            certificate: either(&self.nats_cert, &file.nats_cert),
            key: either(&self.nats_key, &file.nats_key),
        };
        ensure!(
            config.certificate.is_some() == config.key.is_some(),
            "give both --nats-cert and --nats-key, or neither"
        );
        ensure!(
            url.is_some() || config.files().next().is_none(),
            "NATS's credentials and certificates need --nats"
        );
        Ok(url.map(|_| config))
    }
}
