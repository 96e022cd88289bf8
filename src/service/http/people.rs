//! The administrator's routes that rename, merge and remove people.

use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::extract::JsonBody;
use super::{ApiError, Call, Reply};
use crate::grade::Identifier;
use crate::service::database::PersonId;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PersonChange {
    name: Option<String>,
    identifiers: Option<Vec<Identifier>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    into: PersonId,
}

pub async fn list(call: Call) -> Reply<Json<Value>> {
    let database = &call.api.service.database;
    Ok(Json(json!({ "people": database.people()?, "changes": database.changes(None)? })))
}

pub async fn edit(call: Call, JsonBody(change): JsonBody<PersonChange>) -> Reply<StatusCode> {
    let name = change.name.map(|name| name.parse()).transpose().map_err(ApiError::bad_request)?;
    let identifiers = change
        .identifiers
        .map(|all| all.iter().filter_map(|id| Identifier::of(&id.kind, &id.value)).collect());
    call.api.service.database.edit_person(call.id(), name, identifiers, call.caller.name())?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn merge(call: Call, JsonBody(Merge { into }): JsonBody<Merge>) -> Reply<StatusCode> {
    call.api.service.database.merge_people(call.id(), into, call.caller.name())?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn remove(call: Call) -> Reply<StatusCode> {
    call.api.service.database.remove_person(call.id(), call.caller.name())?;
    Ok(StatusCode::NO_CONTENT)
}
