//! Routes about the board as a whole.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};

use super::request::PersonAtMachine;
use crate::api::access::Access;
use crate::api::backend::SharedBackend;
use crate::api::wire::{BoardStatus, DoctorReport, SignInLink};
use crate::error::{Error, Result};

/// Get the state of the sources
#[utoipa::path(get, path = "/api/status",
    responses((status = OK, body = BoardStatus, description = "The status"), (status = "default", body = Error, description = "A failure")))]
pub async fn get_status(State(backend): State<SharedBackend>) -> Result<Json<BoardStatus>> {
    backend.status().await.map(Json)
}

/// Check the set-up
#[utoipa::path(get, path = "/api/doctor",
    responses((status = OK, body = DoctorReport, description = "The report"), (status = "default", body = Error, description = "A failure")))]
pub async fn get_doctor(State(backend): State<SharedBackend>) -> Result<Json<DoctorReport>> {
    backend.doctor().await.map(Json)
}

/// Make a link that signs one browser in
#[utoipa::path(post, path = "/api/sign-in-links",
    responses((status = OK, body = SignInLink, description = "The link"), (status = "default", body = Error, description = "A failure")))]
pub async fn create_sign_in_link(Extension(access): Extension<Arc<Access>>, _: PersonAtMachine) -> Json<SignInLink> {
    Json(SignInLink { url: access.machine.sign_in_link() })
}
