//! What crosses the API for gates.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::board::gates::Gate;
use crate::board::{CardId, Time};

/// A gate that is in force. Its fields are those of `Gate`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SavedGate {
    pub name: String,
    pub commands: Vec<String>,
    pub paths: Vec<String>,
    pub tools: Vec<String>,
    pub reads: bool,
    pub deny: bool,
    #[schema(required)]
    pub project: Option<String>,
    #[schema(required)]
    pub card: Option<String>,
    /// Null if it has no card, or its card is gone.
    #[schema(required)]
    pub card_title: Option<String>,
}

impl SavedGate {
    pub fn new(gate: Gate, card_title: Option<String>) -> Self {
        let Gate { name, commands, paths, tools, reads, deny, project, card } = gate;
        Self { name, commands, paths, tools, reads, deny, project, card, card_title }
    }
}

/// With neither `name` nor `gate`, all saved gates are tested.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GateTest {
    /// A saved gate, or else a preset.
    pub name: Option<String>,
    /// A rule that is not saved. It needs no name.
    pub gate: Option<Gate>,
    /// A shell command to try, in place of the history. It is not run.
    pub command: Option<String>,
    /// The folder in which that command would run.
    pub dir: Option<String>,
    /// How long the history may be read for, newest first. The default is 2, and the most is 30.
    pub seconds: Option<u8>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct GateTestResult {
    /// How many tool calls were looked at.
    pub calls: u64,
    pub caught: u64,
    /// Of those, how many were caught only because they could not be ruled out.
    pub unsure: u64,
    /// False if the time ran out before the oldest session was read.
    pub complete: bool,
    /// The newest 50.
    pub hits: Vec<GateHit>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct GateHit {
    pub gate: String,
    pub decision: GateDecision,
    pub why: String,
    /// The call, in one line.
    pub detail: String,
    #[schema(required)]
    pub at: Option<Time>,
    #[schema(required)]
    pub card_id: Option<CardId>,
    #[schema(required)]
    pub card_title: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GateDecision {
    Ask,
    Deny,
}
