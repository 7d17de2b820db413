//! The protocol between a machine and its hub: JSON text frames on one WebSocket. `docs/hub-protocol.md` describes it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::drive::Command;
use super::team::SharedCard;
use super::terminals::TerminalSize;
use crate::board::ask::Answer;
use crate::board::audit::AuditEntry;
use crate::board::team::{Grant, Sharing, Teammate};
use crate::board::usage::{EndedWait, Spent};
use crate::board::{CardId, Column, Edit, Reason, Task, Time};
use crate::error::Error;

pub const PROTOCOL: u32 = 1;
pub const MAX_MESSAGE_BYTES: usize = 32 << 20;
/// Of cards, of removals, and of events.
pub const MAX_BATCH: usize = 200;
pub const PING_INTERVAL: Duration = Duration::from_secs(5);
/// Either side gives the link up after this long without a message.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(20);
/// How many pieces of a terminal's output may be on their way.
pub const TERMINAL_WINDOW: usize = 16;
/// Where an invitation leads. Its code follows as a fragment, which no proxy or link preview sees.
pub const INVITATION_PAGE: &str = "/join";

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct JoinRequest {
    pub protocol: u32,
    pub code: String,
    /// A secret that the machine keeps, by which the hub knows it if it joins again.
    pub installation: String,
    pub machine: Name,
    pub person: Name,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = WantedName)]
