//! What a backend does about search.

use async_trait::async_trait;

use crate::api::wire::search::{IndexRequest, IndexStatus, SearchQuery, SearchResult};
use crate::error::Result;

#[async_trait]
pub trait Search {
    async fn search(&self, query: SearchQuery) -> Result<Vec<SearchResult>>;
    async fn index_status(&self) -> Result<IndexStatus>;
    async fn start_index(&self, request: IndexRequest) -> Result<IndexStatus>;
}
