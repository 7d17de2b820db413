//! What a backend does about a card's changes, and cleaning up after it.

use async_trait::async_trait;

use crate::api::wire::worktrees::{Changes, ChangesQuery, Cleanup, CleanupChoice, CleanupReport};
use crate::board::Request;
use crate::error::Result;

#[async_trait]
pub trait Worktrees {
    async fn changes(&self, card: String, query: ChangesQuery) -> Result<Changes>;
    async fn preview_cleanup(&self, card: String) -> Result<Cleanup>;
    async fn clean_up(&self, card: String, request: Request) -> Result<Cleanup>;
    async fn preview_finished_cleanup(&self) -> Result<CleanupReport>;
    async fn clean_up_finished(&self, choice: CleanupChoice, request: Request) -> Result<CleanupReport>;
}
