//! The record of who did what.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_128;

use super::{CardId, Request, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AuditEvent {
    /// An event that is recorded again under the same id is kept once.
    pub id: String,
    pub at: Time,
    pub kind: AuditKind,
    /// A login name, `Claude` or a gate's name.
    pub actor: String,
    /// Such as `command line`, `browser`, `terminal` or a paired device's name and address.
    pub origin: String,
    #[schema(required)]
    pub card_id: Option<CardId>,
    /// One line of plain text.
    pub summary: String,
    /// The exact input.
    #[schema(value_type = Object)]
    pub input: serde_json::Value,
}

impl AuditEvent {
    /// What a request did, with no card. A retry of the request gives the same id.
    pub fn of(request: &Request, kind: AuditKind, at: Time, summary: String, input: serde_json::Value) -> Self {
        // A client picks the request's id, and must not hide one deed behind another by using it twice.
        let deed = xxh3_128(format!("{}\0{summary}\0{input}", request.id).as_bytes());
        let (actor, origin) = (request.actor.clone(), request.origin.clone());
        Self { id: format!("{}/{deed:032x}", kind.name()), at, kind, actor, origin, card_id: None, summary, input }
    }

    /// For an event of a forgotten card.
    pub fn strip(&mut self) {
        (self.summary, self.input) = (bare_summary(self.kind, &self.summary), serde_json::json!({}));
    }
}

/// What is kept of a forgotten card's event: how an ask was decided, and no text.
pub fn bare_summary(kind: AuditKind, summary: &str) -> String {
    verdict_and(kind, summary, "(forgotten)")
}

/// The same, for a hub that gets no content.
pub fn unshared_summary(kind: AuditKind, summary: &str) -> String {
    verdict_and(kind, summary, "(not shared)")
}

fn verdict_and(kind: AuditKind, summary: &str, note: &str) -> String {
    const VERDICTS: [&str; 4] = ["Allowed", "Always allowed", "Denied", "Answered"];
    let verdict = VERDICTS.into_iter().find(|verdict| kind == AuditKind::Answer && summary.starts_with(verdict));
    verdict.map_or_else(|| note.to_owned(), |verdict| format!("{verdict} {note}"))
}

/// An event as the trail gives it back.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub id: String,
    pub at: Time,
    pub kind: AuditKind,
    /// A login name, `Claude` or a gate's name.
    pub actor: String,
    /// Such as `command line`, `browser`, `terminal` or a paired device's name and address.
    pub origin: String,
    /// After two cards were combined, this is the one that remains.
    #[schema(required)]
    pub card_id: Option<CardId>,
    /// As it was at the time.
    #[schema(required)]
    pub card_title: Option<String>,
    /// One line of plain text.
    pub summary: String,
    /// The exact input.
    #[schema(value_type = Value)]
    pub input: Box<RawValue>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct AuditPage {
    /// Newest first.
    pub events: Vec<AuditEntry>,
    /// If there are older ones, pass this as `before` to get them.
    #[schema(required)]
    pub next: Option<String>,
    /// Pass this as `after` to get what has been recorded since.
    pub latest: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuditKind {
    Ask,
    Answer,
    /// A gate was added, changed or removed.
    Gate,
    /// An agent added a card.
    Task,
    Prompt,
    Launch,
    /// A branch was pushed, to open or update a pull request.
    Push,
    Merge,
    /// A device was paired or revoked.
    Device,
    /// A card was forgotten.
    Forget,
    /// Cards or settings were imported.
    Import,
    /// A machine joined or left a hub, or changed what it shares. On a hub, also a change to its people.
    Team,
    /// Only on a hub: something was sent to a machine.
    Command,
    /// Events were lost before they could be stored.
    Gap,
}

impl AuditKind {
    pub const ALL: [Self; 14] = [
        Self::Ask,
        Self::Answer,
        Self::Gate,
        Self::Task,
        Self::Prompt,
        Self::Launch,
        Self::Push,
        Self::Merge,
        Self::Device,
        Self::Forget,
        Self::Import,
        Self::Team,
        Self::Command,
        Self::Gap,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name.trim()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Answer => "answer",
            Self::Gate => "gate",
            Self::Task => "task",
            Self::Prompt => "prompt",
            Self::Launch => "launch",
            Self::Push => "push",
            Self::Merge => "merge",
            Self::Device => "device",
            Self::Forget => "forget",
            Self::Import => "import",
            Self::Team => "team",
            Self::Command => "command",
            Self::Gap => "gap",
        }
    }
}
