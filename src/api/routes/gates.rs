//! Routes for gates.

use axum::Json;
use axum::extract::{Path, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::Person;
use crate::api::backend::SharedBackend;
use crate::api::wire::gates::{GateTest, GateTestResult, SavedGate};
use crate::board::gates::{Gate, Preset, presets};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(list_gates, add_gate))
        .routes(routes!(replace_gate, remove_gate))
        .routes(routes!(list_gate_presets))
        .routes(routes!(test_gates))
}

/// List the gates that are in force
#[utoipa::path(get, path = "/api/gates",
    responses((status = OK, body = Vec<SavedGate>, description = "In the config's order"), (status = "default", body = Error, description = "A failure")))]
async fn list_gates(State(backend): State<SharedBackend>) -> Result<Json<Vec<SavedGate>>> {
    backend.gates().await.map(Json)
}

/// Add a gate
///
/// Adding the very same gate again changes nothing.
#[utoipa::path(post, path = "/api/gates", request_body = Gate,
    responses((status = OK, body = SavedGate, description = "The gate, now in force"), (status = "default", body = Error, description = "A failure")))]
async fn add_gate(
    State(backend): State<SharedBackend>,
    Person(request): Person,
    Json(gate): Json<Gate>,
) -> Result<Json<SavedGate>> {
    backend.save_gate(gate, None, request).await.map(Json)
}

/// Put another gate in one's place
#[utoipa::path(put, path = "/api/gates/{name}", params(("name" = String, Path)), request_body = Gate,
    responses((status = OK, body = SavedGate, description = "The gate, now in force"), (status = "default", body = Error, description = "A failure")))]
async fn replace_gate(
    State(backend): State<SharedBackend>,
    Path(name): Path<String>,
    Person(request): Person,
    Json(gate): Json<Gate>,
) -> Result<Json<SavedGate>> {
    backend.save_gate(gate, Some(name), request).await.map(Json)
}

/// Remove a gate
#[utoipa::path(delete, path = "/api/gates/{name}", params(("name" = String, Path)),
    responses((status = OK, body = SavedGate, description = "The gate as it was"), (status = "default", body = Error, description = "A failure")))]
async fn remove_gate(
    State(backend): State<SharedBackend>,
    Path(name): Path<String>,
    Person(request): Person,
) -> Result<Json<SavedGate>> {
    backend.remove_gate(name, request).await.map(Json)
}

/// List the ready-made rules
#[utoipa::path(get, path = "/api/gate-presets",
    responses((status = OK, body = Vec<Preset>, description = "The presets"), (status = "default", body = Error, description = "A failure")))]
async fn list_gate_presets() -> Json<Vec<Preset>> {
    Json(presets())
}

/// Say what gates would have caught in the history, or whether they catch one command
#[utoipa::path(post, path = "/api/gate-tests", request_body = GateTest,
    responses((status = OK, body = GateTestResult, description = "What was caught"), (status = "default", body = Error, description = "A failure")))]
async fn test_gates(State(backend): State<SharedBackend>, Json(test): Json<GateTest>) -> Result<Json<GateTestResult>> {
    backend.test_gates(test).await.map(Json)
}
