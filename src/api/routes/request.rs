//! Who asks for a change, and the key under which it is carried out only once.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use utoipa::IntoParams;

use crate::api::access::new_secret;
use crate::api::backend::SharedBackend;
use crate::api::caller::{Sender, is_from_mcp, refusal_of_agent};
use crate::board::{PermissionMode, Request};
use crate::config::login_name;
use crate::error::{Error, ErrorKind, Result};

const MAX_KEY_BYTES: usize = 200;

#[derive(IntoParams)]
#[into_params(parameter_in = Header, names("Idempotency-Key"))]
pub struct IdempotencyKey(
    /// For a day, a request with the same key is not carried out again
    Option<String>,
);

/// A random one if the request has none.
pub fn request_key(parts: &Parts) -> Result<String> {
    let header = parts.headers.get("idempotency-key");
    let key = IdempotencyKey(header.map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned()));
    let id = key.0.unwrap_or_else(new_secret);
    if id.is_empty() || id.len() > MAX_KEY_BYTES {
        let message = format!("Idempotency-Key must have 1 to {MAX_KEY_BYTES} bytes");
        return Err(Error::new(ErrorKind::Invalid, message, "Send a UUID."));
    }
    Ok(id)
}

impl FromRequestParts<SharedBackend> for Request {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, backend: &SharedBackend) -> Result<Self> {
        let id = request_key(parts)?;
        let sender = Sender::of(parts);
        let is_agent = match sender.process(&parts.headers).filter(|caller| caller.admits_session) {
            _ if is_from_mcp(&parts.headers) => true,
            Some(caller) => backend.is_inside_session(caller).await?,
            None => false,
        };
        let actor = if is_agent { Request::AGENT } else { login_name() };
        Ok(Self { id, actor: actor.to_owned(), origin: sender.origin(&parts.headers) })
    }
}

/// A request that is refused from inside a Claude Code session.
pub struct Person(pub Request);

impl FromRequestParts<SharedBackend> for Person {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, backend: &SharedBackend) -> Result<Self> {
        if let Some(caller) = Sender::of(parts).process(&parts.headers)
            && (is_from_mcp(&parts.headers) || backend.is_inside_session(caller).await?)
        {
            return Err(refusal_of_agent());
        }
        Request::from_request_parts(parts, backend).await.map(Self)
    }
}

impl Person {
    /// Only a person may choose the mode that asks for nothing. The caller is traced only for that one.
    pub async fn check_mode(mode: Option<PermissionMode>, mut parts: Parts, backend: &SharedBackend) -> Result<()> {
        match mode {
            Some(PermissionMode::BypassPermissions) => Self::from_request_parts(&mut parts, backend).await.map(drop),
            _ => Ok(()),
        }
    }
}

/// The same, and refused from a paired device too, so that a lost one leaves no other way in behind.
pub struct PersonAtMachine;

impl FromRequestParts<SharedBackend> for PersonAtMachine {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, backend: &SharedBackend) -> Result<Self> {
        if Sender::of(parts).process(&parts.headers).is_none() {
            let hint = "Do it on the machine that andon runs on.";
            return Err(Error::new(ErrorKind::Forbidden, "A paired device cannot do this", hint));
        }
        Person::from_request_parts(parts, backend).await.map(|_| Self)
    }
}
