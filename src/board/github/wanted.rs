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

/// Its own, and those that its sessions have left. One that has brought a pull request needs no search.
pub fn branches_to_search(card: &Card) -> impl Iterator<Item = &str> {
    let (links, facts) = (&card.links, &card.facts);
    let has = move |branch: &str, counts: fn(&PullRequest) -> bool| {
        links
            .pull_requests
            .iter()
            .any(|pr| counts(pr) && pr.standing.as_ref().is_some_and(|it| it.head_branch == branch))
    };
    let current = links.branch.iter().filter(move |branch| !has(branch, PullRequest::may_be_open));
    // A fork's transcript has its original's branches too.
    let former =
        links.former_branches.iter().filter(move |branch| facts.forked_from.is_none() && !has(branch, |_| true));
    let is_undated = !links.sessions.is_empty() && facts.began_at.is_none();
    let is_searched = !(facts.mounted || facts.scripted || is_undated);
    current.chain(former).map(String::as_str).filter(move |branch| is_searched && !is_trunk(branch))
}

/// For the search for pull requests on its branches.
pub fn pace_of_branch(card: &Card, now: Time) -> Option<Pace> {
    branches_to_search(card).next()?;
    match card.status.column {
        Column::Archive if card.links.worktree.is_none() || !card.links.pull_requests.is_empty() => None,
        Column::Archive => once_if_recent(card, now),
        _ => Some(pace_of(card, now)),
    }
}
