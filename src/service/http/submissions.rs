//! The routes for stored submissions. The staff may read anyone's, and a student only their own.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;
use std::sync::Arc;

use axum::Json;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::{StatusCode, Uri, header};
use axum::response::IntoResponse;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ApiError, Call, HTML, JSON, Reply, rendered};
use crate::bundle::{Bundle, Entry};
use crate::content::decode;
use crate::grade::plain_words;
use crate::marks::Adjustment;
use crate::model::{MIB, Report, printable};
use crate::render;
use crate::service::database::{Filter, Person, PersonId, Submission};
use crate::service::views::{Brief, Viewpoint};
use crate::service::{Assignment, block_in_place};

const DEFAULT_PAGE_SIZE: u32 = 100;
const MAX_PAGE_SIZE: u32 = 1_000;
/// The page shows this many of a submission's files, and this much of their text in all.
const MAX_FILES_SHOWN: usize = 200;
const MAX_TEXT_SHOWN: u64 = MIB;
const MAX_FILES: usize = 50_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    name: Option<String>,
    /// This is any part of a name or an id.
    search: Option<String>,
    before: Option<i64>,
    limit: Option<u32>,
}

pub async fn list(call: Call, uri: Uri, paging: Result<Query<Paging>, QueryRejection>) -> Reply<Json<Value>> {
    let (Paging { name, search, before, limit }, assignments) = (paging?.0, call.assignments()?);
    let people = people(&call, name.as_deref(), search.as_deref())?;
    let limit = limit.unwrap_or(DEFAULT_PAGE_SIZE).clamp(1, MAX_PAGE_SIZE);
    let ids = Vec::from_iter(assignments.iter().map(|assignment| assignment.id));
    let filter =
        Filter { assignments: &ids, people: people.as_deref(), before_id: before, limit: Some(limit + 1) };
    let mut found = call.api.service.submissions(&filter)?;
    let has_more = found.len() > limit as usize;
    found.truncate(limit as usize);
    let kept = [("name", name), ("search", search)].into_iter().filter_map(|(key, value)| {
        Some(format!("&{key}={}", utf8_percent_encode(&value?, NON_ALPHANUMERIC)))
    });
    let last = found.last().filter(|_| has_more);
    let next = last
        .map(|last| format!("{}?before={}&limit={limit}{}", uri.path(), last.id, String::from_iter(kept)));
    Ok(Json(json!({ "submissions": briefs(&call, &assignments, &found)?, "next": next })))
}

/// Returns whose submissions to list. `None` means everyone's.
fn people(call: &Call, name: Option<&str>, search: Option<&str>) -> Reply<Option<Vec<PersonId>>> {
    let (database, name) = (&call.api.service.database, call.caller.named(name)?);
    let wanted = plain_words(search.unwrap_or_default());
    let fits = |Person { identity, .. }: &Person| {
        let texts = identity
            .identifiers
            .iter()
            .map(|id| &id.value)
            .chain(&identity.other_names)
            .chain([&identity.name]);
        let own = Vec::from_iter(texts.flat_map(|text| plain_words(text)));
        wanted.iter().all(|word| own.iter().any(|own| own.contains(word)))
    };
    Ok(match (call.caller.student(), name) {
        (Some(student), _) => Some(vec![student.id]),
        (None, Some(name)) => Some(database.person_called(&name)?.iter().map(|person| person.id).collect()),
        (None, None) if wanted.is_empty() => None,
        (None, None) => Some(database.people()?.into_iter().filter(fits).map(|person| person.id).collect()),
    })
}

/// Describes submissions to these assignments.
pub fn briefs(call: &Call, assignments: &[Arc<Assignment>], submissions: &[Submission]) -> Reply<Vec<Brief>> {
    let (service, none) = (&call.api.service, Adjustment::default());
    let (mut adjustments, mut briefs) = (HashMap::new(), Vec::new());
    for submission in submissions {
        let Some(assignment) = assignments.iter().find(|assignment| assignment.id == submission.assignment)
        else {
            continue;
        };
        if let Vacant(place) = adjustments.entry(submission.person) {
            place.insert(service.database.adjustments_of(submission.person)?);
        }
        let adjustment = adjustments[&submission.person].get(&assignment.id).unwrap_or(&none);
        briefs.push(
            service.brief(submission, Viewpoint { assignment, adjustment, audience: call.caller.audience() }),
        );
    }
    Ok(briefs)
}

