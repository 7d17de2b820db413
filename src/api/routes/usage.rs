//! Routes for tokens and costs.

use axum::Json;
use axum::extract::{Query, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::backend::SharedBackend;
use crate::api::wire::usage::UsageQuery;
use crate::board::usage::UsageReport;
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(get_usage))
}

/// Read the usage
///
/// Tokens and estimated cost by day, model, project and card; how long agents waited for a person; and the time from
/// start to merge.
#[utoipa::path(get, path = "/api/usage", params(UsageQuery),
    responses((status = OK, body = UsageReport, description = "The report"), (status = "default", body = Error, description = "A failure")))]
async fn get_usage(State(backend): State<SharedBackend>, Query(query): Query<UsageQuery>) -> Result<Json<UsageReport>> {
    backend.usage(query).await.map(Json)
}
