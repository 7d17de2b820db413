//! Calls for search.

use super::Client;
use crate::api::wire::search::{IndexRequest, IndexStatus, SearchQuery, SearchResult};
use crate::error::Result;

impl Client {
    pub async fn search(&self, query: &SearchQuery) -> Result<Vec<SearchResult>> {
        self.get("/api/search", query).await
    }

    pub async fn index_status(&self) -> Result<IndexStatus> {
        self.get("/api/index", ()).await
    }

    pub async fn start_index(&self, request: &IndexRequest) -> Result<IndexStatus> {
        self.post("/api/index".to_owned(), request).await
    }
}
