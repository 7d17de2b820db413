//! Routes for tokens and costs.

use utoipa_axum::router::OpenApiRouter;

use crate::api::backend::SharedBackend;

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
}
