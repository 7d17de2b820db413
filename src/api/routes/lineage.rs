//! Routes for forks and checkpoints.

use axum::Json;
use axum::extract::{Path, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::IdempotencyKey;
use crate::api::backend::SharedBackend;
use crate::api::wire::Card;
use crate::api::wire::lineage::{NewCheckpoint, NewFork};
use crate::board::conversation::Turn;
use crate::board::{Request, SessionSummary};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(list_sessions))
        .routes(routes!(list_turns))
        .routes(routes!(fork_card))
        .routes(routes!(make_checkpoint))
        .routes(routes!(undo_checkpoint))
}

/// List a card's sessions
#[utoipa::path(get, path = "/api/cards/{card}/sessions",
    responses((status = OK, body = Vec<SessionSummary>, description = "Oldest first"), (status = "default", body = Error, description = "A failure")))]
async fn list_sessions(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
) -> Result<Json<Vec<SessionSummary>>> {
    backend.sessions(card).await.map(Json)
}

/// List the turns of a card's conversation
#[utoipa::path(get, path = "/api/cards/{card}/turns",
    responses((status = OK, body = Vec<Turn>, description = "Oldest first"), (status = "default", body = Error, description = "A failure")))]
async fn list_turns(State(backend): State<SharedBackend>, Path(card): Path<String>) -> Result<Json<Vec<Turn>>> {
    backend.turns(card).await.map(Json)
}

/// Fork a card
///
/// The fork is a new card in Backlog, with a new transcript. It runs once it is started or sent a prompt.
#[utoipa::path(post, path = "/api/cards/{card}/forks", request_body = NewFork, params(IdempotencyKey),
    responses((status = OK, body = Card, description = "The new card"), (status = "default", body = Error, description = "A failure")))]
async fn fork_card(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
    Json(fork): Json<NewFork>,
) -> Result<Json<Card>> {
    backend.fork(card, fork, request).await.map(Json)
}

/// Take a card's conversation back to an earlier turn
///
/// No file of the project changes. A session that is running and idle is stopped, and resumed from that turn.
#[utoipa::path(post, path = "/api/cards/{card}/checkpoints", request_body = NewCheckpoint, params(IdempotencyKey),
    responses((status = OK, body = Card, description = "The card now"), (status = "default", body = Error, description = "A failure")))]
async fn make_checkpoint(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
    Json(checkpoint): Json<NewCheckpoint>,
) -> Result<Json<Card>> {
    backend.checkpoint(card, checkpoint, request).await.map(Json)
}

/// Undo a card's last checkpoint
///
/// What was said since the checkpoint is set aside, and stays on the disk.
#[utoipa::path(post, path = "/api/cards/{card}/checkpoints/undo", params(IdempotencyKey),
    responses((status = OK, body = Card, description = "The card now"), (status = "default", body = Error, description = "A failure")))]
async fn undo_checkpoint(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
) -> Result<Json<Card>> {
    backend.undo_checkpoint(card, request).await.map(Json)
}