pub async fn one(call: Call) -> Reply {
    let found = Found::of(&call)?;
    Ok(Json(call.api.service.view(&found.submission, found.viewpoint(&call))?).into_response())
}

pub async fn feedback(call: Call) -> Reply {
    feedback_page(&Found::of(&call)?.report(&call)?)
}

pub async fn full_feedback(call: Call) -> Reply {
    let mut report = Found::of(&call)?.report(&call)?;
    report.reveal();
    feedback_page(&report)
}

fn feedback_page(report: &Report) -> Reply {
    rendered(HTML, |out| Ok(report.runs.iter().try_for_each(|run| render::feedback(report, run, out))?))
}

pub async fn gradescope(call: Call) -> Reply {
    let report = Found::of(&call)?.report(&call)?;
    rendered(JSON, |out| Ok(render::gradescope(&report, out)?))
}

pub async fn file(call: Call) -> Reply {
    let upload = call.api.service.database.upload(Found::of(&call)?.submission.id)?;
    let saved_as =
        format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(&upload.file_name, NON_ALPHANUMERIC));
    Ok(([(header::CONTENT_DISPOSITION, saved_as)], upload.bytes).into_response())
}

/// Gives the text of each file that was sent, or `null` for one that is not text or is too large.
pub async fn source(call: Call) -> Reply<Json<Value>> {
    let upload = call.api.service.database.upload(Found::of(&call)?.submission.id)?;
    block_in_place(|| {
        let entry = Entry::uploaded(upload.file_name, &upload.bytes);
        let bundle =
            Bundle::gather(vec![entry], MAX_FILES, &|bundle| !bundle.files.iter().all(Entry::is_archive));
        let files =
            bundle.map_err(|error| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, error.to_string()))?.files;
        let mut room = MAX_TEXT_SHOWN;
        let shown = files.iter().take(MAX_FILES_SHOWN).map(|file| {
            let bytes = file.open(room).ok().and_then(|content| Some(content.bytes().ok()?.into_owned()));
            let text = bytes.as_deref().map(decode).filter(|text| !text.contains('\0'));
            room = room.saturating_sub(text.as_ref().map_or(0, |text| text.len() as u64));
            let lines = text
                .map(|text| Vec::from_iter(text.lines().map(|line| printable(&line.replace('\t', "    ")))));
            json!({ "name": printable(&file.name), "text": lines.map(|lines| lines.join("\n")) })
        });
        Ok(Json(
            json!({ "files": Vec::from_iter(shown), "more": files.len().saturating_sub(MAX_FILES_SHOWN) }),
        ))
    })
}

pub async fn delete(call: Call) -> Reply<StatusCode> {
    call.api.service.database.delete_submission(&Found::of(&call)?.submission, call.caller.name())?;
    Ok(StatusCode::NO_CONTENT)
}

struct Found {
    submission: Submission,
    assignment: Arc<Assignment>,
    adjustment: Adjustment,
}

impl Found {
    /// Finds a submission that the caller may see. Another student's is reported as not found.
    fn of(call: &Call) -> Reply<Self> {
        let (service, missing) = (&call.api.service, || ApiError::not_found("there is no such submission"));
        let found = service.database.submission(call.id())?;
        let found =
            found.filter(|submission| call.caller.student().is_none_or(|own| own.id == submission.person));
        let submission = service.rescored(Vec::from_iter(found))?.pop().ok_or_else(missing)?;
        let assignment = service.course.slot_with(submission.assignment).map(|slot| slot.current());
        let assignment =
            assignment.filter(|assignment| call.caller.may_see(assignment)).ok_or_else(missing)?;
        let adjustment =
            service.database.adjustments_of(submission.person)?.remove(&assignment.id).unwrap_or_default();
        Ok(Self { submission, assignment, adjustment })
    }

    fn viewpoint(&self, call: &Call) -> Viewpoint<'_> {
        Viewpoint {
            assignment: &self.assignment,
            adjustment: &self.adjustment,
            audience: call.caller.audience(),
        }
    }

    fn report(&self, call: &Call) -> Reply<Report> {
        let report = call.api.service.report(&self.submission, self.viewpoint(call))?;
        report.ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "it has not been judged yet"))
    }
}
