//! The connection to NATS, and messages of any size.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use async_nats::connection::State;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::object_store::{GetErrorKind, ObjectMetadata, ObjectStore};
use async_nats::jetstream::{self, Message};
use async_nats::{Client, ConnectErrorKind, ConnectOptions, ServerAddr};
use axum::body::Bytes;
use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use percent_encoding::percent_decode_str;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;

pub const FILE_BUCKET: &str = "DOCKET_FILES";
pub const RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_MESSAGE_BYTES: usize = 512 << 10;
const STALL_TIMEOUT: Duration = Duration::from_secs(30);

pub struct NatsConfig {
    /// Commas separate several servers' URLs. A URL may hold a password, so it is never shown.
    pub url: String,
    pub credentials: Option<PathBuf>,
    pub authority: Option<PathBuf>,
    /// The client's certificate and its key are both present or both absent.
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

impl NatsConfig {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.credentials, &self.authority, &self.certificate, &self.key].into_iter().flatten()
    }

    async fn options(&self, server: &ServerAddr) -> anyhow::Result<ConnectOptions> {
        let mut options = ConnectOptions::new()
            .name("docket")
            .max_reconnects(None)
            .reconnect_delay_callback(|tries| RETRY_DELAY * tries.saturating_sub(1).min(2) as u32)
            .ping_interval(Duration::from_secs(10))
            .require_tls(self.authority.is_some() || self.certificate.is_some());
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        options = match (server.username().map(decoded), server.password().map(decoded)) {
            (Some(user), Some(password)) => options.user_and_password(user, password),
            (Some(token), None) => options.token(token),
            _ => options,
        };
        for file in self.files() {
            std::fs::File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
        }
        if let Some(file) = &self.credentials {
            let unusable = || format!("{} is not a NATS credentials file", file.display());
            options = options.credentials_file(file).await.with_context(unusable)?;
        }
        if let Some(file) = &self.authority {
            options = options.add_root_certificates(file.clone());
        }
        if let Some((certificate, key)) = self.certificate.clone().zip(self.key.clone()) {
            options = options.add_client_certificate(certificate, key);
        }
        Ok(options)
    }
}

pub struct Broker {
    pub client: Client,
    pub jetstream: jetstream::Context,
}

