//! Every error is a status and `{"error": "..."}`.

use std::time::Duration;

use axum::Json;
use axum::extract::multipart::MultipartRejection;
use axum::extract::rejection::{BytesRejection, PathRejection, QueryRejection, RawPathParamsRejection};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::service::database::{Refusal, is_out_of_space};

pub struct ApiError {
    status: StatusCode,
    message: String,
    retry_after: Option<Duration>,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), retry_after: None }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn not_found(message: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn retry_after(message: impl Into<String>, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..Self::new(StatusCode::TOO_MANY_REQUESTS, message) }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let retry = self.retry_after.map(|wait| [(header::RETRY_AFTER, wait.as_secs() + 1)]);
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status, retry, challenge, Json(json!({ "error": self.message }))).into_response()
    }
}

/// Converts a refusal, or else a failure of the server itself, whose cause goes only to the log.
impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast_ref() {
            Some(Refusal::Unknown(cause)) => return Self::not_found(cause),
            Some(Refusal::Conflict(cause)) => return Self::new(StatusCode::CONFLICT, cause),
            Some(Refusal::Invalid(cause)) => return Self::bad_request(cause),
            None => {}
        }
        tracing::error!("{error:#}");
        if is_out_of_space(&error) {
            let message = "the server's disk is full or failing, so nothing was stored; tell the teacher, and try again";
            return Self::new(StatusCode::INSUFFICIENT_STORAGE, message);
        }
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log says why")
    }
}

macro_rules! from_axum_rejections {
    ($($rejection:ty),+) => {$(
        impl From<$rejection> for ApiError {
            fn from(rejection: $rejection) -> Self {
                Self::new(rejection.status(), rejection.body_text())
            }
        }
    )+};
}

from_axum_rejections!(
    BytesRejection,
    MultipartRejection,
    PathRejection,
    QueryRejection,
    RawPathParamsRejection
);
