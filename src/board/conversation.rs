//! A conversation as people read it, whatever version of Claude Code wrote it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Time;

/// A line of an entry's text that stands for an image.
pub const IMAGE_MARK: &str = "[Image]";
/// A larger input of a tool is taken as text. Decoded, it can take twenty times its size.
pub const MAX_DECODED_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct ConversationPage {
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// Pass it as `before` for the page of older entries. Null at the start of the conversation.
    #[schema(required)]
    pub before: Option<String>,
    /// Pass it as `after` for newer entries, now or once there are some. Null if no transcript exists.
    #[schema(required)]
    pub after: Option<String>,
    /// Newer entries exist already.
    pub has_newer: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Entry {
    /// Unique within the card, and stable.
    pub id: String,
    /// The same for two entries only when Claude Code wrote one row twice. Show the first.
    #[schema(required)]
    pub key: Option<String>,
    pub kind: EntryKind,
    #[schema(required)]
    pub at: Option<Time>,
    /// Markdown for `reply`, `thinking` and `compaction`; the input as JSON for `tool_call`; else plain text.
    pub text: String,
    /// `text` was cut. The entry route gives all of it.
    pub truncated: bool,
    /// A prompt that began a turn, as opposed to one that joined a running turn. A conversation is cut only here.
    pub starts_turn: bool,
    /// Set on `tool_call` and `tool_result`.
    #[schema(required)]
    pub tool: Option<ToolUse>,
}

/// An image that a transcript holds. Neither field has been checked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EntryImage {
    pub media_type: String,
    pub base64: String,
}

/// A prompt, and all that follows it up to the next.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Turn {
    /// The first is 1.
    pub number: u32,
    /// Its text is cut to one line.
    pub prompt: Entry,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    /// What a person typed or, in a subagent's conversation, the task that it was given.
    Prompt,
    Reply,
    Thinking,
    ToolCall,
    ToolResult,
    /// A slash command, or a shell command that the person ran with `!`.
    Command,
    CommandOutput,
    /// A short remark from Claude Code: an interrupt, a retry, a background task that ended.
    Notice,
    /// An API error that ended the turn.
    Error,
    /// The summary that replaced earlier messages.
    Compaction,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolUse {
    /// Shared by a call and its result, which may be on different pages.
    pub id: String,
    /// On a call: the tool's name.
    #[schema(required)]
    pub name: Option<String>,
    /// On a call: the command, path or question, in one line.
    #[schema(required)]
    pub summary: Option<String>,
    /// On a result: the tool failed or was refused.
    pub failed: bool,
    /// On a result: the subagent that the call started.
    #[schema(required)]
    pub agent_id: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Subagent {
    /// Pass it as `agent` to read its conversation.
    pub id: String,
    #[schema(required)]
    pub agent_type: Option<String>,
    #[schema(required)]
    pub description: Option<String>,
    /// The call that started it, where Claude Code says so.
    #[schema(required)]
    pub tool_use_id: Option<String>,
}
