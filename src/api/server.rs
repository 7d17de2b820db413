//! Serves the API and the page on loopback, and tells other processes where.

use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::http::HeaderValue;
use axum::response::Response;
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Extension, Json, Router, middleware};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;

use super::access::{self, Access};
use super::{Backend, page, routes};
use crate::config::{Places, write_private};
use crate::error::{Error, ErrorKind, Result};

const DEFAULT_PORT: u16 = 2636;

const SECURITY_HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'; \
         connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// `server.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ServerFile {
    pub url: String,
    pub token: String,
    pub pid: u32,
    /// Where paired devices reach it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub public_url: Option<String>,
}

/// What a link to the running server begins with. It has no slash at its end, and never a credential.
pub fn link_address(places: &Places) -> Option<String> {
    ServerFile::read(places).map(|server| server.public_url.unwrap_or(server.url))
}

impl ServerFile {
    pub fn read(places: &Places) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(places.server_file()).ok()?).ok()
    }

    pub fn link(&self) -> String {
        format!("{}/?token={}", self.url, self.token)
    }
}

pub struct Server {
    pub file: ServerFile,
    access: Arc<Access>,
    path: PathBuf,
    task: tokio::task::JoinHandle<()>,
}

impl Server {
    /// The caller must hold the lock. With no port it takes the default one or, if that is in use, a free one.
    pub async fn start(backend: Arc<dyn Backend>, places: &Places, port: Option<u16>) -> Result<Self> {
        let (listener, port) = listen(port).await?;
        let token = lasting_token(places)?;
        let access = Arc::new(Access::new(port, token.clone()));
        let file = ServerFile { url: access.url.clone(), token, pid: std::process::id(), public_url: None };
        let app = Router::new()
            .route("/api/openapi.json", get(|| async { Json(routes::openapi()) }))
            .fallback_service(
                axum::routing::any(page::serve).layer(CompressionLayer::new().quality(CompressionLevel::Precise(5))),
            )
            .merge(routes::router(backend))
            .layer(Extension(access.clone()))
            .layer(middleware::from_fn_with_state(access.clone(), access::guard))
            .layer(middleware::map_response(add_security_headers));
        // Nagle's algorithm would hold a small push back for up to 40 ms.
        let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
        let app = app.into_make_service_with_connect_info::<std::net::SocketAddr>();
        let task = tokio::spawn(async { _ = axum::serve(listener, app).await });

        let path = places.server_file();
        write_private(&path, &serde_json::to_vec(&file).expect("it holds only plain data"))?;
        Ok(Self { file, access, path, task })
    }

    pub fn sign_in_link(&self) -> String {
        self.access.sign_in_link()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
        self.task.abort();
    }
}

async fn listen(port: Option<u16>) -> Result<(TcpListener, u16)> {
    let bind = async |port| {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        io::Result::Ok((listener.local_addr()?.port(), listener))
    };
    let wanted = port.unwrap_or(DEFAULT_PORT);
    let bound = match bind(wanted).await {
        Err(_) if port.is_none() => bind(0).await,
        bound => bound,
    };
    bound.map(|(port, listener)| (listener, port)).map_err(|cause| {
        let hint = "Choose another with --port, or let --port 0 pick a free one.";
        Error::new(ErrorKind::Unavailable, format!("Could not listen on port {wanted}: {cause}"), hint)
    })
}

/// The token outlives the server, so that open pages reconnect after a restart.
fn lasting_token(places: &Places) -> Result<String> {
    let path = places.token_file();
    let saved = std::fs::read_to_string(&path).map(|text| text.trim().to_owned());
    match saved.ok().filter(|token| token.len() >= 32 && token.chars().all(|c| c.is_ascii_alphanumeric())) {
        Some(token) => Ok(token),
        None => {
            let token = access::new_secret();
            write_private(&path, token.as_bytes()).map(|()| token)
        }
    }
}

async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
