//! Calls for the audit trail.

use super::Client;
use crate::api::wire::audit::{AuditFilter, AuditPaging};
use crate::board::audit::AuditPage;
use crate::error::Result;

#[derive(serde::Serialize)]
struct Query<'a> {
    #[serde(flatten)]
    filter: &'a AuditFilter,
    #[serde(flatten)]
    paging: &'a AuditPaging,
}

impl Client {
    pub async fn audit(&self, filter: &AuditFilter, paging: &AuditPaging) -> Result<AuditPage> {
        self.get("/api/audit", Query { filter, paging }).await
    }
}
