//! What a board needs from a transcript, folded up one row at a time in constant space.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64;

use super::prompt::{self, UserText};
use super::row::{self, is};
use super::turn::TurnTracker;
use super::usage::{self, Usage};
use crate::board::observed::{EnteredWorktree, Stage};
use crate::board::text::one_line;
use crate::board::{PullRequest, Reason, TaskProgress, Time};
use crate::claude::fields::{self, Object, Raw};
use crate::claude::problems::{ProblemKind, Problems};
use crate::claude::{DETAIL_CHARS, pull_request, tasks};

type Row<'a> = row::Row<'a, IgnoredAny>;

/// Records that hold nothing for a card. `progress` can wrap a copy of a subagent's message, which must not count twice.
const IGNORED_RECORDS: &str = "progress agent-name agent-color agent-setting last-prompt permission-mode mode tag \
    cost-state api-request api-request-shape api-request-blob api-request-route call-started declined-call tools-used \
    file-history-delta atis-latch";

/// The most pull requests, summaries or background subagents that one transcript may hold.
const MAX_LISTED: usize = 1000;

#[derive(Debug, Clone, Copy)]
pub struct Role<'a> {
    pub session: &'a str,
    pub subagent: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    /// When the file was begun. A fork's rows keep their old times, but the records above them are new.
    pub born_at: Option<Time>,
    pub active_at: Option<Time>,
    pub dir: Option<String>,
    pub shell_dir: Option<String>,
    pub branch: Option<String>,
    pub worktree: Option<EnteredWorktree>,
    pub scripted: bool,
    pub has_inline_agents: bool,
    was_background: bool,
    pub left_background: bool,
    pub forked_from: Option<String>,
    pub custom_title: Option<String>,
    pub ai_title: Option<String>,
    /// Each with a hash of the row that it sums up to, which may be in another file.
    pub summaries: Vec<(u64, String)>,
    pub last_row: u64,
    pub first_prompt: Option<Arc<str>>,
    pub first_command: Option<String>,
    last_command: Option<String>,
    pub prompted_at: Option<Time>,
    pub turn: TurnTracker,
    pub queued: u32,
    /// Launched in the background, and not reported as ended.
    pub background_agents: BTreeSet<String>,
    /// Each with whether it was there before the first message, as a fork's inherited ones are.
    pub pull_requests: Vec<(PullRequest, bool)>,
    pub model: Option<String>,
    pub todos: Option<TaskProgress>,
    pub problems: Problems,
}

impl Digest {
    /// Returns false, having changed nothing, if the line is not a JSON object.
    pub fn read(&mut self, line: &[u8], role: Role, usages: &mut Vec<Usage>) -> bool {
        if let Some(row) = Row::parse(line) {
            self.read_row(&row, line, role, usages);
            return true;
        }
        let Some(repaired) = row::repair(line, &mut self.problems) else { return false };
        Row::parse(repaired.as_bytes()).map(|row| self.read_row(&row, repaired.as_bytes(), role, usages)).is_some()
    }

    fn read_row(&mut self, row: &Row, line: &[u8], role: Role, usages: &mut Vec<Usage>) {
        let kind = self.problems.text("type", row.kind).unwrap_or_default();
        match &*kind {
            "user" | "assistant" | "system" | "attachment" => {}
            "progress" => return,
            _ if IGNORED_RECORDS.split_whitespace().any(|ignored| ignored == kind) => return,
            _ => return self.read_record(&kind, &String::from_utf8_lossy(line)),
        }
        let stamped = self.problems.time("timestamp", row.timestamp);
        let at = stamped.or(self.active_at).unwrap_or_default();
        self.note_birth(stamped);
        self.active_at = self.active_at.max(stamped);

        let message = (kind == "assistant").then(|| self.read_usage(row, role, usages));
        // Version 1.0 keeps a subagent's rows in the main file.
        if !role.subagent && self.problems.flag("isSidechain", row.is_sidechain) {
            self.has_inline_agents = true;
            return;
        }
        self.read_place(row);
        match (&*kind, message) {
            (_, Some(message)) => self.read_assistant(row, message, at),
            ("user", _) => self.read_user(row, line, role, at),
            ("system", _) if is(row.subtype, "turn_duration") && self.turn.is_open() => {
                self.turn.advance(Stage::Ended, at)
            }
            ("attachment", _) if self.queued > 0 || !self.background_agents.is_empty() => {
                self.read_attachment(line, at)
            }
            _ => {}
        }
    }

