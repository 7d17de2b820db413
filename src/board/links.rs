//! What a card is tied to: sessions, a job, a worktree, terminals, pull requests and an issue.

use serde::{Deserialize, Serialize};

use super::github::{Issue, PullRequest, PullRequestState};
use super::launch::Launch;
use super::lineage::Checkpoint;
use super::observed::Process;
use super::usage::Spending;
use super::{CardId, Time, Tokens};

const MAX_STOPPED: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Links {
    /// Shelved ones first, and then oldest first.
    pub sessions: Vec<SessionLink>,
    pub job: Option<String>,
    /// Kept so that a `/clear` is followed even if it happened while andon was not running.
    pub processes: Vec<String>,
    /// The last few processes that andon told to end.
    pub stopped: Vec<Stopped>,
    pub project: Option<String>,
    pub worktree: Option<String>,
    pub branch: Option<String>,
    /// Other branches that its sessions have worked on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_branches: Vec<String>,
    /// Those that andon named after a title which was cut from a prompt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prompt_branches: Vec<String>,
    /// Where the cards were that a person combined into this one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub combined_folders: Vec<String>,
    pub terminals: Vec<String>,
    pub pull_requests: Vec<PullRequest>,
    pub issue: Option<Box<Issue>>,
    /// The keys and addresses of further issues, whose cards were merged into this one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_issues: Vec<String>,
    /// Where a task starts, if that is not the project's own folder.
    pub start_dir: Option<String>,
    /// The worktree that was made or chosen for it. It counts wherever the sessions name none.
    pub given_worktree: Option<String>,
    /// The branch or commit that its worktree began from.
    pub base: Option<String>,
    pub launch: Option<Launch>,
    /// Its folder and that on its remote, as of its last launch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pair: Option<u64>,
    /// andon opened tmux sessions for it, which may still exist.
    pub has_had_terminals: bool,
    /// Newest last.
    pub checkpoints: Vec<Checkpoint>,
    /// Cards that were merged into this one. Their ids still find it.
    pub former_ids: Vec<CardId>,
    /// The cards of files that became this one. None is imported twice.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub imported: Vec<CardId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stopped {
    pub process: String,
    pub has_exited: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionLink {
    pub id: String,
    pub bond: Bond,
    /// Remembered, so that the total stands when Claude Code deletes the transcript.
    pub tokens: Tokens,
    /// The same tokens, by model and time.
    #[serde(default, skip_serializing_if = "Spending::is_empty")]
    pub spending: Spending,
    /// When andon wrote its transcript, for a fork or a checkpoint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_at: Option<Time>,
    /// When a checkpoint set it aside. It then adds only its tokens and pull requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shelved_at: Option<Time>,
}

impl SessionLink {
    pub(super) fn new(id: &str, bond: Bond) -> Self {
        let (tokens, spending) = Default::default();
        Self { id: id.to_owned(), bond, tokens, spending, made_at: None, shelved_at: None }
    }
}

/// Why a session is on a card. Only the first two survive the news that the session is a fork.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bond {
    /// A person decided, so not even a job moves it.
    ByHand,
    Certain,
    /// It took over the process or the job of an earlier session.
    Succession,
    /// It shares the card's worktree.
    Place,
}

impl Links {
    pub(super) fn note_stop(&mut self, stop: Stopped) {
        self.stopped.retain(|known| known.process != stop.process);
        self.stopped.insert(0, stop);
        self.stopped.truncate(MAX_STOPPED);
    }

    /// Such a process may leave a session file that says busy, and a scan may tell of it late. Neither means anything.
    pub(super) fn has_stopped(&self, process: &Process) -> bool {
        self.stopped.iter().any(|stop| stop.process == process.key && (stop.has_exited || !process.alive))
    }

    pub fn session_ids(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.sessions.iter().map(|link| link.id.as_str())
    }

    pub fn active_sessions(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.sessions.iter().filter(|link| link.shelved_at.is_none()).map(|link| link.id.as_str())
    }

    /// When the last of its pull requests was merged or closed, if all of them were.
    pub(super) fn pull_requests_finished_at(&self) -> Option<Time> {
        let finished = |pr: &PullRequest| matches!(pr.state, PullRequestState::Merged | PullRequestState::Closed);
        let last = self.pull_requests.iter().map(|pr| pr.finished_at.unwrap_or_default()).max();
        last.filter(|_| self.pull_requests.iter().all(finished))
    }
}
