//! Routes for a card's changes, and cleaning up after it.

use utoipa_axum::router::OpenApiRouter;

use crate::api::backend::SharedBackend;

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
}
