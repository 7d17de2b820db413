//! Routes for kept history. Only a person may change what is kept.

use axum::Json;
use axum::extract::State;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::Person;
use crate::api::backend::SharedBackend;
use crate::api::wire::kept::{History, HistoryChange};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(get_history, change_history)).routes(routes!(sync_history))
}

/// Read how much history is kept, and its settings
#[utoipa::path(get, path = "/api/history",
    responses((status = OK, body = History, description = "The state"), (status = "default", body = Error, description = "A failure")))]
async fn get_history(State(backend): State<SharedBackend>) -> Result<Json<History>> {
    backend.history().await.map(Json)
}

/// Turn kept history on or off, or change its budget
#[utoipa::path(post, path = "/api/history", request_body = HistoryChange,
    responses((status = OK, body = History, description = "The state now"), (status = "default", body = Error, description = "A failure")))]
async fn change_history(
    State(backend): State<SharedBackend>,
    _: Person,
    Json(change): Json<HistoryChange>,
) -> Result<Json<History>> {
    backend.change_history(change).await.map(Json)
}

/// Bring the copies up to date now
///
/// It works for about a second. Call it again until `pending` is 0.
#[utoipa::path(post, path = "/api/history/sync",
    responses((status = OK, body = History, description = "The state now"), (status = "default", body = Error, description = "A failure")))]
async fn sync_history(State(backend): State<SharedBackend>) -> Result<Json<History>> {
    backend.sync_history().await.map(Json)
}
