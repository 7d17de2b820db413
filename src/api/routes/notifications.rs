//! Routes for notifications. Only a person may change where they go, or silence them.

use axum::Json;
use axum::extract::{Path, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::Person;
use crate::api::backend::SharedBackend;
use crate::api::wire::notifications::{Channel, NewChannel, NotificationChange, NotificationSettings};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(get_notifications, change_notifications))
        .routes(routes!(add_channel))
        .routes(routes!(remove_channel))
        .routes(routes!(test_channel))
}

/// Read the notification settings, and each channel's last result
#[utoipa::path(get, path = "/api/notifications",
    responses((status = OK, body = NotificationSettings, description = "The settings"), (status = "default", body = Error, description = "A failure")))]
async fn get_notifications(State(backend): State<SharedBackend>) -> Result<Json<NotificationSettings>> {
    backend.notifications().await.map(Json)
}

/// Change when notifications are sent, and what they say
#[utoipa::path(post, path = "/api/notifications", request_body = NotificationChange,
    responses((status = OK, body = NotificationSettings, description = "The settings now"), (status = "default", body = Error, description = "A failure")))]
async fn change_notifications(
    State(backend): State<SharedBackend>,
    _: Person,
    Json(change): Json<NotificationChange>,
) -> Result<Json<NotificationSettings>> {
    backend.change_notifications(change).await.map(Json)
}

/// Add a channel
///
/// No route gives its values back.
#[utoipa::path(post, path = "/api/notifications/channels", request_body = NewChannel,
    responses((status = OK, body = Channel, description = "The channel"), (status = "default", body = Error, description = "A failure")))]
async fn add_channel(
    State(backend): State<SharedBackend>,
    _: Person,
    Json(new): Json<NewChannel>,
) -> Result<Json<Channel>> {
    backend.add_channel(new).await.map(Json)
}

/// Remove a channel, with its secrets
#[utoipa::path(delete, path = "/api/notifications/channels/{name}",
    responses((status = OK, body = Channel, description = "The channel as it was"), (status = "default", body = Error, description = "A failure")))]
async fn remove_channel(
    State(backend): State<SharedBackend>,
    _: Person,
    Path(name): Path<String>,
) -> Result<Json<Channel>> {
    backend.remove_channel(name).await.map(Json)
}

/// Send a test through a channel
///
/// It is tried once, also during quiet hours.
#[utoipa::path(post, path = "/api/notifications/channels/{name}/test",
    responses((status = OK, body = Channel, description = "The channel, with how it went in `last`"), (status = "default", body = Error, description = "A failure")))]
async fn test_channel(
    State(backend): State<SharedBackend>,
    _: Person,
    Path(name): Path<String>,
) -> Result<Json<Channel>> {
    backend.test_channel(name).await.map(Json)
}
