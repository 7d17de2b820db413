//! Routes for a card's terminals and its editor.

use utoipa_axum::router::OpenApiRouter;

use crate::api::backend::SharedBackend;

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
}
