//! The routes, and who may use each. `openapi.yaml` describes them, and a test holds the two together.
//!
//! A route that names no assignment is about a server's only one, or about the whole of its course.

mod assignments;
mod auth;
mod body_timeout;
mod connections;
mod downloads;
mod error;
mod extract;
mod marks;
mod openapi;
mod people;
mod queue;
mod quotas;
mod submissions;
mod tokens;
mod upload;

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{DefaultBodyLimit, MatchedPath, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post, put};
use tracing::{debug, info};

use super::database::RESTORE_HINT;
use super::{Service, page};
use crate::service::blocking::block_in_place;
use auth::Caller;
use error::ApiError;
use extract::Call;
pub use quotas::Quotas;
use quotas::RateLimiters;

const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";
/// With the CSP, the browser loads nothing from elsewhere, and runs no script but the page's own.
const COMMON_HEADERS: [(header::HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
];

pub struct Api {
    service: Arc<Service>,
    admin: blake3::Hash,
    quotas: Quotas,
    limiters: RateLimiters,
}

type Shared = State<Arc<Api>>;
type Reply<T = Response> = Result<T, ApiError>;

pub async fn serve(
    listener: std::net::TcpListener,
    service: Arc<Service>,
    admin: blake3::Hash,
    quotas: Quotas,
) -> anyhow::Result<()> {
    let shutdown = service.shutdown.clone();
    let api = Api { service, admin, quotas, limiters: RateLimiters::new(&quotas) };
    connections::serve(listener, router(api.into())?, shutdown).await
}

fn router(api: Arc<Api>) -> anyhow::Result<Router> {
    let fixed = |kind: &'static str, text: String| {
        get(([(header::CONTENT_TYPE, kind)], axum::body::Bytes::from(text)))
    };
    let for_the_administrator = Router::new()
        .route("/api/assignments/{assignment}/rules", put(assignments::change_rules))
        .route("/api/assignments/{assignment}/rejudge", post(queue::rejudge))
        .route("/api/rejudge", post(queue::rejudge))
        .route("/api/submissions/{id}", delete(submissions::delete))
        .route("/api/people", get(people::list))
        .route("/api/people/{id}", put(people::edit).delete(people::remove))
        .route("/api/people/{id}/merge", post(people::merge))
        .route("/api/tokens", get(tokens::list).post(tokens::issue))
        .route("/api/tokens/{name}", put(tokens::renew).delete(tokens::revoke))
        .route("/metrics", get(queue::metrics))
        .route_layer(from_fn(auth::require_admin));
    let for_the_staff = Router::new()
        .route("/api/assignments/{assignment}/marks", get(marks::of_assignment))
        .route("/api/assignments/{assignment}/adjustments/{name}", put(marks::adjust))
        .route("/api/assignments/{assignment}/gradebook.csv", get(downloads::gradebook))
        .route("/api/assignments/{assignment}/report.html", get(downloads::page))
        .route("/api/assignments/{assignment}/report.json", get(downloads::json))
        .route("/api/assignments/{assignment}/fill", post(downloads::fill))
        .route(
            "/api/assignments/{assignment}/feedback.zip",
            get(downloads::feedback).post(downloads::feedback),
        )
        .route("/api/assignments/{assignment}/sources.zip", get(downloads::sources))
        .route("/api/marks", get(marks::of_course))
        .route("/api/gradebook.csv", get(downloads::gradebook))
        .route("/api/report.html", get(downloads::page))
        .route("/api/report.json", get(downloads::json))
        .route("/api/submissions/{id}/full-feedback", get(submissions::full_feedback))
        .route("/api/submissions/{id}/source", get(submissions::source))
        .route("/api/submissions/{id}/results.json", get(submissions::gradescope))
        .route("/api/queue", get(queue::queue))
        .route_layer(from_fn(auth::require_staff));
    let upload = post(upload::submit).layer(DefaultBodyLimit::max(upload::max_body_bytes(&api.quotas)));
    let for_any_token = Router::new()
        .route("/api/me", get(assignments::me))
        .route("/api/assignments", get(assignments::list))
        .route("/api/assignments/{assignment}", get(assignments::one))
        .route("/api/assignments/{assignment}/submissions", upload.clone().get(submissions::list))
        .route("/api/submissions", upload.get(submissions::list))
        .route("/api/submissions/{id}", get(submissions::one))
        .route("/api/submissions/{id}/feedback", get(submissions::feedback))
        .route("/api/submissions/{id}/file", get(submissions::file))
        .merge(for_the_staff)
        .merge(for_the_administrator)
        .route_layer(from_fn(body_timeout::enforce))
        .route_layer(from_fn_with_state(api.clone(), auth::authenticate));
    Ok(Router::new()
        .route("/", fixed(HTML, page::html()?))
        .route("/page.js", fixed("text/javascript; charset=utf-8", page::script()))
        .route("/openapi.json", fixed(JSON, openapi::description()?))
        .route("/healthz", get(health))
        .merge(for_any_token)
        .fallback(async || ApiError::not_found("there is no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
        })
        .layer(from_fn_with_state(api.clone(), log_request))
        .with_state(api))
}

async fn health(State(api): Shared) -> Reply<&'static str> {
    if api.service.database.is_corrupt() {
        let message = format!("the database is damaged; {RESTORE_HINT}");
        return Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, message));
    }
    Ok("ok\n")
}

/// Adds the common headers, and counts and logs the request.
/// The log has the route's pattern, and never the path or the query, where a careless client might put its token.
async fn log_request(State(api): Shared, request: Request, next: Next) -> Response {
    let (started, method) = (Instant::now(), request.method().clone());
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let mut response = next.run(request).await;
    let headers = COMMON_HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value)));
    response.headers_mut().extend(headers);
    // An error may leave the body unread, which ends the connection. A client that is not told would reuse it.
    if method != Method::GET && !response.status().is_success() {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    let route = matched.as_ref().map_or("none", MatchedPath::as_str);
    let (status, time) = (response.status().as_u16(), started.elapsed());
    api.service.metrics.count_request(route, status, time);
    let caller = response.extensions().get::<Caller>().map(Caller::shown);
    // Only authenticated writes are logged as info, since the page polls and anyone can send requests.
    if method != Method::GET && caller.is_some() && status != StatusCode::TOO_MANY_REQUESTS {
        info!(%method, %route, status, caller, "request");
    } else {
        debug!(method = method.as_str().get(..7).unwrap_or(method.as_str()), %route, status, caller, ?time, "request");
    }
    response
}

/// Renders a whole reply first, so that a failure is an error and not half a page.
fn rendered(kind: &'static str, render: impl FnOnce(&mut Vec<u8>) -> anyhow::Result<()>) -> Reply {
    let mut bytes = Vec::new();
    block_in_place(|| render(&mut bytes))?;
    Ok(([(header::CONTENT_TYPE, kind)], bytes).into_response())
}
