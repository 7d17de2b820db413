//! What readers saw on one machine, in the board's own words. Nothing here names a file or a field of Claude Code.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ask::Ask;
use super::subject::Subject;
use super::usage::{Context, Spending};
use super::{Goal, PullRequest, Reason, TaskProgress, Tempo, Time, Tokens};

/// What changed since the last observation. What it leaves out stays as it was, so a failed listing clears nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Observation {
    pub sessions: Delta<Session>,
    pub processes: Delta<Process>,
    pub jobs: Delta<Job>,
    pub panes: Delta<Pane>,
    pub hooks: Delta<Hooked>,
    /// Folders that were found to be inside a repository.
    pub locations: Vec<(String, Location)>,
    /// For each repository, all of its linked worktrees.
    pub worktrees: Vec<(String, Vec<Worktree>)>,
    /// Every transcript has now been read, so one that was never reported does not exist.
    pub complete: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Delta<T> {
    pub changed: Vec<T>,
    pub gone: Vec<String>,
}

impl<T> Default for Delta<T> {
    fn default() -> Self {
        Self { changed: Vec::new(), gone: Vec::new() }
    }
}

impl<T: Clone + PartialEq> Delta<T> {
    pub fn between(old: &BTreeMap<String, T>, new: &BTreeMap<String, T>) -> Self {
        Self {
            changed: new
                .iter()
                .filter(|(key, value)| old.get(*key) != Some(value))
                .map(|(_, value)| value.clone())
                .collect(),
            gone: old.keys().filter(|key| !new.contains_key(*key)).cloned().collect(),
        }
    }
}

/// A transcript, together with those of its subagents.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Session {
    pub id: String,
    pub started_at: Option<Time>,
    pub active_at: Option<Time>,
    /// The folder that it was started in, or moved to on purpose.
    pub dir: Option<String>,
    /// Where its shell is now, if that is somewhere else.
    pub shell_dir: Option<String>,
    /// Without `dir`: the folder's path with every symbol turned into a dash.
    pub dashed_dir: Option<String>,
    pub branch: Option<String>,
    /// The last few that it was on before, but for `main` and its like.
    pub earlier_branches: Vec<String>,
    pub worktree: Option<Box<EnteredWorktree>>,
    /// The last worktree that it entered and then left.
    pub left_worktree: Option<String>,
    /// Its process wrote a closing record after the last message.
    pub signed_off: bool,
    /// Only ever run by a script, with no person at a terminal.
    pub scripted: bool,
    /// It ran as a job, and was later continued in a terminal.
    pub left_background: bool,
    /// The session whose messages it copied.
    pub forked_from: Option<String>,
    pub custom_title: Option<String>,
    /// A custom title that no person gave: andon carried it over to a fork or a checkpoint.
    pub carried_title: Option<String>,
    pub ai_title: Option<String>,
    pub summary: Option<String>,
    /// What it turned to after its first subject, oldest first.
    pub subjects: Box<[Subject]>,
    pub first_prompt: Option<Arc<str>>,
    /// The slash command that started the work, if no prompt did.
    pub first_command: Option<String>,
    pub prompted_at: Option<Time>,
    /// As `prompted_at`, but a prompt counts as soon as it enters Claude Code's own queue.
    pub heard_at: Option<Time>,
    pub goal: Option<Box<Goal>>,
    /// It has no transcript, and was put together from hooks.
    pub only_in_hooks: bool,
    /// Its transcript is gone, and it is read from a kept copy.
    pub kept: bool,
    /// `None` until there is a conversation.
    pub turn: Option<Turn>,
    pub queued: u32,
    /// Those whose transcripts have not ended.
    pub subagents: Vec<RunningSubagent>,
    pub pull_requests: Vec<PullRequest>,
    pub tokens: Tokens,
    pub spending: Spending,
    pub context: Option<Context>,
    pub model: Option<String>,
    pub tasks: Option<TaskProgress>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EnteredWorktree {
    pub path: String,
    pub branch: Option<String>,
    /// The folder that the session came from.
    pub origin: Option<String>,
}

