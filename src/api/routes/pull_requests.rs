//! Routes for reading, opening and merging pull requests.

use utoipa_axum::router::OpenApiRouter;

use crate::api::backend::SharedBackend;

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
}
