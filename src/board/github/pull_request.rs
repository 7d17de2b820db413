//! A card's pull request, as GitHub last described it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Repo;
use crate::board::Time;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PullRequest {
    /// `owner/name`.
    pub repo: String,
    pub number: u64,
    pub state: PullRequestState,
    pub url: String,
    /// When it was merged or closed.
    #[schema(required)]
    pub finished_at: Option<Time>,
    #[serde(default)]
    #[schema(required)]
    pub origin: Origin,
    /// Null until GitHub has answered.
    #[serde(default)]
    #[schema(required, value_type = Option<Standing>)]
    pub standing: Option<Box<Standing>>,
    /// Set while GitHub cannot be asked. The rest is then the last that was known.
    #[serde(default)]
    #[schema(required, value_type = Option<Stale>)]
    pub stale: Option<Box<Stale>>,
}

impl PullRequest {
    pub fn place(&self) -> Option<Repo> {
        Repo::of_page(&self.url)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.number == other.number && self.repo.eq_ignore_ascii_case(&other.repo) && self.place() == other.place()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PullRequestState {
    #[default]
    Unknown,
    Open,
    Merged,
    Closed,
}

/// How a pull request came to its card.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = PullRequestOrigin)]
pub enum Origin {
    /// Its transcript or its job names it.
    #[default]
    Session,
    Branch,
    /// A person linked it, or opened it from the card.
    Person,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Standing {
    /// One line of a stranger's text.
    pub title: String,
    pub is_draft: bool,
    pub head_branch: String,
    pub head_commit: String,
    pub base_branch: String,
    /// Check runs and commit statuses, on the head commit.
    pub checks: CheckCounts,
    /// Null if no review is required and none has decided.
    #[schema(required)]
    pub review: Option<ReviewDecision>,
    pub unresolved_threads: u32,
    pub has_conflicts: bool,
    pub opened_at: Time,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CheckCounts {
    pub passed: u32,
    pub running: u32,
    pub failed: u32,
    /// Skipped or neutral.
    pub skipped: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewDecision {
    Approved,
    ChangesRequested,
    ReviewRequired,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Stale {
    /// When asking first failed.
    pub since: Time,
    pub message: String,
    pub hint: String,
}
