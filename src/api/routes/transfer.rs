//! Routes for exporting and importing a whole board.

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::Person;
use crate::api::backend::SharedBackend;
use crate::api::wire::transfer::{BoardFile, ImportQuery, ImportReport, MAX_FILE_BYTES, too_large};
use crate::board::Request;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(export_board)).routes(routes!(import_board))
}

/// Export the whole board
///
/// It holds prompts and images, and no keys, gates, devices or transcripts.
#[utoipa::path(get, path = "/api/board",
    responses((status = OK, body = BoardFile, description = "The board file"), (status = "default", body = Error, description = "A failure")))]
async fn export_board(State(backend): State<SharedBackend>) -> Result<impl IntoResponse> {
    let file = backend.export_board().await?;
    Ok(([(CONTENT_TYPE, "application/json")], aside(move || Ok(file.to_bytes())).await?))
}

/// Import a board file
///
/// The body may have 256 MiB. Each card is imported once, so the request may be repeated. From inside a Claude Code
/// session, what only a person may set is left out.
#[utoipa::path(post, path = "/api/board/imports", request_body = BoardFile, params(ImportQuery),
    responses((status = OK, body = ImportReport, description = "What was done"), (status = "default", body = Error, description = "A failure")))]
async fn import_board(
    State(backend): State<SharedBackend>,
    Query(query): Query<ImportQuery>,
    person: Result<Person>,
    request: Request,
    body: Body,
) -> Result<Json<ImportReport>> {
    let bytes = axum::body::to_bytes(body, MAX_FILE_BYTES).await.map_err(|_| too_large("The board"))?;
    let file = aside(move || BoardFile::parse(&bytes, "The body")).await?;
    backend.import(file, query.dry_run == Some(true), request, person.is_ok()).await.map(Json)
}

/// A large board takes long enough to hold up other requests.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
