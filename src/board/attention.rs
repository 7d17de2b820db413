//! What new facts do to a person's choices: they make a card unread, and they end a move by hand.

use serde::{Deserialize, Serialize};

use super::activity::Phase;
use super::{Card, Time};

/// Names the end of one turn. Later writes to the same turn give the same name, so they are no news.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    pub turn: Time,
    pub went_wrong: bool,
}

/// `history` is set during a machine's very first scan, when nothing counts as news.
pub fn update_unread(before: &Card, card: &mut Card, ending: Option<Ending>, history: bool) {
    let prompted = card.facts.prompted_at > before.facts.prompted_at;
    let choices = &mut card.choices;
    if card.facts.activity.phase == Phase::Working {
        choices.ending = None;
        choices.unread &= before.facts.activity.phase == Phase::Working && !prompted;
    } else if ending.is_some() && ending != choices.ending {
        choices.ending = ending;
        choices.unread = !history;
    } else if prompted {
        choices.unread = false;
    }
}

pub fn update_placement(before: &Card, card: &mut Card) {
    let Some(placement) = &mut card.choices.placement else { return };
    let went_on = if placement.blind {
        card.facts.turn_started_at > Some(placement.at)
    } else {
        let was_in_turn = match before.facts.activity.phase {
            Phase::Working => true,
            // Without a transcript, an answered question looks the same as a new turn, and mostly is one.
            Phase::Blocked(_) => before.facts.turn_started_at.is_some(),
            _ => false,
        };
        card.facts.turn_started_at > before.facts.turn_started_at
            || (card.facts.activity.phase == Phase::Working && !was_in_turn)
            || card.links.pull_requests != before.links.pull_requests
    };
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
