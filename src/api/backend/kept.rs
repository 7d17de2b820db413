//! What a backend does about kept history.

use async_trait::async_trait;

use crate::api::wire::kept::{History, HistoryChange};
use crate::error::Result;

#[async_trait]
pub trait KeptHistory {
    async fn history(&self) -> Result<History>;
    async fn change_history(&self, change: HistoryChange) -> Result<History>;
    async fn sync_history(&self) -> Result<History>;
}
