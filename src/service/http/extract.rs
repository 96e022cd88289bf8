//! What the routes take from a request: its assignment, its path's parts, and its body.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use serde::de::DeserializeOwned;

use super::{Api, ApiError, Caller, Reply};
use crate::content::{Content, sheet};
use crate::service::assignment::ONLY_NAME;
use crate::service::course::Slot;
use crate::service::{Assignment, Name};

/// A call is an authenticated request, without its query and its body.
pub struct Call {
    pub api: Arc<Api>,
    pub caller: Caller,
    path: RawPathParams,
}

impl FromRequestParts<Arc<Api>> for Call {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Reply<Self> {
        let caller = parts
            .extensions
            .get()
            .cloned()
            .ok_or_else(|| anyhow::anyhow!("a route has no authentication"))?;
        Ok(Self { api: api.clone(), caller, path: RawPathParams::from_request_parts(parts, api).await? })
    }
}

impl Call {
    fn part(&self, key: &str) -> Option<&str> {
        self.path.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// An id that is no number is nothing's.
    pub fn id(&self) -> i64 {
        self.part("id").and_then(|id| id.parse().ok()).unwrap_or(-1)
    }

    pub fn name(&self) -> Reply<Name> {
        self.part("name").unwrap_or_default().parse().map_err(ApiError::bad_request)
    }

    /// Returns whether the route is about a whole course, and not about one assignment.
    pub fn is_of_the_course(&self) -> bool {
        self.part("assignment").is_none() && self.api.service.course.folder.is_some()
    }

    /// Returns the assignment that the route names, or a server's only one. To a student, one that has not opened is not there.
    pub fn slot(&self) -> Reply<Arc<Slot>> {
        if self.is_of_the_course() {
            let hint = "use the route under /api/assignments/NAME, or give `docket submit` --assignment";
            return Err(ApiError::not_found(&format!(
                "this server has a course, so say which assignment: {hint}"
            )));
        }
        let slot = self.api.service.course.slot(self.part("assignment").unwrap_or(ONLY_NAME));
        slot.filter(|slot| self.caller.may_see(&slot.current()))
            .ok_or_else(|| ApiError::not_found("there is no such assignment"))
    }

    pub fn assignment(&self) -> Reply<Arc<Assignment>> {
        Ok(self.slot()?.current())
    }

    /// Looks at the files first, so that no mark is shown as current that an edit has just made stale.
    pub fn fresh_assignment(&self) -> Reply<Arc<Assignment>> {
        Ok(self.api.service.refreshed(&*self.slot()?, false)?)
    }

    pub fn fresh_assignments(&self) -> Reply<Vec<Arc<Assignment>>> {
        let service = &self.api.service;
        service.course.slots().iter().try_for_each(|slot| service.refreshed(slot, false).map(drop))?;
        self.assignments()
    }

    /// Returns the assignment that the route names, or else all that the caller may see.
    pub fn assignments(&self) -> Reply<Vec<Arc<Assignment>>> {
        if self.part("assignment").is_some() {
            return Ok(vec![self.assignment()?]);
        }
        Ok(self.api.service.course.assignments().into_iter().filter(|one| self.caller.may_see(one)).collect())
    }
}

/// This is a body of JSON, whatever type the request gives it.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Reply<Self> {
        let parsed = serde_json::from_slice(&Bytes::from_request(request, state).await?);
        parsed.map(Self).map_err(|error| ApiError::bad_request(format!("cannot read the JSON: {error}")))
    }
}

/// This is the text of a body that is a CSV, such as a roster.
pub struct SheetBody(pub String);

impl<S: Send + Sync> FromRequest<S> for SheetBody {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Reply<Self> {
        if request
            .headers()
            .get(header::CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"))
        {
            return Err(ApiError::bad_request("send the roster's own bytes as the body, and not a form"));
        }
        let bytes = Bytes::from_request(request, state).await.map_err(|error| match error.status() {
            status @ StatusCode::PAYLOAD_TOO_LARGE => {
                ApiError::new(status, "the roster is larger than 2MiB; keep only its names and ids")
            }
            _ => error.into(),
        })?;
        let text = sheet::text_of(&Content::Bytes(bytes.into()));
        text.map(Self).map_err(|error| ApiError::bad_request(format!("cannot read the roster: {error:#}")))
    }
}
