//! Routes for search and its index.

use axum::Json;
use axum::extract::{Query, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::backend::SharedBackend;
use crate::api::wire::search::{IndexRequest, IndexStatus, SearchQuery, SearchResult};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(search)).routes(routes!(get_index, start_index))
}

/// Search every session
///
/// It answers at once, from what is indexed so far.
#[utoipa::path(get, path = "/api/search", params(SearchQuery),
    responses((status = OK, body = Vec<SearchResult>, description = "Best first"), (status = "default", body = Error, description = "A failure")))]
async fn search(
    State(backend): State<SharedBackend>,
    Query(query): Query<SearchQuery>,
) -> Result<Json<Vec<SearchResult>>> {
    backend.search(query).await.map(Json)
}

/// Get the state of the search index
#[utoipa::path(get, path = "/api/index",
    responses((status = OK, body = IndexStatus, description = "Its state"), (status = "default", body = Error, description = "A failure")))]
async fn get_index(State(backend): State<SharedBackend>) -> Result<Json<IndexStatus>> {
    backend.index_status().await.map(Json)
}

/// Bring the search index up to date
///
/// A server does so by itself. This does not wait: ask for the state until it is `ready`.
#[utoipa::path(post, path = "/api/index", request_body = IndexRequest,
    responses((status = OK, body = IndexStatus, description = "Its state"), (status = "default", body = Error, description = "A failure")))]
async fn start_index(
    State(backend): State<SharedBackend>,
    Json(request): Json<IndexRequest>,
) -> Result<Json<IndexStatus>> {
    backend.start_index(request).await.map(Json)
}
