//! Which changes of a pull request matter to a person.

use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Origin, PullRequest, PullRequestState, ReviewDecision, Standing};
use crate::board::{Card, Time};

/// What is first read of an older pull request is history.
const STILL_NEW: Duration = Duration::from_hours(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = PullRequestEvent)]
pub enum Event {
    ChecksFailed,
    ChangesRequested,
    Merged,
}

impl Event {
    pub const ALL: [Self; 3] = [Self::ChecksFailed, Self::ChangesRequested, Self::Merged];

    pub fn name(self) -> &'static str {
        match self {
            Self::ChecksFailed => "checks_failed",
            Self::ChangesRequested => "changes_requested",
            Self::Merged => "merged",
        }
    }
}

impl FromStr for Event {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_lowercase().replace(['-', ' '], "_");
        let unknown = || format!("pull_requests takes {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL.into_iter().find(|event| event.name() == name).ok_or_else(unknown)
    }
}

/// The latest event since the card's last turn ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct News {
    pub event: Event,
    pub url: String,
    pub at: Time,
}

impl News {
    /// Its pull request, while the news is still true.
    pub fn subject<'a>(&self, card: &'a Card) -> Option<&'a PullRequest> {
        card.links.pull_requests.iter().find(|pr| pr.url == self.url).filter(|pr| match self.event {
            Event::ChecksFailed => pr.has_failed_checks(),
            Event::ChangesRequested => pr.open_standing().is_some_and(wants_changes),
            Event::Merged => true,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Turn {
    Event(Event),
    Conflicts,
    MoreThreads,
    Closed,
    Reopened,
}

impl Turn {
    pub fn needs_work(self) -> bool {
        !matches!(self, Self::Event(Event::Merged) | Self::Closed | Self::Reopened)
    }

    /// For the timeline.
    pub fn describe(self, pull_request: &PullRequest) -> String {
        let what = match self {
            Self::Event(Event::ChecksFailed) => "has failing checks",
            Self::Event(Event::ChangesRequested) => "had changes requested",
            Self::Event(Event::Merged) => "was merged",
            Self::Conflicts => "has conflicts",
            Self::MoreThreads => "has new unresolved threads",
            Self::Closed => "was closed",
            Self::Reopened => "was reopened",
        };
        format!("Pull request {} {what}.", pull_request.label())
    }
}

fn wants_changes(standing: &Standing) -> bool {
    standing.review == Some(ReviewDecision::ChangesRequested)
}

fn earlier<'a>(before: &'a Card, pull_request: &PullRequest) -> Option<&'a PullRequest> {
    before.links.pull_requests.iter().find(|known| known.is_same(pull_request))
}

/// What happened to a card's pull requests between two of its states.
pub fn turns<'a>(before: &Card, card: &'a Card, now: Time) -> Vec<(&'a PullRequest, Turn)> {
    let mut turns = Vec::new();
    for pr in &card.links.pull_requests {
        let old = earlier(before, pr);
        let mut add = |happened: bool, turn| turns.extend(happened.then_some((pr, turn)));
        match (old.map(|old| old.state).unwrap_or_default(), pr.state) {
            (PullRequestState::Open | PullRequestState::Closed, PullRequestState::Merged) => {
                add(true, Turn::Event(Event::Merged))
            }
            (PullRequestState::Open, PullRequestState::Closed) => add(true, Turn::Closed),
            (PullRequestState::Closed, PullRequestState::Open) => add(true, Turn::Reopened),
            _ => {}
        }
        let (Some(new), old) = (pr.open_standing(), old.and_then(|old| old.standing.as_deref())) else { continue };
        if old.is_none() && now.since(new.opened_at) > STILL_NEW {
            continue;
        }
        let had = |condition: &dyn Fn(&Standing) -> bool| old.is_some_and(condition);
        let had_failed = had(&|old| old.checks.failed > 0 && old.head_commit == new.head_commit);
        add(new.checks.failed > 0 && !had_failed, Turn::Event(Event::ChecksFailed));
        add(wants_changes(new) && !had(&wants_changes), Turn::Event(Event::ChangesRequested));
        add(new.has_conflicts == Some(true) && !had(&|old| old.has_conflicts == Some(true)), Turn::Conflicts);
        add(new.unresolved_threads > old.map_or(0, |old| old.unresolved_threads), Turn::MoreThreads);
    }
    turns
}

/// Whether a pull request changed after a move by hand. Learning what was already so is no change, nor is going stale.
pub fn changed_since(before: &Card, card: &Card, moved_at: Time) -> bool {
    let gist = |standing: &Standing| {
        let verdicts = (standing.checks.verdict(), standing.review, standing.has_conflicts == Some(true));
        (standing.head_commit.clone(), standing.is_draft, standing.unresolved_threads, verdicts)
    };
    card.links.pull_requests.iter().any(|pr| {
        let old = earlier(before, pr);
        match (old, old.and_then(|old| old.standing.as_deref()), pr.standing.as_deref()) {
            (None, ..) if pr.origin != Origin::Branch => true,
            (Some(old), Some(was), Some(is)) => old.state != pr.state || (pr.may_be_open() && gist(was) != gist(is)),
            (_, None, Some(is)) => is.opened_at > moved_at || pr.finished_at > Some(moved_at),
            _ => false,
        }
    })
}
