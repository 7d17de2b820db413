//! The machine's own token, which is good only on loopback.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::Request;
use axum::http::header::{LOCATION, SET_COOKIE};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use cookie::{Cookie, SameSite};

use super::{new_secret, offered_tokens, same};
use crate::api::network::Addresses;

const TICKET_LIFE: Duration = Duration::from_secs(120);
const MAX_TICKETS: usize = 32;

pub struct MachineToken {
    pub url: String,
    token: String,
    /// Cookies are shared by all ports of a host, so each server has a name of its own.
    cookie_name: String,
    /// Tokens for one use. A browser's command line is visible to other users, so the real one stays out of it.
    tickets: Mutex<Vec<(String, Instant)>>,
}

impl MachineToken {
    pub(super) fn new(addresses: &Addresses, token: String) -> Self {
        Self {
            url: addresses.local_url(),
            token,
            cookie_name: format!("andon_{}", addresses.port),
            tickets: Mutex::default(),
        }
    }

    pub fn sign_in_link(&self) -> String {
        let ticket = new_secret();
        let mut tickets = self.tickets.lock().unwrap_or_else(PoisonError::into_inner);
        tickets.truncate(MAX_TICKETS - 1);
        tickets.insert(0, (ticket.clone(), Instant::now()));
        format!("{}/?token={ticket}", self.url)
    }

    fn redeem(&self, offered: &str) -> bool {
        let mut tickets = self.tickets.lock().unwrap_or_else(PoisonError::into_inner);
        let used = tickets.extract_if(.., |(ticket, _)| same(ticket, offered)).next();
        used.is_some_and(|(_, issued)| issued.elapsed() < TICKET_LIFE)
    }

    pub(super) fn is_in(&self, headers: &HeaderMap) -> bool {
        offered_tokens(headers, &self.cookie_name).any(|offered| same(&offered, &self.token))
    }

    /// Swaps the token in a link for a cookie, and sends the browser on to the same page without it.
    pub(super) fn sign_in(&self, request: &Request) -> Option<Response> {
        let uri =
            Some(request.uri()).filter(|uri| request.method() == Method::GET && !uri.path().starts_with("/api/"))?;
        let pairs: Vec<(String, String)> = serde_urlencoded::from_str(uri.query()?).ok()?;
        let (tokens, rest): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|(name, _)| name == "token");
        let offered = &tokens.first()?.1;
        if !(same(offered, &self.token) || self.redeem(offered) || self.is_in(request.headers())) {
            return None;
        }
        // Two leading slashes would name another site.
        let mut target = format!("/{}", uri.path().trim_start_matches(['/', '\\']));
        if !rest.is_empty() {
            target = format!("{target}?{}", serde_urlencoded::to_string(rest).ok()?);
        }
        let cookie =
            Cookie::build((&self.cookie_name, &self.token)).path("/").http_only(true).same_site(SameSite::Strict);
        let cookie = cookie.max_age(cookie::time::Duration::days(365)).to_string();
        Some((StatusCode::SEE_OTHER, [(LOCATION, target), (SET_COOKIE, cookie)]).into_response())
    }
}
