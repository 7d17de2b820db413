//! What crosses the API for forks and checkpoints.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// With neither `at_turn` nor `at_entry`, the whole conversation is kept.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewFork {
    /// Keep this many turns.
    pub at_turn: Option<u32>,
    /// Keep everything up to the end of the turn that holds this entry.
    pub at_entry: Option<String>,
    /// Give the fork a new git worktree, which starts from the parent's files as they are now.
    #[serde(default)]
    pub worktree: bool,
}

/// Give one of the two.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCheckpoint {
    /// Keep this many turns.
    pub at_turn: Option<u32>,
    /// Keep everything up to the end of the turn that holds this entry.
    pub at_entry: Option<String>,
}
