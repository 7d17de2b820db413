//! Which column a card is in: the first rule that fits. `docs/board.md` lists the rules by these numbers.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::activity::{Evidence, Phase};
use super::card::Status;
use super::{Card, PullRequestState, Time};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    #[default]
    Backlog,
    InProgress,
    Waiting,
    InReview,
    Done,
    Archive,
}

impl Column {
    pub const ALL: [Self; 6] =
        [Self::Backlog, Self::InProgress, Self::Waiting, Self::InReview, Self::Done, Self::Archive];

    pub fn label(self) -> &'static str {
        match self {
            Self::Backlog => "Backlog",
            Self::InProgress => "In Progress",
            Self::Waiting => "Waiting",
            Self::InReview => "In Review",
            Self::Done => "Done",
            Self::Archive => "Archive",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Permission,
    Question,
    Plan,
    Gate,
    Trust,
    RateLimit,
    Error,
    Crashed,
    YourTurn,
    Interrupted,
}

impl Reason {
    pub fn label(self) -> &'static str {
        match self {
            Self::Permission => "permission",
            Self::Question => "question",
            Self::Plan => "plan",
            Self::Gate => "gate",
            Self::Trust => "trust",
            Self::RateLimit => "rate limit",
            Self::Error => "error",
            Self::Crashed => "crashed",
            Self::YourTurn => "your turn",
            Self::Interrupted => "interrupted",
        }
    }

    pub fn went_wrong(self) -> bool {
        matches!(self, Self::RateLimit | Self::Error | Self::Crashed)
    }

    pub fn needs_approval(self) -> bool {
        matches!(self, Self::Permission | Self::Question | Self::Plan | Self::Gate | Self::Trust)
    }
}

/// The status that the rules give now. Its `since` is when the evidence says that it began.
pub fn decide(card: &Card, archive_after: Duration, now: Time) -> Status {
    let activity = &card.facts.activity;
    let in_column = |column, evidence: Evidence| Status {
        column,
        reason: (column == Column::Waiting).then(|| reason(activity.phase)),
        by_hand: false,
        since: evidence.at,
        evidence,
        review_at: activity.holds_until,
    };
    let because = |text: &str, at| Evidence { text: text.to_owned(), at };

    if card.is_blocked() {
        return in_column(Column::Waiting, activity.evidence.clone());
    }
    if let Some(placement) = &card.choices.placement {
        let evidence = because("It was put here by hand, and the work has not gone on since.", placement.at);
        return Status { by_hand: true, ..in_column(placement.column, evidence) };
    }
    if let Some(evidence) = card.issue_departure() {
        return in_column(Column::Archive, evidence.clone());
    }
    if let Some(evidence) = unwanted(card) {
        return in_column(Column::Archive, because(evidence, card.facts.updated_at));
    }
    let quiet_at = may_go_quiet(card).then(|| last_stirred(card) + archive_after);
    if let Some(at) = quiet_at.filter(|at| *at <= now) {
        return in_column(Column::Archive, because("It is not live, and has been quiet for a long time.", at));
    }

    let finished = card.links.pull_requests_finished_at();
    let unfinished = card.links.pull_requests.iter().find(|pr| pr.finished_at.is_none());
    let mut status = match (activity.phase, unfinished) {
        (Phase::Working, _) => {
            let since = card.facts.turn_started_at.unwrap_or(activity.evidence.at);
            Status { since, ..in_column(Column::InProgress, activity.evidence.clone()) }
        }
        (Phase::NotStarted, _) => in_column(Column::Backlog, activity.evidence.clone()),
        (Phase::Wrong(_) | Phase::Blocked(_), _) => in_column(Column::Waiting, activity.evidence.clone()),
        _ if finished.is_some() && card.facts.prompted_at <= finished => {
            in_column(Column::Done, because("Its pull requests are all merged or closed.", finished.unwrap_or(now)))
        }
        (_, Some(pr)) => {
            let text = format!("It is not working, and has pull request {}.", pr.label());
            in_column(Column::InReview, because(&text, activity.evidence.at))
        }
        (Phase::Closed | Phase::Gone, _) => in_column(Column::Done, activity.evidence.clone()),
        (Phase::Idle | Phase::Interrupted, _) => in_column(Column::Waiting, activity.evidence.clone()),
    };
    status.review_at = status.review_at.into_iter().chain(quiet_at).min();
    status
}

fn reason(phase: Phase) -> Reason {
    match phase {
        Phase::Blocked(reason) | Phase::Wrong(reason) => reason,
        Phase::Interrupted => Reason::Interrupted,
        _ => Reason::YourTurn,
    }
}

/// Why a card skips the board altogether.
fn unwanted(card: &Card) -> Option<&'static str> {
    if card.facts.live || card.pinned() {
        None
    } else if card.facts.activity.phase == Phase::Gone {
        Some("Its files no longer exist.")
    } else {
        (card.facts.scripted && card.links.pull_requests.is_empty()).then_some("It is a finished run from a script.")
    }
}

/// A merge after a long review counts, or the card would skip Done.
fn last_stirred(card: &Card) -> Time {
    card.links.pull_requests.iter().filter_map(|pr| pr.finished_at).fold(card.facts.updated_at, Time::max)
}

/// Rule 5, but for the time. It is asked before rule 3 so that a job that only *claims* to work ages too.
fn may_go_quiet(card: &Card) -> bool {
    let planned = card.facts.activity.phase == Phase::NotStarted && !card.is_orphan_worktree();
    let open = card.links.pull_requests.iter().any(|pr| pr.state == PullRequestState::Open);
    !(card.facts.live || card.pinned() || open || planned)
}
