//! The routes that read submissions. The teacher may read anyone's, and a student only their own.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, ApiError, Caller, HTML, Reply, Shared, rendered};
use crate::render;
use crate::service::database::{Filter, Submission};

const DEFAULT_PAGE_SIZE: u32 = 100;
const MAX_PAGE_SIZE: u32 = 1_000;

type Id = Result<Path<String>, PathRejection>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    name: Option<String>,
    before: Option<i64>,
    limit: Option<u32>,
}

pub async fn list(
    State(api): Shared,
    Extension(caller): Extension<Caller>,
    paging: Result<Query<Paging>, QueryRejection>,
) -> Reply<Json<Value>> {
    let Paging { name, before, limit } = paging?.0;
    let name = caller.scope(name.as_deref())?;
    let limit = limit.unwrap_or(DEFAULT_PAGE_SIZE).clamp(1, MAX_PAGE_SIZE);
    let name = name.as_ref().map(|name| &*name.0);
    let filter = Filter { name, before_id: before, limit: Some(limit + 1) };
    let mut found = api.service.rescored(api.service.database.submissions(&filter)?)?;
    let has_more = found.len() > limit as usize;
    found.truncate(limit as usize);
    let whose = name.map(|name| format!("&name={}", utf8_percent_encode(name, NON_ALPHANUMERIC)));
    let whose = whose.unwrap_or_default();
    let last = found.last().filter(|_| has_more);
    let next = last.map(|last| format!("/api/submissions?before={}&limit={limit}{whose}", last.id));
    let submissions: Vec<_> = found.iter().map(|submission| api.service.brief(submission)).collect();
    Ok(Json(json!({ "submissions": submissions, "next": next })))
}

pub async fn one(State(api): Shared, Extension(caller): Extension<Caller>, id: Id) -> Reply {
    Ok(Json(api.service.view(&find(&api, &caller, id)?, caller == Caller::Admin)?).into_response())
}

pub async fn feedback(State(api): Shared, Extension(caller): Extension<Caller>, id: Id) -> Reply {
    let report = api.service.report(&find(&api, &caller, id)?)?;
    let report = report.ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "it has not been judged yet"))?;
    rendered(HTML, |out| Ok(report.runs.iter().try_for_each(|run| render::feedback(&report, run, out))?))
}

pub async fn file(State(api): Shared, Extension(caller): Extension<Caller>, id: Id) -> Reply {
    let upload = api.service.database.upload(find(&api, &caller, id)?.id)?;
    let saved_as =
        format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(&upload.file_name, NON_ALPHANUMERIC));
    Ok(([(header::CONTENT_DISPOSITION, saved_as)], upload.bytes).into_response())
}

/// Finds a submission that the caller may see. Another student's is reported as not found.
fn find(api: &Api, caller: &Caller, id: Id) -> Reply<Submission> {
    let found = id?.parse().ok().map(|id| api.service.database.submission(id)).transpose()?.flatten();
    let found = api.service.rescored(Vec::from_iter(found))?.pop();
    let visible = found.filter(|submission| caller.student().is_none_or(|own| own == submission.name));
    visible.ok_or_else(|| ApiError::not_found("there is no such submission"))
}
