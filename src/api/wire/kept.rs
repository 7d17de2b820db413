//! The types for kept history.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Warning;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct History {
    pub enabled: bool,
    /// Where the copies are.
    pub dir: String,
    /// As the config has it, such as `10 GB`.
    pub budget: String,
    pub budget_bytes: u64,
    pub used_bytes: u64,
    /// How many sessions have a copy.
    pub sessions: usize,
    /// How many of those have lost their transcript, and live on from the copy.
    pub outlived: usize,
    /// How many sessions should have a copy, and have none yet.
    pub missing: usize,
    /// How many sessions wait to be compared with their copies.
    pub pending: usize,
    /// Copies that were set aside, because their transcripts were replaced by something else.
    pub earlier_versions: usize,
    /// The paths of the projects that are not kept.
    pub excluded_projects: Vec<String>,
    /// A budget that is used up, or a disk that takes no more.
    pub problems: Vec<Warning>,
}

/// What is left out stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HistoryChange {
    /// Either value ends the page's notice that history is kept.
    pub enabled: Option<bool>,
    /// A size with its unit. Empty text gives the default back.
    pub budget: Option<String>,
}
