//! The routes for tokens, and `/api/me`.

use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, PathRejection};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde_json::{Value, json};
use tracing::info;

use super::{Api, ApiError, Caller, Reply, Shared};
use crate::content::Content;
use crate::grade::Roster;
use crate::service::database::Filter;
use crate::service::{IssuedToken, Name};

type NamePath = Result<Path<String>, PathRejection>;

pub async fn me(State(api): Shared, Extension(caller): Extension<Caller>) -> Reply<Json<Value>> {
    let Api { service, quotas, .. } = &*api;
    let (assignment, name) = (service.assignment(), caller.student());
    let own =
        name.map(|name| service.database.submissions(&Filter { name: Some(name), ..Filter::default() }));
    let own = service.rescored(own.transpose()?.unwrap_or_default())?;
    let counted = service.marking.counted(&own, assignment.problem.is_minimizing);
    let names = assignment.suite.cases.iter().map(|case| &case.name);
    let cases: Vec<_> = names.filter(|case| name.is_none() || !assignment.hidden.contains(*case)).collect();
    Ok(Json(json!({
        "role": if name.is_some() { "student" } else { "admin" },
        "name": name,
        "counted": counted.map(|submission| service.brief(submission)),
        "mark": service.marking.policy,
        "deadline": service.marking.deadline,
        "upload_limit": quotas.upload_bytes,
        "submitted": assignment.submitted,
        "limits": assignment.problem.limits(),
        "hidden_cases": assignment.suite.cases.len() - cases.len(),
        "cases": cases,
    })))
}

pub async fn list(State(api): Shared) -> Reply<Json<Value>> {
    Ok(Json(json!({ "students": api.service.database.students()? })))
}

pub async fn issue(State(api): Shared, headers: HeaderMap, roster: Result<Bytes, BytesRejection>) -> Reply {
    let unreadable = |error| ApiError::bad_request(format!("cannot read the roster: {error:#}"));
    if headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
        return Err(ApiError::bad_request("send the roster's own bytes as the body, and not a form"));
    }
    let roster = roster.map_err(|error| match error.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            ApiError::new(status, "the roster is larger than 2MiB; keep only its names and ids")
        }
        _ => error.into(),
    })?;
    let roster = Roster::of_content(Content::Bytes(roster.into())).map_err(unreadable)?;
    let issued = api.service.database.issue(&Name::all_in(&roster).map_err(unreadable)?, false, Ok)?;
    tokens_reply(&issued, &roster.notes)
}

pub async fn renew(State(api): Shared, name: NamePath) -> Reply {
    tokens_reply(&api.service.database.issue(&[parse_name(name)?], true, Ok)?, &[])
}

pub async fn revoke(State(api): Shared, name: NamePath) -> Reply<StatusCode> {
    let name = parse_name(name)?;
    if !api.service.database.revoke(&name)? {
        return Err(ApiError::not_found("there is no such student"));
    }
    info!(name = ?name.0, "revoked a token");
    Ok(StatusCode::NO_CONTENT)
}

fn parse_name(name: NamePath) -> Reply<Name> {
    name?.parse().map_err(ApiError::bad_request)
}

/// Replies with the new tokens. The page saves `csv` as it is, so that a spreadsheet takes no name for a formula.
fn tokens_reply(issued: &[IssuedToken], notes: &[String]) -> Reply {
    info!(count = issued.len(), "issued tokens");
    let mut sheet = Vec::new();
    IssuedToken::write_csv(issued, &mut sheet).map_err(anyhow::Error::from)?;
    let entry = |IssuedToken { name, token }: &IssuedToken| json!({ "name": name, "token": token.reveal() });
    let tokens: Vec<_> = issued.iter().map(entry).collect();
    let csv = String::from_utf8_lossy(&sheet);
    Ok(Json(json!({ "tokens": tokens, "csv": csv, "notes": notes })).into_response())
}
