//! Routes for machines.

use axum::extract::State;
use axum::extract::ws::WebSocketUpgrade;
use axum::http::StatusCode;
use axum::response::Response;
use axum::{Extension, Json};
use utoipa_axum::routes;

use super::Routes;
use super::guard::{Dialer, Door, Gate};
use crate::api::wire::Card;
use crate::api::wire::link::{Admission, Handover, JoinRequest, MAX_MESSAGE_BYTES, Peer};
use crate::board::team::Role;
use crate::error::{Error, Result};
use crate::hub::machines::{Attempt, attend_link};
use crate::hub::people::{Caller, OPERATOR};
use crate::hub::{Shared, detached};

pub fn add(all: Routes) -> Routes {
    all.own(Gate::Anyone, routes!(admit_machine))
        .own(Gate::Machine, routes!(open_link, end_membership))
        .own(Gate::Machine, routes!(list_peers))
        .own(Gate::Machine, routes!(hand_over))
}

/// Use an invitation for a machine
#[utoipa::path(post, path = "/api/link", request_body = JoinRequest,
    responses((status = OK, body = Admission, description = "Its token"), (status = "default", body = Error, description = "A failure")))]
async fn admit_machine(
    State(hub): State<Shared>,
    Extension(door): Extension<Door>,
    Json(asking): Json<JoinRequest>,
) -> Result<Json<Admission>> {
    hub.admit(asking, door.address).await.map(Json)
}

/// Open a machine's link
///
/// A WebSocket, which `docs/hub-protocol.md` describes.
#[utoipa::path(get, path = "/api/link",
    responses((status = 101, description = "The socket is open"), (status = "default", body = Error, description = "A failure")))]
async fn open_link(
    State(hub): State<Shared>,
    Extension(Dialer(machine, token)): Extension<Dialer>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let upgrade = upgrade.read_buffer_size(4096).write_buffer_size(0);
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(move |socket| attend_link(hub, machine.id.clone(), token, socket))
}

/// Take the calling machine off the hub
#[utoipa::path(delete, path = "/api/link",
    responses((status = NO_CONTENT, description = "Done"), (status = "default", body = Error, description = "A failure")))]
async fn end_membership(
    State(hub): State<Shared>,
    Extension(door): Extension<Door>,
    Extension(Dialer(machine, _)): Extension<Dialer>,
) -> Result<StatusCode> {
    let owner = machine.owner.as_deref().unwrap_or(OPERATOR);
    let by = Caller::without_credential(owner, Role::Member, format!("andon leave ({})", door.address));
    detached(async move { hub.dismiss(&by, &machine).await }).await.map(|()| StatusCode::NO_CONTENT)
}

/// List the machines that the calling one's owner may control, least busy first
#[utoipa::path(get, path = "/api/link/peers",
    responses((status = OK, body = Vec<Peer>, description = "The machines"), (status = "default", body = Error, description = "A failure")))]
async fn list_peers(
    State(hub): State<Shared>,
    Extension(Dialer(machine, _)): Extension<Dialer>,
) -> Result<Json<Vec<Peer>>> {
    hub.catch_up().await?;
    Ok(Json(hub.peers_of(&machine, &hub.owner_of(&machine).await?)))
}

/// Make a card on another machine, as the calling one's owner
#[utoipa::path(post, path = "/api/link/cards", request_body = Handover,
    responses((status = OK, body = Card, description = "The new card"), (status = "default", body = Error, description = "A failure")))]
async fn hand_over(State(hub): State<Shared>, attempt: Attempt, Json(handover): Json<Handover>) -> Result<Json<Card>> {
    let plan = async { hub.catch_up().await.and_then(|()| hub.plan_handover(&attempt.by, handover)) };
    hub.show(&hub.command(attempt.clone(), plan).await?.card, &attempt.by).await.map(Json)
}
