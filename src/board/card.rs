//! A card: what it is linked to, what a person chose for it, and what was last known about it.

use std::iter::Sum;
use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::activity::{Activity, Evidence, Phase};
use super::ask::Ask;
use super::attention::Ending;
use super::github::{IssueTie, News, Origin, PullRequest};
use super::links::Links;
use super::observed::Held;
use super::queue::Queue;
use super::remote::SyncStatus;
use super::seat::Seat;
use super::usage::Context;
use super::{CardId, Column, Goal, LaunchStage, Operation, Reason, Setback, Task, Time, Titled};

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
    /// None of these is stored.
    pub operation: Option<Operation>,
    pub diff: Option<DiffSize>,
    pub sync: Option<Box<SyncStatus>>,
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
    /// Kept after the launch, for the flags of a resume.
    pub task: Option<Task>,
    /// Its place in Backlog.
    pub order: Option<i64>,
    pub queue: Queue,
    /// Why the last launch failed.
    pub launch_error: Option<Setback>,
    pub launch_failed_at: Option<Time>,
    /// No notification is sent for it.
    pub muted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issue_tie: Option<Box<IssueTie>>,
    /// Pull requests that a person took off the card.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dismissed: Vec<PullRequest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub news: Option<Box<News>>,
    /// Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_titles: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title_by_model: Option<Box<Titled>>,
}

impl Choices {
    pub(super) fn has_dismissed(&self, pull_request: &PullRequest) -> bool {
        self.dismissed.iter().any(|dismissed| dismissed.is_same(pull_request))
    }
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
    /// A person gave it that title in Claude Code.
    pub named: bool,
    /// A person or a model worded that title. Any other was cut from a prompt.
    pub has_own_words: bool,
    /// Empty until the subject changes. Then the first title, and one for each change.
    #[serde(skip_serializing_if = "<[Titled]>::is_empty")]
    pub subjects: Box<[Titled]>,
    pub first_prompt: Option<Arc<str>>,
    pub activity: Activity,
    pub live: bool,
    pub mounted: bool,
    pub scripted: bool,
    /// One of its sessions lives on from a kept copy.
    pub kept: bool,
    pub pinned_in_claude: bool,
    pub tempo: Option<Tempo>,
    pub queued: u32,
    pub tokens: Tokens,
    pub context: Option<Context>,
    pub tasks: Option<TaskProgress>,
    pub subagents_running: u32,
    pub model: Option<String>,
    pub forked_from: Option<String>,
    pub goal: Option<Goal>,
    pub seat: Seat,
    /// Not stored: they are large, and last only as long as their hooks.
    #[serde(skip)]
    pub asks: Vec<Held>,
    /// Its live process has run andon's hooks.
    pub has_hooks: bool,
    /// When the newest process that was seen alive on it started.
    pub last_run_at: Option<Time>,
    /// When its first transcript was begun.
    pub began_at: Option<Time>,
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
    /// A person or a model wrote it, so it is no piece of a prompt.
    pub fn has_worded_title(&self) -> bool {
        self.choices.name.is_some() || self.links.issue.is_some() || self.facts.has_own_words
    }

    pub fn title(&self) -> &str {
        let of_issue = self.links.issue.as_ref().map(|issue| &issue.title);
        self.choices.name.as_ref().or(of_issue).unwrap_or(&self.facts.title)
    }

    /// Every title that it has or had, the present one first.
    pub fn all_titles(&self) -> Vec<&str> {
        let former = self.choices.former_titles.iter().rev().map(String::as_str);
        std::iter::once(self.title()).chain(former.filter(|title| *title != self.title())).collect()
    }

    pub fn pinned(&self) -> bool {
        self.choices.pin.unwrap_or(self.facts.pinned_in_claude)
    }

    /// In whichever column a person has put it.
    pub fn is_working(&self) -> bool {
        self.facts.activity.phase == Phase::Working
    }

