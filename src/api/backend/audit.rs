//! What a backend does about the audit trail.

use async_trait::async_trait;

use crate::api::wire::audit::{AuditFilter, AuditPaging};
use crate::board::audit::AuditPage;
use crate::error::Result;

#[async_trait]
pub trait Audit {
    async fn audit_page(&self, filter: AuditFilter, paging: AuditPaging) -> Result<AuditPage>;
}
