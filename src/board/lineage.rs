//! Changes by hand to the sessions that a card holds: split, combine, fork and checkpoint.

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::links::{Bond, SessionLink};
use super::text::one_line;
use super::{Card, CardAction, CardId, Refusal, Task, Time, controls, reconcile};

/// Enough to undo it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub session: String,
    pub shelved: Vec<String>,
}

/// A transcript that andon wrote: the start of another.
#[derive(Debug, Clone)]
pub struct Excerpt {
    pub session: String,
    pub source: String,
    pub turns: u32,
}

impl Excerpt {
    fn link(&self, now: Time) -> SessionLink {
        SessionLink { made_at: Some(now), ..SessionLink::new(&self.session, Bond::ByHand) }
    }
}

/// Gives one session a card of its own. Returns that card.
pub(super) fn split(draft: &mut Draft, card: &mut Card, session: &str) -> Result<CardId, Refusal> {
    let at = card.links.sessions.iter().position(|link| link.id == session && link.shelved_at.is_none());
    let at = at.ok_or_else(|| Refusal::invalid("The card has no such session", "`andon show CARD` lists them."))?;
    seal(card);
    let mut new = draft.blank(&card.machine, session, draft.now);
    new.links.sessions.push(card.links.sessions.remove(at));
    (new.links.project, new.choices.ending) = (card.links.project.clone(), card.choices.ending);
    card.links.checkpoints.retain(|checkpoint| checkpoint.session != session);
    let id = new.id.clone();
    draft.put(new);
    Ok(id)
}

/// The other card ceases to exist, and its id finds this one.
pub(super) fn combine(draft: &mut Draft, card: &mut Card, other: &CardId) -> Result<String, Refusal> {
    let other = draft.copy(other).ok_or_else(|| Refusal::NoSuchCard(other.to_string()))?;
    if other.id == card.id {
        return Err(Refusal::invalid("A card cannot be combined with itself", "Name two cards."));
    }
    if other.machine != card.machine {
        return Err(Refusal::invalid("The two cards are on different machines", "A card belongs to one machine."));
    }
    controls::permit(&other, &draft.state.settings, CardAction::Combine)?;
    if other.is_planned() && other.choices.task.is_some() && card.choices.task.is_some() {
        let hint = "Copy what you need from one prompt to the other, and archive the card that is left.";
        return Err(Refusal::not_now("Both cards have a written task, and one would be lost", hint));
    }
    let title = other.title().to_owned();
    if other.links.sessions.is_empty() && card.links.worktree.is_none() {
        card.links.given_worktree.clone_from(&other.links.worktree);
    }
    reconcile::absorb(draft, card, other);
    seal(card);
    Ok(title)
}

/// From now on no rule moves these sessions.
fn seal(card: &mut Card) {
    card.links.sessions.iter_mut().for_each(|link| link.bond = Bond::ByHand);
}

/// The new card, not yet on the board.
pub(super) fn fork(draft: &Draft, parent: &Card, excerpt: &Excerpt) -> Card {
    let mut card = draft.blank(&parent.machine, &excerpt.session, draft.now);
    card.choices.name = Some(format!("{} (fork)", one_line(parent.title(), 280)));
    card.choices.task = (parent.choices.task.as_ref()).map(|task| Task {
        model: task.model.clone(),
        permission_mode: task.permission_mode,
        ..Task::default()
    });
    card.links.sessions.push(excerpt.link(draft.now));
    (card.links.project, card.links.base) = (parent.links.project.clone(), parent.links.base.clone());
    card
}

/// The source, and every session after it, is set aside.
pub(super) fn rewind(card: &mut Card, excerpt: &Excerpt, now: Time) {
    let shelved = shelve_from(card, &excerpt.source, now);
    card.links.sessions.push(excerpt.link(now));
    card.links.checkpoints.push(Checkpoint { session: excerpt.session.clone(), shelved });
    card.choices.placement = None;
}

/// What was said since the checkpoint is set aside in its turn, and stays on the disk.
pub(super) fn undo_rewind(card: &mut Card, now: Time) {
    let Some(checkpoint) = card.links.checkpoints.pop() else { return };
    shelve_from(card, &checkpoint.session, now);
    for link in card.links.sessions.iter_mut().filter(|link| checkpoint.shelved.contains(&link.id)) {
        link.shelved_at = None;
    }
}

fn shelve_from(card: &mut Card, first: &str, now: Time) -> Vec<String> {
    seal(card);
    let active = card.links.sessions.iter_mut().filter(|link| link.shelved_at.is_none());
    let shelve = |link: &mut SessionLink| {
        link.shelved_at = Some(now);
        link.id.clone()
    };
    active.skip_while(|link| link.id != first).map(shelve).collect()
}