    fn note_birth(&mut self, at: Option<Time>) {
        if self.active_at.is_none() {
            self.born_at = self.born_at.max(at);
        }
    }

    fn read_place(&mut self, row: &Row) {
        let problems = &mut self.problems;
        if let Some(cwd) = problems.text("cwd", row.cwd) {
            let dir = self.dir.get_or_insert_with(|| cwd.to_string());
            if *dir == cwd {
                self.shell_dir = None;
            } else if self.shell_dir.as_deref() != Some(&cwd) {
                self.shell_dir = Some(cwd.into_owned());
            }
        }
        let branch = problems.text("gitBranch", row.git_branch).filter(|branch| branch != "HEAD");
        if let Some(branch) = branch.filter(|branch| self.branch.as_deref() != Some(branch)) {
            self.branch = Some(branch.into_owned());
        }
        if let Some(entrypoint) = problems.text("entrypoint", row.entrypoint) {
            self.scripted = entrypoint.starts_with("sdk");
        }
        if let Some(origin) = problems.value::<Object>("forkedFrom", row.forked_from) {
            self.forked_from = origin.text("sessionId", problems);
        }
    }

    /// Returns the hash that names the message.
    fn read_usage(&mut self, row: &Row, role: Role, usages: &mut Vec<Usage>) -> u64 {
        let id = row.message.as_ref().and_then(|message| message.id).or(row.uuid).or(row.timestamp);
        let message = hash(id);
        let counts = row.message.as_ref().and_then(|message| usage::counts(message.usage, &mut self.problems));
        if let Some(counts) = counts.filter(|counts| *counts != [0; 4]) {
            let names_another = |raw: Raw| raw.is_some() && !is(raw, role.session);
            let copied =
                row.forked_from.is_some() || names_another(row.request_session_id) || names_another(row.session_id);
            match usages.last_mut().filter(|last| last.message == message) {
                Some(last) => last.counts = Usage::largest(last.counts, counts),
                None => usages.push(Usage { message, counts, copied }),
            }
        }
        message
    }

