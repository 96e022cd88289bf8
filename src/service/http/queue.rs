//! The teacher's routes for the whole class: marks, the queue and rejudging.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, ApiError, HTML, JSON, Reply, Shared, rendered};
use crate::model::Report;
use crate::render;
use crate::service::blocking::block_in_place;
use crate::service::database::{Name, Rejudge};
use crate::service::marks::{Deadline, Marking, MismatchedRuns, Policy};
use crate::service::metrics::CONTENT_TYPE;

const MAX_QUEUE_ROWS: u32 = 200;

/// These parameters override the server's own way of marking.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MarkingParams {
    mark: Option<Policy>,
    deadline: Option<Deadline>,
    #[serde(default)]
    skip_unjudged: bool,
}

type MarkingQuery = Result<Query<MarkingParams>, QueryRejection>;

pub async fn gradebook(State(api): Shared, query: MarkingQuery) -> Reply {
    let report = class(&api, query, MismatchedRuns::Kept)?;
    let sheet = rendered("text/csv; charset=utf-8", |out| {
        out.extend(render::BYTE_ORDER_MARK);
        Ok(render::gradebook(&report, out)?)
    })?;
    Ok(([(header::CONTENT_DISPOSITION, "attachment; filename=gradebook.csv")], sheet).into_response())
}

pub async fn page(State(api): Shared, query: MarkingQuery) -> Reply {
    let report = class(&api, query, MismatchedRuns::Blanked)?;
    rendered(HTML, |out| Ok(render::html(&report, out)?))
}

pub async fn json(State(api): Shared, query: MarkingQuery) -> Reply {
    let report = class(&api, query, MismatchedRuns::Blanked)?;
    rendered(JSON, |out| Ok(render::json(&report, out)?))
}

fn class(Api { service, .. }: &Api, query: MarkingQuery, mismatched: MismatchedRuns) -> Reply<Report> {
    let MarkingParams { mark, deadline, skip_unjudged } = query?.0;
    let policy = mark.unwrap_or(service.marking.policy);
    let deadline = deadline.or(service.marking.deadline);
    let marking = Marking { policy, deadline, skips_unjudged: skip_unjudged };
    Ok(block_in_place(|| service.class(marking, mismatched))?)
}

pub async fn queue(State(api): Shared) -> Reply<Json<Value>> {
    let Api { service, quotas, .. } = &*api;
    let head = service.database.queue_head(MAX_QUEUE_ROWS)?;
    let submissions = service.rescored(head.submissions)?;
    let shown = submissions.iter().map(|submission| {
        let running =
            submission.ticket.as_ref().and_then(|ticket| service.live.get(ticket)).unwrap_or_default();
        let mut shown = json!(service.brief(submission));
        shown["judged"] = running.verdicts.len().into();
        shown["worker"] = running.worker.map(|name| name.text).into();
        shown
    });
    let counts = service.database.count_results(service.assignment().edition)?;
    let cluster = api.service.has_cluster.then(|| {
        json!({
            "connected": service.metrics.nats_connected.get() == 1,
            "idle_jobs": service.metrics.idle_jobs.get(),
            "trouble": service.live.cluster_error(),
        })
    });
    Ok(Json(json!({
        "length": head.total_length,
        "limit": quotas.queue,
        "submissions": Vec::from_iter(shown),
        "stale": counts.stale,
        "errors": counts.errors,
        "cluster": cluster,
    })))
}

/// Queues a rejudge. The query or a JSON body says of which submissions.
pub async fn rejudge(
    State(api): Shared,
    query: Result<Query<Rejudge>, QueryRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Reply {
    let (service, mut which, body) = (&api.service, query?.0, body?);
    if body.trim_ascii_start().starts_with(b"{") && which == Rejudge::default() {
        which = serde_json::from_slice(&body).map_err(|error| ApiError::bad_request(error.to_string()))?;
    }
    let name = which.name.map(|name| name.parse()).transpose().map_err(ApiError::bad_request)?;
    which.name = name.map(|Name(name)| name);
    if let Err(error) = service.reload() {
        let message =
            format!("nothing was queued, since the cases or the settings cannot be used: {error:#}");
        return Err(ApiError::new(StatusCode::CONFLICT, message));
    }
    let queued = service.database.rejudge(&which, service.assignment().edition)?;
    if queued == 0 && (which.id.is_some() || which.name.is_some()) {
        return Err(ApiError::not_found("there is no such submission"));
    }
    service.has_work.notify_one();
    Ok((StatusCode::ACCEPTED, Json(json!({ "queued": queued }))).into_response())
}

pub async fn metrics(State(api): Shared) -> Reply {
    let length = api.service.database.queue_head(0)?.total_length;
    let running = length.min(api.service.live.count());
    let text = api.service.metrics.text(length - running, running)?;
    Ok(([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response())
}
