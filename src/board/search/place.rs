//! Where a snippet was found.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::board::Time;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = SnippetPlace)]
pub struct Place {
    pub kind: PlaceKind,
    /// The id of the conversation's entry. Null for a title or a task that has not been started.
    #[schema(required)]
    pub entry: Option<String>,
    /// Pass it as `after` to read the conversation from that entry's row on.
    #[schema(required)]
    pub cursor: Option<String>,
    /// The subagent whose conversation holds the entry.
    #[schema(required)]
    pub agent: Option<String>,
    #[schema(required)]
    pub at: Option<Time>,
    /// The start and the end of each match in the snippet, counted in Unicode code points.
    pub highlights: Vec<[usize; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SnippetKind)]
pub enum PlaceKind {
    Title,
    Prompt,
    Reply,
    Thinking,
    ToolInput,
    ToolOutput,
}
