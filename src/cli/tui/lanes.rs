//! Which cards each column shows, and which one is selected.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::api::wire::Card;
use crate::board::{CardId, Column, Words};

pub const COUNT: usize = 5;
/// Where to look for a first card: Waiting, In Progress, In Review, Backlog, Done.
const BY_INTEREST: [usize; COUNT] = [2, 1, 3, 0, 4];

pub type Cards = IndexMap<CardId, Card>;

#[derive(Default)]
pub struct Lane {
    pub cards: Vec<CardId>,
    /// How many of them need the person.
    pub needing: usize,
    /// The first card in view.
    pub top: usize,
    /// Where the selection is, or was when it left.
    pub row: usize,
}

/// The selection is a lane and its row. `arrange` moves those to wherever the card goes.
#[derive(Default)]
pub struct Lanes {
    pub all: [Lane; COUNT],
    pub current: usize,
    /// The first lane in view.
    pub left: usize,
    pub filter: String,
    /// How many cards need the person, whatever the filter.
    pub needing: usize,
    /// A card to select as soon as it is on the board.
    pub awaited: Option<CardId>,
    /// Whether a card matched the filter at that `seq`, so that a change costs no search of the others.
    matches: HashMap<CardId, (u64, bool)>,
}

impl Lanes {
    pub fn new(cards: &Cards) -> Self {
        let mut lanes = Self { left: 1, ..Self::default() };
        lanes.arrange(cards);
        if !lanes.selected().is_some_and(|id| cards[id].needs_you) {
            lanes.next_needing(cards);
        }
        lanes
    }

    pub fn column(lane: usize) -> Column {
        Column::ALL[lane]
    }

    pub fn selected(&self) -> Option<&CardId> {
        let lane = &self.all[self.current];
        lane.cards.get(lane.row)
    }

    pub fn set_filter(&mut self, filter: &str, cards: &Cards) {
        self.filter = filter.trim().to_owned();
        self.matches.clear();
        self.arrange(cards);
    }

    pub fn arrange(&mut self, cards: &Cards) {
        let (selected, words) = (self.selected().cloned(), Words::new(&self.filter));
        let mut matches = |card: &Card| match self.matches.get(&card.id) {
            Some((seq, matches)) if *seq == card.seq => *matches,
            _ => self.matches.entry(card.id.clone()).insert_entry((card.seq, card.mentions(&words))).get().1,
        };
        let on_board = cards.values().filter(|card| card.column != Column::Archive && !card.hidden);
        self.needing = on_board.clone().filter(|card| card.needs_you).count();
        let mut shown: Vec<&Card> = on_board.filter(|card| words.is_empty() || matches(card)).collect();
        shown.sort_by_cached_key(|card| card.rank());
        for (index, lane) in self.all.iter_mut().enumerate() {
            let own = || shown.iter().filter(|card| card.column == Self::column(index));
            lane.cards = own().map(|card| card.id.clone()).collect();
            lane.needing = own().filter(|card| card.needs_you).count();
            lane.row = lane.row.min(lane.cards.len().saturating_sub(1));
        }
        let awaited = self.awaited.clone();
        if awaited.is_some_and(|id| self.select(&id)) {
            self.awaited = None;
        } else if !selected.as_ref().is_some_and(|id| self.select(id))
            && (selected.is_none() || self.selected().is_none())
        {
            self.current = BY_INTEREST.into_iter().find(|lane| !self.all[*lane].cards.is_empty()).unwrap_or(2);
        }
    }

    /// Whether it is on the board.
    pub fn select(&mut self, id: &CardId) -> bool {
        let place = |(index, lane): (usize, &Lane)| Some((index, lane.cards.iter().position(|it| it == id)?));
        let Some((lane, row)) = self.all.iter().enumerate().find_map(place) else { return false };
        (self.current, self.all[lane].row) = (lane, row);
        true
    }

    pub fn enter(&mut self, lane: usize) {
        if !self.all[lane].cards.is_empty() {
            self.current = lane;
        }
    }

    pub fn step(&mut self, rows: isize) {
        let lane = &mut self.all[self.current];
        lane.row = lane.row.saturating_add_signed(rows).min(lane.cards.len().saturating_sub(1));
    }

    /// To the next lane that has cards.
    pub fn step_aside(&mut self, direction: isize) {
        let onward = std::iter::successors(Some(self.current), |lane| lane.checked_add_signed(direction));
        let next = onward.skip(1).take_while(|lane| *lane < COUNT).find(|lane| !self.all[*lane].cards.is_empty());
        self.current = next.unwrap_or(self.current);
    }

    /// From a card that needs nobody, it goes to the first that does. Whether there is one.
    pub fn next_needing(&mut self, cards: &Cards) -> bool {
        let in_order = BY_INTEREST.iter().flat_map(|lane| &self.all[*lane].cards);
        let needing: Vec<_> = in_order.filter(|id| cards.get(*id).is_some_and(|card| card.needs_you)).collect();
        let next = needing.iter().position(|id| Some(*id) == self.selected()).map_or(0, |at| (at + 1) % needing.len());
        let next = needing.get(next).copied().cloned();
        next.is_some_and(|id| self.select(&id))
    }
}
