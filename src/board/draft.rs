//! Collects what one action does to the cards, and turns it into a numbered change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::audit::AuditEvent;
use super::{
    Card, CardId, Column, Operation, Reason, Request, State, Status, Time, TimelineEntry, TimelineKind, Tombstone,
    column, timeline, title,
};

/// Everything that one action changed. It is stored in one transaction.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Change {
    pub seq: u64,
    pub cards: Vec<Arc<Card>>,
    pub removed: Vec<CardId>,
    /// The first card was merged into the second, which takes over its timeline.
    pub merged: Vec<(CardId, CardId)>,
    pub timeline: Vec<(CardId, TimelineEntry)>,
    pub scanned_machines: Vec<String>,
    /// Comes only with a request.
    pub forgotten: Vec<Tombstone>,
    /// The record of an import, whose request is about no one card.
    pub import: Option<Box<AuditEvent>>,
    /// The request that made it, and the card that it was about.
    pub request: Option<(Request, CardId)>,
}

impl Change {
    /// One change with the effect of both. Its size is bounded, so that a store may stay unwritable for days.
    pub fn followed_by(mut self, next: &Self) -> Self {
        const MAX_EARLIER_ENTRIES: usize = 100_000;
        let superseded: BTreeSet<&CardId> = next.cards.iter().map(|card| &card.id).chain(&next.removed).collect();
        self.cards.retain(|card| !superseded.contains(&card.id));
        self.removed.retain(|id| !superseded.contains(id));
        self.timeline.drain(..self.timeline.len().saturating_sub(MAX_EARLIER_ENTRIES));
        self.cards.extend_from_slice(&next.cards);
        self.removed.extend_from_slice(&next.removed);
        self.merged.extend_from_slice(&next.merged);
        self.timeline.extend_from_slice(&next.timeline);
        self.scanned_machines.extend_from_slice(&next.scanned_machines);
        let (request, forgotten, import) = (next.request.clone(), next.forgotten.clone(), next.import.clone());
        Self { seq: next.seq, request, forgotten, import, ..self }
    }
}

/// The cards that an action touched, as they were before it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Undo(BTreeMap<CardId, Option<Arc<Card>>>);

impl Undo {
    pub(super) fn apply(self, state: &mut State) {
        for (id, original) in self.0 {
            match original {
                Some(card) => state.cards.insert(card),
                None => state.cards.remove(&id),
            };
        }
    }
}

pub struct Draft<'a> {
    pub state: &'a mut State,
    pub now: Time,
    pub change: Change,
    /// What it finds may have happened at any time since andon last ran.
    pub is_catching_up: bool,
    originals: BTreeMap<CardId, Option<Arc<Card>>>,
    presumed: BTreeMap<CardId, Arc<Card>>,
}

impl<'a> Draft<'a> {
    pub fn new(state: &'a mut State, now: Time) -> Self {
        let (change, originals, presumed) = Default::default();
        Self { state, now, change, is_catching_up: false, originals, presumed }
    }

    /// A copy, to be changed and `put` back.
    pub fn copy(&self, id: &CardId) -> Option<Card> {
        self.state.cards.get(id).map(|card| Card::clone(card))
    }

    /// The card as it was before this action.
    pub fn original(&self, id: &CardId) -> Option<Arc<Card>> {
        let before = || self.originals.get(id).cloned().unwrap_or_else(|| self.state.cards.get(id).cloned());
        self.presumed.get(id).cloned().or_else(before)
    }

    /// Puts a card that has a past elsewhere. The rules then judge what is news by this, and not by what was here.
    pub fn presume(&mut self, card: Card) {
        self.presumed.insert(card.id.clone(), Arc::new(card.clone()));
        self.put(card);
    }

    pub fn put(&mut self, card: Card) {
        if self.state.cards.get(&card.id).is_none_or(|current| **current != card) {
            let id = card.id.clone();
            let old = self.state.cards.insert(Arc::new(card));
            self.originals.entry(id).or_insert(old);
        }
    }

