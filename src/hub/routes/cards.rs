//! Routes that read cards. What the hub does not hold, it asks the card's machine for, and does not keep.

use std::collections::HashMap;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query, RawQuery, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

use super::Routes;
use super::guard::Gate;
use crate::api::routes::check_query;
use crate::api::wire::link::{View, Wish};
use crate::api::wire::setup::Project;
use crate::api::wire::{BoardStatus, Card, CardQuery};
use crate::board::CardId;
use crate::board::ask::Ask;
use crate::board::team::Grant;
use crate::error::Result;
use crate::hub::board::Entry;
use crate::hub::people::Caller;
use crate::hub::{Hub, Shared};

/// Less than the page waits.
const LOOK_LIMIT: Duration = Duration::from_secs(18);

const VIEWS: [(Gate, View); 10] = [
    (Gate::VIEWER, View::Conversation),
    (Gate::VIEWER, View::Entry),
    (Gate::VIEWER, View::EntryImages),
    (Gate::VIEWER, View::Subagents),
    (Gate::VIEWER, View::Sessions),
    (Gate::VIEWER, View::Turns),
    (Gate::VIEWER, View::Changes),
    (Gate::VIEWER, View::PullRequest),
    (Gate::MEMBER, View::Terminals),
    (Gate::MEMBER, View::Screen),
];

pub fn add(all: Routes) -> Routes {
    let all = all
        .like_machine(Gate::VIEWER, "GET /api/status", get_status)
        .like_machine(Gate::VIEWER, "GET /api/cards", list_cards)
        .like_machine(Gate::VIEWER, "GET /api/cards/{card}", get_card)
        .like_machine(Gate::VIEWER, "GET /api/cards/{card}/timeline", get_timeline)
        .like_machine(Gate::VIEWER, "GET /api/asks", list_asks)
        .like_machine(Gate::VIEWER, "GET /api/projects", list_projects);
    VIEWS.into_iter().fold(all, |all, (gate, view)| {
        all.like_machine(gate, &format!("GET {}", view.route()), move |hub, path, query, by| {
            get_view(view, hub, path, query, by)
        })
    })
}

fn json(text: String) -> Response {
    ([(CONTENT_TYPE, "application/json")], text).into_response()
}

impl Hub {
    pub async fn show(&self, id: &CardId, by: &Caller) -> Result<Card> {
        Ok(self.find(id.as_str()).await?.card(by.eyes()))
    }
}

pub async fn look(
    hub: &Shared,
    by: &Caller,
    entry: &Entry,
    view: View,
    part: String,
    query: String,
) -> Result<Response> {
    let wish = Wish::Look { card: entry.local_id(), view, part, query };
    let (machine, sender) = entry.reach(wish.grant().unwrap_or(Grant::Terminals), by)?;
    Ok(json(Box::<str>::from(hub.ask(&machine, sender, wish, LOOK_LIMIT).await?).into()))
}

async fn get_status(State(hub): State<Shared>) -> Json<BoardStatus> {
    Json(hub.status().await)
}

async fn list_cards(State(hub): State<Shared>, by: Caller, Query(query): Query<CardQuery>) -> Result<Response> {
    check_query(&query)?;
    hub.catch_up().await?;
    hub.cards(by.eyes(), &query).await.map(json)
}

async fn get_card(State(hub): State<Shared>, Path(card): Path<String>, by: Caller) -> Result<Json<Card>> {
    hub.catch_up().await?;
    hub.show(&card.into(), &by).await.map(Json)
}

async fn get_timeline(State(hub): State<Shared>, Path(card): Path<String>, by: Caller) -> Result<Response> {
    let entry = hub.find(&card).await?;
    match look(&hub, &by, &entry, View::Timeline, String::new(), String::new()).await {
        Ok(whole) => Ok(whole),
        Err(_) => Ok(Json(hub.moves(&entry).await?).into_response()),
    }
}

async fn get_view(
    view: View,
    State(hub): State<Shared>,
    Path(mut path): Path<HashMap<String, String>>,
    RawQuery(query): RawQuery,
    by: Caller,
) -> Result<Response> {
    let entry = hub.find(&path.remove("card").unwrap_or_default()).await?;
    look(&hub, &by, &entry, view, path.into_values().next().unwrap_or_default(), query.unwrap_or_default()).await
}

async fn list_asks(State(hub): State<Shared>, by: Caller) -> Result<Json<Vec<Ask>>> {
    hub.catch_up().await?;
    let board = hub.mirror.board();
    let asking = board.cards.values().filter(|entry| !entry.reported().asks.is_empty());
    let mut asks: Vec<Ask> = asking.flat_map(|entry| entry.card(by.eyes()).asks).collect();
    asks.sort_by_key(|ask| ask.asked_at);
    Ok(Json(asks))
}

async fn list_projects(State(hub): State<Shared>) -> Json<Vec<Project>> {
    Json(hub.repositories())
}
