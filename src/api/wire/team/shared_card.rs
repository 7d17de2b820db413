//! The one place that says what of a card leaves its machine.

use serde::{Deserialize, Serialize};

use crate::api::wire::{Card, Queue};
use crate::board::remote::SyncStatus;
use crate::board::team::{Grant, PlainNames, Sharing};
use crate::board::{CardAction, Evidence, Setback, TaskProgress};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SharedCard {
    pub card: Card,
    /// With these, a hub can withdraw the content by itself.
    pub plain: PlainNames,
    pub repository: Option<String>,
}

impl SharedCard {
    /// Doing it twice changes nothing more.
    pub fn narrowed(mut self, sharing: &Sharing) -> Self {
        let is_granted = |action: CardAction| Grant::for_action(action).is_some_and(|grant| sharing.has(grant));
        let card = &mut self.card;
        card.actions.retain(|action| is_granted(*action));
        card.unavailable.retain(|why| is_granted(why.action));
        card.move_targets.retain(|_| sharing.control);
        // Pins are the team's, and the hub numbers changes by itself.
        (card.pinned, card.muted, card.seq, card.team) = (false, false, 0, None);
        if !sharing.has(Grant::Content) {
            self.card = status_of(self.card, &self.plain, sharing.control);
        }
        self
    }

    /// For a card that is too large to send whole.
    pub fn without_long_texts(mut self) -> Self {
        let card = &mut self.card;
        card.queued += card.queue.prompts.len() as u32;
        (card.asks, card.queue.prompts, card.first_prompt) = (Vec::new(), Vec::new(), None);
        card.actions.retain(|action| *action != CardAction::Answer);
        card.caveat = Some("What it asks or has queued is too long for the hub.".to_owned());
        self
    }
}

/// Every field is named, so that a new one cannot be shared by default.
fn status_of(card: Card, plain: &PlainNames, with_asks: bool) -> Card {
    let standing = card.reason.map_or(card.column.label(), |reason| reason.label()).to_lowercase();
    Card {
        title: plain.title.clone(),
        branch: plain.branch.clone(),
        evidence: Evidence { text: format!("Its machine reports: {standing}."), at: card.evidence.at },
        launch_error: card.launch_error.map(|_| Setback::new("The launch failed", "Its machine shows the cause.")),
        tasks: card.tasks.map(|tasks| TaskProgress { current: None, ..tasks }),
        asks: if with_asks { card.asks } else { Vec::new() },
        queued: card.queued + card.queue.prompts.len() as u32,
        queue: Queue { prompts: Vec::new(), paused: None, waiting: None },
        remote: card.remote.map(|mut remote| {
            remote.sync = remote.sync.map(|sync| SyncStatus { state: sync.state, ..SyncStatus::default() });
            remote
        }),
        detail: None,
        first_prompt: None,
        caveat: None,
        task: None,
        goal: None,
        team: None,
        // These two may be named after a prompt.
        worktree: None,
        terminals: Vec::new(),

        id: card.id,
        column: card.column,
        reason: card.reason,
        pinned: card.pinned,
        machine: card.machine,
        project: card.project,
        project_name: card.project_name,
        unread: card.unread,
        tempo: card.tempo,
        session_ids: card.session_ids,
        job_id: card.job_id,
        pull_requests: card.pull_requests,
        issue: card.issue,
        tokens: card.tokens,
        cost: card.cost,
        context: card.context,
        diff: card.diff,
        updated_at: card.updated_at,
        created_at: card.created_at,
        since: card.since,
        blocked: card.blocked,
        needs_you: card.needs_you,
        outcome: card.outcome,
        live: card.live,
        mounted: card.mounted,
        kept: card.kept,
        moved_by_hand: card.moved_by_hand,
        renamed: card.renamed,
        subagents_running: card.subagents_running,
        model: card.model,
        forked_from: card.forked_from,
        at_checkpoint: card.at_checkpoint,
        actions: card.actions,
        unavailable: card.unavailable,
        move_targets: card.move_targets,
        operation: card.operation,
        order: card.order,
        hidden: card.hidden,
        muted: card.muted,
        seq: card.seq,
    }
}
