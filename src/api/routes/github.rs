//! Routes for the connection to GitHub.

use axum::Json;
use axum::extract::State;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::backend::SharedBackend;
use crate::api::wire::github::GitHubReport;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(get_github)).routes(routes!(refresh_github))
}

/// See how andon stands with GitHub
///
/// GitHub is not asked.
#[utoipa::path(get, path = "/api/github",
    responses((status = OK, body = GitHubReport, description = "The logins, the quota and each repository"), (status = "default", body = Error, description = "A failure")))]
async fn get_github(State(backend): State<SharedBackend>) -> Result<Json<GitHubReport>> {
    backend.github().await.map(Json)
}

/// Ask GitHub about all pull requests and issues now
///
/// It answers once the cards are up to date. What could not be read is in the report.
#[utoipa::path(post, path = "/api/github/refresh",
    responses((status = OK, body = GitHubReport, description = "How it went"), (status = "default", body = Error, description = "A failure")))]
async fn refresh_github(State(backend): State<SharedBackend>) -> Result<Json<GitHubReport>> {
    backend.refresh_github().await.map(Json)
}
