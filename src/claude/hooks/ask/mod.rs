//! A permission request as an ask, and an answer as Claude Code's decision.

mod content;
pub mod desk;
mod edit;
mod ending;
mod rules;
#[cfg(test)]
mod tests;

use std::time::Duration;

use serde_json::{Value, json};

pub use self::edit::diff;
pub use self::ending::{Ending, Outcome};
use self::rules::Rule;
use super::event::{Call, Event, What};
use crate::board::ask::{Answer, Ask, AskContent, AskKind, GateHold};
use crate::board::audit::{AuditEvent, AuditKind};
use crate::board::observed::Tool;
use crate::board::text::one_line;
use crate::board::{CardId, Reason};
use crate::claude::DETAIL_CHARS;

/// Well above what a model can write in one reply.
const MAX_PAYLOAD_BYTES: usize = 2 << 20;
/// Claude Code keeps a background subagent's dialog from the terminal for as long as a hook waits.
pub const HIDDEN_WAIT: Duration = Duration::from_secs(60);
/// Short of the day after which Claude Code gives up on the hook.
pub const LONGEST_WAIT: Duration = Duration::from_mins(24 * 60 - 10);

/// Whether one of Claude Code's children, each a command line and the second of its start, runs the command.
pub fn is_running(ask: &Ask, children: impl FnOnce() -> Vec<(String, u64)>) -> bool {
    let AskContent::Command { command, .. } = &ask.content else { return false };
    let call = Tool { id: String::new(), label: format!("Bash: {command}"), asks: None, at: ask.asked_at };
    children().iter().any(|(line, start)| super::runs_the_command(&call, line, *start))
}

pub struct Petition {
    pub ask: Ask,
    /// What tells the board of it.
    pub event: Event,
    input: Value,
    rules: Vec<Rule>,
}

impl Petition {
    /// `None` for an event that is no permission request, and for one that is left to the terminal.
    pub fn new(payload: &str, event: &Event, gate: impl FnOnce() -> Option<GateHold>) -> Option<Self> {
        let What::Asked(call) = &event.what else { return None };
        if payload.len() > MAX_PAYLOAD_BYTES {
            return None;
        }
        let mut payload: Value = serde_json::from_str(payload.trim_start_matches('\u{feff}')).ok()?;
        let input = Some(payload["tool_input"].take()).filter(Value::is_object)?;
        let (cwd, gate) = (event.dir.clone().unwrap_or_default(), gate());
        let content = content::read(&call.name, &input, &cwd)?;
        let (kind, detail) = match (&gate, call.asks) {
            (Some(gate), _) => (AskKind::Gate, one_line(&format!("{} · {}", gate.name, call.label), DETAIL_CHARS)),
            (None, Some(Reason::Question)) => (AskKind::Question, call.label.clone()),
            (None, Some(_)) => (AskKind::Plan, call.label.clone()),
            (None, None) => (AskKind::Permission, call.label.clone()),
        };
        let rules = match kind {
            AskKind::Permission => rules::offered(&call.name, &input, &payload["permission_suggestions"]),
            _ => Vec::new(),
        };
        let agent_type = payload["agent_type"].as_str().filter(|name| !name.is_empty()).unwrap_or("subagent");
        let ask = Ask {
            id: format!("ask_{:016x}", getrandom::u64().ok()?),
            card_id: CardId::default(),
            tool: call.name.clone(),
            always: rules.iter().map(Rule::to_string).collect(),
            agent: event.agent.as_ref().map(|_| one_line(agent_type, DETAIL_CHARS)),
            asked_at: event.at,
            expires_at: None,
            kind,
            detail,
            content,
            gate,
            cwd,
        };
        let call = Call { ask: Some(ask.id.clone()), ..call.clone() };
        Some(Self { event: Event { what: What::Asked(call), ..event.clone() }, ask, input, rules })
    }

    /// What the hook prints, for an answer that fits. It never interrupts, which would abort a tool that the terminal
    /// has allowed in the meantime.
    pub fn decision(&self, answer: &Answer, actor: &str) -> Value {
        let mut decision = json!({"behavior": "allow"});
        match (answer, &self.ask.content) {
            (Answer::Deny { message }, _) => {
                let why = match message.as_deref().map(str::trim).filter(|message| !message.is_empty()) {
                    Some(message) => format!("and said: {message}"),
                    None => "and gave no reason. Do not try another way to do the same.".to_owned(),
                };
                let held = self.ask.gate.as_ref().map(|gate| format!(" at the gate “{}”", gate.name));
                let message = format!("The user {actor} refused this in andon{}, {why}", held.unwrap_or_default());
                decision = json!({"behavior": "deny", "message": message});
            }
            (Answer::Reply { answers }, AskContent::Questions { questions }) => {
                let pairs = questions.iter().zip(answers).map(|(asked, said)| (&asked.question, said.join(", ")));
                decision["updatedInput"] = self.input.clone();
                decision["updatedInput"]["answers"] = pairs.collect();
            }
            (Answer::Allow { accept_edits, .. }, AskContent::Plan { .. }) => {
                decision["updatedInput"] = self.input.clone();
                if *accept_edits {
                    decision["updatedPermissions"] =
                        json!([{"type": "setMode", "mode": "acceptEdits", "destination": "session"}]);
                }
            }
            (Answer::Allow { always: true, .. }, _) => {
                decision["updatedPermissions"] = self.rules.iter().map(Rule::update).collect();
            }
            _ => {}
        }
        json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
    }

    pub fn for_audit(&self) -> AuditEvent {
        let ask = &self.ask;
        AuditEvent {
            id: ask.id.clone(),
            at: ask.asked_at,
            kind: AuditKind::Ask,
            actor: "Claude".to_owned(),
            origin: ask.agent.as_ref().map_or_else(|| "session".to_owned(), |agent| format!("subagent {agent}")),
            card_id: None,
            summary: ask.detail.clone(),
            input: json!({"ask": ask.id, "tool": ask.tool, "input": self.input, "cwd": ask.cwd, "gate": ask.gate}),
        }
    }
}
