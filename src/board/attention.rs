//! What new facts do to a person's choices: they make a card unread, and they end a move by hand.

use serde::{Deserialize, Serialize};

use super::activity::Phase;
use super::github::{self, News, Turn};
use super::{Card, Operation, Time};

/// Names the end of one turn. Later writes to the same turn give the same name, so they are no news.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Serialize, Deserialize)]
pub struct Ending {
    pub turn: Time,
    pub went_wrong: bool,
}

/// Claude Code is also busy for a moment during commands such as `/clear`. Only a transcript can tell that from a turn.
fn began_a_turn(before: &Card, card: &Card) -> bool {
    match card.facts.turn_started_at {
        // The clock may have been set back. A checkpoint also brings an earlier turn, but not one that runs.
        Some(_) if card.is_working() => card.facts.turn_started_at != before.facts.turn_started_at,
        Some(_) => card.facts.turn_started_at > before.facts.turn_started_at,
        None => card.facts.activity.phase == Phase::Working && before.facts.activity.phase != Phase::Working,
    }
}

/// `history` is set during a machine's very first scan, when nothing counts as news.
pub fn update_unread(before: &Card, card: &mut Card, ending: Option<Ending>, history: bool) {
    let prompted = card.facts.prompted_at > before.facts.prompted_at;
    let works_anew = card.facts.activity.phase == Phase::Working && began_a_turn(before, card);
    let choices = &mut card.choices;
    if works_anew {
        (choices.ending, choices.unread) = (None, false);
    } else if ending.is_some() && ending != choices.ending {
        choices.ending = ending;
        choices.unread = !history;
    } else if prompted && ending.is_none() {
        choices.unread = false;
    }
}

/// Only a person can clear the way for a prompt that could not be typed.
pub fn update_for_queue(before: &Card, card: &mut Card, is_no_news: bool) {
    let (old, new) = (&before.choices.queue, &card.choices.queue);
    let has_failed = old.is_sending() && old.halt.is_none() && new.halt.is_some();
    if has_failed || (old.hindrance.is_none() && new.hindrance.is_some()) {
        card.choices.unread |= !is_no_news;
    } else if old.hindrance.is_some() && new.is_sending() {
        card.choices.unread = false;
    }
}

/// A pull request that needs work makes its card unread. A turn that begins or ends is newer than any such news.
pub fn update_news(before: &Card, card: &mut Card, is_no_news: bool, now: Time) {
    if card.choices.ending != before.choices.ending || began_a_turn(before, card) {
        card.choices.news = None;
    }
    if card.operation == Some(Operation::Merging) && card.links.pull_requests_finished_at().is_some() {
        card.choices.unread = false;
    }
    let turns = if is_no_news { Vec::new() } else { github::turns(before, card, now) };
    let needs_work = turns.iter().any(|(_, turn)| turn.needs_work());
    let news = turns.iter().find_map(|(pr, turn)| match turn {
        Turn::Event(event) => Some(News { event: *event, url: pr.url.clone(), at: now }),
        _ => None,
    });
    card.choices.unread |= needs_work;
    card.choices.news = news.map(Box::new).or(card.choices.news.take());
}

pub fn update_placement(before: &Card, card: &mut Card) {
    let Some(moved_at) = card.choices.placement.as_ref().map(|placement| placement.at) else { return };
    let changed = began_a_turn(before, card) || github::changed_since(before, card, moved_at);
    let Some(placement) = &mut card.choices.placement else { return };
    let went_on = if placement.blind { card.facts.turn_started_at > Some(placement.at) } else { changed };
    placement.blind = false;
    if went_on {
        card.choices.placement = None;
    }
}

/// Pinning or unpinning in Claude Code is the newer choice, so it ends an unpin made here.
pub fn update_pin(before: &Card, card: &mut Card) {
    if card.facts.pinned_in_claude != before.facts.pinned_in_claude && card.choices.pin == Some(false) {
        card.choices.pin = None;
    }
}