    fn read_assistant(&mut self, row: &Row, id: u64, at: Time) {
        let Some(message) = &row.message else { return };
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
        if let Some(text) = texts.last().filter(|_| failed || !synthetic) {
            self.turn.say(text);
        }
        let mut calls_tool = false;
        for block in row.blocks().iter().filter(|block| is(block.kind, "tool_use")) {
            calls_tool = true;
            let id = self.problems.text("id", block.id).unwrap_or_default();
            let name = self.problems.text("name", block.name).unwrap_or_default();
            let input = block.input.map_or("{}", RawValue::get);
            if name == "TodoWrite" {
                self.todos = Object::parse(input).and_then(|input| tasks::from_todo_write(&input, &mut self.problems));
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

    fn read_user(&mut self, row: &Row, line: &[u8], role: Role, at: Time) {
        self.last_row = hash(row.uuid);
        let mut has_result = false;
        for block in row.blocks().iter().filter(|block| is(block.kind, "tool_result")) {
            has_result = true;
            let tool = self.problems.text("tool_use_id", block.tool_use_id).and_then(|id| self.turn.result(&id, at));
            if matches!(tool.as_deref(), Some("Agent" | "Task")) && self.background_agents.len() < MAX_LISTED {
                self.background_agents.extend(launched_agent(line));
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
                    self.prompted(row, at);
                }
                UserText::Command(command) if self.first_prompt.is_none() => {
                    self.last_command = Some(one_line(&command, DETAIL_CHARS));
                }
                UserText::Interrupt => self.turn.advance(Stage::Interrupted, at),
                UserText::TaskEnded { id, .. } => {
                    self.background_agents.remove(id.unwrap_or_default());
                    self.turn.start(at);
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
        self.turn.start(at);
    }

    /// A prompt or a notification that joined the running turn.
    fn read_attachment(&mut self, line: &[u8], at: Time) {
        let json = String::from_utf8_lossy(line);
        let attachment = Object::parse(&json).unwrap_or_default().object("attachment", &mut self.problems);
        let prompt =
            attachment.raw("prompt").and_then(fields::text).filter(|_| is(attachment.raw("type"), "queued_command"));
        match prompt.as_deref().map(prompt::classify) {
            Some(UserText::TaskEnded { id: Some(id), .. }) => _ = self.background_agents.remove(id),
            Some(UserText::Prompt(_)) => self.prompted_at = Some(at),
            _ => {}
        }
    }

    /// The small records between the messages.
    fn read_record(&mut self, kind: &str, json: &str) {
        let record = Object::parse(json).unwrap_or_default();
        let problems = &mut self.problems;
        let mut title = |name| record.text(name, problems).map(|title| one_line(&title, DETAIL_CHARS));
        match kind {
            "custom-title" => self.custom_title = title("customTitle"),
            "ai-title" => self.ai_title = title("aiTitle").or(self.ai_title.take()),
            "summary" if self.summaries.len() < MAX_LISTED => {
                self.summaries.extend(title("summary").map(|summary| (hash(record.raw("leafUuid")), summary)));
            }
            "summary" => {}
            "pr-link" => self.read_pull_request(&record),
            "worktree-state" => self.read_worktree(&record),
            "relocated" => self.dir = record.text("relocatedCwd", problems).or(self.dir.take()),
            "queue-operation" => {
                self.queued = match record.text("operation", problems).as_deref() {
                    Some("enqueue") => self.queued + 1,
                    Some("dequeue" | "remove") => self.queued.saturating_sub(1),
                    _ => 0,
                };
            }
            "file-history-snapshot" if self.active_at.is_none() => {
                let at = record.object("snapshot", problems).time("timestamp", problems);
                self.note_birth(at);
            }
            "file-history-snapshot" => {}
            _ => problems.note(ProblemKind::UnknownRecord, kind),
        }
        if self.active_at.is_none() {
            let at = record.time("timestamp", &mut self.problems);
            self.note_birth(at);
        }
    }

    fn read_pull_request(&mut self, record: &Object) {
        let problems = &mut self.problems;
        let url = record.text("prUrl", problems).or_else(|| {
            let (repo, number): (String, u64) =
                (record.text("prRepository", problems)?, record.get("prNumber", problems)?);
            Some(format!("https://github.com/{repo}/pull/{number}"))
        });
        match url.as_deref().and_then(pull_request::from_url) {
            Some(link) if self.pull_requests.iter().any(|(known, _)| known.is_same(&link)) => {}
            Some(link) if self.pull_requests.len() < MAX_LISTED => {
                self.pull_requests.push((link, self.active_at.is_none()))
            }
            _ => problems.note(ProblemKind::WrongType, "prUrl"),
        }
    }

    fn read_worktree(&mut self, record: &Object) {
        let problems = &mut self.problems;
        let state = record.object("worktreeSession", problems);
        let entered = state.text("worktreePath", problems).map(|path| EnteredWorktree {
            path,
            branch: state.text("worktreeBranch", problems),
            origin: state.text("originalCwd", problems),
        });
        if let Some(left) = std::mem::replace(&mut self.worktree, entered).filter(|_| self.worktree.is_none()) {
            self.dir = left.origin.or(self.dir.take());
        }
    }
}

fn hash(raw: Raw) -> u64 {
    raw.map_or(0, |raw| xxh3_64(raw.get().as_bytes()))
}

/// The id of the subagent, if this result says that it goes on in the background.
fn launched_agent(line: &[u8]) -> Option<String> {
    let row = row::Row::<&RawValue>::parse(line)?;
    let result = Object::parse(row.tool_use_result?.get())?;
    is(result.raw("status"), "async_launched").then(|| Some(fields::text(result.raw("agentId")?)?.into_owned()))?
}
