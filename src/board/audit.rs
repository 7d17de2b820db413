//! The record of who did what.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CardId, Time};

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
}
