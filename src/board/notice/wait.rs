//! What a card waits for, and how one wait is told from the next.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use crate::board::activity::Phase;
use crate::board::attention::Ending;
use crate::board::github::Event;
use crate::board::{Card, CardId, PullRequest, Reason, Time};

/// The hook, the session file and the transcript date one dialog up to this far apart.
pub(super) const WITNESS_LAG: Duration = Duration::from_secs(2);

/// Why a person is called. A new one needs a case in `Wait::of`, and a `Mark` if none fits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cause {
    Waiting(Reason),
    PullRequest(Event),
}

impl Cause {
    pub fn needs_approval(self) -> bool {
        matches!(self, Self::Waiting(reason) if reason.needs_approval())
    }

    pub fn went_wrong(self) -> bool {
        matches!(self, Self::Waiting(reason) if reason.went_wrong())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Wait {
    pub card: CardId,
    pub title: String,
    pub project: Option<String>,
    pub cause: Cause,
    /// What is asked, or what Claude said last.
    pub words: Option<String>,
    pub since: Time,
    pub(super) mark: Mark,
    /// The person has read it, put it away, or muted the card.
    pub(super) is_dismissed: bool,
}

/// What names a wait while its evidence comes in.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Mark {
    /// With the ids of its asks, if hooks wait.
    Dialog(BTreeSet<String>),
    Ending(Ending),
    News(Time),
}

impl Wait {
    pub(super) fn of(card: &Card) -> Option<Self> {
        let (facts, choices, activity) = (&card.facts, &card.choices, &card.facts.activity);
        let wait = |reason, mark, is_seen: bool| Self {
            card: card.id.clone(),
            title: card.title().to_owned(),
            project: card.links.project.clone(),
            cause: Cause::Waiting(reason),
            words: activity.detail.clone(),
            since: activity.evidence.at,
            mark,
            is_dismissed: is_seen || choices.muted,
        };
        if let Some(newest) = facts.asks.last().map(|held| &held.ask) {
            let ids = facts.asks.iter().map(|held| held.ask.id.clone()).collect();
            let words = Some(newest.detail.clone());
            return Some(Self {
                words,
                since: newest.asked_at,
                ..wait(newest.kind.reason(), Mark::Dialog(ids), false)
            });
        }
        if let Some(news) = choices.news.as_ref().filter(|_| !card.is_blocked() && activity.phase != Phase::Working) {
            let subject = news.subject(card);
            let is_seen = subject.is_none() || (news.event != Event::Merged && !card.is_unread());
            let title =
                |pr: &PullRequest| pr.standing.as_ref().map(|standing| standing.title.clone()).unwrap_or_default();
            return Some(Self {
                cause: Cause::PullRequest(news.event),
                words: subject.map(|pr| format!("{} {}", pr.label(), title(pr))),
                since: news.at,
                ..wait(Reason::YourTurn, Mark::News(news.at), is_seen || card.status.by_hand)
            });
        }
        let reason = match activity.phase {
            Phase::Blocked(reason) if card.is_blocked() => {
                // A job whose reply ends in a question is blocked by the end of its turn.
                let turn = facts.turn_started_at.filter(|_| reason == Reason::Question && !facts.seat.at_dialog);
                let ending = turn.map(|turn| Mark::Ending(Ending { turn, went_wrong: false }));
                return Some(wait(reason, ending.unwrap_or(Mark::Dialog(BTreeSet::new())), false));
            }
            Phase::Blocked(reason) | Phase::Wrong(reason) => reason,
            Phase::Idle => Reason::YourTurn,
            // Only a job closes without a person's doing.
            Phase::Closed if card.links.job.is_some() => Reason::YourTurn,
            _ => return None,
        };
        Some(wait(reason, Mark::Ending(choices.ending?), !card.is_unread() || card.status.by_hand))
    }

    pub(super) fn is_plain_ending(&self) -> bool {
        self.cause == Cause::Waiting(Reason::YourTurn)
    }

    /// Whether this is `earlier` seen again. `is_unbroken` says that the card has waited all the while.
    pub(super) fn continues(&self, earlier: &Self, is_unbroken: bool, is_settled: bool) -> bool {
        let is_no_newer = self.since <= earlier.since;
        match (&self.mark, &earlier.mark) {
            (Mark::Ending(new), Mark::Ending(old)) => new == old,
            (Mark::News(new), Mark::News(old)) => new == old,
            (Mark::News(_), _) | (_, Mark::News(_)) => false,
            (Mark::Dialog(new), Mark::Dialog(old)) => match (new.is_empty(), old.is_empty()) {
                (false, false) if is_settled => new.is_subset(old),
                (false, false) => !new.is_disjoint(old),
                (true, true) => {
                    let asks_otherwise = self.words.is_some() && earlier.words.is_some() && self.words != earlier.words;
                    is_no_newer || (is_unbroken && !(asks_otherwise && self.since > earlier.since + WITNESS_LAG))
                }
                _ => is_no_newer || is_unbroken,
            },
            _ => is_no_newer || (is_unbroken && self.cause == earlier.cause),
        }
    }

    /// Takes in a later sight of the same wait, and keeps all that has named it.
    pub(super) fn update(&mut self, mut later: Self) {
        if let (Mark::Dialog(new), Mark::Dialog(old)) = (&mut later.mark, &mut self.mark) {
            new.append(old);
        }
        *self = Self { since: self.since.max(later.since), ..later };
    }
}
