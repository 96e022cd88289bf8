//! `POST /api/submissions`.

use std::io::{Read, Seek, Write};

use axum::extract::multipart::{Field, MultipartError, MultipartRejection};
use axum::extract::{Multipart, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde_json::json;
use tempfile::SpooledTempFile;
use tracing::info;
use unicode_normalization::UnicodeNormalization;

use super::{Api, Caller, Quotas, Refusal, Reply, Shared};
use crate::model::Size;
use crate::service::assignment::Upload;
use crate::service::database::Admission;

/// Of the form around the file.
const LARGEST_WRAPPING: usize = 64 << 10;
const LARGEST_IN_MEMORY: usize = 256 << 10;
const LONGEST_FILE_NAME: usize = 255;
const LONGEST_KEY: usize = 255;

pub fn largest_body(quotas: &Quotas) -> usize {
    quotas.upload as usize + LARGEST_WRAPPING
}

pub async fn submit(
    State(api): Shared,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    form: Result<Multipart, MultipartRejection>,
) -> Reply {
    let Api { service, quotas, meters, .. } = &*api;
    let key = idempotency_key(&headers)?;
    let length = headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if length > Some(largest_body(quotas)) {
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
            Some("file") if file.is_none() => file = Some((file_name(&field)?, spool(field, &api).await?)),
            Some("name" | "file") => {
                return Err(Refusal::bad("send one `name` and one `file`; put several files in a zip"));
            }
            _ => {}
        }
    }
    let name = caller.scope(name.as_deref())?.ok_or_else(|| {
        Refusal::bad("the form has no `name`; say whose submission it is, which in `docket submit` is --name")
    })?;
    let (file_name, mut file) =
        file.ok_or_else(|| Refusal::bad("the form has no `file`; send a source or a zip"))?;
    let read = || {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
        Ok(Upload { name: name.0.clone(), file_name, bytes })
    };
    let admit = |all, own| quotas.admit_to_queue(all).and_then(|()| meters.admit_submission(&caller, own));
    let id = match service.database.add(key, read, admit)? {
        Admission::New(id) => {
            info!(id, name = ?name.0, "accepted");
            service.metrics.accepted.inc();
            service.has_work.notify_one();
            id
        }
        Admission::Repeated(id) => id,
        Admission::KeyTaken => {
            return Err(Refusal::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                "this Idempotency-Key came with another file; use a new key",
            ));
        }
        Admission::Refused(refusal) => return Err(refusal),
    };
    Ok((
        StatusCode::ACCEPTED,
        [(header::LOCATION, format!("/api/submissions/{id}"))],
        Json(json!({ "id": id })),
    )
        .into_response())
}

fn idempotency_key(headers: &HeaderMap) -> Reply<Option<&str>> {
    let Some(key) = headers.get("idempotency-key") else { return Ok(None) };
    let key = key.to_str().ok().filter(|key| (1..=LONGEST_KEY).contains(&key.len()));
    key.map(Some)
        .ok_or_else(|| Refusal::bad(format!("an Idempotency-Key is 1 to {LONGEST_KEY} ASCII characters")))
}

/// Only its last part, since some clients send a whole path.
fn file_name(field: &Field<'_>) -> Reply<String> {
    let name: String = field
        .file_name()
        .unwrap_or_default()
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or_default()
        .trim()
        .nfc()
        .collect();
    if matches!(&*name, "" | "." | "..") || name.len() > LONGEST_FILE_NAME || name.contains(char::is_control)
    {
        let rule = format!(
            "`file` needs a file name of up to {LONGEST_FILE_NAME} bytes, such as main.py, since that tells its language"
        );
        return Err(Refusal::bad(rule));
    }
    Ok(name)
}

async fn text(mut field: Field<'_>, quotas: &Quotas) -> Reply<String> {
    let mut bytes = Vec::new();
    while bytes.len() <= LARGEST_WRAPPING
        && let Some(chunk) = field.chunk().await.map_err(|error| unreadable(error, quotas))?
    {
        bytes.extend(chunk);
    }
    String::from_utf8(bytes).map_err(|_| Refusal::bad("`name` is not UTF-8"))
}

async fn spool(mut field: Field<'_>, Api { service, quotas, .. }: &Api) -> Reply<SpooledTempFile> {
    let (mut file, mut size) = (SpooledTempFile::new_in(LARGEST_IN_MEMORY, service.database.folder()), 0);
    while let Some(chunk) = field.chunk().await.map_err(|error| unreadable(error, quotas))? {
        size += chunk.len() as u64;
        if size > quotas.upload {
            return Err(too_large(quotas));
        }
        file.write_all(&chunk).map_err(anyhow::Error::from)?;
    }
    Ok(file)
}

fn unreadable(error: MultipartError, quotas: &Quotas) -> Refusal {
    match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(quotas),
        _ => Refusal::bad(format!("the form is broken or cut short: {}", error.body_text())),
    }
}

fn too_large(quotas: &Quotas) -> Refusal {
    Refusal::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        format!("the file is larger than {}, the most that this server takes", Size(quotas.upload)),
    )
}
