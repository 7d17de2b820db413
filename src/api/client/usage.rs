//! Calls for tokens and costs.

use super::Client;
use crate::api::wire::usage::UsageQuery;
use crate::board::usage::UsageReport;
use crate::error::Result;

impl Client {
    pub async fn usage(&self, query: &UsageQuery) -> Result<UsageReport> {
        self.get("/api/usage", query).await
    }
}
