//! Who asks for a change, and the key under which it is carried out only once.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use utoipa::IntoParams;

use crate::api::access::new_secret;
use crate::board::Request;
use crate::error::{Error, ErrorKind, Result};

const MAX_KEY_BYTES: usize = 200;

#[derive(IntoParams)]
#[into_params(parameter_in = Header, names("Idempotency-Key"))]
pub struct IdempotencyKey(
    /// For a day, a request with the same key is not carried out again
    Option<String>,
);

impl<S: Sync> FromRequestParts<S> for Request {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let header = parts.headers.get("idempotency-key");
        let key = IdempotencyKey(header.map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned()));
        let id = key.0.unwrap_or_else(new_secret);
        if id.is_empty() || id.len() > MAX_KEY_BYTES {
            let message = format!("Idempotency-Key must have 1 to {MAX_KEY_BYTES} bytes");
            return Err(Error::new(ErrorKind::Invalid, message, "Send a UUID."));
        }
        // A machine's token belongs to one person.
        Ok(Self { id, actor: "you".to_owned(), origin: "API".to_owned() })
    }
}
