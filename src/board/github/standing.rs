//! How a pull request stands: its head, its checks and its reviews.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::board::Time;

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
    /// Null until GitHub has worked it out.
    #[schema(required)]
    pub has_conflicts: Option<bool>,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    Failed,
    Running,
    Passed,
    Skipped,
}

impl CheckCounts {
    /// `None` if no check ran.
    pub fn verdict(self) -> Option<CheckState> {
        let all =
            [(self.failed, CheckState::Failed), (self.running, CheckState::Running), (self.passed, CheckState::Passed)];
        all.into_iter().find(|(count, _)| *count > 0).map(|(_, state)| state)
    }
}

impl FromIterator<CheckState> for CheckCounts {
    fn from_iter<I: IntoIterator<Item = CheckState>>(states: I) -> Self {
        let mut counts = Self::default();
        for state in states {
            *match state {
                CheckState::Failed => &mut counts.failed,
                CheckState::Running => &mut counts.running,
                CheckState::Passed => &mut counts.passed,
                CheckState::Skipped => &mut counts.skipped,
            } += 1;
        }
        counts
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewDecision {
    Approved,
    ChangesRequested,
    ReviewRequired,
}

impl ReviewDecision {
    pub fn label(self) -> &'static str {
        match self {
            Self::Approved => "approved",
            Self::ChangesRequested => "changes requested",
            Self::ReviewRequired => "review needed",
        }
    }
}
