//! Routes about cards. `{card}` is an id, a unique prefix of one, a session id, a job id or a unique title.

use std::convert::Infallible;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use futures_util::stream;
use serde::Deserialize;
use utoipa::IntoParams;

use super::request::{IdempotencyKey, Person};
use crate::api::backend::SharedBackend;
use crate::api::wire::{Card, CardQuery, ConversationQuery};
use crate::board::conversation::{ConversationPage, Entry, EntryImage, Subagent};
use crate::board::text::inert_json;
use crate::board::{Edit, Request, TimelineEntry};
use crate::error::{Error, ErrorKind, Result};

const MAX_QUERY_BYTES: usize = 1000;
const PIECE_BYTES: usize = 32 << 10;

/// List cards
#[utoipa::path(get, path = "/api/cards", params(CardQuery),
    responses((status = OK, body = Vec<Card>, description = "The cards"), (status = "default", body = Error, description = "A failure")))]
pub async fn list_cards(
    State(backend): State<SharedBackend>,
    Query(query): Query<CardQuery>,
) -> Result<impl IntoResponse> {
    check_query(&query)?;
    let (mut cards, mut is_over) = (backend.cards(query).await?.enumerate(), false);
    let pieces = std::iter::from_fn(move || {
        let mut piece = Vec::with_capacity(2 * PIECE_BYTES);
        while !is_over && piece.len() < PIECE_BYTES {
            let Some((index, card)) = cards.next() else {
                is_over = true;
                piece.push(b']');
                break;
            };
            piece.extend((index > 0).then_some(b','));
            piece.extend(inert_json(serde_json::to_string(&card).expect("a card holds only plain data")).as_bytes());
        }
        (!piece.is_empty()).then_some(piece)
    });
    let body = stream::iter(std::iter::once(b"[".to_vec()).chain(pieces).map(Ok::<_, Infallible>));
    Ok(([(CONTENT_TYPE, "application/json")], Body::from_stream(body)))
}

pub fn check_query(query: &CardQuery) -> Result<()> {
    if query.q.as_ref().is_some_and(|text| text.len() > MAX_QUERY_BYTES) {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("q is longer than {MAX_QUERY_BYTES} bytes"),
            "Search for fewer words.",
        ));
    }
    Ok(())
}

/// Get one card
#[utoipa::path(get, path = "/api/cards/{card}",
    responses((status = OK, body = Card, description = "The card"), (status = "default", body = Error, description = "A failure")))]
pub async fn get_card(State(backend): State<SharedBackend>, Path(card): Path<String>) -> Result<Json<Card>> {
    backend.card(card).await.map(Json)
}

/// Change a card
///
/// The change is on the disk before the answer is sent.
#[utoipa::path(post, path = "/api/cards/{card}/edits", request_body = Edit,
    params(IdempotencyKey),
    responses((status = OK, body = Card, description = "The card now"), (status = "default", body = Error, description = "A failure")))]
pub async fn edit_card(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    request: Request,
    parts: Parts,
    Json(edit): Json<Edit>,
) -> Result<Json<Card>> {
    if let Edit::EditTask { task, .. } = &edit {
        Person::check_mode(task.permission_mode, parts, &backend).await?;
    }
    backend.edit(card, edit, request).await.map(Json)
}

/// Get a card's timeline
#[utoipa::path(get, path = "/api/cards/{card}/timeline",
    responses((status = OK, body = Vec<TimelineEntry>, description = "Oldest first"), (status = "default", body = Error, description = "A failure")))]
pub async fn get_timeline(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
) -> Result<Json<Vec<TimelineEntry>>> {
    backend.timeline(card).await.map(Json)
}

/// Read a page of a card's conversation
#[utoipa::path(get, path = "/api/cards/{card}/conversation", params(ConversationQuery),
    responses((status = OK, body = ConversationPage, description = "The page"), (status = "default", body = Error, description = "A failure")))]
pub async fn get_conversation(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    Query(query): Query<ConversationQuery>,
) -> Result<Json<ConversationPage>> {
    backend.conversation(card, query).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
pub struct EntryQuery {
    /// The subagent whose conversation holds the entry.
    agent: Option<String>,
}

/// Read one entry, uncut
#[utoipa::path(get, path = "/api/cards/{card}/conversation/{entry}", params(EntryQuery),
    responses((status = OK, body = Entry, description = "The entry"), (status = "default", body = Error, description = "A failure")))]
pub async fn get_entry(
    State(backend): State<SharedBackend>,
    Path((card, entry)): Path<(String, String)>,
    Query(query): Query<EntryQuery>,
) -> Result<Json<Entry>> {
    backend.entry(card, entry, query.agent).await.map(Json)
}

/// Read the images of one entry
///
/// Its text has a line `[Image]` for each.
#[utoipa::path(get, path = "/api/cards/{card}/conversation/{entry}/images", params(EntryQuery),
    responses((status = OK, body = Vec<EntryImage>, description = "The images"), (status = "default", body = Error, description = "A failure")))]
pub async fn list_entry_images(
    State(backend): State<SharedBackend>,
    Path((card, entry)): Path<(String, String)>,
    Query(query): Query<EntryQuery>,
) -> Result<Json<Vec<EntryImage>>> {
    backend.entry_images(card, entry, query.agent).await.map(Json)
}

/// List a card's subagents
#[utoipa::path(get, path = "/api/cards/{card}/subagents",
    responses((status = OK, body = Vec<Subagent>, description = "The subagents"), (status = "default", body = Error, description = "A failure")))]
pub async fn list_subagents(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
) -> Result<Json<Vec<Subagent>>> {
    backend.subagents(card).await.map(Json)
}
