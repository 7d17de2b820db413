//! Routes for the audit trail.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::backend::{Audit, SharedBackend};
use crate::api::wire::audit::{AuditFilter, AuditPaging, Export, ExportFormat, ExportQuery, MAX_PAGE};
use crate::board::audit::{AuditEntry, AuditPage};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new().routes(routes!(list_audit)).routes(routes!(export_audit))
}

/// Read the audit trail
///
/// One page of the events that fit every filter, newest first.
#[utoipa::path(get, path = "/api/audit", params(AuditFilter, AuditPaging),
    responses((status = OK, body = AuditPage, description = "A page"), (status = "default", body = Error, description = "A failure")))]
async fn list_audit(
    State(backend): State<SharedBackend>,
    Query(filter): Query<AuditFilter>,
    Query(paging): Query<AuditPaging>,
) -> Result<Json<AuditPage>> {
    backend.audit_page(filter, paging).await.map(Json)
}

/// Export the audit trail
///
/// All events that fit every filter, newest first. JSON is exact, and CSV is safe to open in a spreadsheet. A failure
/// after the first bytes breaks the connection.
#[utoipa::path(get, path = "/api/audit/export", params(ExportQuery, AuditFilter),
    responses((status = OK, content((Vec<AuditEntry> = "application/json"), (String = "text/csv")), description = "The file"), (status = "default", body = Error, description = "A failure")))]
async fn export_audit(
    State(backend): State<SharedBackend>,
    Query(ExportQuery { format }): Query<ExportQuery>,
    Query(filter): Query<AuditFilter>,
) -> Result<Response> {
    export_of(backend, format, filter).await
}

pub async fn export_of(
    backend: Arc<dyn Audit + Send + Sync>,
    format: ExportFormat,
    filter: AuditFilter,
) -> Result<Response> {
    let part = move |mut export: Export, before| {
        let (backend, filter) = (backend.clone(), filter.clone());
        async move {
            let page = backend.audit_page(filter, AuditPaging { before, after: None, limit: Some(MAX_PAGE) }).await?;
            Result::Ok((export.part(&page.events, page.next.is_none()), (export, page.next)))
        }
    };
    // The first is read now, so that a bad filter gets its error.
    let (first, place) = part(Export::new(format), None).await?;
    let rest = stream::try_unfold(place, move |(export, next)| {
        let following = next.map(|next| part(export, Some(next)));
        async { futures_util::future::OptionFuture::from(following).await.transpose() }
    });
    let headers = match format {
        ExportFormat::Json => ["application/json", "attachment; filename=\"andon-audit.json\""],
        ExportFormat::Csv => ["text/csv; charset=utf-8", "attachment; filename=\"andon-audit.csv\""],
    };
    let body = Body::from_stream(stream::iter([Ok(first)]).chain(rest));
    Ok(([(CONTENT_TYPE, headers[0]), (CONTENT_DISPOSITION, headers[1])], body).into_response())
}
