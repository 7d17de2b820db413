//! Routes for a card's terminals and its editor.

pub(super) mod socket;

use axum::Json;
use axum::extract::{Path, Query, State};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::backend::SharedBackend;
use crate::api::wire::terminals::{
    EditorTarget, OpenedEditor, Screen, ScreenQuery, Terminal, TerminalAddress, TerminalEnding, ViewerMessage,
};
use crate::error::{Error, Result};

#[derive(OpenApi)]
#[openapi(components(schemas(ViewerMessage, TerminalEnding)))]
struct SocketFrames;

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::with_openapi(SocketFrames::openapi())
        .routes(routes!(list_terminals, open_shell))
        .routes(routes!(close_shell))
        .routes(routes!(get_terminal_address))
        .routes(routes!(get_screen))
        .routes(routes!(socket::view_terminal))
        .routes(routes!(open_editor))
}

/// List a card's terminals
#[utoipa::path(get, path = "/api/cards/{card}/terminals",
    responses((status = OK, body = Vec<Terminal>, description = "Claude Code's, if it can be shown, and then the shells"), (status = "default", body = Error, description = "A failure")))]
async fn list_terminals(State(backend): State<SharedBackend>, Path(card): Path<String>) -> Result<Json<Vec<Terminal>>> {
    backend.terminals(card).await.map(Json)
}

/// Open a shell in a card's folder
///
/// A card may have 10.
#[utoipa::path(post, path = "/api/cards/{card}/terminals",
    responses((status = OK, body = Terminal, description = "The new shell"), (status = "default", body = Error, description = "A failure")))]
async fn open_shell(State(backend): State<SharedBackend>, Path(card): Path<String>) -> Result<Json<Terminal>> {
    backend.open_shell(card).await.map(Json)
}

/// Close a shell, and end what runs in it
#[utoipa::path(delete, path = "/api/cards/{card}/terminals/{terminal}",
    responses((status = OK, body = Vec<Terminal>, description = "The terminals that are left"), (status = "default", body = Error, description = "A failure")))]
async fn close_shell(
    State(backend): State<SharedBackend>,
    Path((card, terminal)): Path<(String, String)>,
) -> Result<Json<Vec<Terminal>>> {
    backend.close_shell(card.clone(), terminal).await?;
    backend.terminals(card).await.map(Json)
}

/// Find a terminal in tmux
#[utoipa::path(get, path = "/api/cards/{card}/terminals/{terminal}/address",
    responses((status = OK, body = TerminalAddress, description = "Its socket and pane"), (status = "default", body = Error, description = "A failure")))]
async fn get_terminal_address(
    State(backend): State<SharedBackend>,
    Path((card, terminal)): Path<(String, String)>,
) -> Result<Json<TerminalAddress>> {
    backend.terminal_address(card, terminal).await.map(Json)
}

/// Read a terminal's screen
#[utoipa::path(get, path = "/api/cards/{card}/terminals/{terminal}/screen", params(ScreenQuery),
    responses((status = OK, body = Screen, description = "What it shows"), (status = "default", body = Error, description = "A failure")))]
async fn get_screen(
    State(backend): State<SharedBackend>,
    Path((card, terminal)): Path<(String, String)>,
    Query(query): Query<ScreenQuery>,
) -> Result<Json<Screen>> {
    backend.screen(card, terminal, query).await.map(Json)
}

/// Open a card's folder, or a file in it, in the editor
///
/// The editor opens on the machine that andon runs on.
#[utoipa::path(post, path = "/api/cards/{card}/editor", request_body = EditorTarget,
    responses((status = OK, body = OpenedEditor, description = "What was started"), (status = "default", body = Error, description = "A failure")))]
async fn open_editor(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    target: Option<Json<EditorTarget>>,
) -> Result<Json<OpenedEditor>> {
    backend.open_editor(card, target.unwrap_or_default().0).await.map(Json)
}
