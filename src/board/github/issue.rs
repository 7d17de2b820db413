//! The issue that a card was made for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Its title and labels are a stranger's text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Issue {
    /// `owner/name`.
    pub repo: String,
    pub number: u64,
    pub url: String,
    pub title: String,
    pub state: IssueState,
    /// Null if the account was deleted.
    #[schema(required)]
    pub author: Option<String>,
    pub labels: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IssueState {
    Open,
    Closed,
}