pub struct Name {
    pub name: String,
    /// Nobody chose it, so the hub may number it if it is taken.
    pub is_guess: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Admission {
    /// For `/api/link`, and nothing else.
    pub token: String,
    pub machine: String,
    pub owner: String,
    /// If the owner is new: where they set their password.
    #[schema(required)]
    pub sign_in_url: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromMachine {
    Hello(Hello),
    Changes(Changes),
    /// About one call.
    Response {
        call: String,
        response: Response,
    },
    /// With the machine's time.
    Pong(Time),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    #[serde(default)]
    pub version: String,
    #[serde(default)]
    pub sharing: Sharing,
    #[serde(default)]
    pub now: Time,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    /// 1 for a connection's first, and then one more each time.
    pub number: u64,
    #[serde(deserialize_with = "super::bounded::list")]
    pub cards: Vec<CardReport>,
    #[serde(deserialize_with = "super::bounded::list")]
    pub removed: Vec<CardId>,
    #[serde(deserialize_with = "super::bounded::list")]
    pub events: Vec<AuditEntry>,
    /// The machine has looked at its audit trail up to here.
    pub audit_cursor: Option<i64>,
    /// Replaces the last list.
    pub checkouts: Option<Vec<Checkout>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CardReport {
    /// Differs whenever the card does.
    pub digest: String,
    pub shared: SharedCard,
    pub spent: Spent,
    /// Those since the card that the hub has.
    #[serde(default)]
    pub moves: Vec<Move>,
    /// Cards that were combined into it.
    #[serde(default, deserialize_with = "super::bounded::list")]
    pub former_ids: Vec<CardId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Move {
    pub at: Time,
    pub column: Column,
    pub reason: Option<Reason>,
    pub ended_wait: Option<EndedWait>,
}

/// A machine that the calling one's owner may control.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Peer {
    pub name: String,
    pub online: bool,
    /// How many of its cards are in progress.
    pub working: usize,
    pub repositories: Vec<String>,
}

/// A new task, from one machine for another.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Handover {
    pub machine: String,
    pub repository: String,
    /// It may be empty.
    pub title: String,
    pub task: Task,
    pub start: bool,
}

/// A folder in which the hub may start a task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkout {
    pub repository: String,
    pub path: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Done(Box<RawValue>),
    Failed(Error),
    /// Of a terminal, in base64.
    Output(String),
    /// The terminal has closed.
    Ended,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToMachine {
    Welcome(Welcome),
    /// The last message of a link that the hub will not have.
    Refused(Error),
    /// The changes of this number are in the hub's database.
    Stored(u64),
    Call(Box<Call>),
    /// For the terminal that this call opened.
    Terminal {
        call: String,
        input: TerminalInput,
    },
    Ping,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    /// The id, digest and `since` of each card that the hub has.
    pub cards: Vec<(CardId, String, Time)>,
    pub audit_cursor: i64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub sender: Teammate,
    /// By the machine's clock. A call that arrives later is refused.
    pub expires_at: Time,
    pub wish: Wish,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wish {
    /// `key` is the same when a person tries again. It gives a `Receipt`.
    Order {
        key: String,
        order: Box<Order>,
    },
    /// It gives what the machine's own route does.
    Look {
        card: CardId,
        view: View,
        part: String,
        query: String,
    },
    Search {
        q: String,
        limit: usize,
    },
    /// `Output`s follow its `Done`.
    Terminal {
        card: CardId,
        terminal: String,
        size: TerminalSize,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    Answer {
        card: CardId,
        ask: String,
        answer: Answer,
    },
    Command {
        card: CardId,
        command: Command,
    },
    Send {
        card: CardId,
        text: String,
        now: bool,
    },
    Edit {
        card: CardId,
        edit: Edit,
    },
    OpenShell {
        card: CardId,
    },
    CloseShell {
        card: CardId,
        terminal: String,
    },
    /// Makes a card in one of the machine's checkouts, and starts it.
    Start {
        path: String,
        /// Without one, the prompt's first line.
        title: String,
        task: Task,
        /// It stays in the machine's Backlog.
        #[serde(default)]
        waits: bool,
    },
}

/// The hub has stored the card's change before this is sent. It holds no content, since the hub keeps it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub card: CardId,
    /// Of a prompt: Claude Code has it.
    pub sent: bool,
    /// A new shell.
    pub terminal: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    Timeline,
    Conversation,
    Entry,
    EntryImages,
    Subagents,
    Sessions,
    Turns,
    Changes,
    PullRequest,
    Terminals,
    Screen,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TerminalInput {
    /// In base64.
    Keys(String),
    Resize(TerminalSize),
    /// This many more pieces of output may be sent. Zero is a sign of life.
    Credit(usize),
    Close,
}

impl View {
    pub fn route(self) -> &'static str {
        match self {
            Self::Timeline => "/api/cards/{card}/timeline",
            Self::Conversation => "/api/cards/{card}/conversation",
            Self::Entry => "/api/cards/{card}/conversation/{entry}",
            Self::EntryImages => "/api/cards/{card}/conversation/{entry}/images",
            Self::Subagents => "/api/cards/{card}/subagents",
            Self::Sessions => "/api/cards/{card}/sessions",
            Self::Turns => "/api/cards/{card}/turns",
            Self::Changes => "/api/cards/{card}/changes",
            Self::PullRequest => "/api/cards/{card}/pull-request",
            Self::Terminals => "/api/cards/{card}/terminals",
            Self::Screen => "/api/cards/{card}/terminals/{terminal}/screen",
        }
    }
}

impl Wish {
    /// `None` if no sharing allows it.
    pub fn grant(&self) -> Option<Grant> {
        match self {
            Self::Look { view: View::Terminals | View::Screen, .. } | Self::Terminal { .. } => Some(Grant::Terminals),
            Self::Look { .. } | Self::Search { .. } => Some(Grant::Content),
            Self::Order { order, .. } => order.grant(),
        }
    }
}

impl Order {
    pub fn grant(&self) -> Option<Grant> {
        match self {
            Self::OpenShell { .. } | Self::CloseShell { .. } => Some(Grant::Terminals),
            Self::Edit { edit, .. } => Grant::for_edit(edit),
            Self::Answer { .. } | Self::Command { .. } | Self::Send { .. } | Self::Start { .. } => Some(Grant::Control),
        }
    }

    /// For the hub's table of commands.
    pub fn name(&self) -> String {
        let order = serde_json::to_value(self).expect("it holds only plain data");
        let (kind, fields) = order.as_object().and_then(|order| order.iter().next()).expect("it has a tag");
        fields[kind]["type"].as_str().unwrap_or(kind).to_owned()
    }

    /// Completes "Asked to". It holds nothing that a person typed.
    pub fn in_words(&self) -> &'static str {
        match self {
            Self::Answer { answer: Answer::Allow { .. }, .. } => "allow an ask",
            Self::Answer { answer: Answer::Deny { .. }, .. } => "deny an ask",
            Self::Answer { answer: Answer::Reply { .. }, .. } => "answer a question",
            Self::Start { waits: true, .. } => "write down a task",
            Self::Command { command: Command::Start, .. } | Self::Start { .. } => "start",
            Self::Command { command: Command::Resume, .. } => "resume",
            Self::Command { command: Command::Interrupt, .. } => "interrupt",
            Self::Command { command: Command::Stop, .. } => "stop",
            Self::Command { command: Command::TakeOver, .. } => "take over",
            Self::Send { .. } => "send a prompt",
            Self::Edit { edit: Edit::MarkRead | Edit::MarkUnread, .. } => "mark",
            Self::Edit { edit: Edit::Queue { .. }, .. } => "change the queue",
            Self::Edit { edit: Edit::Rename { .. }, .. } => "rename",
            Self::Edit { edit: Edit::Archive, .. } => "archive",
            Self::Edit { edit: Edit::Restore, .. } => "restore",
            Self::Edit { .. } => "move",
            Self::OpenShell { .. } => "open a shell",
            Self::CloseShell { .. } => "close a shell",
        }
    }
}

pub fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("a message holds only plain data")
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn holds(whole: &Value, part: &Value) -> bool {
        match (whole, part) {
            (Value::Object(whole), Value::Object(part)) => {
                part.iter().all(|(name, part)| whole.get(name).is_some_and(|whole| holds(whole, part)))
            }
            (Value::Array(whole), Value::Array(part)) => {
                whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
            }
            _ => whole == part,
        }
    }

    #[test]
    fn each_released_message_is_still_understood_and_written_with_all_its_fields() {
        for line in include_str!("../../../tests/promises/hub-protocol.txt").lines() {
            let (sender, released) = line.split_once(' ').unwrap();
            let written = match sender {
                "machine" => encode(&serde_json::from_str::<FromMachine>(released).expect(line)),
                _ => encode(&serde_json::from_str::<ToMachine>(released).expect(line)),
            };
            assert!(holds(&written.parse().unwrap(), &released.parse().unwrap()), "{line}\nis now {written}");
        }
    }
}
