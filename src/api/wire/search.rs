//! Searching the history, and the state of its index.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::ScanProgress;
use crate::board::search::Place;
use crate::board::{CardId, Column, Time};

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SearchQuery {
    /// Any text. Words, "phrases", -exclusions, and project:, branch:, file:, is:, before: and after:.
    #[serde(default)]
    pub q: String,
    /// 20 unless given, and at most 200.
    pub limit: Option<usize>,
    pub offset: Option<usize>,
}

/// A session that matches.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SearchResult {
    pub card_id: CardId,
    /// Null for a card that has no session yet.
    #[schema(required)]
    pub session_id: Option<String>,
    pub score: f64,
    /// Up to three lines of plain text, best first.
    pub snippets: Vec<String>,
    /// Where each snippet is, in the same order.
    pub places: Vec<Place>,
    /// The card's.
    pub title: String,
    pub column: Column,
    pub machine: String,
    #[schema(required)]
    pub project: Option<String>,
    #[schema(required)]
    pub project_name: Option<String>,
    #[schema(required)]
    pub branch: Option<String>,
    /// When the session was last active.
    pub updated_at: Time,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct IndexRequest {
    /// Throw the index away first.
    pub rebuild: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct IndexStatus {
    /// All that the board has read is findable.
    pub ready: bool,
    /// Set while much is still to be indexed.
    #[schema(required)]
    pub progress: Option<ScanProgress>,
    pub sessions: usize,
    /// Of the transcripts that it covers.
    pub bytes_indexed: u64,
    pub bytes_on_disk: u64,
}
