//! Routes for starting, steering and stopping work.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::{IdempotencyKey, Person};
use crate::api::backend::SharedBackend;
use crate::api::wire::Card;
use crate::api::wire::drive::{Command, Delivery, Image, MAX_IMAGE_BYTES, NewCard, NewPrompt, Review};
use crate::board::{Request, prompt};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(add_image))
        .layer(DefaultBodyLimit::max(MAX_IMAGE_BYTES))
        .routes(routes!(get_image))
        .routes(routes!(create_card))
        .routes(routes!(command_card))
        .routes(routes!(send_prompt))
        .routes(routes!(send_review))
}

/// Write down a task
#[utoipa::path(post, path = "/api/cards", request_body = NewCard, params(IdempotencyKey),
    responses((status = OK, body = Card, description = "The new card"), (status = "default", body = Error, description = "A failure")))]
async fn create_card(
    State(backend): State<SharedBackend>,
    request: Request,
    parts: Parts,
    Json(new): Json<NewCard>,
) -> Result<Json<Card>> {
    Person::check_mode(new.task.permission_mode, parts, &backend).await?;
    backend.create(new, request).await.map(Json)
}

/// Start, resume, interrupt or stop a card
///
/// A launch goes on after the answer. It is over when `operation` is null, and has failed if `launch_error` is set.
#[utoipa::path(post, path = "/api/cards/{card}/commands", request_body = Command, params(IdempotencyKey),
    responses((status = OK, body = Card, description = "The card now"), (status = "default", body = Error, description = "A failure")))]
async fn command_card(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
    Json(command): Json<Command>,
) -> Result<Json<Card>> {
    backend.command(card, command, request).await.map(Json)
}

/// Send a prompt
///
/// A busy session gets it later, from the queue. A closed one is resumed.
#[utoipa::path(post, path = "/api/cards/{card}/prompts", request_body = NewPrompt, params(IdempotencyKey),
    responses((status = OK, body = Delivery, description = "What became of it"), (status = "default", body = Error, description = "A failure")))]
async fn send_prompt(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
    Json(prompt): Json<NewPrompt>,
) -> Result<Json<Delivery>> {
    backend.send(card, prompt, request).await.map(Json)
}

/// Send comments on a diff as one prompt
#[utoipa::path(post, path = "/api/cards/{card}/reviews", request_body = Review, params(IdempotencyKey),
    responses((status = OK, body = Delivery, description = "What became of it"), (status = "default", body = Error, description = "A failure")))]
async fn send_review(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
    Json(review): Json<Review>,
) -> Result<Json<Delivery>> {
    let text = prompt::of_review(&review.summary, &review.comments);
    backend.send(card, NewPrompt { text, images: Vec::new(), now: review.now }, request).await.map(Json)
}

/// Store an image for a prompt
///
/// The body is a PNG, JPEG, GIF or WebP file of at most 10 MiB.
#[utoipa::path(post, path = "/api/images", request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = Image, description = "Its id"), (status = "default", body = Error, description = "A failure")))]
async fn add_image(State(backend): State<SharedBackend>, bytes: Bytes) -> Result<Json<Image>> {
    backend.add_image(bytes).await.map(Json)
}

/// Get a stored image
#[utoipa::path(get, path = "/api/images/{image}",
    responses((status = OK, content_type = "image/*", description = "The image"), (status = "default", body = Error, description = "A failure")))]
async fn get_image(State(backend): State<SharedBackend>, Path(image): Path<String>) -> Result<impl IntoResponse> {
    let (media_type, bytes) = backend.image(image).await?;
    Ok(([(CONTENT_TYPE, media_type)], bytes))
}
