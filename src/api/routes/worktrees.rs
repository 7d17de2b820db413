//! Routes for a card's changes, and cleaning up after it.

use axum::Json;
use axum::extract::{Path, Query, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::IdempotencyKey;
use crate::api::backend::SharedBackend;
use crate::api::wire::worktrees::{Changes, ChangesQuery, Cleanup, CleanupChoice, CleanupReport};
use crate::board::Request;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(get_changes))
        .routes(routes!(preview_cleanup, clean_up))
        .routes(routes!(preview_finished_cleanup, clean_up_finished))
}

/// Get a card's changes
///
/// Its commits and its uncommitted and untracked files, against the commit that the work began from.
#[utoipa::path(get, path = "/api/cards/{card}/changes", params(ChangesQuery),
    responses((status = OK, body = Changes, description = "The changes"), (status = "default", body = Error, description = "A failure")))]
async fn get_changes(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    Query(query): Query<ChangesQuery>,
) -> Result<Json<Changes>> {
    backend.changes(card, query).await.map(Json)
}

/// See what cleaning up a card would remove
#[utoipa::path(get, path = "/api/cards/{card}/cleanup",
    responses((status = OK, body = Cleanup, description = "What would go, and what is in the way"), (status = "default", body = Error, description = "A failure")))]
async fn preview_cleanup(State(backend): State<SharedBackend>, Path(card): Path<String>) -> Result<Json<Cleanup>> {
    backend.preview_cleanup(card).await.map(Json)
}

/// Remove a card's worktree and close its terminals
///
/// The branch is kept. If work could be lost, the answer is 409 and nothing is removed.
#[utoipa::path(post, path = "/api/cards/{card}/cleanup", params(IdempotencyKey),
    responses((status = OK, body = Cleanup, description = "What went"), (status = "default", body = Error, description = "A failure")))]
async fn clean_up(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
) -> Result<Json<Cleanup>> {
    backend.clean_up(card, request).await.map(Json)
}

/// See what cleaning up all finished cards would remove
///
/// A card is finished if it is in Done or in the archive.
#[utoipa::path(get, path = "/api/cleanup",
    responses((status = OK, body = CleanupReport, description = "What would go, and what is in the way"), (status = "default", body = Error, description = "A failure")))]
async fn preview_finished_cleanup(State(backend): State<SharedBackend>) -> Result<Json<CleanupReport>> {
    backend.preview_finished_cleanup().await.map(Json)
}

/// Clean up all finished cards
///
/// A card with an obstacle is left as it is, and the others go on.
#[utoipa::path(post, path = "/api/cleanup", request_body = CleanupChoice, params(IdempotencyKey),
    responses((status = OK, body = CleanupReport, description = "What went, and what stayed"), (status = "default", body = Error, description = "A failure")))]
async fn clean_up_finished(
    State(backend): State<SharedBackend>,
    request: Request,
    Json(choice): Json<CleanupChoice>,
) -> Result<Json<CleanupReport>> {
    backend.clean_up_finished(choice, request).await.map(Json)
}
