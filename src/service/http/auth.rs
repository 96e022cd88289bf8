//! Authentication and authorisation.

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::OwnedSemaphorePermit;

use super::{ApiError, Reply, Shared};
use crate::service::{Name, Token};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Caller {
    Admin,
    Student(Name),
}

impl Caller {
    pub fn student(&self) -> Option<&str> {
        if let Self::Student(Name(name)) = self { Some(name) } else { None }
    }

    pub fn shown(&self) -> &str {
        self.student().unwrap_or("(admin)")
    }

    /// Returns whose submissions the caller acts on, given the name in the request. `None` means everyone's.
    pub fn scope(&self, named: Option<&str>) -> Reply<Option<Name>> {
        let named = named.filter(|name| !name.trim().is_empty());
        let named = named.map(str::parse).transpose().map_err(ApiError::bad_request)?;
        match self {
            Self::Admin => Ok(named),
            Self::Student(own) if named.as_ref().is_none_or(|name| name == own) => Ok(Some(own.clone())),
            Self::Student(Name(own)) => {
                Err(ApiError::forbidden(format!("this token is only for {own}; leave the name out")))
            }
        }
    }
}

pub async fn authenticate(State(api): Shared, mut request: Request, next: Next) -> Reply {
    let caller = match bearer(request.headers()) {
        Some(token) if token.hash() == api.admin => Some(Caller::Admin),
        Some(token) => api.service.database.token_owner(&token)?.map(Caller::Student),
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
        Caller::Student(_) => Err(ApiError::forbidden("this needs the administrator's token")),
    }
}

fn bearer(headers: &HeaderMap) -> Option<Token> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    token.parse().ok().filter(|_| scheme.eq_ignore_ascii_case("bearer"))
}
