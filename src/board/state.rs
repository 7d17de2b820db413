//! The one state of the board.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use super::cards::Cards;
use super::world::World;
use super::{Card, CardId};

#[derive(Debug, Clone, Default)]
pub struct State {
    pub(super) cards: Cards,
    pub(super) worlds: BTreeMap<String, World>,
    pub(super) scanned_machines: BTreeSet<String>,
    pub(super) archive_after: Duration,
    pub(super) seq: u64,
}

/// The part of the state that outlives the process.
#[derive(Debug, Default)]
pub struct Stored {
    pub cards: Vec<Card>,
    /// Machines whose very first scan is over.
    pub scanned_machines: BTreeSet<String>,
    pub seq: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub archive_after: Duration,
    /// Each machine's name, and whether it is mounted.
    pub machines: BTreeMap<String, bool>,
}

impl State {
    pub fn new(stored: Stored) -> Self {
        let mut cards = Cards::default();
        for card in stored.cards {
            cards.insert(Arc::new(card));
        }
        Self { cards, scanned_machines: stored.scanned_machines, seq: stored.seq, ..Self::default() }
    }

    pub fn card(&self, id: &CardId) -> Option<&Arc<Card>> {
        self.cards.get(id)
    }

    pub fn archived(&self) -> usize {
        self.worlds.keys().map(|machine| self.cards.archived(machine)).sum()
    }

    /// The cards of a source that is no longer configured are kept, and not shown.
    pub fn cards(&self) -> impl Iterator<Item = &Arc<Card>> {
        self.cards.all().filter(|card| self.worlds.contains_key(&card.machine))
    }
}
