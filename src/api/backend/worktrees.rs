//! What a backend does about a card's changes, and cleaning up after it.

use async_trait::async_trait;

#[async_trait]
pub trait Worktrees {}
