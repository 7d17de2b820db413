//! Routes for projects, settings and hooks.

use axum::Json;
use axum::extract::{Query, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::Person;
use crate::api::backend::SharedBackend;
use crate::api::wire::setup::{Hooks, Project, ProjectChange, ProjectQuery, Settings, SettingsChange};
use crate::board::PermissionMode;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(list_projects, set_project, remove_project))
        .routes(routes!(get_settings, change_settings))
        .routes(routes!(get_hooks, install_hooks, uninstall_hooks))
}

/// List this machine's projects
#[utoipa::path(get, path = "/api/projects",
    responses((status = OK, body = Vec<Project>, description = "The last active first"), (status = "default", body = Error, description = "A failure")))]
async fn list_projects(State(backend): State<SharedBackend>) -> Result<Json<Vec<Project>>> {
    backend.projects().await.map(Json)
}

/// Add a project, or change one
#[utoipa::path(post, path = "/api/projects", request_body = ProjectChange,
    responses((status = OK, body = Project, description = "The project now"), (status = "default", body = Error, description = "A failure")))]
async fn set_project(
    State(backend): State<SharedBackend>,
    person: Result<Person>,
    Json(change): Json<ProjectChange>,
) -> Result<Json<Project>> {
    let bypasses = change
        .permission_mode
        .as_ref()
        .is_some_and(|mode| mode.trim().parse() == Ok(PermissionMode::BypassPermissions));
    // The server runs that command as the person. A session must not hide its own record, or show a team what was hidden.
    if change.setup.is_some() || change.keep_history.is_some() || change.hidden == Some(false) || bypasses {
        person?;
    }
    backend.set_project(change).await.map(Json)
}

/// Take a project's settings out of the config
///
/// Its folder and its cards are not touched.
#[utoipa::path(delete, path = "/api/projects", params(ProjectQuery),
    responses((status = OK, body = Project, description = "The project now"), (status = "default", body = Error, description = "A failure")))]
async fn remove_project(
    State(backend): State<SharedBackend>,
    _: Person,
    Query(query): Query<ProjectQuery>,
) -> Result<Json<Project>> {
    backend.remove_project(query.path).await.map(Json)
}

/// Read the general settings
#[utoipa::path(get, path = "/api/settings",
    responses((status = OK, body = Settings, description = "The settings"), (status = "default", body = Error, description = "A failure")))]
async fn get_settings(State(backend): State<SharedBackend>) -> Result<Json<Settings>> {
    backend.settings().await.map(Json)
}

/// Change general settings
#[utoipa::path(post, path = "/api/settings", request_body = SettingsChange,
    responses((status = OK, body = Settings, description = "The settings now"), (status = "default", body = Error, description = "A failure")))]
async fn change_settings(
    State(backend): State<SharedBackend>,
    person: Result<Person>,
    Json(change): Json<SettingsChange>,
) -> Result<Json<Settings>> {
    // The server runs these as the person.
    if change.editor.is_some() || change.claude.is_some() || change.retitle_with_model == Some(true) {
        person?;
    }
    backend.change_settings(change).await.map(Json)
}

/// Say whether the hooks are installed, and what an install would change
#[utoipa::path(get, path = "/api/hooks",
    responses((status = OK, body = Hooks, description = "The hooks now"), (status = "default", body = Error, description = "A failure")))]
async fn get_hooks(State(backend): State<SharedBackend>) -> Result<Json<Hooks>> {
    backend.hooks().await.map(Json)
}

/// Install the hooks in Claude Code's settings, or bring them up to date
#[utoipa::path(put, path = "/api/hooks",
    responses((status = OK, body = Hooks, description = "The hooks now"), (status = "default", body = Error, description = "A failure")))]
async fn install_hooks(State(backend): State<SharedBackend>) -> Result<Json<Hooks>> {
    backend.install_hooks().await.map(Json)
}

/// Take the hooks out of Claude Code's settings
#[utoipa::path(delete, path = "/api/hooks",
    responses((status = OK, body = Hooks, description = "The hooks now"), (status = "default", body = Error, description = "A failure")))]
async fn uninstall_hooks(State(backend): State<SharedBackend>, _: Person) -> Result<Json<Hooks>> {
    backend.uninstall_hooks().await.map(Json)
}
