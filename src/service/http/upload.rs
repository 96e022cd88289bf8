//! The route that takes a submission.

use std::io::{Read, Seek, Write};

use axum::Json;
use axum::extract::Multipart;
use axum::extract::multipart::{Field, MultipartError, MultipartRejection};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use serde_json::json;
use tempfile::SpooledTempFile;
use tracing::info;
use unicode_normalization::UnicodeNormalization;

use super::{Api, ApiError, Call, Caller, Quotas, Reply};
use crate::model::Size;
use crate::service::Service;
use crate::service::database::{Admission, NewSubmission, TokenOwner, Waiting};

const MAX_FORM_OVERHEAD: usize = 64 << 10;
const MAX_BYTES_IN_MEMORY: usize = 256 << 10;
const MAX_NAME_BYTES: usize = 255;
const MAX_KEY_BYTES: usize = 255;

pub fn max_body_bytes(quotas: &Quotas) -> usize {
    quotas.upload_bytes as usize + MAX_FORM_OVERHEAD
}

pub async fn submit(call: Call, headers: HeaderMap, form: Result<Multipart, MultipartRejection>) -> Reply {
    let (Call { api, caller, .. }, assignment) = (&call, call.assignment()?.id);
    let Api { service, quotas, limiters, .. } = &**api;
    if caller.student().is_none() && *caller != Caller::Admin {
        return Err(ApiError::forbidden("an assistant cannot submit"));
    }
    let key = idempotency_key(&headers)?;
    let length = headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if length > Some(max_body_bytes(quotas)) {
        return Err(too_large(quotas));
    }
    // A repeat is answered even when the queue is full, and only its body can show that it is one.
    if key.is_none() {
        quotas.admit_to_queue(service.database.queue_length()?)?;
    }

    let (mut form, mut name, mut file) = (form?, None, None);
    while let Some(field) = form.next_field().await.map_err(|error| unreadable(error, quotas))? {
        match field.name() {
            Some("name") if name.is_none() => name = Some(text(field, quotas).await?),
            Some("file") if file.is_none() => file = Some((file_name(&field)?, spool(field, api).await?)),
            Some("name" | "file") => {
                let message = "send one `name` and one `file`; put several files in a zip";
                return Err(ApiError::bad_request(message));
            }
            _ => {}
        }
    }
    let sender = sender(&call, name.as_deref())?;
    let (file_name, mut file) =
        file.ok_or_else(|| ApiError::bad_request("the form has no `file`; send a source or a zip"))?;
    let read = || {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
        Ok(bytes)
    };
    let admit = |Waiting { all, own }| {
        quotas.admit_to_queue(all).and_then(|()| limiters.admit_submission(caller, own))
    };
    let new = NewSubmission { assignment, person: sender.id, file_name: &file_name, idempotency_key: key };
    let id = match service.database.add(new, read, admit)? {
        Admission::New(id) => {
            info!(id, name = ?sender.name, "accepted");
            service.metrics.accepted.inc();
            service.has_work.notify_one();
            id
        }
        Admission::Repeated(id) => id,
        Admission::KeyTaken => {
            let message = "this Idempotency-Key came with another file; use a new key";
            return Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, message));
        }
        Admission::Refused(refusal) => return Err(refusal),
    };
    let location = [(header::LOCATION, format!("/api/submissions/{id}"))];
    Ok((StatusCode::ACCEPTED, location, Json(json!({ "id": id }))).into_response())
}

/// Finds whose submission it is. The administrator may name someone new, unless a course has a roster to go by.
fn sender(call: &Call, name: Option<&str>) -> Reply<TokenOwner> {
    let (Service { database, course, .. }, name) = (&*call.api.service, call.caller.named(name)?);
    if let Some(student) = call.caller.student() {
        return Ok(student.clone());
    }
    let no_name = "the form has no `name`; say whose submission it is, which in `docket submit` is --name";
    let name = name.ok_or_else(|| ApiError::bad_request(no_name))?;
    let person = match database.person_called(&name)? {
        Some(person) => person,
        None if course.folder.is_some() && database.students()?.iter().any(|one| one.is_listed) => {
            database.known_person(&name)?
        }
        None => database.person_called_or_new(&name)?,
    };
    if person.is_assistant {
        return Err(ApiError::bad_request(format!("{} is an assistant, and has no marks", person.name())));
    }
    Ok(TokenOwner { id: person.id, name: person.identity.name, is_assistant: false })
}

fn idempotency_key(headers: &HeaderMap) -> Reply<Option<&str>> {
    let Some(key) = headers.get("idempotency-key") else { return Ok(None) };
    let key = key.to_str().ok().filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len()));
    let rule = || format!("an Idempotency-Key is 1 to {MAX_KEY_BYTES} ASCII characters");
    key.map(Some).ok_or_else(|| ApiError::bad_request(rule()))
}

/// Returns the last part of the field's file name, since some clients send a whole path.
fn file_name(field: &Field<'_>) -> Reply<String> {
    let path = field.file_name().unwrap_or_default();
    let name: String = path.rsplit(['/', '\\']).next().unwrap_or_default().trim().nfc().collect();
    if matches!(&*name, "" | "." | "..") || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(ApiError::bad_request(format!(
            "`file` needs a file name of up to {MAX_NAME_BYTES} bytes, such as main.py, since that tells its language"
        )));
    }
    Ok(name)
}

async fn text(mut field: Field<'_>, quotas: &Quotas) -> Reply<String> {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_FORM_OVERHEAD
        && let Some(chunk) = field.chunk().await.map_err(|error| unreadable(error, quotas))?
    {
        bytes.extend(chunk);
    }
    String::from_utf8(bytes).map_err(|_| ApiError::bad_request("`name` is not UTF-8"))
}

async fn spool(mut field: Field<'_>, Api { service, quotas, .. }: &Api) -> Reply<SpooledTempFile> {
    let mut file = SpooledTempFile::new_in(MAX_BYTES_IN_MEMORY, service.database.folder());
    let mut size = 0;
    while let Some(chunk) = field.chunk().await.map_err(|error| unreadable(error, quotas))? {
        size += chunk.len() as u64;
        if size > quotas.upload_bytes {
            return Err(too_large(quotas));
        }
        file.write_all(&chunk).map_err(anyhow::Error::from)?;
    }
    Ok(file)
}

fn unreadable(error: MultipartError, quotas: &Quotas) -> ApiError {
    match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(quotas),
        _ => ApiError::bad_request(format!("the form is broken or cut short: {}", error.body_text())),
    }
}

fn too_large(quotas: &Quotas) -> ApiError {
    let limit = Size(quotas.upload_bytes);
    let message = format!("the file is larger than {limit}, the most that this server takes");
    ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}
