//! The routes, and the OpenAPI document that is made from them.

mod asks;
mod audit;
mod board;
mod cards;
mod devices;
mod drive;
mod forget;
mod gates;
mod github;
mod kept;
mod lineage;
mod live;
mod notifications;
mod pull_request_links;
mod pull_requests;
mod remotes;
mod request;
mod search;
mod setup;
mod terminals;
mod transfer;
mod uplink;
mod usage;
mod worktrees;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, middleware};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::audit::export_of;
pub use self::cards::check_query;
pub use self::live::send as send_live;
pub use self::request::{IdempotencyKey, request_key};
pub use self::terminals::socket::serve_viewer;
use super::backend::SharedBackend;
use super::wire::{LiveMessage, LiveReport};
use crate::error::{Error, ErrorKind};

const MAX_BODY_BYTES: usize = 1 << 20;

#[derive(OpenApi)]
#[openapi(info(title = "andon"), components(schemas(LiveMessage, LiveReport, Error)), security(("token" = [])))]
struct Document;

fn all() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(cards::list_cards))
        .routes(routes!(cards::get_card))
        .routes(routes!(cards::edit_card))
        .routes(routes!(cards::get_timeline))
        .routes(routes!(cards::get_conversation))
        .routes(routes!(cards::get_entry))
        .routes(routes!(cards::list_entry_images))
        .routes(routes!(cards::list_subagents))
        .routes(routes!(board::get_status))
        .routes(routes!(board::get_doctor))
        .routes(routes!(board::create_sign_in_link))
        .routes(routes!(live::live))
        .merge(drive::routes())
        .merge(lineage::routes())
        .merge(terminals::routes())
        .merge(worktrees::routes())
        .merge(setup::routes())
        .merge(notifications::routes())
        .merge(gates::routes())
        .merge(devices::routes())
        .merge(audit::routes())
        .merge(asks::routes())
        .merge(github::routes())
        .merge(pull_requests::routes())
        .merge(pull_request_links::routes())
        .merge(forget::routes())
        .merge(kept::routes())
        .merge(transfer::routes())
        .merge(usage::routes())
        .merge(search::routes())
        .merge(uplink::routes())
        .merge(remotes::routes())
}

pub fn router(backend: SharedBackend) -> Router {
    with_limits(Router::from(all()).with_state(backend))
}

pub fn with_limits(router: Router) -> Router {
    router.layer(DefaultBodyLimit::max(MAX_BODY_BYTES)).layer(middleware::map_response(explain_rejection))
}

pub fn openapi() -> utoipa::openapi::OpenApi {
    let mut document = all().into_openapi();
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    document
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self.kind {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::Unauthorized => StatusCode::UNAUTHORIZED,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::TooMany => StatusCode::TOO_MANY_REQUESTS,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(self)).into_response()
    }
}

/// axum refuses a malformed request in plain text. This gives that the shape of every other error.
async fn explain_rejection(response: Response) -> Response {
    let status = response.status();
    if !status.is_client_error() || response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json")
    {
        return response;
    }
    let text = axum::body::to_bytes(response.into_body(), MAX_BODY_BYTES).await.unwrap_or_default();
    let message = if text.is_empty() { status.to_string() } else { String::from_utf8_lossy(&text).into_owned() };
    let kind = if status == StatusCode::PAYLOAD_TOO_LARGE { ErrorKind::TooLarge } else { ErrorKind::Invalid };
    let hint = match kind {
        ErrorKind::TooLarge => "A body may have up to 1 MiB, and an image 10 MiB.",
        _ => "/api/openapi.json describes each request. An instant is written as 2026-05-15T09:00:00Z.",
    };
    (status, Json(Error::new(kind, message, hint))).into_response()
}
