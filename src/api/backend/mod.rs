//! What the routes need from whatever holds a board.

mod asks;
mod audit;
mod devices;
mod drive;
mod forget;
mod gates;
mod github;
mod kept;
mod lineage;
mod notifications;
mod pull_request_links;
mod pull_requests;
mod remotes;
mod search;
mod setup;
mod terminals;
mod transfer;
mod uplink;
mod usage;
mod worktrees;

use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::broadcast;

pub use self::asks::Asks;
pub use self::audit::Audit;
pub use self::devices::{Caller, Devices};
pub use self::drive::Drive;
pub use self::forget::Forget;
pub use self::gates::Gates;
pub use self::github::GitHub;
pub use self::kept::KeptHistory;
pub use self::lineage::Lineage;
pub use self::notifications::Notifications;
pub use self::pull_request_links::PullRequestLinks;
pub use self::pull_requests::PullRequests;
pub use self::remotes::Remotes;
pub use self::search::Search;
pub use self::setup::Setup;
pub use self::terminals::{Terminals, Viewer, ViewerInput};
pub use self::transfer::Transfer;
pub use self::uplink::Uplink;
pub use self::usage::Usage;
pub use self::worktrees::Worktrees;
use super::wire::{BoardStatus, Card, CardQuery, ConversationQuery, DoctorReport, LiveMessage};
use crate::board::conversation::{ConversationPage, Entry, EntryImage, Subagent};
use crate::board::{Edit, Request, TimelineEntry};
use crate::error::Result;

/// A `LiveMessage` as JSON, encoded once for all viewers.
#[derive(Debug, Clone)]
pub struct LiveFrame(pub axum::extract::ws::Utf8Bytes);

impl From<&LiveMessage> for LiveFrame {
    fn from(message: &LiveMessage) -> Self {
        Self(serde_json::to_string(message).expect("a message holds only plain data").into())
    }
}

/// The board now, and every change after it, with none lost between the two.
pub struct Subscription {
    pub snapshot: LiveFrame,
    pub changes: broadcast::Receiver<LiveFrame>,
}

/// `card` is whatever a person may call a card by.
#[async_trait]
pub trait Backend:
    Drive
    + Asks
    + Audit
    + Devices
    + Gates
    + GitHub
    + PullRequests
    + PullRequestLinks
    + Notifications
    + Lineage
    + Remotes
    + Search
    + Usage
    + KeptHistory
    + Forget
    + Setup
    + Transfer
    + Terminals
    + Uplink
    + Worktrees
    + Send
    + Sync
    + 'static
{
    async fn status(&self) -> Result<BoardStatus>;
    /// Each is made as it is taken, since an archive may hold tens of thousands.
    async fn cards(&self, query: CardQuery) -> Result<Box<dyn Iterator<Item = Card> + Send>>;
    async fn card(&self, card: String) -> Result<Card>;
    async fn edit(&self, card: String, edit: Edit, request: Request) -> Result<Card>;
    async fn timeline(&self, card: String) -> Result<Vec<TimelineEntry>>;
    async fn conversation(&self, card: String, query: ConversationQuery) -> Result<ConversationPage>;
    async fn entry(&self, card: String, entry: String, agent: Option<String>) -> Result<Entry>;
    async fn entry_images(&self, card: String, entry: String, agent: Option<String>) -> Result<Vec<EntryImage>>;
    async fn subagents(&self, card: String) -> Result<Vec<Subagent>>;
    async fn subscribe(&self) -> Result<Subscription>;
    async fn doctor(&self) -> Result<DoctorReport>;
    /// Stores what is not stored yet. No other call may follow.
    async fn stop(&self);
}

pub(super) type SharedBackend = Arc<dyn Backend>;
