//! Routes for this machine's tie to a hub.

use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::{Person, PersonAtMachine};
use crate::api::backend::SharedBackend;
use crate::api::wire::Card;
use crate::api::wire::remotes::Destination;
use crate::api::wire::team::{HubStatus, Joining, SharingChange};
use crate::board::Request;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(get_hub, join_hub, leave_hub))
        .routes(routes!(change_sharing))
        .routes(routes!(list_shared_cards))
        .routes(routes!(list_destinations))
}

/// See which hub this machine has joined, and what it shares
#[utoipa::path(get, path = "/api/hub",
    responses((status = OK, body = HubStatus, description = "The tie"), (status = "default", body = Error, description = "A failure")))]
async fn get_hub(State(backend): State<SharedBackend>) -> Result<Json<HubStatus>> {
    backend.hub().await.map(Json)
}

/// Join a hub
#[utoipa::path(post, path = "/api/hub", request_body = Joining,
    responses((status = OK, body = HubStatus, description = "The tie"), (status = "default", body = Error, description = "A failure")))]
async fn join_hub(
    State(backend): State<SharedBackend>,
    _: PersonAtMachine,
    request: Request,
    Json(joining): Json<Joining>,
) -> Result<Json<HubStatus>> {
    backend.join_hub(joining, request).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
struct LeaveQuery {
    /// Leave even if the hub cannot be told. It then keeps what it has until an admin removes the machine
    force: Option<bool>,
}

/// Leave the hub
#[utoipa::path(delete, path = "/api/hub", params(LeaveQuery),
    responses((status = OK, body = HubStatus, description = "No tie"), (status = "default", body = Error, description = "A failure")))]
async fn leave_hub(
    State(backend): State<SharedBackend>,
    Query(query): Query<LeaveQuery>,
    Person(request): Person,
) -> Result<Json<HubStatus>> {
    backend.leave_hub(query.force == Some(true), request).await.map(Json)
}

/// Change what the hub gets
#[utoipa::path(post, path = "/api/hub/sharing", request_body = SharingChange,
    responses((status = OK, body = HubStatus, description = "The tie"), (status = "default", body = Error, description = "A failure")))]
async fn change_sharing(
    State(backend): State<SharedBackend>,
    _: PersonAtMachine,
    request: Request,
    Json(change): Json<SharingChange>,
) -> Result<Json<HubStatus>> {
    backend.change_sharing(change, request).await.map(Json)
}

/// List the cards as the hub gets them
#[utoipa::path(get, path = "/api/hub/cards",
    responses((status = OK, body = Vec<Card>, description = "The cards"), (status = "default", body = Error, description = "A failure")))]
async fn list_shared_cards(State(backend): State<SharedBackend>) -> Result<Json<Vec<Card>>> {
    backend.shared_cards().await.map(Json)
}

#[derive(Deserialize, IntoParams)]
struct DestinationQuery {
    /// A folder on this machine
    project: String,
}

/// List the other machines that a card of a project can run on, least busy first
#[utoipa::path(get, path = "/api/hub/machines", params(DestinationQuery),
    responses((status = OK, body = Vec<Destination>, description = "None without a hub"), (status = "default", body = Error, description = "A failure")))]
async fn list_destinations(
    State(backend): State<SharedBackend>,
    Query(query): Query<DestinationQuery>,
) -> Result<Json<Vec<Destination>>> {
    backend.destinations(query.project).await.map(Json)
}
