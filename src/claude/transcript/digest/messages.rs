//! What a person, Claude and its tools said: turns and background subagents.

use super::{Digest, MAX_LISTED, Role, Row, hash};
use crate::board::observed::Stage;
use crate::board::text::one_line;
use crate::board::{Goal, Reason, Time};
use crate::claude::fields::{self, Object, Raw};
use crate::claude::skim::Json;
use crate::claude::transcript::prompt::{self, UserText};
use crate::claude::transcript::row::is;
use crate::claude::{DETAIL_CHARS, tasks};

/// The longest goal that Claude Code takes.
const GOAL_CHARS: usize = 4000;

impl Digest {
    pub(super) fn read_assistant(&mut self, row: &Row, id: u64, role: Role, at: Time) {
        let Some(message) = row.message.as_ref().filter(|_| !self.turn.is_history(at)) else { return };
        let failed = self.problems.flag("isApiErrorMessage", row.is_api_error_message);
        let synthetic = is(message.model, "<synthetic>");
        // On resuming, Claude Code closes an unfinished turn with a message of its own.
        if synthetic && !failed && !self.turn.is_open() {
            return;
        }
        if !self.turn.is_open() && self.first_prompt.is_none() && self.first_command.is_none() {
            self.first_command = self.last_command.take();
        }
        self.turn.message(id, at);
        self.last_row = hash(row.uuid);
        let model = self.problems.text("model", message.model).filter(|_| !synthetic);
        if let Some(model) = model.filter(|model| self.model.as_deref() != Some(model)) {
            self.model = Some(one_line(&model, DETAIL_CHARS));
        }
        let texts = row.texts(&mut self.problems);
        if let Some(text) = texts.last().filter(|_| !role.subagent && (failed || !synthetic)) {
            self.turn.say(text);
        }
        let mut calls_tool = false;
        for block in row.blocks().iter().filter(|block| is(block.kind, "tool_use")) {
            calls_tool = true;
            let id = self.problems.text("id", block.id).unwrap_or_default();
            let name = self.problems.text("name", block.name).unwrap_or_default();
            let input = block.input.map_or("{}", Json::get);
            if name == "TodoWrite" {
                self.todos = Object::parse(input).and_then(|input| tasks::from_todo_write(&input, &mut self.problems));
            }
            if !role.subagent {
                self.hear_call(&name, input, at);
            }
            self.turn.call(id.into_owned(), name.into_owned(), input, at);
        }

        if failed {
            let limited =
                is(row.error, "rate_limit") || self.problems.value("apiErrorStatus", row.api_error_status) == Some(429);
            self.turn.advance(Stage::Failed(if limited { Reason::RateLimit } else { Reason::Error }), at);
        } else if calls_tool || synthetic {
            self.turn.advance(Stage::Running, at);
        } else if ["end_turn", "stop_sequence", "refusal"].iter().any(|reason| is(message.stop_reason, reason)) {
            self.turn.advance(Stage::Ended, at);
        } else if message.stop_reason.is_none() && !texts.is_empty() {
            self.turn.advance(Stage::Replied, at);
        }
    }

    pub(super) fn read_user(&mut self, row: &Row, role: Role, at: Time) {
        self.last_row = hash(row.uuid);
        let mut has_result = false;
        for block in row.blocks().iter().filter(|block| is(block.kind, "tool_result")) {
            has_result = true;
            let tool = self.problems.text("tool_use_id", block.tool_use_id).and_then(|id| self.turn.result(&id, at));
            if matches!(tool.as_deref(), Some("Agent" | "Task")) && self.background_agents.len() < MAX_LISTED {
                self.background_agents.extend(row.tool_use_result.and_then(launched_agent));
            }
        }
        if self.problems.flag("isMeta", row.is_meta) || self.problems.flag("isCompactSummary", row.is_compact_summary) {
            return;
        }
        let texts = row.texts(&mut self.problems);
        if texts.is_empty() && row.blocks().iter().any(|block| is(block.kind, "image")) {
            self.prompted(row, at);
        }
        for text in texts {
            match prompt::classify(&text) {
                UserText::Prompt(_) if !has_result => {
                    if self.first_prompt.is_none() && !role.subagent {
                        self.first_prompt = prompt::real_prompt(&text);
                    }
                    if !role.subagent {
                        self.hear_prompt(&text, at);
                    }
                    self.prompted(row, at);
                }
                UserText::Command(command) => {
                    self.typed_at = self.typed_at.max(Some(at));
                    if self.first_prompt.is_none() {
                        self.last_command = Some(one_line(&command, DETAIL_CHARS));
                    }
                }
                UserText::Interrupt => self.turn.advance(Stage::Interrupted, at),
                UserText::TaskEnded { id, .. } => {
                    self.background_agents.remove(id.unwrap_or_default());
                    // On resuming, a task that ended with the last process is only noted, and Claude does not answer.
                    if !self.problems.flag("queueTranscriptOnly", row.queue_transcript_only) {
                        self.turn.prompt(at);
                    }
                }
                _ => {}
            }
        }
    }

    fn prompted(&mut self, row: &Row, at: Time) {
        let background = is(row.session_kind, "bg");
        self.was_background |= background;
        self.left_background = self.was_background && !background;
        self.prompted_at = Some(at);
        self.turn.prompt(at);
    }

    /// A goal's state, or a prompt or notification that joined the running turn.
    pub(super) fn read_attachment(&mut self, attachment: Raw, at: Time) {
        let kind = attachment.and_then(|attachment| attachment.field("type"));
        if is(kind, "goal_status") {
            let status = self.problems.value("attachment", attachment).unwrap_or_default();
            return self.read_goal(&status);
        }
        let is_awaited = is(kind, "queued_command") && (self.queued > 0 || !self.background_agents.is_empty());
        let prompt = attachment.filter(|_| is_awaited).and_then(|attachment| fields::text(attachment.field("prompt")?));
        match prompt.as_deref().map(prompt::classify) {
            Some(UserText::TaskEnded { id: Some(id), .. }) => _ = self.background_agents.remove(id),
            Some(UserText::Prompt(text)) => {
                self.hear_prompt(text, at);
                self.prompted_at = Some(at);
            }
            _ => {}
        }
    }

    /// A sentinel comes from the command itself, and one that says "met" means that the goal was cleared.
    fn read_goal(&mut self, status: &Object) {
        let problems = &mut self.problems;
        let met = problems.flag("met", status.raw("met"));
        let was_cleared = met && problems.flag("sentinel", status.raw("sentinel"));
        let reason = status.text("reason", problems).map(|reason| one_line(&reason, DETAIL_CHARS));
        let condition = status.text("condition", problems).filter(|_| !was_cleared);
        self.goal = condition.map(|text| Box::new(Goal { condition: one_line(&text, GOAL_CHARS), met, reason }));
    }
}

/// The id of the subagent, if this result says that it goes on in the background.
fn launched_agent(result: Json) -> Option<String> {
    is(result.field("status"), "async_launched").then(|| Some(fields::text(result.field("agentId")?)?.into_owned()))?
}
