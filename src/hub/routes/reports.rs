//! Routes for search, usage, the audit trail, and the replica's own health.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use utoipa_axum::routes;

use super::Routes;
use super::guard::Gate;
use crate::api::backend::Audit;
use crate::api::routes::export_of;
use crate::api::wire::audit::{AuditFilter, AuditPaging, ExportQuery};
use crate::api::wire::search::{SearchQuery, SearchResult};
use crate::api::wire::team::TeamSearch;
use crate::api::wire::usage::UsageQuery;
use crate::board::audit::AuditPage;
use crate::board::usage::UsageReport;
use crate::error::{Error, Result};
use crate::hub::Shared;
use crate::hub::people::Caller;

pub fn add(all: Routes) -> Routes {
    all.own(Gate::Anyone, routes!(is_alive))
        .own(Gate::Anyone, routes!(is_ready))
        .own(Gate::VIEWER, routes!(get_metrics))
        .own(Gate::VIEWER, routes!(search_team))
        .like_machine(Gate::VIEWER, "GET /api/search", search)
        .like_machine(Gate::VIEWER, "GET /api/usage", get_usage)
        .like_machine(Gate::VIEWER, "GET /api/audit", list_audit)
        .like_machine(Gate::VIEWER, "GET /api/audit/export", export_audit)
}

/// Say that the replica runs
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = String, description = "It does")))]
async fn is_alive() -> &'static str {
    "ok\n"
}

/// Say whether the replica can use its database
#[utoipa::path(get, path = "/readyz",
    responses((status = OK, body = String, description = "It can"), (status = "default", body = Error, description = "It cannot")))]
async fn is_ready(State(hub): State<Shared>) -> Result<&'static str> {
    hub.mirror.fault().map_or(Ok(()), Err)?;
    sqlx::query("SELECT version FROM clock").execute(&hub.database.pool).await?;
    Ok("ok\n")
}

/// Read the replica's metrics
#[utoipa::path(get, path = "/metrics",
    responses((status = OK, body = String, description = "For Prometheus"), (status = "default", body = Error, description = "A failure")))]
async fn get_metrics(State(hub): State<Shared>) -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/plain; version=0.0.4")], hub.metrics_text())
}

/// Search the machines that share content, and say which did not answer
#[utoipa::path(get, path = "/api/team/search", params(SearchQuery),
    responses((status = OK, body = TeamSearch, description = "What was found"), (status = "default", body = Error, description = "A failure")))]
async fn search_team(
    State(hub): State<Shared>,
    by: Caller,
    Query(query): Query<SearchQuery>,
) -> Result<Json<TeamSearch>> {
    hub.search(&by, query).await.map(Json)
}

async fn search(
    State(hub): State<Shared>,
    by: Caller,
    Query(query): Query<SearchQuery>,
) -> Result<Json<Vec<SearchResult>>> {
    Ok(Json(hub.search(&by, query).await?.results))
}

async fn get_usage(State(hub): State<Shared>, Query(query): Query<UsageQuery>) -> Result<Json<UsageReport>> {
    hub.usage(&query).await.map(Json)
}

async fn list_audit(
    State(hub): State<Shared>,
    Query(filter): Query<AuditFilter>,
    Query(paging): Query<AuditPaging>,
) -> Result<Json<AuditPage>> {
    hub.audit_page(filter, paging).await.map(Json)
}

async fn export_audit(
    State(hub): State<Shared>,
    Query(query): Query<ExportQuery>,
    Query(filter): Query<AuditFilter>,
) -> Result<Response> {
    export_of(hub, query.format, filter).await
}
