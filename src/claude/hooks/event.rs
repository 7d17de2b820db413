//! A hook's payload, trimmed to what the board needs. A tool's input and output, and all but one line of a prompt, are
//! left behind.

use serde::{Deserialize, Serialize};

use super::Payload;
use crate::board::text::one_line;
use crate::board::{Reason, Time};
use crate::claude::DETAIL_CHARS;
use crate::claude::fields::{Object, Raw};
use crate::claude::problems::Problems;
use crate::claude::skim::Json;
use crate::claude::transcript::{real_prompt, tool_asks, tool_label};

const MAX_ID_BYTES: usize = 200;
const MAX_PATH_BYTES: usize = 4096;
pub(super) const MAX_SUBAGENTS: usize = 100;

/// One line of the spool. A later release may add fields and kinds, and must go on reading these.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub at: Time,
    pub session: String,
    pub dir: Option<String>,
    /// Set if it happened in a subagent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    pub origin: Origin,
    pub what: What,
}

/// The process that ran the hook.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub pid: u32,
    pub scripted: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum What {
    Started {
        cleared: bool,
    },
    /// Without a line, it is Claude Code's own news that a background task ended.
    Prompted {
        line: Option<String>,
    },
    CallBegan(Call),
    Asked(Call),
    /// These three come from the hook that held an ask. It gave an answer,
    Answered {
        ask: String,
        denied: bool,
    },
    /// it learned that the terminal had,
    Passed {
        ask: String,
    },
    /// or it stopped waiting.
    Left {
        ask: String,
    },
    CallEnded {
        id: Option<String>,
        name: String,
        /// The subagent that the call left running in the background.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        launched: Option<String>,
    },
    BatchEnded,
    SubagentStarted,
    SubagentStopped,
    Stopped {
        said: Option<String>,
        background_subagents: Vec<String>,
    },
    Failed {
        reason: Reason,
        said: Option<String>,
    },
    Interrupted,
    Ended {
        cleared: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// A permission request has none.
    pub id: Option<String>,
    pub name: String,
    pub label: String,
    pub asks: Option<Reason>,
    /// The id under which its hook waits for an answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ask: Option<String>,
}

impl Origin {
    /// `entrypoint` is the hook's `CLAUDE_CODE_ENTRYPOINT`.
    pub fn new(pid: u32, arguments: &[String], entrypoint: &str) -> Self {
        let mut options = arguments.iter().take_while(|argument| *argument != "--");
        let prints = options.any(|option| option == "-p" || option == "--print");
        Self { pid, scripted: prints || entrypoint.starts_with("sdk") }
    }
}

impl Event {
    /// `None` for an event that says nothing to the board. A payload that is cut short gives what came before the cut.
    pub fn from_payload(payload: &str, at: Time, origin: Origin) -> Option<Self> {
        let payload = Payload::read(payload);
        let text = |name: &str| payload.text(name).filter(|text| !text.is_empty());
        let short = |name: &str, max_bytes| Some(text(name).filter(|text| text.len() <= max_bytes)?.into_owned());
        let is = |name: &str, value: &str| text(name).is_some_and(|text| text == value);
        let said = || text("last_assistant_message").map(|said| one_line(&said, DETAIL_CHARS));
        let (dir, id) = (short("cwd", MAX_PATH_BYTES), short("tool_use_id", MAX_ID_BYTES));
        let call = || {
            let name = short("tool_name", MAX_ID_BYTES)?;
            Some(Call {
                id: id.clone(),
                label: tool_label(&name, payload.input(), dir.as_deref()),
                asks: tool_asks(&name),
                ask: None,
                name,
            })
        };
        let what = match text("hook_event_name")?.as_ref() {
            "SessionStart" if is("source", "compact") => return None,
            "SessionStart" => What::Started { cleared: is("source", "clear") },
            "UserPromptSubmit" => {
                let prompt = text("prompt").and_then(|prompt| real_prompt(&prompt));
                What::Prompted { line: prompt.map(|prompt| one_line(&prompt, DETAIL_CHARS)) }
            }
            "PreToolUse" => What::CallBegan(call()?),
            "PermissionRequest" => What::Asked(call()?),
            "PostToolUse" | "PostToolUseFailure" => {
                let name = short("tool_name", MAX_ID_BYTES)?;
                let response = payload.raw("tool_response").filter(|_| starts_subagent(&name));
                What::CallEnded { id, name, launched: response.and_then(launched) }
            }
            "PostToolBatch" => What::BatchEnded,
            "SubagentStart" => What::SubagentStarted,
            "SubagentStop" => What::SubagentStopped,
            "Stop" => What::Stopped { said: said(), background_subagents: subagents(payload.raw("background_tasks")) },
            "StopFailure" if is("error", "rate_limit") => What::Failed { reason: Reason::RateLimit, said: said() },
            "StopFailure" => What::Failed { reason: Reason::Error, said: said() },
            "Interrupt" => What::Interrupted,
            "SessionEnd" => What::Ended { cleared: is("reason", "clear") },
            _ => return None,
        };
        let session = payload.session().filter(|id| (1..=MAX_ID_BYTES).contains(&id.len()))?;
        Some(Self { at, session, dir, agent: short("agent_id", MAX_ID_BYTES), origin, what })
    }
}

pub(super) fn starts_subagent(tool: &str) -> bool {
    matches!(tool, "Agent" | "Task")
}

fn launched(response: Json) -> Option<String> {
    let (response, problems) = (Object::parse(response.get())?, &mut Problems::default());
    let is_async = problems.flag("isAsync", response.raw("isAsync"));
    response.text("agentId", problems).filter(|id| is_async && id.len() <= MAX_ID_BYTES)
}

fn subagents(tasks: Raw) -> Vec<String> {
    let problems = &mut Problems::default();
    let tasks: Vec<Object> = problems.value("background_tasks", tasks).unwrap_or_default();
    let running = tasks.iter().filter_map(|task| {
        let [kind, status, id] = ["type", "status", "id"].map(|name| task.text(name, problems));
        id.filter(|id| {
            kind.as_deref() == Some("subagent") && status.as_deref() == Some("running") && id.len() <= MAX_ID_BYTES
        })
    });
    running.take(MAX_SUBAGENTS).collect()
}
