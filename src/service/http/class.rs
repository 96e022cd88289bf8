//! The teacher's routes for the whole class: marks, the queue and rejudging.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, HTML, JSON, Refusal, Reply, Shared, rendered};
use crate::model::Report;
use crate::render;
use crate::service::blocking::block_in_place;
use crate::service::database::{Name, Rejudge};
use crate::service::marks::{Deadline, Marking, Misfits, Policy};
use crate::service::metrics::CONTENT_TYPE;

const QUEUE_SHOWN: u32 = 200;

/// In place of the server's own way of marking.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    mark: Option<Policy>,
    deadline: Option<Deadline>,
    #[serde(default)]
    skip_unjudged: bool,
}

type Chosen = Result<Query<Choices>, QueryRejection>;

pub async fn gradebook(State(api): Shared, choices: Chosen) -> Reply {
    let report = class(&api, choices, Misfits::Kept)?;
    let sheet = rendered("text/csv; charset=utf-8", |out| {
        out.extend(render::BYTE_ORDER_MARK);
        Ok(render::gradebook(&report, out)?)
    })?;
    Ok(([(header::CONTENT_DISPOSITION, "attachment; filename=gradebook.csv")], sheet).into_response())
}

pub async fn page(State(api): Shared, choices: Chosen) -> Reply {
    let report = class(&api, choices, Misfits::Blanked)?;
    rendered(HTML, |out| Ok(render::html(&report, out)?))
}

pub async fn json(State(api): Shared, choices: Chosen) -> Reply {
    let report = class(&api, choices, Misfits::Blanked)?;
    rendered(JSON, |out| Ok(render::json(&report, out)?))
}

fn class(Api { service, .. }: &Api, choices: Chosen, misfits: Misfits) -> Reply<Report> {
    let (Choices { mark, deadline, skip_unjudged }, own) = (choices?.0, service.marking);
    let marking = Marking {
        policy: mark.unwrap_or(own.policy),
        deadline: deadline.or(own.deadline),
        skips_unjudged: skip_unjudged,
    };
    Ok(block_in_place(|| service.class(marking, misfits))?)
}

pub async fn queue(State(api): Shared) -> Reply<Json<Value>> {
    let Api { service, quotas, .. } = &*api;
    let (length, first) = service.database.queue(QUEUE_SHOWN)?;
    let shown = first.iter().map(|submission| {
        let underway =
            submission.ticket.as_ref().and_then(|ticket| service.live.get(ticket)).unwrap_or_default();
        let mut shown = json!(service.brief(submission));
        (shown["judged"], shown["worker"]) =
            (underway.verdicts.len().into(), underway.worker.map(|(name, _)| name).into());
        shown
    });
    let census = service.database.census(service.assignment().edition)?;
    let cluster = api.service.has_cluster.then(|| {
        json!({
            "connected": service.metrics.nats_connected.get() == 1,
            "idle_jobs": service.metrics.idle_jobs.get(),
            "trouble": service.live.cluster_error(),
        })
    });
    Ok(Json(json!({
        "length": length,
        "limit": quotas.queue,
        "submissions": Vec::from_iter(shown),
        "stale": census.stale,
        "errors": census.errors,
        "cluster": cluster,
    })))
}

/// Which submissions may be said in the query, or as a JSON object.
pub async fn rejudge(
    State(api): Shared,
    query: Result<Query<Rejudge>, QueryRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Reply {
    let (service, mut which, body) = (&api.service, query?.0, body?);
    if body.trim_ascii_start().starts_with(b"{") && which == Rejudge::default() {
        which = serde_json::from_slice(&body).map_err(|error| Refusal::bad(error.to_string()))?;
    }
    which.name =
        which.name.map(|name| name.parse().map(|Name(name)| name)).transpose().map_err(Refusal::bad)?;
    let broken = |error| {
        Refusal::new(
            StatusCode::CONFLICT,
            format!("nothing was queued, since the cases or the settings cannot be used: {error:#}"),
        )
    };
    service.reload().map_err(broken)?;
    let queued = service.database.rejudge(&which, service.assignment().edition)?;
    if queued == 0 && (which.id.is_some() || which.name.is_some()) {
        return Err(Refusal::new(StatusCode::NOT_FOUND, "there is no such submission"));
    }
    service.has_work.notify_one();
    Ok((StatusCode::ACCEPTED, Json(json!({ "queued": queued }))).into_response())
}

pub async fn metrics(State(api): Shared) -> Reply {
    let (length, _) = api.service.database.queue(0)?;
    let running = length.min(api.service.live.count());
    Ok(([(header::CONTENT_TYPE, CONTENT_TYPE)], api.service.metrics.text(length - running, running)?)
        .into_response())
}