/// The latest turn of a conversation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub stage: Stage,
    pub started_at: Time,
    /// When it last made progress.
    pub at: Time,
    /// The oldest call that has no result.
    pub tool: Option<Box<Tool>>,
    /// The last thing that Claude said in it, or the error that ended it.
    pub said: Option<Arc<str>>,
    pub ends_in_question: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    Running,
    /// Its last row is text that does not say whether more follows.
    Replied,
    Ended,
    Interrupted,
    Failed(Reason),
}

impl Stage {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Running | Self::Replied)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub id: String,
    /// Such as `Bash: cargo test`.
    pub label: String,
    /// Set for tools that can only finish when a person answers.
    pub asks: Option<Reason>,
    pub at: Time,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RunningSubagent {
    pub background: bool,
    pub at: Time,
    pub tool: Option<Tool>,
}

/// A Claude Code process that announced itself. Its announcement may outlive it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Process {
    /// The pid and start time, which no other process shares.
    pub key: String,
    /// 0 for one that only hooks tell of.
    pub pid: u32,
    pub session: String,
    pub alive: bool,
    pub dir: Option<String>,
    /// Only a name that a person gave.
    pub name: Option<String>,
    pub background: bool,
    pub scripted: bool,
    pub status: Option<ProcessStatus>,
    /// Older versions say `Busy` at a dialog.
    pub reports_dialogs: bool,
    /// The tmux pane that it names itself.
    pub terminal: Option<String>,
    pub started_at: Time,
    pub status_at: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProcessStatus {
    Busy,
    Idle,
    Permission,
    Question,
    /// A menu or dialog of some other kind is open.
    Dialog,
}

/// The tmux pane that a process runs in.
#[derive(Debug, Clone, PartialEq)]
pub struct Pane {
    pub process: String,
    /// `session:window.pane`, or `None` if tmux answered and has no such pane.
    pub terminal: Option<String>,
    /// The tool call for which its screen shows a permission dialog.
    pub dialog_for: Option<String>,
    /// The time of the last ask that the process was seen to have got past.
    pub answered: Option<Time>,
}

/// What hooks said about one session.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hooked {
    pub session: String,
    /// The time of the last event.
    pub at: Time,
    /// The newest call that has not ended.
    pub tool: Option<Tool>,
    /// The call that opened a dialog, dated by the dialog.
    pub ask: Option<Tool>,
    pub subagent_asks: bool,
    /// The asks whose hooks wait, oldest first.
    pub held: Vec<Held>,
    /// When a hook last gave an answer.
    pub answered_at: Option<Time>,
    pub subagents: u32,
    /// The session that `/clear` ended to make this one.
    pub cleared_from: Option<String>,
    /// For a session that no file tells of.
    pub stand_in: Option<Box<Session>>,
}

/// An ask whose hook waits. It does not know its card.
#[derive(Debug, Clone, PartialEq)]
pub struct Held {
    pub ask: Arc<Ask>,
    pub pid: u32,
    /// Set if the terminal shows no dialog until then.
    pub hidden_until: Option<Time>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: String,
    /// The terminal session that was sent to the background, if any, and then the job's first session.
    pub first_sessions: Vec<String>,
    /// The session that it is on now.
    pub session: Option<String>,
    /// `None` if it is missing, or not one that we know.
    pub state: Option<JobState>,
    pub tempo: Option<Tempo>,
    /// What it needs while its tempo is blocked.
    pub needs: Option<(Reason, String)>,
    pub detail: Option<String>,
    pub queued: u32,
    pub name: Option<String>,
    /// Claude Code made the name up.
    pub named_itself: bool,
    pub intent: Option<Arc<str>>,
    pub dir: Option<String>,
    pub worktree: Option<EnteredWorktree>,
    pub pull_requests: Vec<PullRequest>,
    pub pinned: bool,
    pub worker: Worker,
    pub created_at: Time,
    pub updated_at: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum JobState {
    Pending,
    Working,
    Blocked,
    Done,
    Failed,
    Stopped,
    Crashed,
}

/// What the daemon's roster says about a job's process.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Worker {
    Alive,
    Dead,
    Unlisted,
    /// There is no roster, or its processes cannot be asked.
    #[default]
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Location {
    /// The main checkout.
    pub repository: String,
    /// Set if the folder is in a linked worktree.
    pub worktree: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Worktree {
    pub path: String,
    pub branch: Option<String>,
    /// When its HEAD last moved.
    pub active_at: Time,
}
