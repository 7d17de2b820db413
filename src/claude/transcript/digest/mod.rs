//! What a board needs from a transcript, folded up one row at a time in bounded space.

mod messages;
mod records;
mod subjects;
mod tokens;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::row::{Row, is};
use super::turn::TurnTracker;
use super::usage::Usage;
use crate::board::observed::{EnteredWorktree, Stage};
use crate::board::subject::Subjects;
use crate::board::usage::Context;
use crate::board::{Goal, PullRequest, TaskProgress, Time};
use crate::claude::fields::{self, Object, Raw};
use crate::claude::problems::{ProblemKind, Problems};

/// Records that hold nothing for a card. `progress` can wrap a copy of a subagent's message, which must not count twice.
const IGNORED_RECORDS: &str = "progress agent-name agent-color agent-setting last-prompt permission-mode mode tag \
    api-request api-request-shape api-request-blob api-request-route call-started declined-call tools-used \
    file-history-delta atis-latch content-replacement";

const MAX_EARLIER_BRANCHES: usize = 10;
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
    pub earlier_branches: Vec<String>,
    pub worktree: Option<Box<EnteredWorktree>>,
    pub left_worktree: Option<String>,
    pub signed_off: bool,
    pub scripted: Option<bool>,
    pub has_inline_agents: bool,
    was_background: bool,
    pub left_background: bool,
    pub forked_from: Option<String>,
    pub custom_title: Option<String>,
    pub carried_title: Option<String>,
    pub ai_title: Option<String>,
    pub subjects: Option<Box<Subjects>>,
    /// Each with a hash of the row that it sums up to, which may be in another file.
    pub summaries: Vec<(u64, String)>,
    pub last_row: u64,
    pub first_prompt: Option<Arc<str>>,
    pub first_command: Option<String>,
    last_command: Option<String>,
    pub prompted_at: Option<Time>,
    /// When a person last typed a command, or something that Claude Code queued.
    pub typed_at: Option<Time>,
    pub goal: Option<Box<Goal>>,
    pub turn: TurnTracker,
    pub queued: u32,
    /// Launched in the background, and not reported as ended.
    pub background_agents: BTreeSet<String>,
    /// Each with whether it was there before the first message, as a fork's inherited ones are.
    pub pull_requests: Vec<(PullRequest, bool)>,
    pub model: Option<String>,
    pub context: Option<Context>,
    compacted_at: Option<Time>,
    pub todos: Option<TaskProgress>,
    pub problems: Problems,
}

impl Digest {
    /// Returns false, having changed nothing, if the line is not a JSON object.
    pub fn read(&mut self, line: &[u8], role: Role, usages: &mut Vec<Usage>) -> bool {
        let line = fields::utf8(line);
        let Some(row) = Row::parse(&line) else { return false };
        if matches!(line, Cow::Owned(_)) {
            self.problems.note(ProblemKind::DamagedLine, "not UTF-8");
        }
        row.misshapen.iter().for_each(|name| self.problems.note(ProblemKind::WrongType, name));
        self.read_row(&row, &line, role, usages);
        true
    }

    fn read_row(&mut self, row: &Row, line: &str, role: Role, usages: &mut Vec<Usage>) {
        let kind = self.problems.text("type", row.kind).unwrap_or_default();
        match &*kind {
            "user" | "assistant" | "system" | "attachment" => {}
            "progress" => return,
            _ if IGNORED_RECORDS.split_whitespace().any(|ignored| ignored == kind) => return,
            _ => return self.read_record(&kind, line),
        }
        let stamped = self.problems.time("timestamp", row.timestamp);
        let at = stamped.or(self.active_at).unwrap_or_default();
        self.note_birth(stamped);
        self.active_at = self.active_at.max(stamped);

        let message = (kind == "assistant").then(|| self.read_usage(row, role, at, usages));
        // Version 1.0 keeps a subagent's rows in the main file.
        if !role.subagent && self.problems.flag("isSidechain", row.is_sidechain) {
            self.has_inline_agents = true;
            return;
        }
        self.read_place(row);
        self.signed_off &= row.message.is_none();
        match (&*kind, message) {
            (_, Some(message)) => self.read_assistant(row, message, role, at),
            ("user", _) => self.read_user(row, role, at),
            ("system", _) if is(row.subtype, "turn_duration") && self.turn.is_open() => {
                self.turn.advance(Stage::Ended, at)
            }
            ("system", _) if is(row.subtype, "local_command") => self.typed_at = self.typed_at.max(stamped),
            ("system", _) if is(row.subtype, "compact_boundary") => self.read_compaction(line, at),
            ("attachment", _) => self.read_attachment(row.attachment, at),
            _ => {}
        }
    }

    /// Leaves only what tells a fork's own work from its copies, and whose summary is whose.
    pub fn forget_text(&mut self) {
        let Self { born_at, active_at, forked_from, pull_requests, last_row, .. } = std::mem::take(self);
        *self = Self { born_at, active_at, forked_from, pull_requests, last_row, ..Self::default() };
    }

    fn note_birth(&mut self, at: Option<Time>) {
        if self.active_at.is_none() {
            self.born_at = self.born_at.max(at);
        }
    }

    fn read_place(&mut self, row: &Row) {
        let problems = &mut self.problems;
        if let Some(cwd) = problems.name("cwd", row.cwd) {
            let dir = self.dir.get_or_insert_with(|| cwd.to_string());
            if *dir == cwd {
                self.shell_dir = None;
            } else if self.shell_dir.as_deref() != Some(&cwd) {
                self.shell_dir = Some(cwd.into_owned());
            }
        }
        let branch = problems.name("gitBranch", row.git_branch).filter(|branch| branch != "HEAD");
        if let Some(branch) = branch.filter(|branch| self.branch.as_deref() != Some(branch)) {
            self.earlier_branches.retain(|earlier| *earlier != branch);
            let left = self.branch.replace(branch.into_owned());
            self.earlier_branches.extend(left.filter(|left| !crate::board::is_trunk(left)));
            self.earlier_branches.drain(..self.earlier_branches.len().saturating_sub(MAX_EARLIER_BRANCHES));
        }
        if let Some(entrypoint) = problems.text("entrypoint", row.entrypoint) {
            self.scripted = Some(self.scripted.unwrap_or(true) && entrypoint.starts_with("sdk"));
        }
        if let Some(origin) = problems.value::<Object>("forkedFrom", row.forked_from) {
            self.forked_from = origin.text("sessionId", problems);
        }
    }
}

fn hash(raw: Raw) -> u64 {
    raw.map_or(0, |raw| xxh3_64(raw.get().as_bytes()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Digest, Role};
    use crate::board::Time;

    #[test]
    fn commands_and_queued_prompts_are_typed_and_notifications_are_not() {
        let queued = |content| json!({"type": "queue-operation", "operation": "enqueue", "content": content});
        let rows = [
            (queued("Also this"), true),
            (queued("<task-notification><task-id>a</task-id></task-notification>"), false),
            (json!({"type": "queue-operation", "operation": "dequeue"}), false),
            (json!({"type": "user", "message": {"content": "<command-name>/compact</command-name>"}}), true),
            (json!({"type": "system", "subtype": "local_command"}), true),
        ];
        for (mut row, is_typed) in rows {
            row["timestamp"] = 5.into();
            let mut digest = Digest::default();
            digest.read(row.to_string().as_bytes(), Role { session: "s", subagent: false }, &mut Vec::new());
            assert_eq!(digest.typed_at, is_typed.then_some(Time::from_millis(5)), "{row}");
        }
    }
}
