//! A card: what it is linked to, what a person chose for it, and what was last known about it.

use std::iter::Sum;
use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::activity::{Activity, Evidence, Phase};
use super::attention::Ending;
use super::{CardId, Column, Reason, Time};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Card {
    pub id: CardId,
    pub machine: String,
    pub created_at: Time,
    pub seq: u64,
    pub links: Links,
    pub choices: Choices,
    pub facts: Facts,
    pub status: Status,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Links {
    /// Oldest first.
    pub sessions: Vec<SessionLink>,
    pub job: Option<String>,
    /// Kept so that a `/clear` is followed even if it happened while andon was not running.
    pub processes: Vec<String>,
    pub project: Option<String>,
    pub worktree: Option<String>,
    pub branch: Option<String>,
    pub terminals: Vec<String>,
    pub pull_requests: Vec<PullRequest>,
    /// The tmux session in which the card is being launched, until Claude Code shows up there.
    pub launching_in: Option<String>,
    /// Cards that were merged into this one. Their ids still find it.
    pub former_ids: Vec<CardId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionLink {
    pub id: String,
    pub bond: Bond,
    /// Remembered, so that the total stands when Claude Code deletes the transcript.
    pub tokens: Tokens,
}

/// Why a session is on a card. Only `Certain` survives the news that the session is a fork.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bond {
    Certain,
    /// It took over the process or the job of an earlier session.
    Succession,
    /// It shares the card's worktree.
    Place,
}

/// What cannot be read again from anywhere.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    pub name: Option<String>,
    /// `None` follows the pin in Claude Code.
    pub pin: Option<bool>,
    pub placement: Option<Placement>,
    pub unread: bool,
    /// The last ending that was counted as news.
    pub ending: Option<Ending>,
}

/// A move by hand. It holds until the work goes on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub column: Column,
    pub at: Time,
    /// Made while the card's files had not been read yet, so what was known then may have been old.
    pub blind: bool,
}

/// Read from the evidence. Stored only so that a card shows before its files answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub title: String,
    pub first_prompt: Option<Arc<str>>,
    pub activity: Activity,
    pub live: bool,
    pub mounted: bool,
    pub scripted: bool,
    pub pinned_in_claude: bool,
    pub tempo: Option<Tempo>,
    pub queued: u32,
    pub tokens: Tokens,
    pub tasks: Option<TaskProgress>,
    pub subagents_running: u32,
    pub model: Option<String>,
    pub forked_from: Option<String>,
    /// When the newest process that was seen alive on it started.
    pub last_run_at: Option<Time>,
    pub turn_started_at: Option<Time>,
    pub prompted_at: Option<Time>,
    pub updated_at: Time,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub column: Column,
    pub reason: Option<Reason>,
    pub by_hand: bool,
    pub evidence: Evidence,
    pub since: Time,
    /// When the passing of time alone may move the card.
    pub review_at: Option<Time>,
}

impl Card {
    pub fn title(&self) -> &str {
        self.choices.name.as_deref().unwrap_or(&self.facts.title)
    }

    pub fn pinned(&self) -> bool {
        self.choices.pin.unwrap_or(self.facts.pinned_in_claude)
    }

    pub fn is_blocked(&self) -> bool {
        self.facts.live && matches!(self.facts.activity.phase, Phase::Blocked(_))
    }

    pub fn is_unread(&self) -> bool {
        self.choices.unread && self.status.column != Column::Archive && self.facts.activity.phase != Phase::Working
    }

    pub fn needs_you(&self) -> bool {
        self.is_blocked() || self.is_unread()
    }

    /// A person would miss it if it vanished.
    pub(super) fn is_cherished(&self) -> bool {
        self.choices.name.is_some() || self.choices.pin == Some(true)
    }

    /// It stands for a worktree and nothing else.
    pub(super) fn is_orphan_worktree(&self) -> bool {
        let links = &self.links;
        links.worktree.is_some() && links.sessions.is_empty() && links.job.is_none() && links.launching_in.is_none()
    }
}

impl Links {
    pub fn session_ids(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.sessions.iter().map(|link| link.id.as_str())
    }

    /// When the last of its pull requests was merged or closed, if all of them were.
    pub(super) fn pull_requests_finished_at(&self) -> Option<Time> {
        let finished = |pr: &PullRequest| matches!(pr.state, PullRequestState::Merged | PullRequestState::Closed);
        let last = self.pull_requests.iter().map(|pr| pr.finished_at.unwrap_or_default()).max();
        last.filter(|_| self.pull_requests.iter().all(finished))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PullRequest {
    /// `owner/name`.
    pub repo: String,
    pub number: u64,
    pub state: PullRequestState,
    pub url: String,
    /// When it was merged or closed.
    #[schema(required)]
    pub finished_at: Option<Time>,
}

impl PullRequest {
    pub fn is_same(&self, other: &Self) -> bool {
        self.number == other.number && self.repo.eq_ignore_ascii_case(&other.repo)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PullRequestState {
    Unknown,
    Open,
    Merged,
    Closed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tempo {
    Active,
    Blocked,
    Idle,
}

impl Tempo {
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Blocked => "blocked",
            Self::Idle => "idle",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TaskProgress {
    pub done: u32,
    pub total: u32,
    /// The task that is in progress.
    #[schema(required)]
    pub current: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub cache_write: u64,
    pub cache_read: u64,
}

impl Tokens {
    pub fn total(self) -> u64 {
        self.input + self.output + self.cache_write + self.cache_read
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.output += other.output;
        self.cache_write += other.cache_write;
        self.cache_read += other.cache_read;
    }
}

impl Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        all.for_each(|tokens| total += tokens);
        total
    }
}