    pub fn remove(&mut self, id: &CardId) {
        let old = self.state.cards.remove(id);
        self.originals.entry(id.clone()).or_insert(old);
    }

    /// A card with an unused id, which is not on the board until it is `put`.
    pub fn blank(&self, machine: &str, origin: &str, created_at: Time) -> Card {
        let was_forgotten = |id: &CardId| self.state.forgotten.tombstone(id).is_some();
        let taken =
            |id: &CardId| self.state.cards.get(id).is_some() || self.originals.contains_key(id) || was_forgotten(id);
        let mut ids = (0..).map(|attempt| CardId::derive(machine, origin, created_at, attempt));
        let id = ids.find(|id| !taken(id)).unwrap_or_default();
        Card { id, machine: machine.to_owned(), created_at, ..Card::default() }
    }

    /// Applies the column rules, and puts the card back.
    pub fn settle(&mut self, mut card: Card) {
        let mut status = column::decide(&card, self.state.settings.archive_after, self.now);
        status.since = status.since.min(self.now);
        if let Some(before) = self.original(&card.id) {
            if is_restarting(&before, &card, &status) {
                status = before.status.clone();
            }
            let stayed = (before.status.column, before.status.reason) == (status.column, status.reason);
            let same_turn = before.facts.turn_started_at == card.facts.turn_started_at;
            if stayed && (same_turn || status.since < before.status.since) {
                status.since = before.status.since;
            } else if !stayed && status.since <= before.status.since {
                // Old evidence can cause a move too, such as when a dialog closes or a pin is removed.
                status.since = self.now;
            }
        }
        card.status = status;
        self.put(card);
    }

    /// Makes this a person's change, with a line for the timeline if it is worth one.
    pub fn record(&mut self, id: &CardId, request: Request, text: Option<String>) {
        if let Some(text) = text {
            let entry = TimelineEntry::new(TimelineKind::Edited, self.now, text);
            self.change.timeline.push((id.clone(), TimelineEntry { actor: Some(request.actor.clone()), ..entry }));
        }
        self.change.request = Some((request, id.clone()));
    }

    /// For an action that is refused half-way.
    pub fn abandon(self) {
        Undo(self.originals).apply(self.state);
    }

    /// `None` if nothing changed.
    pub fn finish(mut self) -> Option<(Change, Undo)> {
        let seq = self.state.seq + 1;
        // Only a server sends queues.
        let watched = self.state.settings.sends_queues && !self.is_catching_up;
        for (id, original) in &self.originals {
            match self.state.cards.get(id) {
                Some(card) if original.as_ref() != Some(card) => {
                    let mut numbered = Card { seq, ..Card::clone(card) };
                    let is_first_scan = !self.state.scanned_machines.contains(&card.machine)
                        || self.change.scanned_machines.contains(&card.machine);
                    let mut entries = match self.presumed.contains_key(id) {
                        true => Vec::new(),
                        false => title::remember(original.as_deref(), &mut numbered, is_first_scan, self.now),
                    };
                    entries.extend(timeline::entries(original.as_deref(), card, self.now, watched));
                    self.change.timeline.extend(entries.into_iter().map(|entry| (id.clone(), entry)));
                    let numbered = Arc::new(numbered);
                    self.state.cards.insert(numbered.clone());
                    self.change.cards.push(numbered);
                }
                None if original.is_some() => self.change.removed.push(id.clone()),
                _ => {}
            }
        }
        (self.change != Change::default()).then(|| {
            self.state.seq = seq;
            (Change { seq, ..self.change }, Undo(self.originals))
        })
    }
}

/// A checkpoint and a take-over close the session only to open it again, which is no move to Done.
fn is_restarting(before: &Card, card: &Card, status: &Status) -> bool {
    let restarts = matches!(card.current_operation(), Some(Operation::Rewinding | Operation::Resuming));
    let waited = matches!(before.status.reason, Some(Reason::YourTurn | Reason::Interrupted)) && !before.status.by_hand;
    restarts && waited && status.column == Column::Done && !status.by_hand
}
