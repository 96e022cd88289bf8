//! The staff's routes for the queue, rejudging and the metrics.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Query;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use super::submissions::briefs;
use super::{Api, ApiError, Call, Reply};
use crate::service::database::{Rejudge, Subset};
use crate::service::metrics::CONTENT_TYPE;

const MAX_QUEUE_ROWS: u32 = 200;

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RejudgeParams {
    id: Option<i64>,
    name: Option<String>,
    only: Option<Subset>,
}

pub async fn queue(call: Call) -> Reply<Json<Value>> {
    let (Api { service, quotas, .. }, assignments) = (&*call.api, call.assignments()?);
    let head = service.database.queue_head(MAX_QUEUE_ROWS)?;
    let mut submissions = service.rescored(head.submissions)?;
    submissions
        .retain(|submission| assignments.iter().any(|assignment| assignment.id == submission.assignment));
    let shown =
        submissions.iter().zip(briefs(&call, &assignments, &submissions)?).map(|(submission, brief)| {
            let running =
                submission.ticket.as_ref().and_then(|ticket| service.live.get(ticket)).unwrap_or_default();
            let mut shown = json!(brief);
            shown["judged"] = running.verdicts.len().into();
            shown["worker"] = running.worker.map(|name| name.text).into();
            shown
        });
    let counts = assignments
        .iter()
        .filter_map(|one| Some(service.database.count_results(one.id, one.edition.as_ref()?.digest)));
    let counts = counts.collect::<anyhow::Result<Vec<_>>>()?;
    let cluster = service.has_cluster.then(|| {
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
        "stale": counts.iter().map(|counts| counts.stale).sum::<u32>(),
        "errors": counts.iter().map(|counts| counts.errors).sum::<u32>(),
        "cluster": cluster,
    })))
}

/// Queues a rejudge. The query or a JSON body says of which submissions.
pub async fn rejudge(
    call: Call,
    query: Result<Query<RejudgeParams>, QueryRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Reply {
    let (service, mut params, body) = (&call.api.service, query?.0, body?);
    if body.trim_ascii_start().starts_with(b"{") && params == RejudgeParams::default() {
        params = serde_json::from_slice(&body).map_err(|error| ApiError::bad_request(error.to_string()))?;
    }
    let name = params.name.as_deref().map(str::parse).transpose().map_err(ApiError::bad_request)?;
    let person = name.map(|name| service.database.person_called(&name)).transpose()?;
    let which = Rejudge {
        id: params.id,
        person: person.map(|person| person.map_or(-1, |person| person.id)),
        only: params.only,
    };
    let slots = if call.is_of_the_course() { service.course.slots() } else { vec![call.slot()?] };
    let (mut queued, mut broken) = (0, Vec::new());
    for slot in slots {
        let assignment = service.refreshed(&slot, true)?;
        match (assignment.ready(), &assignment.error) {
            (Some(edition), _) => queued += service.database.rejudge(assignment.id, which, edition.digest)?,
            (None, error) if !call.is_of_the_course() => {
                let cause = error.as_deref().unwrap_or_default();
                let message =
                    format!("nothing was queued, since the cases or the settings cannot be used: {cause}");
                return Err(ApiError::new(StatusCode::CONFLICT, message));
            }
            (None, _) => broken.push(assignment.name.clone()),
        }
    }
    if queued == 0 && broken.is_empty() && (which.id.is_some() || which.person.is_some()) {
        return Err(ApiError::not_found("there is no such submission"));
    }
    service.has_work.notify_one();
    Ok((StatusCode::ACCEPTED, Json(json!({ "queued": queued, "broken": broken }))).into_response())
}

pub async fn metrics(Call { api, .. }: Call) -> Reply {
    let length = api.service.database.queue_head(0)?.total_length;
    let running = length.min(api.service.live.count());
    let text = api.service.metrics.text(length - running, running)?;
    Ok(([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response())
}
