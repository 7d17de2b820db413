//! What a card needs to hear from GitHub, and how soon.

use std::time::Duration;

use super::{PullRequest, PullRequestState};
use crate::board::activity::Phase;
use crate::board::{Card, Column, Time, is_trunk};

/// An archived card that has been quiet for longer is never asked about.
const OLDEST: Duration = Duration::from_hours(30 * 24);
/// A turn often ends with a push, whose checks take a moment to appear.
const AFTER_A_TURN: Duration = Duration::from_mins(2);
const RECENT: Duration = Duration::from_hours(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// Once in a server's run.
    Once,
    Idle,
    Active,
    /// Checks are running.
    Running,
    JustWorked,
}

fn pace_of(card: &Card, now: Time) -> Pace {
    match now.since(card.facts.updated_at) {
        quiet if quiet < AFTER_A_TURN && card.facts.activity.phase != Phase::Working => Pace::JustWorked,
        quiet if quiet < RECENT => Pace::Active,
        _ => Pace::Idle,
    }
}

fn once_if_recent(card: &Card, now: Time) -> Option<Pace> {
    (now.since(card.facts.updated_at) < OLDEST).then_some(Pace::Once)
}

pub fn pace_of_pull_request(card: &Card, pull_request: &PullRequest, now: Time) -> Option<Pace> {
    let (standing, is_archived) = (pull_request.standing.as_deref(), card.status.column == Column::Archive);
    match pull_request.state {
        PullRequestState::Merged | PullRequestState::Closed if is_archived => None,
        // It may be open, and its card then belongs on the board.
        PullRequestState::Unknown if is_archived => once_if_recent(card, now),
        PullRequestState::Open if is_archived => Some(Pace::Idle),
        PullRequestState::Merged if standing.is_some() => None,
        // It may be reopened.
        PullRequestState::Merged | PullRequestState::Closed => Some(Pace::Idle),
        _ if standing.is_some_and(|standing| standing.checks.running > 0) => {
            Some(pace_of(card, now).max(Pace::Running))
        }
        _ => Some(pace_of(card, now)),
    }
}

/// For the search for a pull request on its branch.
pub fn pace_of_branch(card: &Card, now: Time) -> Option<Pace> {
    let (links, facts) = (&card.links, &card.facts);
    let branch = links.branch.as_deref().filter(|branch| !is_trunk(branch) && !facts.mounted && !facts.scripted)?;
    let is_its_head = |pr: &PullRequest| pr.open_standing().is_some_and(|standing| standing.head_branch == branch);
    match card.status.column {
        Column::Archive if links.worktree.is_none() || !links.pull_requests.is_empty() => None,
        Column::Archive => once_if_recent(card, now),
        _ if links.pull_requests.iter().any(is_its_head) => None,
        _ => Some(pace_of(card, now)),
    }
}
