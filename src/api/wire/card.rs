//! A card as scripts and the page see it. Fields may be added here, and never changed or removed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::remotes::CardRemote;
use super::team::TeamFacts;
use crate::board::ask::Ask;
use crate::board::github::Issue;
use crate::board::usage::{ContextUse, Cost};
use crate::board::{
    self, CardAction, CardId, Column, DiffSize, Evidence, Goal, Operation, PullRequest, QueuedPrompt, Reason, Setback,
    Settings, Task, TaskProgress, Tempo, Time, Tokens, Unavailable, WorkOutcome, queue,
};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Card {
    pub id: CardId,
    /// One line of plain text.
    pub title: String,
    pub column: Column,
    /// Why it waits. Null outside Waiting.
    #[schema(required)]
    pub reason: Option<Reason>,
    /// One line for now: the running tool, the question, the error, or the last thing said.
    #[schema(required)]
    pub detail: Option<String>,
    pub pinned: bool,
    /// `local`, or the name of a source.
    pub machine: String,
    /// The main repository, also for a session in a worktree. Outside git, the folder it started in.
    #[schema(required)]
    pub project: Option<String>,
    #[schema(required)]
    pub branch: Option<String>,
    #[schema(required)]
    pub worktree: Option<String>,
    pub unread: bool,
    /// Claude Code's own word for the pace of a job or a live session.
    #[schema(required)]
    pub tempo: Option<Tempo>,
    /// Prompts that wait in Claude Code's own queue.
    pub queued: u32,
    /// Oldest first.
    pub session_ids: Vec<String>,
    #[schema(required)]
    pub job_id: Option<String>,
    #[schema(required, value_type = Option<String>)]
    pub first_prompt: Option<Arc<str>>,
    pub pull_requests: Vec<PullRequest>,
    /// The GitHub issue that it was made for.
    #[schema(required)]
    pub issue: Option<Issue>,
    /// Subagents included.
    pub tokens: Tokens,
    /// An estimate for those tokens.
    pub cost: Cost,
    /// Null before the first request.
    #[schema(required)]
    pub context: Option<ContextUse>,
    /// When the work was last active.
    pub updated_at: Time,
    pub created_at: Time,
    /// When it came to this column, for this reason.
    pub since: Time,
    /// It is stopped at a permission, question, plan, gate or trust dialog.
    pub blocked: bool,
    /// Blocked or unread. Only these count in badges.
    pub needs_you: bool,
    /// How its work came to rest. Null before it starts, and while it goes on without a person.
    #[schema(required)]
    pub outcome: Option<WorkOutcome>,
    pub live: bool,
    /// It comes from another machine's folder, whose files are believed. Show their age.
    pub mounted: bool,
    /// Claude Code has deleted a transcript of it, which lives on in andon's copy. Resume restores it.
    #[serde(default)]
    #[schema(required)]
    pub kept: bool,
    /// A person put it in this column.
    pub moved_by_hand: bool,
    /// The title was given in andon.
    pub renamed: bool,
    /// Why the card is where it is.
    pub evidence: Evidence,
    /// What the evidence cannot tell.
    #[schema(required)]
    pub caveat: Option<String>,
    #[schema(required)]
    pub tasks: Option<TaskProgress>,
    pub subagents_running: u32,
    /// tmux panes, as `session:window.pane`.
    pub terminals: Vec<String>,
    #[schema(required)]
    pub model: Option<String>,
    /// The session that this one was forked from.
    #[schema(required)]
    pub forked_from: Option<String>,
    /// It was taken back to an earlier turn, and has had no prompt since.
    #[serde(default)]
    pub at_checkpoint: bool,
    /// What may be done to it now. Clients draw their controls from this list.
    pub actions: Vec<CardAction>,
    /// Actions that would fit the card, each with what stands in its way.
    pub unavailable: Vec<Unavailable>,
    /// What andon is doing to it now.
    #[schema(required)]
    pub operation: Option<Operation>,
    /// What a person wrote down for it. Null for a session that was started elsewhere.
    #[schema(required)]
    pub task: Option<Task>,
    /// Backlog is sorted by this, lowest first.
    pub order: i64,
    /// Prompts that wait in andon.
    pub queue: Queue,
    #[schema(required)]
    pub goal: Option<Goal>,
    /// Why its last start or resume failed.
    #[schema(required)]
    pub launch_error: Option<Setback>,
    /// The size of its changes, if a server has measured them.
    #[schema(required)]
    pub diff: Option<DiffSize>,
    /// The name given to its project, or else the folder's.
    #[schema(required)]
    pub project_name: Option<String>,
    /// Its project is hidden.
    pub hidden: bool,
    /// The columns that `move` accepts now.
    pub move_targets: Vec<Column>,
    /// What can be answered from here, oldest first. A blocked card has none if its session lacks the hooks.
    pub asks: Vec<Ask>,
    /// No notification is sent for it.
    pub muted: bool,
    /// The number of the last change to this card. A higher number is newer.
    pub seq: u64,
    /// Where its shell commands run, if not on its own machine.
    #[serde(default)]
    #[schema(required, value_type = Option<CardRemote>)]
    pub remote: Option<Box<CardRemote>>,
    /// Only on a hub.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<TeamFacts>)]
    pub team: Option<Box<TeamFacts>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Queue {
    /// In the order in which they will go out.
    pub prompts: Vec<QueuedPrompt>,
    /// Why it stands still until a person resumes it.
    #[schema(required)]
    pub paused: Option<String>,
    /// What the next prompt waits for.
    #[schema(required)]
    pub waiting: Option<String>,
}

impl Card {
    pub fn new(card: &board::Card, settings: &Settings) -> Self {
        let (actions, unavailable) = board::controls(card, settings);
        let look = settings.look_of(card);
        let folder = || Some(board::text::folder_name(card.links.project.as_ref()?).to_owned());
        let (facts, status) = (&card.facts, &card.status);
        Self {
            id: card.id.clone(),
            title: card.title().to_owned(),
            column: status.column,
            reason: status.reason,
            detail: facts.activity.detail.clone(),
            pinned: card.pinned(),
            machine: card.machine.clone(),
            project: card.links.project.clone(),
            branch: card.links.branch.clone(),
            worktree: card.links.worktree.clone(),
            unread: card.is_unread(),
            tempo: facts.tempo,
            queued: facts.queued,
            session_ids: card.links.session_ids().map(str::to_owned).collect(),
            job_id: card.links.job.clone().filter(|_| !facts.seat.has_left_job),
            first_prompt: facts.first_prompt.clone(),
            pull_requests: card.links.pull_requests.clone(),
            issue: card.links.issue.as_deref().cloned(),
            tokens: facts.tokens,
            cost: Cost::of(card, &settings.prices),
            context: ContextUse::of(card, &settings.prices),
            updated_at: facts.updated_at,
            created_at: card.created_at,
            since: status.since,
            blocked: card.is_blocked(),
            needs_you: card.needs_you(),
            outcome: board::outcome(card),
            live: facts.live,
            mounted: facts.mounted,
            kept: facts.kept,
            moved_by_hand: status.by_hand,
            renamed: card.choices.name.is_some(),
            evidence: status.evidence.clone(),
            caveat: facts.activity.caveat.clone(),
            tasks: facts.tasks.clone(),
            subagents_running: facts.subagents_running,
            terminals: card.links.terminals.clone(),
            model: facts.model.clone(),
            forked_from: facts.forked_from.clone(),
            at_checkpoint: card.is_at_checkpoint(),
            move_targets: board::move_targets(card, &actions),
            actions,
            unavailable,
            operation: card.current_operation(),
            task: card.choices.task.clone(),
            order: card.order(),
            queue: Queue {
                prompts: card.choices.queue.prompts.clone(),
                paused: queue::pause(card),
                waiting: queue::awaited(card),
            },
            goal: facts.goal.clone(),
            launch_error: card.choices.launch_error.clone(),
            diff: card.diff,
            project_name: look.and_then(|look| look.name.clone()).or_else(folder),
            hidden: look.is_some_and(|look| look.hidden),
            asks: card.asks(),
            muted: card.choices.muted,
            seq: card.seq,
            remote: (card.choices.task.as_ref().and_then(|task| task.remote.clone()))
                .map(|name| Box::new(CardRemote { name, sync: card.sync.as_deref().cloned() })),
            team: None,
        }
    }

    /// Sorts as `GET /api/cards` does, for a client that keeps its cards current by itself.
    pub fn rank(&self) -> impl Ord + use<'_> {
        let Self { column, reason, pinned, needs_you, order, since, updated_at, .. } = *self;
        (board::Standing { column, reason, pinned, needs_you, order, since, updated_at }.rank(), &self.id)
    }

    /// Whether `GET /api/cards` would give it for these words as `q`.
    pub fn mentions(&self, words: &board::Words) -> bool {
        let issue = self.issue.as_ref().map(Issue::name);
        let optional = [&self.project, &self.branch, &self.job_id, &issue].into_iter().flatten();
        let fields = [&self.title, &self.machine].into_iter().chain(optional).chain(&self.session_ids);
        words.occur_in(fields.map(String::as_str).chain([self.id.as_str()]).chain(self.first_prompt.as_deref()))
    }
}

/// Which cards to list. They come in board order; the archive is newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CardQuery {
    /// Add the archive, and the cards of hidden projects.
    pub all: Option<bool>,
    /// Only this column, which may be `archive`.
    pub column: Option<Column>,
    /// Words that must all occur in the title, first prompt, project, branch, machine or ids, in any letter case.
    pub q: Option<String>,
    pub project: Option<String>,
    pub machine: Option<String>,
    /// Only on a hub: cards that are assigned to this person or, if to nobody, on a machine of theirs.
    pub person: Option<String>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

/// Which page of a conversation to read. With no cursor, it is the last.
#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ConversationQuery {
    /// Read this subagent's conversation.
    pub agent: Option<String>,
    pub before: Option<String>,
    /// A cursor, or `start`.
    pub after: Option<String>,
    /// About this many entries: 80 unless given, and at most 1000.
    pub limit: Option<usize>,
    /// Do not cut long texts.
    pub full: Option<bool>,
}
