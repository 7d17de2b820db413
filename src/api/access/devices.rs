//! The tokens of paired devices, and the sockets that they have open.

use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::http::header::UPGRADE;
use axum::http::{HeaderMap, HeaderValue};
use cookie::{Cookie, SameSite};
use sha2::{Digest, Sha256};

use super::codes::Codes;
use super::offered_tokens;
use crate::api::backend::SharedBackend;
use crate::api::network::{Connection, WeakConnection};
use crate::api::wire::devices::Device;
use crate::config::PublicUrl;
use crate::error::Result;

/// The longest that browsers allow. It starts again with each visit.
const COOKIE_DAYS: i64 = 400;

pub struct DeviceTokens {
    pub public_url: String,
    cookie_name: String,
    codes: Mutex<Codes>,
    /// With the id of each one's device.
    sockets: Mutex<Vec<(String, WeakConnection)>>,
}

/// A token is 256 random bits, so it needs no salt and no slow hash.
pub fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

impl DeviceTokens {
    pub(super) fn new(public: &PublicUrl) -> Self {
        Self {
            public_url: public.origin.clone(),
            cookie_name: format!("__Host-andon_{}", public.port),
            codes: Mutex::default(),
            sockets: Mutex::default(),
        }
    }

    pub fn codes(&self) -> MutexGuard<'_, Codes> {
        self.codes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lax, because a strict cookie is left out when a link is opened from a notification.
    pub fn cookie(&self, token: &str) -> HeaderValue {
        let cookie = Cookie::build((self.cookie_name.as_str(), token)).path("/").secure(true).http_only(true);
        let cookie = cookie.same_site(SameSite::Lax).max_age(cookie::time::Duration::days(COOKIE_DAYS));
        cookie.to_string().try_into().expect("a token is hexadecimal")
    }

    pub fn cut_sockets_of(&self, device: &Device) {
        self.sockets().extract_if(.., |(id, _)| *id == device.id).for_each(|(_, socket)| socket.cut());
    }

    /// The device that sent the request, and its token.
    pub(super) async fn recognize(
        &self,
        headers: &HeaderMap,
        connection: &Connection,
        backend: &SharedBackend,
    ) -> Result<Option<(Device, String)>> {
        let Some(token) = offered_tokens(headers, &self.cookie_name).next() else { return Ok(None) };
        let mut device = backend.visit_of_device(hash(&token)).await?;
        if let Some(id) = device.as_ref().filter(|_| headers.contains_key(UPGRADE)).map(|device| device.id.clone()) {
            self.sockets().retain(|(_, socket)| socket.is_open());
            self.sockets().push((id, connection.downgrade()));
            // It may have been revoked just before its socket was on the list.
            device = backend.visit_of_device(hash(&token)).await?;
        }
        Ok(device.map(|device| (device, token)))
    }

    fn sockets(&self) -> MutexGuard<'_, Vec<(String, WeakConnection)>> {
        self.sockets.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
