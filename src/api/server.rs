//! Serves the API and the page, and tells other processes where.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::http::HeaderValue;
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Json, Router, middleware};
use serde::{Deserialize, Serialize};

use super::access::{self, Access};
use super::network::{self, Connection};
use super::{Backend, page, routes};
use crate::config::{Places, Reach, write_durably, write_private};
use crate::error::Result;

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
        Self::at(&places.server_file())
    }

    pub fn at(path: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(path).ok()?).ok()
    }

    /// Only while the lock is held. A killed server leaves its file, and its port may be a stranger's by now.
    pub fn of_running(places: &Places) -> Option<Self> {
        let is_held = places.server_file().exists() && matches!(places.try_lock(), Ok(None));
        is_held.then(|| Self::read(places)).flatten()
    }

    /// Replicas may share a folder, so the one that wrote the file holds a lock on that.
    pub fn of_running_hub(places: &Places) -> Option<Self> {
        let file = File::open(places.hub_file()).ok()?;
        let is_held = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        is_held.then(|| serde_json::from_reader(file).ok()).flatten()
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
    /// The caller must hold the lock.
    pub async fn start(backend: Arc<dyn Backend>, places: &Places, port: Option<u16>, reach: Reach) -> Result<Self> {
        let (listener, addresses) = network::listen(port, reach).await?;
        // It outlives the server, so that open pages reconnect after a restart.
        let token = lasting_secret(&places.token_file())?;
        let public_url = addresses.public.as_ref().map(|public| public.origin.clone());
        let access = Arc::new(Access::new(addresses, token.clone(), backend.clone()));
        let file = ServerFile { url: access.machine.url.clone(), token, pid: std::process::id(), public_url };
        let app = Router::new()
            .route("/api/openapi.json", get(|| async { Json(routes::openapi()) }))
            .fallback_service(page::service(false))
            .merge(routes::router(backend))
            .layer(Extension(access.clone()))
            .layer(middleware::from_fn_with_state(access.clone(), access::guard))
            .layer(middleware::map_response(add_security_headers));
        let app = app.into_make_service_with_connect_info::<Connection>();
        let task = tokio::spawn(async { _ = axum::serve(listener.counting_loopback(), app).await });

        let path = places.server_file();
        write_private(&path, &serde_json::to_vec(&file).expect("it holds only plain data"))?;
        Ok(Self { file, access, path, task })
    }

    pub fn sign_in_link(&self) -> String {
        self.access.machine.sign_in_link()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
        self.task.abort();
    }
}

/// The one in that file, or else a new one that is saved there.
pub fn lasting_secret(path: &Path) -> Result<String> {
    let saved = std::fs::read_to_string(path).map(|text| text.trim().to_owned());
    match saved.ok().filter(|token| token.len() >= 32 && token.chars().all(|c| c.is_ascii_alphanumeric())) {
        Some(token) => Ok(token),
        None => {
            let token = access::new_secret();
            write_durably(path, token.as_bytes()).map(|()| token)
        }
    }
}

pub async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
