//! The part of the selected card's conversation that has been read, and how far it is scrolled.

use std::collections::HashSet;

use super::app::{App, Reading};
use super::text::Row;
use super::view;
use crate::api::wire::{Card, ConversationQuery};
use crate::board::CardId;
use crate::board::conversation::{ConversationPage, Entry};
use crate::board::search::Place;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Whole,
    Older,
    Newer,
}

/// What the last frame made of it, in rows.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub top: usize,
    pub height: usize,
    /// The top when it is not scrolled: the end, or the start of an ask that does not fit.
    pub resting: usize,
    /// The top at the very end.
    pub last: usize,
}

#[derive(Default)]
pub struct Preview {
    card: Option<CardId>,
    /// The match of a search that it was opened at.
    place: Option<Place>,
    pub failure: Option<Error>,
    window: Window,
    /// Set while it is scrolled, and then it stands still.
    pub top: Option<usize>,
    entries: Vec<Entry>,
    keys: HashSet<String>,
    older: Option<String>,
    newer: Option<String>,
    /// The card's `seq` when its last page was asked for.
    seq: Option<u64>,
    reading: Option<(u64, Reading)>,
    width: usize,
    conversation: Vec<Row>,
    ask: Option<(String, Vec<Row>)>,
}

impl Preview {
    pub fn at(card: CardId, place: Option<Place>) -> Self {
        Self { card: Some(card), top: place.as_ref().map(|_| 0), place, ..Self::default() }
    }

    /// The rows are kept between frames, since there may be thousands.
    pub fn lay_out(&mut self, card: &Card, width: usize) {
        if std::mem::replace(&mut self.width, width) != width {
            self.conversation = view::conversation_rows(&self.entries, width);
            self.ask.iter_mut().for_each(|(_, rows)| rows.clear());
        }
        let ask = card.asks.first();
        if self.ask.as_ref().map(|(id, _)| id) != ask.map(|ask| &ask.id) {
            // Whoever had scrolled into the last ask must see the next from its start.
            self.top.take_if(|top| self.place.is_none() && *top >= self.window.resting);
            self.ask = ask.map(|ask| (ask.id.clone(), Vec::new()));
        }
        if let Some(((_, rows), ask)) = self.ask.as_mut().filter(|(_, rows)| rows.is_empty()).zip(ask) {
            *rows = view::ask_rows(ask, width);
        }
    }

    /// Those of the conversation, and those of the ask.
    pub fn rows(&self) -> (&[Row], &[Row]) {
        (&self.conversation, self.ask.as_ref().map_or(&[], |(_, rows)| rows))
    }

    pub fn was_shown(&mut self, window: Window) {
        self.window = window;
        let awaits_older = window.top == 0 && self.older.is_some();
        self.top.take_if(|_| window.top == window.resting && self.place.is_none() && !awaits_older);
    }

    pub fn is_far_from_end(&self) -> bool {
        self.newer.is_some() || self.place.as_ref().is_some_and(|place| place.agent.is_some())
    }

    pub fn scroll(&mut self, rows: isize) {
        let Window { top, resting, last, .. } = self.window;
        self.window.top = top.saturating_add_signed(rows).min(last);
        let wants_older = rows < 0 && self.older.is_some();
        self.top = (self.window.top != resting || wants_older || self.place.is_some()).then_some(self.window.top);
    }

    pub fn scroll_halves(&mut self, halves: isize) {
        self.scroll(halves * (self.window.height / 2).max(1).cast_signed());
    }

    /// Follows the conversation again.
    pub fn rest(&mut self) {
        self.top = None;
        if self.place.is_some() {
            *self = Self::default();
        }
    }

    fn wanted(&self, card: &Card) -> Option<(Part, ConversationQuery)> {
        let query =
            ConversationQuery { agent: self.place.as_ref().and_then(|at| at.agent.clone()), ..Default::default() };
        if self.reading.is_some() || card.session_ids.is_empty() {
            None
        } else if self.seq.is_none() || (self.top.is_none() && self.seq != Some(card.seq)) {
            Some((
                Part::Whole,
                ConversationQuery { after: self.place.as_ref().and_then(|at| at.cursor.clone()), ..query },
            ))
        } else if self.failure.is_some() {
            None
        } else if self.older.is_some() && self.top == Some(0) {
            Some((Part::Older, ConversationQuery { before: self.older.clone(), ..query }))
        } else {
            let after = self.newer.clone().filter(|_| self.window.top == self.window.last)?;
            Some((Part::Newer, ConversationQuery { after: Some(after), ..query }))
        }
    }

    fn receive(&mut self, part: Part, page: Result<ConversationPage>) {
        (self.reading, self.failure) = (None, None);
        let ConversationPage { mut entries, before, after, has_newer } = match page {
            Ok(page) => page,
            Err(error) => return self.failure = Some(error),
        };
        if part == Part::Whole {
            (self.entries, self.keys, self.conversation) = Default::default();
        }
        if part != Part::Newer {
            self.older = before;
        }
        if part != Part::Older {
            self.newer = after.filter(|_| has_newer && self.place.is_some());
        }
        entries.retain(|entry| entry.key.as_ref().is_none_or(|key| self.keys.insert(key.clone())));
        let rows = view::conversation_rows(&entries, self.width);
        // A match with nothing after it is at the end, from where the conversation is followed as usual.
        if part != Part::Older && !self.is_far_from_end() {
            self.place = None;
        }
        if part == Part::Older {
            self.top = self.top.map(|top| top + rows.len());
            self.conversation.splice(..0, rows);
            self.entries.splice(..0, entries);
        } else {
            self.conversation.extend(rows);
            self.entries.extend(entries);
        }
    }
}

impl App {
    pub fn follow_selection(&mut self) {
        let id = self.card().map(|card| &card.id);
        if self.preview.card.as_ref() != id {
            self.preview = Preview { card: id.cloned(), ..Preview::default() };
        }
    }

    pub fn scroll_to_end(&mut self) {
        if self.preview.place.is_some() { self.preview.rest() } else { self.preview.scroll(isize::MAX) }
    }

    /// Asks for whatever the preview lacks.
    pub fn read_on(&mut self) {
        if !self.live.is_connected() {
            return self.preview.seq = None;
        }
        let Some(card) = self.card() else { return };
        let Some((part, query)) = self.preview.wanted(card) else { return };
        let (id, seq, ticket) = (card.id.clone(), card.seq, self.ticket());
        let reading = self.read(
            |client| async move { client.conversation(id.as_str(), &query).await },
            move |app, page| {
                if app.preview.reading.as_ref().is_some_and(|(wanted, _)| *wanted == ticket) {
                    app.preview.receive(part, page);
                }
            },
        );
        self.preview.reading = Some((ticket, reading));
        if part == Part::Whole {
            self.preview.seq = Some(seq);
        }
    }
}
