//! Routes for which pull requests a card has.

use utoipa_axum::router::OpenApiRouter;

use crate::api::backend::SharedBackend;

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
}
