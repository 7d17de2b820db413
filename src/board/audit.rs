//! The record of who did what.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CardId, Request, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AuditEvent {
    /// An event that is recorded again under the same id is kept once.
    pub id: String,
    pub at: Time,
    pub kind: AuditKind,
    /// Such as `you`, `Claude` or a gate's name.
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
        let (id, actor, origin) = (format!("{}/{}", kind.name(), request.id), &request.actor, &request.origin);
        Self { id, at, kind, actor: actor.clone(), origin: origin.clone(), card_id: None, summary, input }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuditKind {
    Ask,
    Answer,
    /// A gate was added, changed or removed.
    Gate,
    Prompt,
    Launch,
    /// A device was paired or revoked.
    Device,
    /// Events were lost before they could be stored.
    Gap,
}

impl AuditKind {
    pub const ALL: [Self; 7] =
        [Self::Ask, Self::Answer, Self::Gate, Self::Prompt, Self::Launch, Self::Device, Self::Gap];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Answer => "answer",
            Self::Gate => "gate",
            Self::Prompt => "prompt",
            Self::Launch => "launch",
            Self::Device => "device",
            Self::Gap => "gap",
        }
    }
}
