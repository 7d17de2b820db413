//! Calls the API: over HTTP if a server runs, and otherwise through the same router in memory.

mod asks;
mod audit;
mod devices;
mod drive;
mod entries;
mod forget;
mod gates;
mod github;
mod kept;
mod lineage;
mod live;
mod notifications;
mod pull_request_links;
mod pull_requests;
mod remotes;
mod search;
mod setup;
mod team;
mod terminals;
mod transfer;
mod usage;
mod worktrees;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, Method, Request, StatusCode};
use futures_util::{Stream, TryStreamExt};
use http_body_util::BodyExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tower::ServiceExt;

pub use self::live::LiveBoard;
use super::wire::{BoardStatus, Card, CardQuery, ConversationQuery, DoctorReport, SignInLink};
use super::{Backend, ServerFile, caller, routes};
use crate::board::conversation::{ConversationPage, Subagent};
use crate::board::{Edit, TimelineEntry};
use crate::error::{Error, ErrorKind, Result};

const TIME_LIMIT: Duration = Duration::from_secs(60);

pub enum Client {
    Remote { http: reqwest::Client, server: ServerFile },
    InMemory(Router),
}

impl Client {
    pub fn remote(server: ServerFile) -> Result<Self> {
        Ok(Self::Remote { http: loopback_http(TIME_LIMIT)?, server })
    }

    pub fn in_memory(backend: Arc<dyn Backend>) -> Self {
        Self::InMemory(routes::router(backend))
    }

    /// For work that can take minutes, such as a checkout or a push.
    fn patient(&self) -> Result<Self> {
        Ok(match self {
            Self::InMemory(router) => Self::InMemory(router.clone()),
            Self::Remote { server, .. } => {
                Self::Remote { http: loopback_http(Duration::from_hours(1))?, server: server.clone() }
            }
        })
    }

    pub async fn status(&self) -> Result<BoardStatus> {
        self.get("/api/status", ()).await
    }

    pub async fn cards(&self, query: &CardQuery) -> Result<Vec<Card>> {
        self.get("/api/cards", query).await
    }

    /// The same, not decoded, in pieces as they come.
    pub async fn cards_as_json(&self, query: &CardQuery) -> Result<impl Stream<Item = Result<Bytes>>> {
        let body = self.open(Method::GET, with_query("/api/cards", query)?, Vec::new()).await?;
        Ok(TryStreamExt::map_err(body.into_data_stream(), broken))
    }

    pub async fn card(&self, card: &str) -> Result<Card> {
        self.get(&card_path(card, "")?, ()).await
    }

    pub async fn edit(&self, card: &str, edit: &Edit) -> Result<Card> {
        self.post(card_path(card, "/edits")?, edit).await
    }

    pub async fn timeline(&self, card: &str) -> Result<Vec<TimelineEntry>> {
        self.get(&card_path(card, "/timeline")?, ()).await
    }

    pub async fn conversation(&self, card: &str, query: &ConversationQuery) -> Result<ConversationPage> {
        self.get(&card_path(card, "/conversation")?, query).await
    }

    pub async fn subagents(&self, card: &str) -> Result<Vec<Subagent>> {
        self.get(&card_path(card, "/subagents")?, ()).await
    }

    pub async fn doctor(&self) -> Result<DoctorReport> {
        self.get("/api/doctor", ()).await
    }

    pub async fn sign_in_link(&self) -> Result<SignInLink> {
        self.call(Method::POST, "/api/sign-in-links".to_owned(), Vec::new()).await
    }

    async fn get<T: DeserializeOwned>(&self, path: &str, query: impl Serialize) -> Result<T> {
        self.call(Method::GET, with_query(path, query)?, Vec::new()).await
    }

    async fn post<T: DeserializeOwned>(&self, path: String, body: &impl Serialize) -> Result<T> {
        self.call(Method::POST, path, serde_json::to_vec(body).map_err(no_answer)?).await
    }

    async fn call<T: DeserializeOwned>(&self, method: Method, path: String, body: Vec<u8>) -> Result<T> {
        serde_json::from_slice(&self.send(method, path, body).await?).map_err(no_answer)
    }

    async fn send(&self, method: Method, path: String, body: Vec<u8>) -> Result<Bytes> {
        whole(self.open(method, path, body).await?).await
    }

    async fn open(&self, method: Method, path: String, body: Vec<u8>) -> Result<Body> {
        let (status, answer) = self.exchange(method, path, body).await?;
        if status.is_success() {
            Ok(answer)
        } else {
            Err(serde_json::from_slice(&whole(answer).await?).unwrap_or_else(|_| no_answer(status)))
        }
    }

    async fn exchange(&self, method: Method, path: String, body: Vec<u8>) -> Result<(StatusCode, Body)> {
        let mut headers = caller::introduction();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        match self {
            Self::Remote { http, server } => {
                let request = http.request(method, format!("{}{path}", server.url)).bearer_auth(&server.token);
                let response = request.headers(headers).body(body).send().await.map_err(cut_off)?;
                Ok((response.status(), Body::new(reqwest::Body::from(response))))
            }
            Self::InMemory(router) => {
                let request = Request::builder().method(method).uri(path).body(Body::from(body));
                let mut request = request.map_err(no_answer)?;
                *request.headers_mut() = headers;
                let Ok(response) = router.clone().oneshot(request).await;
                Ok((response.status(), response.into_body()))
            }
        }
    }
}

async fn whole(body: Body) -> Result<Bytes> {
    Ok(body.collect().await.map_err(broken)?.to_bytes())
}

fn broken(cause: axum::Error) -> Error {
    cause.into_inner().downcast().map_or_else(no_answer, |cause| cut_off(*cause))
}

fn with_query(path: &str, query: impl Serialize) -> Result<String> {
    Ok(format!("{path}?{}", serde_urlencoded::to_string(query).map_err(no_answer)?))
}

fn card_path(card: &str, rest: &str) -> Result<String> {
    // Such names would be taken as part of the path.
    if card.trim().trim_matches('.').is_empty() || card.len() > 4096 {
        return Err(Error::new(
            ErrorKind::NotFound,
            "That is not the name of a card",
            "`andon list --all` shows each card's id.",
        ));
    }
    Ok(format!("/api/cards/{}{rest}", utf8_percent_encode(card, NON_ALPHANUMERIC)))
}

/// A proxy from the environment must never see the token, and the system's certificates are slow to load.
fn loopback_http(time_limit: Duration) -> Result<reqwest::Client> {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(time_limit).build().map_err(no_answer)
}

fn cut_off(cause: reqwest::Error) -> Error {
    if cause.is_timeout() {
        return no_answer("it took too long");
    }
    let hint = "It may have done what you asked. See `andon list` before you try again.";
    Error::new(ErrorKind::Unavailable, "The server stopped before it had answered", hint)
}

fn no_answer(cause: impl std::fmt::Display) -> Error {
    let hint = "If the running server is from another release, or hangs, stop it and try again.";
    Error::new(ErrorKind::Unavailable, format!("The server gave no usable answer: {cause}"), hint)
}
