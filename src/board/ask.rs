//! What a session asks of a person while its hook waits, and the answers that fit.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CardId, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Ask {
    /// `ask_` and random characters. An id is never used again.
    pub id: String,
    pub card_id: CardId,
    pub kind: AskKind,
    /// One line of plain text.
    pub detail: String,
    /// Such as `Bash` or `mcp__github__create_issue`.
    pub tool: String,
    pub content: AskContent,
    /// Set when `kind` is `gate`.
    #[schema(required)]
    pub gate: Option<GateHold>,
    /// The exact rules that "always allow" would add. With none, it is not offered.
    pub always: Vec<String>,
    /// The type of the subagent that asks.
    #[schema(required)]
    pub agent: Option<String>,
    /// The folder in which it would run.
    pub cwd: String,
    pub asked_at: Time,
    /// After this it can be answered only in the terminal. It is never approved by itself.
    #[schema(required)]
    pub expires_at: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AskKind {
    Permission,
    Question,
    Plan,
    Gate,
}

/// Why a call was held.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GateHold {
    pub name: String,
    /// A sentence, such as `It runs git push.`
    pub why: String,
}

/// All that is asked, uncut.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AskContent {
    Command {
        command: String,
        /// Claude's own words for it.
        #[schema(required)]
        description: Option<String>,
    },
    Edit {
        path: String,
        /// Unified hunks, each starting at its `@@` line.
        diff: String,
        is_new_file: bool,
    },
    Questions {
        questions: Vec<Question>,
    },
    Plan {
        markdown: String,
    },
    /// Any other tool.
    Input {
        /// The tool's input as indented JSON.
        json: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Question {
    pub question: String,
    #[schema(required)]
    pub header: Option<String>,
    pub options: Vec<QuestionOption>,
    /// Several options may be chosen. Free text is always allowed.
    pub multiple: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct QuestionOption {
    pub label: String,
    #[schema(required)]
    pub description: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Answer {
    Allow {
        /// Also add the ask's `always` rules.
        #[serde(default)]
        always: bool,
        /// For a plan: let Claude edit files without asking, for the rest of the session.
        #[serde(default)]
        accept_edits: bool,
    },
    Deny {
        /// Claude reads it, and goes on.
        #[serde(default)]
        message: Option<String>,
    },
    /// For each question in order, the chosen labels or free text.
    Reply { answers: Vec<Vec<String>> },
}
