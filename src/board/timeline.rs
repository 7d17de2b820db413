//! A card's history: every move with its evidence, every edit, and every new link.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::usage::EndedWait;
use super::{Card, Column, Reason, Time, github};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TimelineEntry {
    pub at: Time,
    pub kind: TimelineKind,
    /// For a move: where the card went.
    #[schema(required)]
    pub column: Option<Column>,
    #[schema(required)]
    pub reason: Option<Reason>,
    pub text: String,
    /// Who did it, if a person did.
    #[schema(required)]
    pub actor: Option<String>,
    /// For a move: the wait for a person that it ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_wait: Option<EndedWait>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TimelineKind {
    Moved,
    Edited,
    Linked,
    /// From Claude Code's own timeline of a job.
    Job,
    /// Something happened on GitHub.
    PullRequest,
}

impl TimelineEntry {
    pub fn new(kind: TimelineKind, at: Time, text: String) -> Self {
        Self { at, kind, column: None, reason: None, text, actor: None, ended_wait: None }
    }
}

/// What the difference between two states of a card adds to its timeline.
pub(super) fn entries(before: Option<&Card>, card: &Card, now: Time, watched: bool) -> Vec<TimelineEntry> {
    let links = before.map(|before| link_changes(before, card)).unwrap_or_default();
    let mut entries: Vec<_> =
        links.into_iter().map(|text| TimelineEntry::new(TimelineKind::Linked, now, text)).collect();
    let turns = before.map(|before| github::turns(before, card, now)).unwrap_or_default();
    entries
        .extend(turns.iter().map(|(pr, turn)| TimelineEntry::new(TimelineKind::PullRequest, now, turn.describe(pr))));
    let failure = card.choices.launch_error.as_ref();
    if let Some(cause) = failure.filter(|_| before.is_some_and(|before| before.choices.launch_error.is_none())) {
        entries.push(TimelineEntry::new(TimelineKind::Edited, now, format!("The launch failed: {}", cause.message)));
    }
    let status = &card.status;
    if before.is_none_or(|before| (before.status.column, before.status.reason) != (status.column, status.reason)) {
        entries.push(TimelineEntry {
            column: Some(status.column),
            reason: status.reason,
            ended_wait: before.and_then(|before| EndedWait::between(before, card, watched)),
            ..TimelineEntry::new(TimelineKind::Moved, status.since, status.evidence.text.clone())
        });
    }
    entries
}

fn link_changes(before: &Card, card: &Card) -> Vec<String> {
    let (old, new) = (&before.links, &card.links);
    let sessions = new.session_ids().filter(|id| !old.session_ids().any(|known| known == *id));
    let pull_requests = new.pull_requests.iter().filter(|pr| !old.pull_requests.iter().any(|known| known.is_same(pr)));
    let mut changes: Vec<String> = sessions.map(|id| format!("Session {id} joined the card.")).collect();
    changes.extend(pull_requests.map(|pr| format!("Pull request {} was linked.", pr.label())));
    match (&old.worktree, &new.worktree) {
        (old, Some(path)) if old.as_ref() != Some(path) => changes.push(format!("Worktree {path} was linked.")),
        (Some(path), None) => changes.push(format!("Worktree {path} is no longer linked.")),
        _ => {}
    }
    changes
}
