//! Routes for the servers that shell commands can run on.

use axum::Json;
use axum::extract::{Path, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::{Person, PersonAtMachine};
use crate::api::backend::SharedBackend;
use crate::api::wire::remotes::RemoteFinding;
use crate::config::Remote;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(list_remotes, add_remote))
        .routes(routes!(remove_remote))
        .routes(routes!(check_remote))
}

/// List the remotes
#[utoipa::path(get, path = "/api/remotes",
    responses((status = OK, body = Vec<Remote>, description = "The remotes"), (status = "default", body = Error, description = "A failure")))]
async fn list_remotes(State(backend): State<SharedBackend>) -> Result<Json<Vec<Remote>>> {
    backend.remotes().await.map(Json)
}

/// Add a remote to config.toml
#[utoipa::path(post, path = "/api/remotes", request_body = Remote,
    responses((status = OK, body = Remote, description = "The remote"), (status = "default", body = Error, description = "A failure")))]
async fn add_remote(
    State(backend): State<SharedBackend>,
    _: PersonAtMachine,
    Json(remote): Json<Remote>,
) -> Result<Json<Remote>> {
    backend.add_remote(remote).await.map(Json)
}

/// Remove a remote from config.toml
///
/// Sessions that run go on using it, and no file is deleted on either side.
#[utoipa::path(delete, path = "/api/remotes/{name}",
    responses((status = OK, body = Remote, description = "What it was"), (status = "default", body = Error, description = "A failure")))]
async fn remove_remote(
    State(backend): State<SharedBackend>,
    Path(name): Path<String>,
    _: Person,
) -> Result<Json<Remote>> {
    backend.remove_remote(name).await.map(Json)
}

/// Try each thing that a remote needs
#[utoipa::path(post, path = "/api/remotes/{name}/check",
    responses((status = OK, body = Vec<RemoteFinding>, description = "The findings"), (status = "default", body = Error, description = "A failure")))]
async fn check_remote(
    State(backend): State<SharedBackend>,
    Path(name): Path<String>,
) -> Result<Json<Vec<RemoteFinding>>> {
    backend.check_remote(name).await.map(Json)
}
