//! What the exporting board had forgotten is forgotten here too, unless that would lose something of this board's own.

use std::collections::BTreeSet;

use super::check::is_name;
use super::{Account, LeftOut};
use crate::board::cards::Key;
use crate::board::draft::Draft;
use crate::board::{Card, CardAction, CardId, Forgotten, Tombstone, controls, reconcile};

/// Returns those that were taken.
pub fn take(draft: &mut Draft, all: Vec<Tombstone>, gated: &BTreeSet<CardId>, account: &mut Account) -> Forgotten {
    let (mut buried, mut loose) = (Forgotten::default(), Vec::new());
    for mut tombstone in all {
        if [&draft.state.forgotten, &buried].iter().any(|known| known.tombstone(&tombstone.card).is_some()) {
            continue;
        }
        let holders = holders(draft, &tombstone);
        let is_sound = tombstone.card_ids().all(CardId::is_sound)
            && tombstone.sessions.iter().chain(&tombstone.job).all(|id| is_name(id));
        let why = match holders.iter().all(|card| is_only_discovered(draft, card) && !gated.contains(&card.id)) {
            _ if !is_sound => Some("A forgotten card's ids cannot be used."),
            false => Some("It was forgotten there, but is in use here. `andon forget` removes it."),
            true => None,
        };
        if let Some(why) = why {
            account.left_out.push(LeftOut::new(holders.first().map_or(tombstone.card.as_str(), Card::title), why));
            continue;
        }
        for card in holders {
            draft.remove(&card.id);
            loose.extend(card.links.session_ids().map(|session| (card.machine.clone(), session.to_owned())));
            tombstone.former_ids.extend(Some(card.id).filter(|id| *id != tombstone.card));
        }
        // They are the names of files on the other board.
        tombstone.images.clear();
        buried.add(tombstone.clone());
        draft.change.forgotten.push(tombstone);
        account.forgotten += 1;
    }
    // A scan had put these on one card with a forgotten session.
    for (machine, session) in loose.into_iter().filter(|(machine, session)| !buried.has_session(machine, session)) {
        reconcile::match_again(draft, &machine, session);
    }
    buried
}

/// Removes the cards that were made here for a forgotten card's worktree or issue.
pub fn sweep(draft: &mut Draft, buried: &Forgotten) {
    let is_echo = |card: &Card| {
        let of_worktree = card.links.worktree.clone().filter(|_| card.is_orphan_worktree());
        let mut names = card.issue_names().filter(|_| card.follows_issue()).chain(of_worktree);
        names.any(|name| buried.had(&name)) && is_only_discovered(draft, card)
    };
    let echoes: Vec<CardId> =
        draft.state.cards.all().filter(|card| is_echo(card)).map(|card| card.id.clone()).collect();
    echoes.iter().for_each(|id| draft.remove(id));
}

fn holders(draft: &Draft, tombstone: &Tombstone) -> Vec<Card> {
    let cards = &draft.state.cards;
    let keys = tombstone.sessions.iter().cloned().map(Key::Session).chain(tombstone.job.clone().map(Key::Job));
    let of_work = keys.flat_map(|key| cards.holding(&tombstone.machine, &key));
    let mut seen = BTreeSet::new();
    let all = tombstone.card_ids().filter_map(|id| cards.get(id)).chain(of_work);
    all.filter(|card| seen.insert(&card.id)).map(|card| Card::clone(card)).collect()
}

/// All that it holds could be read again.
fn is_only_discovered(draft: &Draft, card: &Card) -> bool {
    let is_in_sight = |session: &str| draft.state.has_transcript(&card.machine, session);
    let mut plain = card.clone();
    plain.choices.task.take_if(|_| card.follows_issue());
    !plain.is_cherished()
        && !card.facts.kept
        && card.links.imported.is_empty()
        && card.links.session_ids().all(is_in_sight)
        && controls::permit(card, &draft.state.settings, CardAction::Forget).is_ok()
}
