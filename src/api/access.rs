//! Who may ask. Loopback is not trusted: other users share it, and any web page can send requests to it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::header::{ACCEPT, AUTHORIZATION, COOKIE, HOST, LOCATION, ORIGIN, SET_COOKIE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cookie::{Cookie, SameSite};
use subtle::ConstantTimeEq;

use crate::error::{Error, ErrorKind, Result};

const TICKET_LIFE: Duration = Duration::from_secs(120);
const MAX_TICKETS: usize = 32;

pub struct Access {
    pub url: String,
    token: String,
    /// Cookies are shared by all ports of a host, so each server has a name of its own.
    cookie_name: String,
    /// Tokens for one use. A browser's command line is visible to other users, so the real one stays out of it.
    tickets: Mutex<Vec<(String, Instant)>>,
}

pub fn new_secret() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of random numbers");
    hex::encode(bytes)
}

impl Access {
    pub fn new(port: u16, token: String) -> Self {
        Self {
            url: format!("http://127.0.0.1:{port}"),
            token,
            cookie_name: format!("andon_{port}"),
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

    fn has_token(&self, headers: &HeaderMap) -> bool {
        let bearer = text(headers, AUTHORIZATION).and_then(|value| value.split_once(' '));
        let mut cookies = headers
            .get_all(COOKIE)
            .iter()
            .flat_map(|line| Cookie::split_parse(String::from_utf8_lossy(line.as_bytes())));
        bearer.is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && same(token.trim(), &self.token))
            || cookies.any(|cookie| {
                cookie.is_ok_and(|cookie| cookie.name() == self.cookie_name && same(cookie.value(), &self.token))
            })
    }

    /// Swaps the token in a link for a cookie, and sends the browser on to the same page without it.
    fn sign_in(&self, request: &Request) -> Option<Response> {
        let uri =
            Some(request.uri()).filter(|uri| request.method() == Method::GET && !uri.path().starts_with("/api/"))?;
        let pairs: Vec<(String, String)> = serde_urlencoded::from_str(uri.query()?).ok()?;
        let (tokens, rest): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|(name, _)| name == "token");
        let offered = &tokens.first()?.1;
        if !(same(offered, &self.token) || self.redeem(offered) || self.has_token(request.headers())) {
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

pub async fn guard(State(access): State<Arc<Access>>, mut request: Request, next: Next) -> Response {
    if let Err(refusal) = check_host_and_origin(request.headers()) {
        return refusal.into_response();
    }
    if let Some(signed_in) = access.sign_in(&request) {
        return signed_in;
    }
    if access.has_token(request.headers()) {
        if let Some(axum::extract::ConnectInfo(peer)) = request.extensions().get().copied() {
            let own = access.url.trim_start_matches("http://").parse().expect("it is an address");
            request.extensions_mut().insert(super::caller::Sender::Local { peer, own });
        }
        return next.run(request).await;
    }
    if text(request.headers(), ACCEPT).is_some_and(|accepted| accepted.contains("text/html")) {
        return (StatusCode::UNAUTHORIZED, axum::response::Html(include_str!("signed_out.html"))).into_response();
    }
    let hint =
        "Run `andon` to open the board. A script sends `Authorization: Bearer TOKEN`, with the token in server.json.";
    Error::new(ErrorKind::Unauthorized, "The token is missing or wrong", hint).into_response()
}

/// A foreign Host is DNS rebinding. Any port is fine, so that an SSH tunnel works.
fn check_host_and_origin(headers: &HeaderMap) -> Result<()> {
    let is_loopback = |host: &&str| {
        let name =
            host.parse::<Authority>().ok().filter(|_| !host.contains('@')).map(|host| host.host().to_lowercase());
        matches!(name.as_deref(), Some("127.0.0.1" | "localhost" | "[::1]"))
    };
    let refuse = |message| Error::new(ErrorKind::Forbidden, message, "Open the link that `andon` prints.");
    let host = text(headers, HOST)
        .filter(is_loopback)
        .ok_or_else(|| refuse("This server answers only as 127.0.0.1 or localhost"))?;
    if headers.get_all(ORIGIN).iter().any(|origin| origin != format!("http://{host}").as_str()) {
        return Err(refuse("Requests from other sites are refused"));
    }
    Ok(())
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn same(a: &str, b: &str) -> bool {
    a.as_bytes().ct_eq(b.as_bytes()).into()
}
