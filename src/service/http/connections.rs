//! Accepts connections, and sees that none is held for ever. `axum::serve` sets no such limits.

use std::net;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tracing::{info, warn};

use crate::service::Shutdown;

/// This timeout applies to a request's head, to an idle connection, and to a pause in a body.
pub const READ_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_CONNECTIONS: u32 = 2_048;
const MAX_HEAD_BYTES: usize = 64 << 10;
const UNREAD_REPLY_TIMEOUT: Duration = Duration::from_secs(30);
const LINGER: Duration = Duration::from_secs(5);
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);
const BACKLOG: i32 = 1_024;
const BUSY_REPLY: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";

pub async fn serve(listener: net::TcpListener, router: Router, shutdown: Shutdown) -> anyhow::Result<()> {
    listener.set_nonblocking(true)?;
    rustix::net::listen(&listener, BACKLOG)?;
    let address = listener.local_addr()?;
    let listener = TcpListener::from_std(listener)?;
    info!("listening on http://{address}");
    if !address.ip().is_loopback() {
        warn!("tokens cross the network unencrypted unless a TLS proxy stands in front");
    }
    let semaphore = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
    while let Some(accepted) = shutdown.unless_asked(listener.accept()).await {
        match (accepted, semaphore.clone().try_acquire_owned()) {
            (Ok((stream, _)), Ok(permit)) => {
                let task = handle_connection(stream, router.clone(), shutdown.clone());
                tokio::spawn(task.map(|()| drop(permit)).boxed());
            }
            (Ok((stream, _)), Err(_)) => drop(rustix::io::write(&stream, BUSY_REPLY)),
            (Err(error), _) => {
                warn!("cannot accept a connection: {error}");
                shutdown.pause(Duration::from_millis(250)).await;
            }
        }
    }
    drop(listener);
    info!("stopping");
    let _ = timeout(SHUTDOWN_GRACE, semaphore.acquire_many(MAX_CONNECTIONS)).await;
    Ok(())
}

async fn handle_connection(mut stream: TcpStream, router: Router, shutdown: Shutdown) {
    let _ = stream.set_nodelay(true);
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, UNREAD_REPLY_TIMEOUT.as_millis() as u32);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(READ_TIMEOUT)
        .max_header_size(MAX_HEAD_BYTES)
        .max_buf_size(MAX_HEAD_BYTES)
        .half_close(true);
    let outcome = {
        let mut connection =
            pin!(http.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router)));
        match shutdown.unless_asked(connection.as_mut()).await {
            Some(outcome) => outcome,
            None => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        }
    };
    // Closing with a refused upload unread would reset the connection, and the client would never see the refusal.
    if !outcome.is_err_and(|error| error.is_timeout()) && stream.shutdown().await.is_ok() {
        shutdown.unless_asked(timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink()))).await;
    }
}