    pub fn is_blocked(&self) -> bool {
        self.facts.live && matches!(self.facts.activity.phase, Phase::Blocked(_))
    }

    /// Those that are open, oldest first.
    pub fn asks(&self) -> Vec<Ask> {
        let own =
            |held: &Held| Ask { card_id: self.id.clone(), expires_at: held.hidden_until, ..Ask::clone(&held.ask) };
        self.facts.asks.iter().map(own).collect()
    }

    pub fn has_crashed(&self) -> bool {
        self.facts.activity.phase == Phase::Wrong(Reason::Crashed)
    }

    pub fn is_unread(&self) -> bool {
        self.choices.unread && self.status.column != Column::Archive && self.facts.activity.phase != Phase::Working
    }

    pub fn needs_you(&self) -> bool {
        self.is_blocked() || self.is_unread()
    }

    /// A launch counts too.
    pub fn current_operation(&self) -> Option<Operation> {
        let launch = self.links.launch.as_ref();
        self.operation.or(launch.map(|launch| if launch.is_first { Operation::Starting } else { Operation::Resuming }))
    }

    /// Lower is higher up in Backlog. A new card is on top.
    pub fn order(&self) -> i64 {
        self.choices.order.unwrap_or(-self.created_at.millis())
    }

    /// Nothing has run on it yet.
    pub fn is_planned(&self) -> bool {
        let links = &self.links;
        links.sessions.is_empty() && links.job.is_none() && links.launch.is_none() && links.project.is_some()
    }

    /// A fork that has had no prompt of its own.
    pub fn is_fresh_fork(&self) -> bool {
        self.facts.activity.phase == Phase::NotStarted && self.facts.seat.resumable.is_some()
    }

    /// It was started, and its process ended before any prompt, so there is nothing to resume.
    pub fn ended_unprompted(&self) -> bool {
        let (facts, task) = (&self.facts, self.choices.task.as_ref());
        let is_empty = !facts.live && facts.seat.resumable.is_none() && facts.turn_started_at.is_none();
        let is_over = matches!(facts.activity.phase, Phase::Closed | Phase::Wrong(_));
        let job_did_nothing = self.links.job.is_some() && is_over && facts.tokens.total() == 0;
        is_empty && task.is_some_and(|task| task.is_blank() || self.has_crashed() || job_did_nothing)
    }

    /// The folder that its work is in.
    pub fn dir(&self) -> Option<&str> {
        let links = &self.links;
        [&links.worktree, &self.facts.seat.dir, &links.start_dir, &links.project].into_iter().find_map(Option::as_deref)
    }

    /// Wherever any of its work lies.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let links = &self.links;
        links
            .project
            .iter()
            .chain(&links.start_dir)
            .chain(&links.combined_folders)
            .map(String::as_str)
            .chain(self.dir())
    }

    /// It is being launched as a job, whose id is not known yet.
    pub(super) fn awaits_job(&self) -> bool {
        let launch = self.links.launch.as_ref().filter(|launch| launch.stage == LaunchStage::Starting);
        launch.is_some_and(|launch| launch.session.is_none()) && self.links.job.is_none()
    }

    /// A person would miss it if it vanished.
    pub(super) fn is_cherished(&self) -> bool {
        let choices = &self.choices;
        choices.name.is_some()
            || choices.pin == Some(true)
            || choices.task.is_some()
            || !choices.queue.prompts.is_empty()
            || self.links.pull_requests.iter().any(|pr| pr.origin == Origin::Person)
    }

    /// It stands for a worktree and nothing else.
    pub(super) fn is_orphan_worktree(&self) -> bool {
        let links = &self.links;
        let is_bare = links.sessions.is_empty() && links.job.is_none() && links.launch.is_none();
        links.worktree.is_some() && is_bare && self.choices.task.is_none()
    }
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
pub struct DiffSize {
    pub files: u64,
    pub added: u64,
    pub removed: u64,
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
        [self.input, self.output, self.cache_write, self.cache_read].into_iter().fold(0, u64::saturating_add)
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
