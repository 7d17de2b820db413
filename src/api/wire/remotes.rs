//! What crosses the API about the other places that a card can run in.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::board::remote::SyncStatus;

/// The server that a card's shell commands run on.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CardRemote {
    pub name: String,
    /// Null before its first launch.
    #[schema(required)]
    pub sync: Option<SyncStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RemoteFinding {
    pub ok: bool,
    pub message: String,
    #[schema(required)]
    pub hint: Option<String>,
}

/// Another machine on the hub that has a checkout of the project, and that this one's owner may start a card on.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Destination {
    pub name: String,
    pub online: bool,
    /// How many of its cards are in progress.
    pub working: usize,
}