impl Broker {
    /// Connects to NATS. It fails at once on a server that refuses, and on one that is not up unless it `waits`.
    pub fn connect(nats: &NatsConfig, waits: bool) -> BoxFuture<'_, anyhow::Result<Self>> {
        // Boxing here compiles the client's large connection code once, and not for each caller.
        Box::pin(Self::connect_or_wait(nats, waits))
    }

    async fn connect_or_wait(nats: &NatsConfig, waits: bool) -> anyhow::Result<Self> {
        let servers: Option<Vec<ServerAddr>> =
            nats.url.split(',').map(|url| url.trim().parse().ok()).collect();
        let servers = servers.context("--nats is not a URL such as nats://HOST:4222")?;
        let first = &servers[0];
        let address = format!("{}:{}", first.host(), first.port());
        let client = match nats.options(first).await?.connect(&servers[..]).await {
            Ok(client) => client,
            Err(error) if waits && is_unreachable(&error) => {
                tracing::warn!("waiting for NATS at {address}: {error}");
                nats.options(first).await?.retry_on_initial_connect().connect(&servers[..]).await?
            }
            Err(error) => bail!(
                "cannot connect to NATS at {address}: {error}; check --nats and the options for its credentials and TLS"
            ),
        };
        Ok(Self { jetstream: jetstream::new(client.clone()), client })
    }

    pub fn ensure_connected(&self) -> anyhow::Result<()> {
        ensure!(self.client.connection_state() == State::Connected, "NATS cannot be reached");
        Ok(())
    }

    /// Publishes a message, and returns once JetStream has stored it. An oversized payload goes to the
    /// object store under the subject's name, and an empty message refers to it.
    pub async fn send(&self, subject: String, mut bytes: Vec<u8>) -> anyhow::Result<()> {
        if bytes.len() > self.max_message_bytes() {
            self.put(&subject, &mut &std::mem::take(&mut bytes)[..]).await?;
        }
        self.jetstream.publish(subject, bytes.into()).await?.await?;
        Ok(())
    }

    /// Returns a message's payload, or `None` if it was in the object store and has been lost.
    pub async fn open(&self, message: &Message) -> anyhow::Result<Option<Bytes>> {
        if !message.payload.is_empty() {
            return Ok(Some(message.payload.clone()));
        }
        let mut bytes = Vec::new();
        Ok(self.get(&message.subject, &mut bytes).await?.then(|| bytes.into()))
    }

    /// Acknowledges a message, and removes its payload from the object store.
    pub async fn finish(&self, message: &Message) -> anyhow::Result<()> {
        message.ack().await.map_err(anyhow::Error::from_boxed)?;
        if message.payload.is_empty() {
            self.remove(&message.subject).await;
        }
        Ok(())
    }

    async fn put(&self, name: &str, content: &mut (impl AsyncRead + Unpin)) -> anyhow::Result<()> {
        let chunk_size = Some(self.max_message_bytes());
        let object = ObjectMetadata { name: name.into(), chunk_size, ..Default::default() };
        self.files().await?.put(object, content).await?;
        Ok(())
    }

    /// Downloads an object, and returns whether it was there and intact. A damaged one is removed, to be sent again.
    async fn get(&self, name: &str, out: &mut (impl AsyncWrite + Unpin)) -> anyhow::Result<bool> {
        let mut object = match self.files().await?.get(name).await {
            Err(error) if error.kind() == GetErrorKind::NotFound => return Ok(false),
            object => object?,
        };
        let mut chunk = vec![0; MAX_MESSAGE_BYTES];
        loop {
            let read = timeout(STALL_TIMEOUT, object.read(&mut chunk)).await;
            match read.context("a download from NATS stalled")? {
                Ok(0) => return Ok(out.flush().await.map(|()| true)?),
                Err(error) if error.kind() == std::io::ErrorKind::InvalidData => break,
                length => out.write_all(&chunk[..length?]).await?,
            }
        }
        self.remove(name).await;
        Ok(false)
    }

    /// Tries to remove an object. Any that is left expires.
    async fn remove(&self, name: &str) {
        if let Ok(files) = self.files().await {
            let _ = files.delete(name).await;
        }
    }

    pub async fn files(&self) -> anyhow::Result<ObjectStore> {
        Ok(self.jetstream.get_object_store(FILE_BUCKET).await?)
    }

    pub fn max_message_bytes(&self) -> usize {
        MAX_MESSAGE_BYTES.min(self.client.max_payload() / 2)
    }
}

/// Returns the next message, or `None` after a timeout. It fetches only one, so that no job waits at a busy worker.
pub async fn next(consumer: &PullConsumer) -> anyhow::Result<Option<Message>> {
    let mut batch = consumer.batch().max_messages(1).expires(Duration::from_secs(2)).messages().await?;
    batch.next().await.transpose().map_err(anyhow::Error::from_boxed)
}

fn is_unreachable(error: &async_nats::ConnectError) -> bool {
    use std::io::ErrorKind::InvalidData;
    let mut causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    // An untrusted certificate is reported as an I/O error.
    let is_untrusted = causes
        .any(|cause| cause.downcast_ref::<std::io::Error>().is_some_and(|cause| cause.kind() == InvalidData));
    matches!(error.kind(), ConnectErrorKind::Io | ConnectErrorKind::TimedOut | ConnectErrorKind::Dns)
        && !is_untrusted
}

/// Logs a run of failures once, and its end.
#[derive(Default)]
pub struct OutageLog(std::sync::Mutex<Option<String>>);

impl OutageLog {
    pub fn begin(&self, error: &anyhow::Error) {
        let cause = format!("{error:#}");
        let mut last = self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if last.as_ref() != Some(&cause) {
            tracing::warn!("waiting: {}", crate::model::printable(&cause));
            *last = Some(cause);
        }
    }

    pub fn end(&self) {
        if self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner).take().is_some() {
            tracing::info!("NATS works again");
        }
    }
}
