//! What the index should hold for a card.

use std::collections::HashSet;
use std::sync::Arc;

use crate::board::text::opening_tag;
use crate::board::{Card, CardId};
use crate::engine::Engine;
use crate::search::{Label, Unit, Wanted};

/// What has changed on a machine since its last round was planned.
#[derive(Default)]
pub struct Touched {
    pub everything: bool,
    pub sessions: HashSet<String>,
    pub cards: HashSet<CardId>,
}

impl Touched {
    pub fn is_empty(&self) -> bool {
        !self.everything && self.sessions.is_empty() && self.cards.is_empty()
    }

    pub fn wanted(mut self, engine: &Engine, machine: &str) -> Vec<Wanted> {
        let mut all = Vec::new();
        for session in &self.sessions {
            match engine.state.card_of_session(machine, session) {
                Some(card) => _ = self.cards.insert(card.id.clone()),
                None => all.push(nothing_of(Unit::session(machine, session))),
            }
        }
        let cards: Vec<&Arc<Card>> = match self.everything {
            true => engine.state.cards().filter(|card| card.machine == machine).collect(),
            false => self.cards.iter().filter_map(|id| engine.state.card(id)).collect(),
        };
        for card in cards {
            let sessions = card.links.session_ids().map(Some);
            all.extend(sessions.chain([None]).map(|session| of(engine, card, session)));
        }
        all
    }
}

fn nothing_of(unit: Unit) -> Wanted {
    Wanted { unit, paths: None, labels: Vec::new(), active_at: Default::default() }
}

/// A card's own words count for its newest session that has a transcript, or else for the card itself.
pub fn of(engine: &Engine, card: &Card, id: Option<&str>) -> Wanted {
    let machine = &card.machine;
    let is_bearer = id == card.links.active_sessions().rfind(|id| engine.state.has_transcript(machine, id));
    let session = id.and_then(|id| engine.state.session(machine, id));
    let of_card = if is_bearer { card.all_titles() } else { Vec::new() };
    let of_session =
        session.into_iter().flat_map(|session| [&session.custom_title, &session.ai_title, &session.summary]);
    let of_session = of_session.flatten().map(String::as_str).filter(|title| opening_tag(title).is_none());
    let titles = of_card.into_iter().chain(of_session).map(|title| (title, true));
    let task = card.choices.task.as_ref().filter(|_| is_bearer && id.is_none()).map(|task| (&*task.prompt, false));

    let mut labels: Vec<Label> = Vec::new();
    for (text, is_title) in titles.chain(task) {
        let label = Label { text: text.to_owned(), is_title };
        if !text.is_empty() && !labels.contains(&label) {
            labels.push(label);
        }
    }
    Wanted {
        unit: id.map_or_else(|| Unit::card(machine, card.id.as_str()), |id| Unit::session(machine, id)),
        paths: id.and_then(|id| engine.sources.transcripts(machine, id)).cloned(),
        active_at: session.and_then(|session| session.active_at).unwrap_or(card.facts.updated_at),
        labels,
    }
}
