//! Routes for asks and their answers.

use axum::Json;
use axum::extract::{Path, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::{IdempotencyKey, Person};
use crate::api::backend::SharedBackend;
use crate::api::wire::Card;
use crate::board::ask::{Answer, Ask};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(list_asks)).routes(routes!(answer_ask))
}

/// List the open asks of all cards
#[utoipa::path(get, path = "/api/asks",
    responses((status = OK, body = Vec<Ask>, description = "Oldest first"), (status = "default", body = Error, description = "A failure")))]
async fn list_asks(State(backend): State<SharedBackend>) -> Result<Json<Vec<Ask>>> {
    backend.asks().await.map(Json)
}

/// Answer an ask
///
/// It succeeds only once the session has the answer. If the ask is no longer open, the status is 409, and the message
/// says who came first.
#[utoipa::path(post, path = "/api/asks/{ask}/answer", request_body = Answer, params(IdempotencyKey),
    responses((status = OK, body = Card, description = "Its card now"), (status = "default", body = Error, description = "A failure")))]
async fn answer_ask(
    State(backend): State<SharedBackend>,
    Path(ask): Path<String>,
    Person(request): Person,
    Json(answer): Json<Answer>,
) -> Result<Json<Card>> {
    backend.answer(ask, answer, request).await.map(Json)
}
