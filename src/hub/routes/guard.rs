//! Who may ask. The address is checked for every request, and the caller for every route.

use std::net::IpAddr;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::extract::{ConnectInfo, FromRequestParts, Request, State};
use axum::http::header::{HOST, SET_COOKIE, UPGRADE};
use axum::http::request::Parts;
use axum::http::{HeaderName, Method};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};

use crate::api::access::arrival::{self, Arrival};
use crate::api::access::{hash, offered_tokens, refuse_other_sites, text};
use crate::api::network::{Connection, WeakConnection};
use crate::api::routes::request_key;
use crate::board::team::Role;
use crate::error::{Error, ErrorKind, Result};
use crate::hub::machines::Attempt;
use crate::hub::people::{Caller, SESSION_LIFE};
use crate::hub::{Shared, forbidden};

/// A session can also just run out.
const RECHECK: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq)]
pub enum Gate {
    Anyone,
    /// A machine's token, which is good for nothing else.
    Machine,
    Person(Role),
}

/// How a request came in.
#[derive(Clone)]
pub struct Door {
    pub address: IpAddr,
    cookie_name: String,
    is_public: bool,
}

/// The machine that sent a request, and its token.
#[derive(Clone)]
pub struct Dialer(pub std::sync::Arc<crate::hub::machines::Machine>, pub String);

impl Door {
    /// An empty session ends the cookie. Lax, or a link from a chat would arrive signed out.
    pub fn cookie(&self, session: &str) -> [(HeaderName, String); 1] {
        let life = if session.is_empty() { 0 } else { SESSION_LIFE.as_secs().cast_signed() };
        let cookie =
            Cookie::build((self.cookie_name.as_str(), session)).path("/").secure(self.is_public).http_only(true);
        [(SET_COOKIE, cookie.same_site(SameSite::Lax).max_age(cookie::time::Duration::seconds(life)).to_string())]
    }
}

pub async fn watch_door(
    State(hub): State<Shared>,
    ConnectInfo(connection): ConnectInfo<Connection>,
    mut request: Request,
    next: Next,
) -> Response {
    let passing = async {
        // A load balancer asks under any name, and learns nothing.
        if matches!(request.uri().path(), "/healthz" | "/readyz") {
            return Ok(next.run(request).await);
        }
        let headers = request.headers();
        let is_public = arrival::judge(headers, &connection, &hub.addresses)? == Arrival::Public;
        if request.uri().path().starts_with("/api/") {
            refuse_other_sites(headers)?;
        }
        // Cookies are shared by all ports of a host. The port is the one that the browser sees, whichever replica answers.
        let port = text(headers, HOST).and_then(|host| host.rsplit(':').next()?.parse::<u16>().ok()).unwrap_or(80);
        let cookie_name = match hub.addresses.public.as_ref().filter(|_| is_public) {
            Some(public) => format!("__Host-andon_hub_{}", public.port),
            None => format!("andon_hub_{port}"),
        };
        let door = Door { address: arrival::client_address(headers, &connection), cookie_name, is_public };
        let token = request.uri().query().and_then(|query| query.strip_prefix("token=")).map(str::to_owned);
        if let Some(token) =
            token.filter(|_| !is_public && request.method() == Method::GET && request.uri().path() == "/")
        {
            let is_good = hub.recognize(&token, "").await?.is_some();
            return Ok((is_good.then(|| door.cookie(&token)), Redirect::to("/")).into_response());
        }
        request.extensions_mut().insert(door);
        Result::Ok(next.run(request).await)
    };
    let response = passing.await.into_response();
    if matches!(response.status().as_u16(), 401 | 403 | 429) {
        hub.metrics.refused_requests.fetch_add(1, Ordering::Relaxed);
    }
    response
}

impl Gate {
    pub const VIEWER: Self = Self::Person(Role::Viewer);
    pub const MEMBER: Self = Self::Person(Role::Member);
    pub const ADMIN: Self = Self::Person(Role::Admin);

    pub fn name(self) -> &'static str {
        match self {
            Self::Anyone => "anyone",
            Self::Machine => "machine",
            Self::Person(role) => role.name(),
        }
    }

    pub async fn pass(self, mut request: Request, next: Next) -> Result<Response> {
        if self == Self::Anyone {
            return Ok(next.run(request).await);
        }
        let (hub, door, ConnectInfo::<Connection>(connection)) =
            (given::<Shared>(&request), given::<Door>(&request), given(&request));
        // A token in a header comes last, and wins over a cookie.
        let token = offered_tokens(request.headers(), &door.cookie_name).last().unwrap_or_default();
        let Self::Person(least) = self else {
            let hint = "It may have been removed there. Run `andon leave`, and join with a new invitation.";
            let unknown = || Error::new(ErrorKind::Unauthorized, "The hub does not know this machine", hint);
            let machine = hub.machine_with(&token).await?.ok_or_else(unknown)?;
            connection.note_sign_in();
            request.extensions_mut().insert(Dialer(machine.into(), token));
            return Ok(next.run(request).await);
        };
        // From before the look-up, so that no revocation can fall between the two.
        let access = hub.mirror.access.subscribe();
        let caller = hub.recognize(&token, &door.address.to_string()).await?.ok_or_else(|| {
            let hint = "Sign in. A script sends `Authorization: Bearer TOKEN`, with a token from the hub's settings or hub.json.";
            Error::new(ErrorKind::Unauthorized, "You are not signed in", hint)
        })?;
        connection.note_sign_in();
        if caller.role < least {
            let message = format!("That needs the role {}, and yours is {}", least.name(), caller.role.name());
            return Err(forbidden(message, "Ask an admin."));
        }
        let (role, is_upgrade) = (caller.role, request.headers().contains_key(UPGRADE));
        request.extensions_mut().insert(caller);
        let response = next.run(request).await;
        if is_upgrade && response.status().is_informational() {
            tokio::spawn(cut_when_revoked(hub, access, token, role, connection.downgrade()));
        }
        Ok(response)
    }
}

fn given<T: Clone + Send + Sync + 'static>(request: &Request) -> T {
    request.extensions().get().cloned().expect("an outer layer has put it there")
}

/// It cuts the connection beneath the WebSocket, so no route can forget to check, and a stalled one ends too.
async fn cut_when_revoked(
    hub: Shared,
    mut access: tokio::sync::watch::Receiver<i64>,
    token: String,
    role: Role,
    socket: WeakConnection,
) {
    while socket.is_open() {
        _ = tokio::time::timeout(RECHECK, access.changed()).await;
        if !hub.recognize(&token, "").await.is_ok_and(|caller| caller.is_some_and(|caller| caller.role == role)) {
            return socket.cut();
        }
    }
}

impl FromRequestParts<Shared> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &Shared) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(|| forbidden("This route is not for people", ""))
    }
}

impl FromRequestParts<Shared> for Attempt {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, hub: &Shared) -> Result<Self> {
        let by = match parts.extensions.get::<Dialer>().cloned() {
            Some(Dialer(machine, _)) => hub.owner_of(&machine).await?,
            None => Caller::from_request_parts(parts, hub).await?,
        };
        // A key cannot stand in for another person's request, or for another kind of request.
        let id = hash(&format!("{}\0{} {}\0{}", by.name, parts.method, parts.uri.path(), request_key(parts)?));
        Ok(Self { by, id: id[..32].to_owned() })
    }
}
