//! The engine's side of a card's changes, and cleaning up after it.

use async_trait::async_trait;

use super::Handle;
use crate::api::backend::Worktrees;

#[async_trait]
impl Worktrees for Handle {}

/// Keeps the size of each card's changes up to date for as long as the server runs.
pub(super) async fn attend(handle: Handle) {}
