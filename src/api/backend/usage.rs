//! What a backend does about tokens and costs.

use async_trait::async_trait;

use crate::api::wire::usage::UsageQuery;
use crate::board::usage::UsageReport;
use crate::error::Result;

#[async_trait]
pub trait Usage {
    async fn usage(&self, query: UsageQuery) -> Result<UsageReport>;
}
