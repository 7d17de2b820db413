//! What `andon doctor` reports.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::setup::Hooks;
use super::{SourceStatus, Warning};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct DoctorReport {
    pub version: String,
    pub config: String,
    pub store: String,
    /// A server answered. Otherwise the command read the files itself.
    pub server: bool,
    pub cards: usize,
    pub warnings: Vec<Warning>,
    pub sources: Vec<SourceReport>,
    pub programs: Vec<Program>,
    pub hooks: Hooks,
    pub history: super::kept::History,
    pub github: super::github::GitHubReport,
    /// The local cards against `claude agents --json`.
    pub comparison: Comparison,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SourceReport {
    #[serde(flatten)]
    pub status: SourceStatus,
    pub transcripts: usize,
    pub jobs: usize,
    pub session_files: usize,
    /// Set if a server polls this source, with the reason.
    #[schema(required)]
    pub polling: Option<String>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// `unreadable_file`, `damaged_file`, `damaged_line`, `oversized_line`, `unfinished_line`, `wrong_type`,
    /// `unknown_record`, `unknown_field`, `unknown_state` or `git_failed`.
    pub kind: String,
    /// The record, field or state, where there is one.
    pub name: String,
    pub count: u64,
    /// One file that has it.
    pub example: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Program {
    pub name: String,
    /// Null if it cannot be run.
    #[schema(required)]
    pub version: Option<String>,
    /// Why it cannot be run, and what is lost without it.
    #[schema(required)]
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Comparison {
    /// Why no comparison was made.
    #[schema(required)]
    pub skipped: Option<String>,
    /// How many sessions Claude Code listed.
    pub listed: usize,
    pub differences: Vec<String>,
}
