//! What crosses the API for starting, steering and stopping work.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Card;
use crate::board::Task;
use crate::board::prompt::ReviewComment;

pub const MAX_IMAGE_BYTES: usize = 10 << 20;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCard {
    /// A folder on the server's machine. `~` is expanded.
    pub project: String,
    /// Without it, the prompt's first line.
    pub title: Option<String>,
    #[serde(default)]
    pub task: Task,
    /// Start it at once. If that cannot be done, the card stays in Backlog with a `launch_error`.
    #[serde(default)]
    pub start: bool,
    /// Make it a card of this other machine on the hub, in its checkout of the project. `auto` is the least busy one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    Start,
    Resume,
    Interrupt,
    Stop,
    /// Ends an idle session that runs outside tmux, and resumes it in tmux.
    TakeOver,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewPrompt {
    /// At most 100,000 bytes.
    pub text: String,
    /// Ids from `POST /api/images`, at most 20.
    pub images: Vec<String>,
    /// Steer a running turn, and do not wait for it to end.
    pub now: bool,
}

/// Comments on a diff, which go to Claude as one prompt.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    pub summary: String,
    pub comments: Vec<ReviewComment>,
    pub now: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    /// Claude Code has it. Otherwise it is stored in the card's queue.
    pub sent: bool,
    /// Why it is queued.
    #[schema(required)]
    pub why: Option<String>,
    pub card: Card,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Image {
    pub id: String,
}
