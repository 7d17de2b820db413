//! What crosses the API for a card's changes, and cleaning up after it.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::board::diff::{Base, ChangedFile};
use crate::board::{CardId, DiffSize};

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ChangesQuery {
    /// Only the file with this `path`, even if it is large
    pub file: Option<String>,
    /// How much of each file to give
    #[param(inline)]
    pub hunks: Option<Hunks>,
    /// Unchanged lines around each change. The default is 3
    #[param(value_type = Option<u64>)]
    pub context: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Hunks {
    None,
    /// Large files are folded. This is the default.
    Small,
    All,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Changes {
    /// The top of the checkout. Null if the worktree was removed, and these are the commits of its branch.
    #[schema(required)]
    pub dir: Option<String>,
    /// Null if HEAD is detached.
    #[schema(required)]
    pub branch: Option<String>,
    pub base: Base,
    /// Of all changed files, listed or not.
    pub size: DiffSize,
    /// At most 5,000.
    pub files: Vec<ChangedFile>,
    /// Differs whenever the changes may have.
    pub version: String,
}

/// What cleaning up one card would remove, or did.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Cleanup {
    pub card_id: CardId,
    pub title: String,
    #[schema(required)]
    pub worktree: Option<String>,
    /// It is kept.
    #[schema(required)]
    pub branch: Option<String>,
    /// The tmux sessions that andon opened for the card.
    pub terminals: Vec<String>,
    /// The space that the worktree takes.
    pub bytes: u64,
    /// Files and folders that git ignores, which go with the worktree.
    pub ignored: Names,
    /// While there is one, nothing is removed.
    pub obstacles: Vec<Obstacle>,
    pub removed: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Names {
    /// At most 50.
    pub first: Vec<String>,
    pub total: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Obstacle {
    pub kind: ObstacleKind,
    pub message: String,
    pub hint: String,
    /// The files, commits, processes or cards that it is about.
    pub names: Names,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ObstacleKind {
    /// The card's own session.
    Running,
    Process,
    OtherCard,
    Uncommitted,
    Untracked,
    CopiedFile,
    Commits,
    DetachedHead,
    UnfinishedCommand,
    NestedRepository,
    Locked,
    Trunk,
    /// It could not be checked, or not be removed.
    Failed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CleanupChoice {
    /// Only these of the finished cards, such as those that a preview showed.
    pub cards: Option<Vec<CardId>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CleanupReport {
    pub cards: Vec<Cleanup>,
    /// The space that is freed, by the cards that have no obstacle.
    pub bytes: u64,
}

impl FromIterator<String> for Names {
    fn from_iter<I: IntoIterator<Item = String>>(names: I) -> Self {
        let mut names = names.into_iter().fuse();
        let first: Vec<String> = names.by_ref().take(50).collect();
        Self { total: first.len() + names.count(), first }
    }
}

impl Names {
    /// Such as `a, b, c and 4 more`.
    pub fn in_brief(&self, shown: usize) -> String {
        let first = &self.first[..shown.min(self.first.len())];
        let more =
            if self.total > first.len() { format!(" and {} more", self.total - first.len()) } else { String::new() };
        first.join(", ") + &more
    }
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let colon = if self.names.total > 0 { ": " } else { "" };
        write!(f, "{}{colon}{}", self.message, self.names.in_brief(8))
    }
}
