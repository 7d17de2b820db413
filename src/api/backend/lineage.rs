//! What a backend does about forks and checkpoints.

use async_trait::async_trait;

use crate::api::wire::Card;
use crate::api::wire::lineage::{NewCheckpoint, NewFork};
use crate::board::conversation::Turn;
use crate::board::{Request, SessionSummary};
use crate::error::Result;

#[async_trait]
pub trait Lineage {
    async fn sessions(&self, card: String) -> Result<Vec<SessionSummary>>;
    async fn turns(&self, card: String) -> Result<Vec<Turn>>;
    /// Returns the new card.
    async fn fork(&self, card: String, fork: NewFork, request: Request) -> Result<Card>;
    async fn checkpoint(&self, card: String, checkpoint: NewCheckpoint, request: Request) -> Result<Card>;
    async fn undo_checkpoint(&self, card: String, request: Request) -> Result<Card>;
}
