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

use super::connections::READ_TIMEOUT;
use super::{ApiError, Reply};

const MIN_BYTES_PER_SEC: u32 = 4 << 10;

pub async fn enforce(request: Request, next: Next) -> Reply {
    let was_late = Arc::new(AtomicBool::new(false));
    let next_chunk = async |(mut chunks, deadline, was_late): (BodyDataStream, Instant, Arc<AtomicBool>)| {
        let chunk = timeout_at(deadline, chunks.next()).await.unwrap_or_else(|late| {
            was_late.store(true, Relaxed);
            Some(Err(axum::Error::new(late)))
        })?;
        // Each byte extends the deadline, but never beyond one timeout from now.
        let bytes = chunk.as_ref().map_or(0, |bytes| bytes.len() as u64);
        let deadline =
            (deadline + Duration::from_secs(bytes) / MIN_BYTES_PER_SEC).min(Instant::now() + READ_TIMEOUT);
        Some((chunk, (chunks, deadline, was_late)))
    };
    let paced = |body: Body| {
        let start = (body.into_data_stream(), Instant::now() + READ_TIMEOUT, was_late.clone());
        Body::from_stream(stream::unfold(start, next_chunk))
    };
    let response = next.run(request.map(paced)).await;
    if was_late.load(Relaxed) {
        let rule =
            format!("send {MIN_BYTES_PER_SEC} bytes a second or more, without a pause of {READ_TIMEOUT:?}");
        return Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, format!("the upload was too slow; {rule}")));
    }
    Ok(response)
}
