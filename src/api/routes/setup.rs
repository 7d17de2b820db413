//! Routes for projects, settings and hooks.

use axum::Json;
use axum::extract::State;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::backend::SharedBackend;
use crate::api::wire::setup::Project;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(list_projects))
}

/// List this machine's projects
#[utoipa::path(get, path = "/api/projects",
    responses((status = OK, body = Vec<Project>, description = "The last active first"), (status = "default", body = Error, description = "A failure")))]
async fn list_projects(State(backend): State<SharedBackend>) -> Result<Json<Vec<Project>>> {
    backend.projects().await.map(Json)
}
