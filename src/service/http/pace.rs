//! Gives up on a client that sends its request's body too slowly.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::body::{Body, BodyDataStream};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::Next;
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, timeout_at};

use super::connections::PATIENCE;
use super::{Refusal, Reply};

const LEAST_BYTES_A_SECOND: u32 = 4 << 10;

pub async fn keep(request: Request, next: Next) -> Reply {
    let was_late = Arc::new(AtomicBool::new(false));
    let next_chunk = async |(mut chunks, due, was_late): (BodyDataStream, Instant, Arc<AtomicBool>)| {
        let chunk = timeout_at(due, chunks.next()).await.unwrap_or_else(|late| {
            was_late.store(true, Relaxed);
            Some(Err(axum::Error::new(late)))
        })?;
        // Bytes buy time, but it cannot be saved up.
        let bytes = chunk.as_ref().map_or(0, |bytes| bytes.len() as u64);
        let due = (due + Duration::from_secs(bytes) / LEAST_BYTES_A_SECOND).min(Instant::now() + PATIENCE);
        Some((chunk, (chunks, due, was_late)))
    };
    let paced = |body: Body| {
        let start = (body.into_data_stream(), Instant::now() + PATIENCE, was_late.clone());
        Body::from_stream(stream::unfold(start, next_chunk))
    };
    let response = next.run(request.map(paced)).await;
    if was_late.load(Relaxed) {
        let rule =
            format!("send {LEAST_BYTES_A_SECOND} bytes a second or more, without a pause of {PATIENCE:?}");
        return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, format!("the upload was too slow; {rule}")));
    }
    Ok(response)
}
