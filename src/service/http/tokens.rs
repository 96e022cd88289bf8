//! The administrator's routes for tokens.

use axum::Json;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use tracing::info;

use super::extract::SheetBody;
use super::{ApiError, Call, Reply};
use crate::grade::Roster;
use crate::model::Note;
use crate::service::IssuedToken;
use crate::service::database::Person;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoleParam {
    #[serde(default)]
    assistants: bool,
}

pub async fn list(call: Call) -> Reply<Json<Value>> {
    let entry = |one: &Person| json!({ "name": one.name(), "has_token": one.token_id.is_some(), "submissions": one.submissions });
    let students = call.api.service.database.students()?;
    Ok(Json(json!({ "students": Vec::from_iter(students.iter().filter(|one| one.is_listed).map(entry)) })))
}

pub async fn issue(
    call: Call,
    role: Result<Query<RoleParam>, QueryRejection>,
    SheetBody(text): SheetBody,
) -> Reply<Json<Value>> {
    let roster = Roster::parse(&text)
        .map_err(|error| ApiError::bad_request(format!("cannot read the roster: {error:#}")))?;
    let enrolment = call.api.service.database.enrol(&roster, role?.assistants, Ok)?;
    reply(&enrolment.issued, &enrolment.notes)
}

pub async fn renew(call: Call) -> Reply<Json<Value>> {
    let database = &call.api.service.database;
    reply(&[database.renew(&database.person_called_or_new(&call.name()?)?, Ok)?], &[])
}

pub async fn revoke(call: Call) -> Reply<StatusCode> {
    let database = &call.api.service.database;
    let person = database.known_person(&call.name()?)?;
    database.revoke(person.id, call.caller.name())?;
    info!(name = ?person.name(), "revoked a token");
    Ok(StatusCode::NO_CONTENT)
}

/// Replies with the new tokens. The page saves each `row` as it is, so that a spreadsheet takes no name for a formula.
fn reply(issued: &[IssuedToken], notes: &[Note]) -> Reply<Json<Value>> {
    info!(count = issued.len(), "issued tokens");
    let csv = |tokens: &[IssuedToken]| {
        let mut sheet = Vec::new();
        IssuedToken::write_csv(tokens, &mut sheet)?;
        anyhow::Ok(String::from_utf8(sheet)?)
    };
    let entry = |one @ IssuedToken { name, token }: &IssuedToken| {
        let row = csv(std::slice::from_ref(one))?.split_once('\n').unwrap_or_default().1.to_owned();
        anyhow::Ok(
            json!({ "name": name, "token": token.reveal(), "token_id": token.hash().to_hex()[..8], "row": row }),
        )
    };
    let tokens = issued.iter().map(entry).collect::<anyhow::Result<Vec<_>>>()?;
    Ok(Json(json!({ "tokens": tokens, "csv": csv(issued)?, "notes": notes })))
}
