//! Authentication and authorisation.

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::OwnedSemaphorePermit;

use super::{ApiError, Reply, Shared};
use crate::service::database::{ADMINISTRATOR, TokenOwner};
use crate::service::views::Audience;
use crate::service::{Assignment, Name, Token};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Caller {
    Admin,
    Person(TokenOwner),
}

impl Caller {
    pub fn student(&self) -> Option<&TokenOwner> {
        match self {
            Self::Person(owner) if !owner.is_assistant => Some(owner),
            _ => None,
        }
    }

    pub fn audience(&self) -> Audience {
        self.student().map_or(Audience::Staff, |_| Audience::Student)
    }

    pub fn may_see(&self, assignment: &Assignment) -> bool {
        self.student().is_none() || assignment.is_open()
    }

    /// Returns the name under which the caller's changes are recorded.
    pub fn name(&self) -> &str {
        if let Self::Person(owner) = self { &owner.name } else { ADMINISTRATOR }
    }

    pub fn shown(&self) -> &str {
        if let Self::Person(owner) = self { &owner.name } else { "(admin)" }
    }

    /// Reads the name that a request gives, if any. A student may give only their own.
    pub fn named(&self, text: Option<&str>) -> Reply<Option<Name>> {
        let named = text.filter(|name| !name.trim().is_empty());
        let named: Option<Name> = named.map(str::parse).transpose().map_err(ApiError::bad_request)?;
        match (self.student(), &named) {
            (Some(own), Some(Name(name))) if own.name.to_lowercase() != name.to_lowercase() => {
                Err(ApiError::forbidden(format!("this token is only for {}; leave the name out", own.name)))
            }
            _ => Ok(named),
        }
    }
}

pub async fn authenticate(State(api): Shared, mut request: Request, next: Next) -> Reply {
    let caller = match bearer(request.headers()) {
        Some(token) if token.hash() == api.admin => Some(Caller::Admin),
        Some(token) => api.service.database.token_owner(&token)?.map(Caller::Person),
        None => None,
    };
    let caller = caller
        .ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, "the token is missing, wrong or revoked"))?;
    let permit = api.limiters.admit_request(&caller)?;
    request.extensions_mut().insert(caller.clone());
    let (mut head, body) = next.run(request).await.into_parts();
    head.extensions.insert(caller);
    let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(anyhow::Error::from)?;
    Ok(Response::from_parts(head, Bytes::from_owner(UnsentBody { bytes, _permit: permit }).into()))
}

/// A request stays open until its reply has left, so that unread replies cannot pile up in memory.
struct UnsentBody {
    bytes: Bytes,
    _permit: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for UnsentBody {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

pub async fn require_admin(Extension(caller): Extension<Caller>, request: Request, next: Next) -> Reply {
    match caller {
        Caller::Admin => Ok(next.run(request).await),
        Caller::Person(_) => Err(ApiError::forbidden("this needs the administrator's token")),
    }
}

pub async fn require_staff(Extension(caller): Extension<Caller>, request: Request, next: Next) -> Reply {
    match caller.audience() {
        Audience::Staff => Ok(next.run(request).await),
        Audience::Student => {
            Err(ApiError::forbidden("this needs an assistant's or the administrator's token"))
        }
    }
}

fn bearer(headers: &HeaderMap) -> Option<Token> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    token.parse().ok().filter(|_| scheme.eq_ignore_ascii_case("bearer"))
}
