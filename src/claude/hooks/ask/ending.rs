//! How an ask ended, in words for whoever comes too late, the timeline and the audit trail.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::board::ask::{Answer, Ask};
use crate::board::audit::{AuditEvent, AuditKind};
use crate::board::{Request, Time};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Answered {
        answer: Answer,
        by: Request,
    },
    /// The hook gave a denial, but the call ran, since the terminal had already said Yes.
    Overruled,
    /// The session went on without the hook.
    Passed,
    /// Its hook was ended, as No, Esc and the end of Claude Code all do.
    Dropped,
    /// The hook stopped waiting, and the dialog stays.
    Left,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub session: String,
    pub at: Time,
    pub ending: Ending,
    /// The id of the call, if it was denied and can be told from others.
    pub denied_call: Option<String>,
}

impl Outcome {
    /// Completes "It was".
    pub fn in_words(&self) -> String {
        match &self.ending {
            Ending::Answered { answer, by } => format!("{} by {} ({})", answer.verb(), by.actor, by.origin),
            Ending::Overruled => "allowed in the terminal before it was denied here, so the call ran".to_owned(),
            Ending::Passed => "answered in the terminal".to_owned(),
            Ending::Dropped => "closed in the terminal, or its session ended".to_owned(),
            Ending::Left => "left to the terminal".to_owned(),
        }
    }

    /// `person` is whoever sits at the terminal.
    pub fn for_audit(&self, ask: &Ask, person: &str) -> AuditEvent {
        let mut input = json!({"ask": ask.id, "tool": ask.tool});
        let (actor, origin, mut what) = match &self.ending {
            Ending::Answered { answer, by } => {
                input["answer"] = json!(answer);
                if matches!(answer, Answer::Allow { always: true, .. }) {
                    input["rules"] = json!(ask.always);
                }
                (by.actor.as_str(), by.origin.as_str(), answer.verb().to_owned())
            }
            Ending::Left => ("andon", "hook", self.in_words()),
            Ending::Overruled | Ending::Passed | Ending::Dropped => (person, "terminal", self.in_words()),
        };
        what[..1].make_ascii_uppercase();
        AuditEvent {
            id: format!("{}/{}", ask.id, if matches!(self.ending, Ending::Overruled) { "overruled" } else { "answer" }),
            at: self.at,
            kind: AuditKind::Answer,
            actor: actor.to_owned(),
            origin: origin.to_owned(),
            card_id: None,
            summary: format!("{what}: {}", ask.detail),
            input,
        }
    }
}
