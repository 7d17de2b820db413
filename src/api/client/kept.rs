//! Calls for kept history.

use axum::http::Method;

use super::Client;
use crate::api::wire::kept::{History, HistoryChange};
use crate::error::Result;

impl Client {
    pub async fn history(&self) -> Result<History> {
        self.get("/api/history", ()).await
    }

    pub async fn change_history(&self, change: &HistoryChange) -> Result<History> {
        self.post("/api/history".to_owned(), change).await
    }

    pub async fn sync_history(&self) -> Result<History> {
        self.call(Method::POST, "/api/history/sync".to_owned(), Vec::new()).await
    }
}
