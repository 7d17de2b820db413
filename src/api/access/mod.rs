//! Who may ask. Loopback is not trusted: other users share it, and any web page can send requests to it.

pub mod arrival;
mod codes;
mod devices;
mod machine;

use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{ACCEPT, AUTHORIZATION, AsHeaderName, CONTENT_TYPE, COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use cookie::Cookie;
use subtle::ConstantTimeEq;

use self::arrival::Arrival;
pub use self::codes::{MISS_WINDOW, Miss};
pub use self::devices::{DeviceTokens, hash};
use self::machine::MachineToken;
use super::backend::SharedBackend;
use super::caller::Sender;
use super::network::{Addresses, Connection};
use crate::error::{Error, ErrorKind, Result};

/// Where a QR code leads. The code follows as a fragment, which no browser, proxy or link preview sends.
pub const PAIRING_PAGE: &str = "/pair";
const SIGNED_OUT_PAGE: Html<&str> = Html(include_str!("signed_out.html"));

pub struct Access {
    pub machine: MachineToken,
    /// Only a server with a public address has them.
    pub devices: Option<DeviceTokens>,
    addresses: Addresses,
    backend: SharedBackend,
}

impl Access {
    pub fn new(addresses: Addresses, token: String, backend: SharedBackend) -> Self {
        Self {
            machine: MachineToken::new(&addresses, token),
            devices: addresses.public.as_ref().map(DeviceTokens::new),
            addresses,
            backend,
        }
    }
}

pub async fn guard(
    State(access): State<Arc<Access>>,
    ConnectInfo(connection): ConnectInfo<Connection>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let arrival = arrival::judge(request.headers(), &connection, &access.addresses)?;
    if request.uri().path() == "/signed-out.js" {
        return Ok(([(CONTENT_TYPE, "text/javascript")], include_str!("signed_out.js")).into_response());
    }
    if arrival == Arrival::Local {
        if let Some(signed_in) = access.machine.sign_in(&request) {
            return Ok(signed_in);
        }
        if access.machine.is_in(request.headers()) {
            connection.note_sign_in();
            request.extensions_mut().insert(Sender::Local { peer: connection.peer, own: connection.own });
            return Ok(next.run(request).await);
        }
    }
    let Some(devices) = &access.devices else { return Ok(turn_away(&request, arrival)) };
    let address = arrival::client_address(request.headers(), &connection);
    let path = request.uri().path();
    if arrival == Arrival::Public && request.method() == Method::POST && path == "/api/devices" {
        request.extensions_mut().insert(Sender::Stranger { address });
        return Ok(next.run(request).await);
    }
    let (is_api, is_pairing_page) = (path.starts_with("/api/"), path == PAIRING_PAGE);
    let recognized = devices.recognize(request.headers(), &connection, &access.backend).await;
    let Some((device, token)) = recognized.map_err(keep_from_strangers)? else {
        return Ok(if is_pairing_page { SIGNED_OUT_PAGE.into_response() } else { turn_away(&request, arrival) });
    };
    connection.note_sign_in();
    if is_pairing_page {
        // Without a fragment of its own, the target would inherit the code.
        return Ok(Redirect::to("/#").into_response());
    }
    if is_api {
        refuse_other_sites(request.headers())?;
    }
    let is_visit = wants_page(request.headers());
    request.extensions_mut().insert(Sender::Device { device, address });
    let mut response = next.run(request).await;
    if is_visit {
        response.headers_mut().append(SET_COOKIE, devices.cookie(&token));
    }
    Ok(response)
}

/// A Lax cookie comes along when another site links here.
pub fn refuse_other_sites(headers: &HeaderMap) -> Result<()> {
    if matches!(text(headers, "sec-fetch-site"), Some("cross-site" | "same-site")) {
        return Err(Error::new(ErrorKind::Forbidden, "Another site may link only to pages", "Open the board."));
    }
    Ok(())
}

fn turn_away(request: &Request, arrival: Arrival) -> Response {
    if wants_page(request.headers()) {
        return (StatusCode::UNAUTHORIZED, SIGNED_OUT_PAGE).into_response();
    }
    let (message, hint) = match arrival {
        Arrival::Local => (
            "The token is missing or wrong",
            "Run `andon` to open the board. A script sends `Authorization: Bearer TOKEN`, with the token in server.json.",
        ),
        Arrival::Public => (
            "This device is not paired",
            "Run `andon pair` on the machine. The token in server.json is never good at the public address.",
        ),
    };
    Error::new(ErrorKind::Unauthorized, message, hint).into_response()
}

fn keep_from_strangers(error: Error) -> Error {
    Error::new(error.kind, "The paired devices could not be read", "`andon device list` on the machine says why.")
}

fn wants_page(headers: &HeaderMap) -> bool {
    text(headers, ACCEPT).is_some_and(|accepted| accepted.contains("text/html"))
}

/// In the cookie of that name, and as a bearer token.
pub fn offered_tokens(headers: &HeaderMap, cookie_name: &str) -> impl Iterator<Item = String> {
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let cookies = lines.flat_map(Cookie::split_parse).flatten().filter(move |cookie| cookie.name() == cookie_name);
    let bearer = text(headers, AUTHORIZATION).and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    cookies.map(|cookie| cookie.value().to_owned()).chain(bearer.map(|(_, token)| token.trim().to_owned()))
}

pub fn new_secret() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of random numbers");
    hex::encode(bytes)
}

pub fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn same(a: &str, b: &str) -> bool {
    a.as_bytes().ct_eq(b.as_bytes()).into()
}
