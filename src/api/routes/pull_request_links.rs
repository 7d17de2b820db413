//! Routes for which pull requests a card has.

use axum::Json;
use axum::extract::{Path, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::IdempotencyKey;
use crate::api::backend::SharedBackend;
use crate::api::wire::Card;
use crate::api::wire::pull_requests::PullRequestName;
use crate::board::Request;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(link_pull_request)).routes(routes!(dismiss_pull_request))
}

/// Link a pull request to a card
///
/// It is refused if GitHub says that there is no such pull request, and linked if GitHub cannot be asked.
#[utoipa::path(post, path = "/api/cards/{card}/pull-request/link", request_body = PullRequestName, params(IdempotencyKey),
    responses((status = OK, body = Card, description = "The card"), (status = "default", body = Error, description = "A failure")))]
async fn link_pull_request(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
    Json(name): Json<PullRequestName>,
) -> Result<Json<Card>> {
    backend.link_pull_request(card, name, request).await.map(Json)
}

/// Take a pull request off a card
///
/// It comes back only if it is linked again. Nothing changes on GitHub.
#[utoipa::path(post, path = "/api/cards/{card}/pull-request/dismiss", request_body = PullRequestName, params(IdempotencyKey),
    responses((status = OK, body = Card, description = "The card"), (status = "default", body = Error, description = "A failure")))]
async fn dismiss_pull_request(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
    Json(name): Json<PullRequestName>,
) -> Result<Json<Card>> {
    backend.dismiss_pull_request(card, name, request).await.map(Json)
}
