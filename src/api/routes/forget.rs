//! Routes for forgetting a card.

use axum::Json;
use axum::extract::{Path, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::{IdempotencyKey, Person};
use crate::api::backend::SharedBackend;
use crate::api::wire::forget::ForgottenCard;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(forget_card))
}

/// Forget a card for good
///
/// All that andon holds about it is off the disk before the answer is sent. Claude Code's own files and the worktree
/// stay. For a card that is running, the status is 409. With the card's whole id, it may be repeated.
#[utoipa::path(post, path = "/api/cards/{card}/forget", params(IdempotencyKey),
    responses((status = OK, body = ForgottenCard, description = "What was forgotten"), (status = "default", body = Error, description = "A failure")))]
async fn forget_card(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    Person(request): Person,
) -> Result<Json<ForgottenCard>> {
    backend.forget(card, request).await.map(Json)
}
