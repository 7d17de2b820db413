//! What the live socket sends, and the state of the board as a whole.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Card;
use super::notifications::Notice;
use crate::board::{CardId, Dependency, Time};

/// One text frame on the WebSocket at `/api/live`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LiveMessage {
    /// Replaces all that the client knows. It comes first, and again if the client fell behind. It omits the archive.
    Snapshot { cards: Vec<Card>, status: BoardStatus },
    /// Only from a hub with many cards: some cards of the snapshot that follows, which holds the rest.
    Part { cards: Vec<Card> },
    /// Cards that changed, also those that went to the archive, and cards that no longer exist.
    Change { cards: Vec<Card>, removed: Vec<CardId> },
    /// Sent when the status changes, and every 15 seconds as a sign of life.
    Status { status: BoardStatus },
    /// Cards have waited long enough for a notification.
    Notice { notice: Notice },
}

/// One text frame from the client. Any other frame is ignored.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LiveReport {
    /// A person is looking at this card, which holds its notification back. It lapses unless it is repeated every ten
    /// seconds.
    Looking { card: Option<CardId> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BoardStatus {
    pub version: String,
    /// The board shows generated files.
    pub demo: bool,
    /// How many cards are in the archive.
    pub archived: usize,
    pub sources: Vec<SourceStatus>,
    /// Faults that the person should see, such as a config file that does not parse.
    pub warnings: Vec<Warning>,
    pub missing: Vec<MissingProgram>,
    /// Hooks are not installed, and the person has not declined them.
    pub offer_hooks: bool,
    /// History is kept by default, and the person has said neither yes nor no to that.
    #[serde(default)]
    pub announce_history: bool,
    /// Set while much of the history is still to be indexed for search.
    #[schema(required)]
    pub indexing: Option<ScanProgress>,
}

impl BoardStatus {
    pub fn is_scanning(&self) -> bool {
        self.sources.iter().any(|source| source.state == SourceState::Scanning)
    }
}

/// A program without which some controls do not work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MissingProgram {
    pub program: Dependency,
    pub message: String,
    pub hint: String,
}

impl From<Dependency> for MissingProgram {
    fn from(program: Dependency) -> Self {
        let (message, hint) = program.lack();
        Self { program, message: message.to_owned(), hint: hint.to_owned() }
    }
}

/// A Claude Code config directory that the board reads.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceStatus {
    /// The `machine` of its cards.
    pub name: String,
    pub dir: String,
    pub mounted: bool,
    pub state: SourceState,
    /// Set while a long scan runs.
    #[schema(required)]
    pub progress: Option<ScanProgress>,
    /// When it last answered. Set only while it is `unreachable`.
    #[schema(required)]
    pub last_answer_at: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceState {
    Scanning,
    Ready,
    /// The folder does not exist, or holds none of Claude Code's files.
    Missing,
    /// Reading it hangs or fails. Its cards keep their last state.
    Unreachable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ScanProgress {
    pub bytes_read: u64,
    pub bytes_total: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    pub message: String,
    pub hint: String,
}

impl From<crate::error::Error> for Warning {
    fn from(error: crate::error::Error) -> Self {
        Self { message: error.message, hint: error.hint }
    }
}

/// A link that signs one browser in, once, within two minutes.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SignInLink {
    pub url: String,
}
