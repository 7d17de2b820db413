//! Stands in for the services on the internet. The first part of a request's path says how it answers.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::support::eventually;

/// Pushover's keys have 30 characters.
pub const CANARY: &str = "canary0canary0canary0canary0ca";

#[derive(Clone)]
pub struct Received {
    pub at: Instant,
    pub uri: String,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
}

type Log = Arc<Mutex<Vec<Received>>>;

pub struct Mock {
    pub url: String,
    log: Log,
    _runtime: Runtime,
}

impl Mock {
    pub fn start() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let (listener, log) = (runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap(), Log::default());
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, Router::new().fallback(answer).with_state(log.clone())).into_future());
        Self { url, log, _runtime: runtime }
    }

    pub fn received(&self, by: &str) -> Vec<Received> {
        self.log.lock().unwrap().iter().filter(|request| request.uri.starts_with(&format!("/{by}/"))).cloned().collect()
    }

    /// The first is number 1.
    pub fn request(&self, by: &str, number: usize) -> Received {
        eventually(|| self.received(by).get(number - 1).cloned().ok_or(format!("{by} has no request {number}")))
    }
}

async fn answer(State(log): State<Log>, uri: Uri, headers: HeaderMap, text: String) -> Response {
    let (json, uri) = (serde_json::from_str(&text).unwrap_or(Value::Null), uri.to_string());
    let is_first = !log.lock().unwrap().iter().any(|earlier| earlier.uri == uri);
    log.lock().unwrap().push(Received { at: Instant::now(), uri: uri.clone(), headers, text, json: json.clone() });
    // Each failure quotes the secret address, as real services do.
    match uri.split('/').nth(1).unwrap() {
        "pushover" | "wrong-key" => pushover(&json),
        "spent" => (StatusCode::TOO_MANY_REQUESTS, axum::Json(json!({"status": 0}))).into_response(),
        "limited" if is_first => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "6")], uri).into_response(),
        "down" if is_first => (StatusCode::INTERNAL_SERVER_ERROR, uri).into_response(),
        "moved" => (StatusCode::TEMPORARY_REDIRECT, [("location", "/elsewhere/")]).into_response(),
        "deleted" => (StatusCode::NOT_FOUND, uri).into_response(),
        "hangs" => std::future::pending().await,
        _ => StatusCode::OK.into_response(),
    }
}

/// As <https://pushover.net/api> describes `POST /1/messages.json`.
fn pushover(request: &Value) -> Response {
    let chars = |key: &str| request[key].as_str().map_or(0, |text| text.chars().count());
    let checks = [
        ("token", request["token"] == CANARY),
        ("user", request["user"] == CANARY),
        ("message", (1..=1024).contains(&chars("message"))),
        ("title", chars("title") <= 250),
        ("url", chars("url") <= 512),
        ("url_title", chars("url_title") <= 100),
    ];
    match checks.into_iter().find(|(_, holds)| !holds) {
        None => axum::Json(json!({"status": 1, "request": "647d2300"})).into_response(),
        Some((key, _)) => {
            let refusal = json!({key: "invalid", "errors": [format!("{} is invalid", request[key])], "status": 0});
            (StatusCode::BAD_REQUEST, axum::Json(refusal)).into_response()
        }
    }
}
